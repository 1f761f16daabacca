"""Several labels in one cell: between separators, or as a program prints a list."""

import re

import pandas as pd

from mlviz.io.cells import as_text, mask
from mlviz.io.options import LIST_SEPARATORS, NONE
from mlviz.io.reading import Reading

# Lists of JSON, Python, NumPy and R, which no label's name looks like.
_PLAINLY_A_LIST = r"""(?s)\[\s*(["'\d].*)?\]|\{["'].*\}|c\(["'\d].*\)|\((["']|\d+,).*\)"""
_EMPTY_LISTS = ("()", "{}", "set()", "c()", "character(0)")
_ITEM = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^,\s][^,]*)""")


def split_cells(reading: Reading, cells: pd.Series, one_cell_each: bool) -> pd.Series:
    """The labels in the cells, indexed by the cell that each came from."""
    cells = cells.mask(cells.isin(_EMPTY_LISTS), "[]")
    lists = mask(cells.str.fullmatch(_PLAINLY_A_LIST))
    bracketed = mask(cells.str.fullmatch(r"\[[^]]*\]|\{[^}]*\}"))
    if (lists | bracketed).all() and not reading.given("list_separator"):
        lists |= bracketed
    items = cells[~lists]
    if len(items):
        name = reading.choose("list_separator", _guess_separator(items, one_cell_each))
        if name != NONE:
            items = items.str.split(LIST_SEPARATORS.get(name, name), regex=False).explode()
    return as_text(pd.concat([items.astype(object), cells[lists].astype(object).map(_list_items).explode()]))


def _list_items(cell: str) -> list[str]:
    inside = cell.removeprefix("c")[1:-1]
    if re.fullmatch(r"[\d\s]+", inside):  # NumPy puts no commas
        return inside.split()
    return [re.sub(r"\\(.)", r"\1", double or single) or bare for double, single, bare in _ITEM.findall(inside)]


def _guess_separator(cells: pd.Series, one_cell_each: bool) -> str:
    """Where each label has a row or a cell to itself, a comma is more likely part of a name."""
    for name in ("pipe", "semicolon", "comma", "newline") if one_cell_each else ("pipe", "semicolon"):
        if cells.str.contains(LIST_SEPARATORS[name], regex=False).any():
            return name
    return "space" if cells.str.fullmatch(r"[\d ]+").all() and cells.str.contains(" ").any() else NONE
