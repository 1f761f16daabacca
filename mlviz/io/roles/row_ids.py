"""Which node or item each row of a table is about."""

import re
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core.wording import counted
from mlviz.io.parts import Parts
from mlviz.io.tables import headers
from mlviz.io.tables.cells import holds_prose, mask, positions, row_numbers, share_among
from mlviz.io.tables.table import SourceTable

FEWEST_SERIAL_NUMBERS = 10


def item_column(table: SourceTable) -> str | None:
    """The column that names a feature table's rows, if it has one."""
    guess = _guess_item_column(table)
    replayed = table.reading.replayed
    if guess in (*replayed.get("features", ()), *replayed.get("text_columns", ())):  # in a few rows, any may be unique
        guess = None
    column = table.choose_column("id_column", guess, optional=True)
    table.reading.assign("id", column)
    return column


def _guess_item_column(table: SourceTable) -> str | None:
    by_name = headers.named(table.columns, headers.IDS)
    # A `key` or a `name` that repeats is a feature, but an `id` that repeats is a mistake.
    likely = [column for column in by_name if table[column].is_unique and (table[column] != "").all()]
    likely = likely or headers.named(by_name, {"id", "node"})
    if not likely and (table.reading.given("repeated_rows") or headers.named(table.columns, headers.JUDGES)):
        # With a row for each annotator, the item's id or its text repeats.
        items = [c for c in table.columns if re.search(headers.ID_SUFFIX, c) or headers.word(c) in headers.TEXTS]
        items = [column for column in items if headers.word(column) not in headers.JUDGES]
        judges = headers.named(table.columns, headers.JUDGES)[:1]
        likely = [
            c for c in items if not (table[c].is_unique or (judges and table.cells.duplicated([c, *judges]).any()))
        ]
    if likely:
        return likely[0]
    counters = [column for column in headers.named(table.columns, headers.COUNTERS) if table[column].is_unique]
    if counters and table[counters[0]].str.fullmatch(r"(.* )?\d+").all():
        return counters[0]
    first = table.columns[0]
    is_a_text = len(table.columns) == 1 or not table.has_header
    if first in table.pick("text_columns") or table.is_bulky(first) or (is_a_text and holds_prose(table[first])):
        return None
    if (table[first] == "").any() and not re.search(headers.ID_SUFFIX, first):
        return None
    unnamed = table.has_header and first in headers.ROW_NUMBERS
    is_id = unnamed or re.search(headers.ID_SUFFIX, first) or table.share_of_numbers(first) < 0.5
    return first if (is_id or _holds_serial_numbers(table, first)) and table[first].is_unique else None


def _holds_serial_numbers(table: SourceTable, column: str) -> bool:
    """Whole numbers that are named like ids, or that run on without a gap."""
    if not (table.has_header and table[column].str.fullmatch(r"\d{1,15}").all()):
        return False
    is_named = re.search(r"(?i)(^|[\W_])(no|nr|sku|code|#)\.?$|number$|nummer$", column)
    is_gapless = np.ptp(table.numbers(column)) + 1 == len(table.cells) >= FEWEST_SERIAL_NUMBERS
    return bool(is_named or headers.named([column], headers.THINGS) or is_gapless)


def node_column(table: SourceTable, source: Parts) -> str | None:
    """The column of a label or attribute table that names the source's nodes, if it has one."""
    may_lack_ids = source.numbered or table.index is not None or _has_row_for_each_number(table, source)
    guess = None if may_lack_ids and _lacks_ids(table) else _guess_node_column(table, source.keys)
    if table.reading.given("first_node") is not None and _lacks_ids(table):
        guess = None
    elif len(table.columns) == 1 and table.reading.prefix == "label_":
        cells = table[table.columns[0]]
        lists_nodes = cells.nunique() > 0.8 * len(cells) and share_among(cells, source.keys) > 0.5
        if (lists_nodes and len(cells) < len(source.ids)) or not (lists_nodes or headers.is_node_name(cells.name)):
            guess = cells.name if lists_nodes else None
    column = table.choose_column("id_column", guess, optional=True)
    table.reading.assign("id", column)
    if column:
        table.spell_like(column, source.keys)
    return column


def _has_row_for_each_number(table: SourceTable, source: Parts) -> bool:
    """As OGB writes: the nodes are numbers, and each has a row, though the first column does not list them."""
    if len(table.cells) < len(source.ids) or not source.ids.str.fullmatch(r"\d{1,9}").all():
        return False
    listed = share_among(source.ids, table[table.columns[0]])
    return listed < 1 and source.ids.astype(int).max() <= len(table.cells)


