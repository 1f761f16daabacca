"""Columns that tell how a file was made, and not what a row is. They would make a method look better than it is."""

import re

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools
from mlviz.io.parts import LabelPart
from mlviz.io.reading import listing
from mlviz.io.tables import headers
from mlviz.io.tables.cells import all_match, is_missing, positions
from mlviz.io.tables.column_types import holds_sentences
from mlviz.io.tables.table import SourceTable

FEWEST_ROWS = 20
"""Fewer distinct whole numbers may well run on without a gap by chance."""
CHANCE = 0.001


def leave_out_bookkeeping(table: SourceTable, ids: pd.Series, columns: list[str], labels: LabelPart | None) -> None:
    """Give such columns the role `ignored`, unless the user has asked for them."""
    reading = table.reading
    wanted = {*table.pick("keep_columns"), *table.pick("number_columns"), *table.pick("category_columns")}
    wanted.update(reading.replayed.get("features", ()))
    columns = [column for column in columns if column not in wanted and column not in reading.roles]
    reading.assign("ignored", *(column for column in columns if column in reading.bookkeeping))
    columns = [column for column in columns if column not in reading.roles]
    places = np.full(len(ids), -1) if labels is None else positions(ids, labels.ids)
    is_known = np.zeros(len(ids), bool) if labels is None else labels.known[places] & (places >= 0)
    is_sorted = labels is not None and _are_sorted(labels.values[places[is_known]])
    id_columns = [column for column, role in reading.roles.items() if role == "id"]
    has_texts = table.pick("text_columns") or any(holds_sentences(table.cells[column]) for column in id_columns)
    causes = {
        "only counts or orders the rows": [column for column in columns if _orders_rows(table, column, is_sorted)],
        "is filled only where the labels are known": [c for c in columns if _follows_labels(table, c, is_known)],
    }
    for cause, found in causes.items():
        has_other_evidence = len(found) < len(columns) or reading.prefix or has_texts
        if found and has_other_evidence:
            reading.assign("ignored", *found)
            choices = {"Leave out": {"ignore_columns": tuple(found)}, "Use as evidence": {"keep_columns": tuple(found)}}
            subject = listing(found) if len(found) == 1 else f"each of {listing(found)}"
            reading.ask(f"{subject} {cause}, and is left out. It would make scores too high.", choices)


def _are_sorted(labels: Bools) -> bool:
    """Whether the labels change from row to row far less often than they would in a random order."""
    if len(labels) < FEWEST_ROWS or not labels.size:
        return False
    codes = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(np.packbits(labels, axis=1)), index=False))[0]
    expected = len(codes) * (1 - np.sum((np.bincount(codes) / len(codes)) ** 2))
    return bool(np.count_nonzero(np.diff(codes)) < expected / 3)


def _orders_rows(table: SourceTable, column: str, is_sorted: bool) -> bool:
    """Whole numbers that all differ: counted from 0 or 1, named like ids, or in order through rows sorted by label."""
    first = table.first_cells(column, 20)
    if not (len(set(first)) == len(first) and "".join(first).isdigit() and all_match(table[column], r"\d{1,18}")):
        return False
    numbers = table[column].astype("int64[pyarrow]")
    if not numbers.is_unique:
        return False
    is_named = headers.word(column) in headers.COUNTERS | {"id"} or column in headers.ROW_NUMBERS
    if table.has_header and (is_named or re.search(headers.ID_SUFFIX, column)):
        return True
    counts_rows = numbers.min() <= 1 and numbers.max() - numbers.min() + 1 == len(numbers)
    is_monotonic = numbers.is_monotonic_increasing or numbers.is_monotonic_decreasing
    return len(numbers) >= FEWEST_ROWS and bool(counts_rows or (is_sorted and is_monotonic))


def _follows_labels(table: SourceTable, column: str, is_known: Bools) -> bool:
    """Whether the column is empty in nearly all rows without labels, which chance does not explain."""
    if is_known.all() or not is_known.any():
        return False
    is_given = ~is_missing(table.stored(column))
    unknown_filled = is_given[~is_known][:1000]
    if unknown_filled.mean() > 0.02:
        return False
    known_share = is_given[is_known][:1000].mean()
    n_rows = len(unknown_filled) + min(is_known.sum(), 1000)
    share = known_share * min(is_known.sum(), 1000) / n_rows
    return bool(known_share > 0.1 and (1 - share) ** len(unknown_filled) < CHANCE)
