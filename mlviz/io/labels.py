"""Labels from a table: names in its cells, or one 0/1 column for each label."""

import re

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz import limits
from mlviz.io import headers
from mlviz.io.cells import as_text, factorize, mask, natural_order, positions, unsplit_lists
from mlviz.io.options import LIST_SEPARATORS, NONE
from mlviz.io.parts import Labels
from mlviz.io.reading import listing
from mlviz.io.table import Table, choose_label_columns

_LIST_ITEM = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^,\s][^,]*)""")
_PLACEHOLDERS = ("?", "N/A", "n/a", "#N/A", "NaN", "nan")


def read_label_table(table: Table, node_ids: pd.Series) -> Labels:
    id_column = table.choose_column("id_column", guess_id_column(table, node_ids))
    others = [column for column in table.columns if column != id_column]
    columns = choose_label_columns(table.reading, _guess_columns(table, others), others)
    if others and not columns and not table.reading.given("label_columns"):
        raise table.reading.refusal(f"which of {listing(others, 12)} hold the labels? Set label_columns.")
    if unused := [column for column in others if column not in columns]:
        table.reading.count(len(unused), "column", f"not used: {listing(unused)}")
    return read_labels(table, table.ids(id_column), columns)


def guess_id_column(table: Table, node_ids: pd.Series) -> str:
    """The first column that names nodes, preferably one that is also called so."""
    by_name = headers.named(table.columns, headers.IDS)
    candidates = list(
        dict.fromkeys(by_name + [c for c in table.columns[:5] if c != "column 1" or not table.has_header])
    )
    candidates = [c for c in candidates if c in by_name or not headers.named([c], headers.LABELS)]
    if table.columns[0] not in candidates:
        candidates.insert(len(candidates) if by_name else 0, table.columns[0])
    naming_nodes = (column for column in candidates if (positions(node_ids, table[column].head(1000)) >= 0).any())
    return next(naming_nodes, candidates[0])


def named_label_columns(table: Table, columns: list[str]) -> list[str]:
    """The columns that are named like labels. In Gephi's tables, `Label` is a node's caption."""
    found = headers.named(columns, headers.LABELS)
    if len(columns) > 1:
        found = [name for name in found if name.lower() != "label" or not is_caption(table[name])]
    first_word = headers.word(found[0]) if found else None
    return [name for name in found if headers.word(name) == first_word]


def is_caption(column: pd.Series) -> bool:
    """Whether the cells all differ, and are not lists of labels that recur."""
    if not column.is_unique or (column == "").any():
        return False
    is_list = mask(column.str.contains(r"^\[|[|;]"))
    return not is_list.any() or (len(column) > 10 and is_list.mean() < 0.2)


def _guess_columns(table: Table, others: list[str]) -> list[str]:
    if not table.has_header or len(others) < 2:
        return others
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
    return (_from_flags if layout == "columns" else _from_names)(table, ids, columns)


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
    items = _split(table, distinct, one_cell_each=len(rows) == len(nodes) and len(columns) == 1)
    missing = reading.choose("missing_label", next((p for p in _PLACEHOLDERS if (items == p).any()), None))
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


def _split(table: Table, cells: pd.Series, one_cell_each: bool) -> pd.Series:
    """The labels in the cells, indexed by the cell that each came from."""
    lists = mask(cells.str.fullmatch(r"""(?s)\[\s*(["'\d].*)?\]|\{["'].*\}"""))
    bracketed = mask(cells.str.fullmatch(r"\[[^]]*\]"))
    if (lists | bracketed).all() and not table.reading.given("list_separator"):
        lists |= bracketed
    items = cells[~lists]
    if len(items):
        name = table.reading.choose("list_separator", _guess_separator(items, one_cell_each))
        if name != NONE:
            items = items.str.split(LIST_SEPARATORS.get(name, name), regex=False).explode()
    return as_text(pd.concat([items.astype(object), cells[lists].astype(object).map(_list_items).explode()]))


def _list_items(cell: str) -> list[str]:
    """The items of a list as Python or JSON writes it."""
    found = _LIST_ITEM.findall(cell[1:-1])
    return [re.sub(r"\\(.)", r"\1", double or single) or bare for double, single, bare in found]


def _guess_separator(cells: pd.Series, one_cell_each: bool) -> str:
    """Where each label has a row or a cell to itself, a comma is more likely part of a name."""
    for name in ("pipe", "semicolon", "comma", "newline") if one_cell_each else ("pipe", "semicolon"):
        if cells.str.contains(LIST_SEPARATORS[name], regex=False).any():
            return name
    return "space" if cells.str.fullmatch(r"[\d ]+").all() and cells.str.contains(" ").any() else NONE
