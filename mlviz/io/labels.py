"""Labels from a table: names in its cells, or one 0/1 column for each label."""

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.io import headers
from mlviz.io.cells import factorize, mask, natural_order, positions, unsplit_lists
from mlviz.io.label_lists import split_cells
from mlviz.io.parts import Labels, Parts
from mlviz.io.reading import listing
from mlviz.io.row_ids import ids_by_row, node_column
from mlviz.io.table import Table, choose_label_columns

MOSTLY_DISTINCT = 0.6
_BOOKKEEPING = ("timeset", "Interval", *headers.ROW_NUMBERS)
"""Columns that Gephi, pandas and R add by themselves."""
_PLACEHOLDERS = ("?", "N/A", "n/a", "#N/A", "NaN", "nan")


def read_label_table(table: Table, source: Parts) -> Labels:
    id_column = node_column(table, source)
    others = [column for column in table.columns if column != id_column]
    columns = choose_label_columns(table.reading, _guess_columns(table, others), others)
    if others and not columns and not table.reading.given("label_columns"):
        raise table.reading.refusal(f"which of {listing(others, 12)} hold the labels? Set label_columns.")
    ids = table.ids(id_column) if id_column else ids_by_row(table, source)
    unused = [column for column in others if column not in columns]
    switch = next((column for column in headers.named(unused, headers.WEIGHTS) if table.is_flags(column)), None)
    if switch and len(columns) == 1 and not table.is_flags(columns[0]):
        unused.remove(switch)
        labels = _from_switched_rows(table, ids, columns[0], switch)
    else:
        labels = read_labels(table, ids, columns)
    table.reading.count(len(unused), "column", f"not used: {listing(unused)}")
    return labels


def _from_switched_rows(table: Table, ids: pd.Series, column: str, switch: str) -> Labels:
    """Rows such as `ada,ml,1` and `ada,db,0`, as melting 0/1 columns gives them."""
    flags = table.flags(switch)
    table.reading.count((flags != 1).sum(), "row", f"without a 1 in {listing([switch])} taken as not that label")
    table.cells[column] = table[column].mask(flags != 1, "")
    labels = read_labels(table, ids, [column])
    labels.known |= positions(labels.ids, ids[flags == 0]) >= 0
    return labels


def named_label_columns(table: Table, columns: list[str]) -> list[str]:
    """The columns that are named like labels. In Gephi's tables, `Label` is a node's caption."""
    found = [name for name in headers.named(columns, headers.LABELS) if not _is_one_of_many(table, name, columns)]
    if len(columns) > 1:
        distinct = MOSTLY_DISTINCT if len(found) > 1 else 1
        found = [name for name in found if name.lower() != "label" or not is_caption(table[name], distinct)]
    # What Gephi computed comes after what the user gave.
    first_word = min(map(headers.word, found), key="modularityclass".__eq__, default=None)
    return [name for name in found if headers.word(name) == first_word]


def _is_one_of_many(table: Table, column: str, columns: list[str]) -> bool:
    """In `sports,music,community`, a 0/1 column named `community` is one label among others."""
    if headers.word(column) in ("label", "class", "modularityclass") or not table.is_flags(column):
        return False
    place = columns.index(column)
    beside = columns[max(place - 1, 0) : place + 2]
    return any(table.is_flags(other) and not headers.named([other], headers.LABELS) for other in beside)


def is_caption(column: pd.Series, distinct: float = 1) -> bool:
    """Whether at least that share of the cells differ, and they are not lists of labels that recur."""
    if column[mask(column != "")].nunique() < distinct * len(column):
        return False
    is_list = mask(column.str.contains(r"^\[|[|;]"))
    return not is_list.any() or (len(column) > 10 and is_list.mean() < 0.2)


def _guess_columns(table: Table, others: list[str]) -> list[str]:
    if not table.has_header or len(others) < 2:
        return others
    others = [column for column in others if column not in _BOOKKEEPING or table.is_flags(column)]
    headed = [column for column in others if column not in table.overflow]
    flagged = [column for column in headed if table.share_of_flags(column) > 0.5]
    if flagged == headed or len(headed) == 1:
        return others
    if by_name := named_label_columns(table, headed) or ([] if flagged else headers.named(headed, headers.LABELS)):
        return by_name + (table.overflow if by_name[-1] == headed[-1] else [])
    return flagged


