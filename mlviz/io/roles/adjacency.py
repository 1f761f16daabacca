"""Links from a table that has a row and a column for each node."""

import numpy as np
from scipy import sparse

from mlviz.io.parts import ListedLinks, Parts
from mlviz.io.tables.cells import as_text, is_number, positions, whole_numbers
from mlviz.io.tables.table import SourceTable


def is_adjacency(table: SourceTable) -> bool:
    """Whether the rows are named like the columns, or the cells are a square that links would give."""
    if _names_its_rows(table) or _is_indexed_like_its_columns(table):
        return True
    # Three rows of three numbers are more likely three links.
    if not len(table.cells) == len(table.columns) > 3:
        return False
    cells = table.cells.to_numpy()
    is_hollow = not any(cell.strip("0.,") for cell in cells.diagonal())
    return all(map(is_number, cells[0, 1:])) and (is_hollow or bool((cells == cells.T).all()))


def _names_its_rows(table: SourceTable) -> bool:
    names = table.columns[1:]
    return len(names) == len(table.cells) > 1 and set(whole_numbers(as_text(names))) == set(table.cells.iloc[:, 0])


def _is_indexed_like_its_columns(table: SourceTable) -> bool:
    if not table.has_header or table.index is None:
        return False
    return len(table.cells) == len(table.columns) and set(as_text(table.index)) == set(table.columns)


def read_adjacency(table: SourceTable) -> Parts:
    corner, *names = table.columns
    if _names_its_rows(table):
        ids, row_ids = whole_numbers(as_text(names)), table[corner]
    elif len(table.cells) == len(table.columns):
        names = table.columns
        ids = as_text(names) if table.has_header else table.row_ids()
        row_ids = table.row_ids() if _is_indexed_like_its_columns(table) else ids
    else:
        raise table.reading.refusal("a matrix must be square, with the same ids in its first row and column or none.")
    table.check_errors(*names)
    weights = np.nan_to_num(np.column_stack([table.numbers(name) for name in names]))
    entries = sparse.coo_array(weights[positions(ids, row_ids)])
    return Parts(links=ListedLinks(table.reading, ids, entries, is_matrix=True), numbered=not table.has_header)