def _lacks_ids(table: SourceTable) -> bool:
    first, *rest = table.columns
    named = [column for column in table.columns if headers.is_node_name(column)]
    if headers.named(named, headers.IDS) or not all(map(table.is_flags, named)):
        return False
    if not rest or table.has_fractions(first):
        return True
    # The first column may also hold the nodes 0 and 1, beside their labels' names.
    holds_values = table.share_of_numbers(rest[0]) > 0.5 or (table.has_header and table.share_of_flags(rest[0]) == 1)
    return table.share_of_flags(first) == 1 and holds_values


def _guess_node_column(table: SourceTable, node_ids: pd.Series) -> str:
    """The first column that names nodes, preferably one that is also called so."""
    first, *rest = table.columns[:10]
    rest = [column for column in rest if not headers.named([column], headers.LABELS)]
    after_index = rest[:1] if table.has_header and first in headers.ROW_NUMBERS and len(table.columns) > 2 else []
    candidates = [
        *headers.named(table.columns, headers.IDS),
        *(column for column in after_index if _holds_nodes(table, column, node_ids)),
        first,
        *sorted(rest, key=lambda column: -share_among(node_ids, table.head(column))),
    ]
    naming_nodes = (column for column in candidates if (positions(node_ids, table.head(column)) >= 0).any())
    return next(naming_nodes, candidates[0])


def _holds_nodes(table: SourceTable, column: str, node_ids: pd.Series) -> bool:
    is_distinct = table[column].is_unique and not table.is_flags(column)
    return headers.is_node_name(column) or (is_distinct and bool((positions(table[column], node_ids) >= 0).all()))


def ids_by_row(table: SourceTable, source: Parts) -> pd.Series:
    """The nodes of a table without a column of ids. Wherever it could be counted differently, it is refused."""
    reading = table.reading
    if table.index is None:
        return _numbered_rows(table, source)
    ids = table.row_ids()
    starts_too_low = (ids == "0").any() and not (source.ids == "0").any()
    if not source.numbered and (starts_too_low or not source.links):
        raise reading.refusal("no column has ids, and the index may only count rows. Add the ids, or name the index.")
    return ids


def _numbered_rows(table: SourceTable, source: Parts) -> pd.Series:
    """In a table of one column, a blank line is a node too, unless the other lines are exactly the nodes."""
    reading, n_nodes, places = table.reading, len(source.ids), np.arange(len(table.cells))
    sizes = [len(places)]
    is_whole = len(places) == n_nodes and (source.numbered or bool(_first_numbers(source, n_nodes)))
    if table.lines is not None and not is_whole:
        places = table.lines.get_indexer(table.cells.index)
        sizes = list(range(places[-1] + 1, len(table.lines) + 1))
    if source.numbered:
        if n_nodes not in sizes:
            raise reading.refusal(
                f"{counted(sizes[0], 'row')} without ids for {counted(n_nodes, 'node')}. Add the ids."
            )
        reading.note("there is no column of ids, so the rows are taken in order.")
        return source.ids.take(places).reset_index(drop=True)
    n_rows = n_nodes if n_nodes in sizes else sizes[0] if _first_numbers(source, sizes[0]) else sizes[-1]
    fitting = _first_numbers(source, n_rows)
    if not fitting and reading.given("first_node") is None:
        raise reading.refusal(
            f"{counted(n_rows, 'row')} without ids for {counted(len(source.ids), 'node')}. Add the ids."
        )
    if len(fitting) > 1:
        choices = {f"Node {first}": {"first_node": first} for first in fitting}
        reading.ask("there is no column of ids, so the first row is taken to be about node 0.", choices)
    first = reading.choose("first_node", fitting[0] if fitting else None)
    reading.note(f"there is no column of ids, so the rows are taken as the nodes {first} to {first + n_rows - 1}.")
    return row_numbers(n_rows, first).take(places).reset_index(drop=True)


def _first_numbers(source: Parts, n_rows: int) -> list[int]:
    return [first for first in (0, 1) if share_among(source.ids, row_numbers(n_rows, first)) == 1]


def distinct_ids(table: SourceTable, column: str, choices: dict[str, Any] | None = None) -> pd.Series:
    table.refuse_rows(mask(table.ids(column).duplicated()), column, "a second row for the id {cell}.", choices)
    return table[column].reset_index(drop=True)