def read_labels(table: Table, ids: pd.Series, columns: list[str]) -> Labels:
    """The labels in `columns`. `ids` names the node of each row, and a node may have several rows."""
    layout = table.reading.choose("label_layout", _guess_layout(table, columns))
    labels = (_from_flags if layout == "columns" else _from_names)(table, ids, columns)
    labels.columns = tuple(columns) if table.has_header else ()
    return labels


def _guess_layout(table: Table, columns: list[str]) -> str:
    columns = [column for column in columns if not (table.has_header and column in table.overflow)]
    if len(columns) == 1 and (not table.has_header or headers.named(columns, headers.LABELS)):
        # A lone column of 0 and 1 holds two classes.
        values = table[columns[0]].str.lower()
        return "columns" if values.isin(["true", "false", ""]).all() and (values != "").any() else "names"
    if not table.has_header:
        return "columns" if all((table.flags(c) >= 0).all() for c in columns) else "names"
    shares = [table.share_of_flags(column) for column in columns]
    numbered = len(headers.named(columns, headers.LABELS)) == len(columns)  # label 1, label 2, ...
    return "columns" if all(share == 1 if numbered else share >= 0.5 for share in shares) else "names"


def _from_flags(table: Table, ids: pd.Series, columns: list[str]) -> Labels:
    reading = table.reading
    if table.has_header:
        table.refuse_overflow()
    rows, nodes = factorize(ids)
    limits.check_size(len(nodes), labels=len(columns), subject=reading.name)
    values, filled = np.zeros((len(nodes), len(columns)), bool), np.zeros(len(rows), int)
    for label, column in enumerate(columns):
        cells = table.flags(column)
        table.refuse_rows(cells < 0, column, "{cell} in the label column {column} is neither 0 nor 1.")
        values[rows[cells == 1], label] = True
        filled += cells >= 0
    known = np.bincount(rows, filled, len(nodes)) > 0
    reading.count(len(rows) - len(nodes), "row", "merged with an earlier one for the same node")
    reading.count((len(columns) - filled[filled > 0]).sum(), "empty cell", "in filled rows taken as 0")
    reading.count((known & ~values.any(axis=1)).sum(), "all-zero row", "taken as known to have no label")
    names = columns if table.has_header else [str(number) for number in range(1, len(columns) + 1)]
    return Labels(reading, nodes, names, values, known)


def _from_names(table: Table, ids: pd.Series, columns: list[str]) -> Labels:
    reading = table.reading
    rows, nodes = factorize(ids)
    filled = [mask(table[column] != "") for column in columns]
    cell_rows = np.concatenate([rows[:0], *(rows[keep] for keep in filled)])
    cells = [table[column][keep] for column, keep in zip(columns, filled, strict=True)]
    # Each distinct cell is split once, however many rows have it.
    codes, distinct = factorize(pd.concat([ids[:0], *cells]))
    items = split_cells(reading, distinct, one_cell_each=len(rows) == len(nodes) and len(columns) == 1)
    missing = reading.choose("missing_label", _guess_placeholder(items))
    items = items[mask(~items.isin(["", missing or ""]))]
    item_labels, names = factorize(items)
    limits.check_size(len(nodes), labels=len(names), subject=reading.name)

    node_cells = sparse.coo_array((np.ones(len(codes)), (cell_rows, codes)), (len(nodes), len(distinct)))
    cell_labels = sparse.coo_array((np.ones(len(items)), (items.index, item_labels)), (len(distinct), len(names)))
    mentions = node_cells.tocsr() @ cell_labels.tocsr()
    reading.count(mentions.sum() - mentions.nnz, "repeated label", "of a node counted once")
    if len(suspects := names[mask(names.isin(["NA", "null", "NULL", "None", "none", "-"]))]):
        reading.note(f"{listing(suspects)} is read as a label. If it stands for no label, set missing_label.")
    lists = unsplit_lists(names)
    reading.count(len(lists), "label", f"kept whole, though like a list of others: {listing(lists)}")
    order = natural_order(names)
    values = mentions[:, order].astype(bool).toarray()
    return Labels(reading, nodes, names.take(order).tolist(), values, values.any(axis=1))


def _guess_placeholder(items: pd.Series) -> str | None:
    """R writes NA for no value, but among codes such as EU it may be North America."""
    has_codes = items[mask(items.str.fullmatch("[A-Z]{2,5}"))].nunique() > 1
    return next((word for word in _PLACEHOLDERS + ("NA",) * (not has_codes) if (items == word).any()), None)
