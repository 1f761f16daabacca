"""Several labels in one cell: between separators, or as a program prints a list."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools
from mlviz.core.columns import flags
from mlviz.io.options import LIST_SEPARATORS, NONE
from mlviz.io.reading import Reading, listing
from mlviz.io.tables.cells import as_text, mask, share_among, split, text_of, whole_numbers
from mlviz.io.tables.column_types import printed_items

# Lists of JSON, Python, NumPy and R, which no label's name looks like.
_PLAINLY_A_LIST = r"""(?s)\[\s*(["'\d].*)?\]|\{["'].*\}|c\(["'\d].*\)|\((["']|\d+,).*\)"""
_EMPTY_LISTS = ("()", "{}", "set()", "c()", "character(0)")
_OBJECTS = r"""(?s)(\[\s*)?\{\s*("[^"]*"|'[^']*')\s*:.*[]}]"""
MOST_OPTIONS = 60
"""Of a question in a form. Among more labels, some always come together by chance."""
FLAG_OBJECT = r"""\{(\s*["'][^:]*["']\s*:\s*"?([01](\.0+)?([eE]\+0+)?|[Tt]rue|[Ff]alse)"?,?)+\s*\}"""
_OUTSIDE_BRACKETS = r",(?![^()]*\))"
"""A comma between labels, unlike those in `Devices (phone, tablet)`."""
_NAME_KEYS = ("name", "display_name", "label", "labels", "choices", "tag", "tags", "title", "value", "term")
_MARKS = ("comma", "semicolon", "space", "#", ":", "/", "+", "&", "\\", "·", "newline", "tab", "_", "-")


def split_cells(reading: Reading, cells: pd.Series, one_cell_each: bool) -> pd.Series:
    """The labels in the cells, indexed by the cell that each came from."""
    cells = cells.mask(cells.isin(_EMPTY_LISTS), "[]")
    if (objects := mask(cells.str.fullmatch(_OBJECTS))).any():
        cells = cells.mask(objects, as_text(cells[objects].map(lambda cell: _names_in_cell(reading, cell))))
    cells = _places_of_ones(reading, cells)
    lists = mask(cells.str.fullmatch(_PLAINLY_A_LIST))
    bracketed = mask(cells.str.fullmatch(r"\[[^]]*\]|\{[^}]*\}"))
    if (lists | bracketed).all() and not reading.given("list_separator"):
        lists |= bracketed
    items = cells[~lists]
    if len(items):
        name = reading.choose("list_separator", _guess_separator(items, one_cell_each))
        ask_about_separator(reading, "list_separator", items, name, "label")
        if name == "comma":
            items = _split_at_commas(reading, items)
        elif name != NONE:
            items = items.str.split(LIST_SEPARATORS.get(name, name), regex=False).explode()
    return whole_numbers(
        as_text(pd.concat([items.astype(object), cells[lists].astype(object).map(printed_items).explode()]))
    )


def _split_at_commas(reading: Reading, cells: pd.Series) -> pd.Series:
    """Forms join the chosen options with commas, and leave those inside an option as they are."""
    pieces = as_text(cells.astype(object).map(re.compile(_OUTSIDE_BRACKETS).split).explode())
    is_form = pieces.nunique() <= MOST_OPTIONS and cells.str.contains(", ").any()
    if reading.given("list_separator") or not is_form or pieces.is_unique:
        return pieces
    continues = _continues_option(pieces)
    if not continues.any():
        return pieces
    options = pieces.groupby(np.cumsum(~continues)).agg(", ".join).set_axis(pieces.index[~continues])
    if "commas" not in (reading.options.confirmed or ()):
        choices: dict[str, Any] = {"It is one label": {"confirmed": ("commas",)}}
        choices["Split at every comma"] = {"list_separator": "comma"}
        reading.ask(f"{listing(options[~options.isin(pieces)][:1])} is read as one label.", choices)
    return options


def _continues_option(pieces: pd.Series) -> Bools:
    """Which pieces belong to the one before: small words after capitals, as in `Yes, often`, or its only partner."""
    before = pieces.groupby(level=0).shift()
    is_small = mask(pieces.str[:1].str.islower())
    runs_on = is_small & (not is_small[mask(before.isna())].any())
    counts = pieces.value_counts()
    pairs = Counter(zip(before.fillna(""), pieces, strict=True))
    partners = {pair for pair, n in pairs.items() if pair[0] and n == counts[pair[0]] == counts[pair[1]] > 2}
    return runs_on | np.array([pair in partners for pair in zip(before.fillna(""), pieces, strict=True)])


def _places_of_ones(reading: Reading, cells: pd.Series) -> pd.Series:
    """`[0, 1, 1]` in every cell has a place for each label. As a list of labels it would repeat one."""
    digits = cells.str.replace(r"""\.0*|[\]\[,"'\s]""", "", regex=True)
    is_vectors = cells.str.fullmatch(r"(?s)\[(\W*[01](\.0*)?\b)+\W*\]").all() and digits.str.len().nunique() == 1
    if not is_vectors or not digits.str.contains("0.*0|1.*1").any() or cells.str.contains(r"\d\d").any():
        return cells
    reading.note("each list has a 0 or 1 for every label. The labels are numbered from 0.")
    return as_text(digits.map(lambda row: [place for place, digit in enumerate(row) if digit == "1"]))


def ask_about_separator(
    reading: Reading, option: str, cells: pd.Series, assumed: str, noun: str, marks: Iterable[str] = _MARKS
) -> None:
    """Pieces that recur across distinct cells are a list. Pieces that never do may be one name."""
    cells = cells.head(5000).reset_index(drop=True)
    has_commas = cells.astype(object).str.contains(_OUTSIDE_BRACKETS).any()
    if assumed == "comma" and has_commas and split(cells, ",").is_unique:
        example = listing(cells[mask(cells.str.contains(","))], 1)
        choices = {"Split at commas": {option: "comma"}, "Keep them whole": {option: NONE}}
        reading.ask(f"{example} is read as several {noun}s.", choices)
    for name in marks if assumed == NONE else ():
        if not cells.str.contains(LIST_SEPARATORS.get(name, name), regex=False).any():
            continue
        pieces = split(cells, LIST_SEPARATORS.get(name, name))
        lists = pieces[pieces.index.duplicated(keep=False)]
        alone = pieces[~pieces.index.duplicated(keep=False)]
        are_known = lists.isin(alone).groupby(level=0).all()
        contain_others = lists.isin(alone).groupby(level=0).any().sum() > 1
        recur = contain_others or pieces.nunique() < len(cells) or _all_recur(lists, pieces)
        # _ and - also join the words of one name.
        if len(lists) and (are_known.any() or (recur and name not in "_-")):
            example = listing([cells[lists.isin(alone).groupby(level=0).mean().idxmax()]])
            plural = f"{name}s" if name.isalpha() else repr(name)
            choices = {"Keep them whole": {option: NONE}, f"Split at {plural}": {option: name}}
            reading.ask(f"{example} is read as one {noun}, but looks like a list.", choices)
            return


def _all_recur(lists: pd.Series, pieces: pd.Series) -> bool:
    return share_among(lists, pieces[mask(pieces.duplicated())]) > 0.7


def _names_in_cell(reading: Reading, cell: str) -> list[str]:
    with reading.parsing(f"labels, at {listing([cell])}"):
        return _names_in(json.loads(cell) if re.match(r'[{\[\s]*"', cell) else ast.literal_eval(cell))


def _names_in(value: Any) -> list[str]:
    """The labels in `[{"id": 7, "name": "art"}]`, `{"choices": ["art"]}` or `{"art": true, "law": false}`."""
    if isinstance(value, list):
        return [name for item in value for name in _names_in(item)]
    if not isinstance(value, dict):
        return [text_of(value)]
    answers = flags(as_text(value.values()))
    are_numbers = all(re.fullmatch(r"[-+\d.eE]+|True|False", text_of(each)) for each in value.values())
    if are_numbers and (answers >= 0).all():
        return [name for name, answer in zip(value, answers, strict=True) if answer]
    if not (keys := [key for key in _NAME_KEYS if key in value] or (list(value) if len(value) == 1 else [])):
        raise ValueError("its values are not all 0 or 1, and no key is called name or label")
    return _names_in(value[keys[0]])


def _guess_separator(cells: pd.Series, one_cell_each: bool) -> str:
    """Where each label has a row or a cell to itself, a comma is more likely part of a name."""
    for name in ("pipe", "semicolon", "comma", "newline") if one_cell_each else ("pipe", "semicolon"):
        if cells.str.contains(LIST_SEPARATORS[name], regex=False).any():
            return name
    return "space" if cells.str.fullmatch(r"[\d ]+").all() and cells.str.contains(" ").any() else NONE
