"""Columns of text. A table is read as text first, so that `007` and `NA` can stay what they are.

What is asked of every column goes straight to Arrow. A call of pandas costs more than the work on a few hundred cells,
and a table may have thousands of columns.
"""

import json
import re
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlviz.core import limits
from mlviz.core.arrays import Bools, Ints
from mlviz.core.columns import MISSING, TEXT, arrow_array

NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_WHOLE = r"-?(0|[1-9]\d*)(\.0*)?|-?\d(\.\d+)?[eE][-+]\d\d?"
ERROR = r"#(DIV/0!|N/A|NV|NAME\?|(NULL|NUM|REF|VALUE|SPILL|CALC|WERT|BEZUG|ZAHL|VALEUR|NOMBRE)!)|Err:5\d\d"
"""What a spreadsheet shows for a formula that failed."""
FORMULA = r"'*[=+\-@\t\r]"
"""How the cells start that are written behind an apostrophe, lest a spreadsheet run them."""

_PROSE = r"(?:[\pL\pM'’]+[,.!?]* ){4}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}，。、]{8}"
_MISSING = pa.array(MISSING, pa.large_string())
_TO_CLEAN = "' \t\n\v\f\r\x1c\x1d\x1e\x1f"
_CONTAINERS = (dict, list, set, frozenset, np.ndarray)

Cells: TypeAlias = pd.Series | pa.Array


class CellError(ValueError):
    """A value that no cell may hold. Reading adds the file's name."""


def text_of(value: Any) -> str:
    """A typed value as it would stand in a CSV file. Spreadsheets store the id 7 as 7.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        text = value.decode(errors="replace")
        return text if text.isprintable() and "\ufffd" not in text else value.hex()
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and (value % 1).any():
        return str(value.tolist())  # the quick way, for an embedding
    if isinstance(value, _CONTAINERS):
        check_nesting(value)
        return json.dumps(_of_texts(value), ensure_ascii=False)
    if value is None or value is pd.NA or value != value:
        return ""
    return str(int(value)) if isinstance(value, float | np.floating) and value.is_integer() else str(value)


def _of_texts(value: Any) -> Any:
    """Lists and objects as JSON has them. A list's items become text, and an object's numbers stay."""
    if isinstance(value, dict):
        return {text_of(key): each if isinstance(each, int) else _of_texts(each) for key, each in value.items()}
    if isinstance(value, (*_CONTAINERS, tuple)):
        return [_of_texts(item) for item in value]
    return text_of(value)


def check_nesting(value: Any) -> None:
    """Refuse a list or an object that is too deep or too long for a cell, before it is written out."""
    level = [value]
    n_items = 0
    for _ in range(limits.LIMITS[limits.NESTING]):
        n_items += sum(map(len, level))
        if 2 * n_items > limits.LIMITS[limits.CELL]:  # an item takes a character, and so does its comma
            raise CellError(f"a cell is too long; the limit is {limits.LIMITS[limits.CELL]:,} characters.")
        items = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        level = [item for item in items if isinstance(item, (*_CONTAINERS, tuple))]
        if not level:
            return
    raise RecursionError


def as_text(values: Iterable[Any]) -> pd.Series:
    """Any values as a clean column of text."""
    column = values if isinstance(values, pd.Series) else pd.Series(list(values), dtype=object)
    if column.dtype.kind == "f" and ((column % 1 == 0) & (column.abs() < 2**62) | column.isna()).all():
        column = column.astype("Int64")
    if column.dtype.kind in "iuf":
        return pd.Series(pc.cast(pa.array(column), pa.string()), column.index, TEXT).fillna("")
    if not isinstance(column.dtype, pd.StringDtype):
        column = pd.Series([text_of(value) for value in column], column.index, object)
    return clean(column.astype(TEXT).fillna(""))


def row_numbers(count: int, first: int = 1) -> pd.Series:
    return as_text(pd.Series(np.arange(first, first + count)))


def whole_numbers(cells: pd.Series) -> pd.Series:
    """In a column of whole numbers, 7.0 and 7.000e+00 become 7. Codes stay, as do 250 and 250.0 in one column."""
    texts = text_array(cells)
    if not (has_any(texts, ".eE") and all_match(texts[:100], rf"{_WHOLE}|\D*") and any_contain(texts, r"\d[.eE]")):
        return cells
    codes, distinct = factorize(cells)
    if not (mask(distinct.str.fullmatch(rf"{_WHOLE}|\D*"))).all():
        return cells
    powers = distinct[mask(distinct.str.contains(r"\d[eE]"))].astype(float)
    plain = distinct.str.replace(r"(\d)\.0*$", r"\1", regex=True)
    plain[powers.index] = as_text(powers)
    is_exact = ((powers % 1 == 0) & (powers.abs() < 2**53)).all()
    return pd.Series(plain.array.take(codes), cells.index, name=cells.name) if is_exact and plain.is_unique else cells


def clean(column: pd.Series) -> pd.Series:
    """Trim the cells, unify their accents and spaces, and undo the escaping of formulas."""
    content = _content(column)
    is_ascii = content.isascii()
    if is_ascii and not any(mark in content for mark in _TO_CLEAN.encode()):
        return column
    del content
    texts = pc.utf8_trim_whitespace(text_array(column))
    if has_any(texts, "'") and pc.starts_with(texts, "'").true_count:
        texts = pc.replace_substring_regex(texts, f"^'({FORMULA})", r"\1")
    column = pd.Series(pd.arrays.ArrowStringArray(texts), column.index, name=column.name)
    if not (is_ascii or _content(texts).isascii()):
        codes, distinct = column.factorize()
        column = pd.Series(
            distinct.str.normalize("NFC").str.replace("[\xa0\u202f]", " ", regex=True).take(codes),
            column.index,
            TEXT,
        )
    return column


def holds_prose(cells: pd.Series) -> bool:
    """Whether most of the first cells that are filled are more than a name or a title."""
    head = cells.head(1000).tolist() if is_categorical(cells) else text_array(cells)[:1000].to_pylist()
    first = [cell for cell in head if isinstance(cell, str) and cell][:200]
    may_be_prose = any(cell.count(" ") >= 4 or not cell.isascii() for cell in set(first))  # spares compiling
    return may_be_prose and mostly_contain(first, _PROSE)


def mostly_contain(cells: list[str], pattern: str) -> bool:
    """Through Arrow, since pandas may hand the pattern to `re`, which knows no scripts."""
    return pc.match_substring_regex(pa.array(cells, pa.string()), pattern).true_count > len(cells) / 2


def mask(condition: pd.Series) -> Bools:
    return condition.to_numpy(dtype=bool, na_value=False)


def is_categorical(cells: Cells) -> bool:
    return isinstance(cells, pd.Series) and isinstance(cells.dtype, pd.CategoricalDtype)


def text_array(cells: Cells) -> pa.Array:
    """The cells as Arrow holds them."""
    if not isinstance(cells, pd.Series):
        return cells
    return arrow_array(cells if cells.dtype == TEXT else cells.astype(TEXT))


def _content(cells: Cells) -> bytes:
    """All cells end to end."""
    texts = text_array(cells).cast(pa.large_string())
    if not len(texts):
        return b""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    return data[starts[0] : starts[-1]].to_pybytes()


def has_any(cells: Cells, characters: str) -> bool:
    """Whether some cell has one of these ASCII characters. This is far quicker than a pattern."""
    content = _content(cells)
    return any(mark in content for mark in characters.encode())


def has_only_digits(cells: Cells) -> bool:
    """Empty cells count too."""
    content = _content(cells)
    return content.isdigit() or not content


def is_filled(cells: Cells) -> bool:
    """Whether some cell is not empty."""
    return bool((cells != "").any()) if is_categorical(cells) else bool(_content(cells))


def matches(cells: Cells, pattern: str) -> Bools:
    """Which cells match as a whole."""
    return _as_mask(pc.match_substring_regex(text_array(cells), f"^(?:{pattern})$"))


def all_match(cells: Cells, pattern: str) -> bool:
    return pc.match_substring_regex(text_array(cells), f"^(?:{pattern})$").false_count == 0


def any_contain(cells: Cells, pattern: str) -> bool:
    return pc.match_substring_regex(text_array(cells), pattern).true_count > 0


def _as_mask(condition: pa.BooleanArray) -> Bools:
    return (condition.fill_null(False) if condition.null_count else condition).to_numpy(zero_copy_only=False)


def is_missing(cells: Cells) -> Bools:
    if is_categorical(cells):
        return np.append(is_missing(pd.Series(cells.cat.categories)), False)[cells.cat.codes]
    return _as_mask(pc.is_in(pc.ascii_lower(text_array(cells)), _MISSING))


def distinct_values(cells: Cells) -> pa.Array:
    """In their order, and without those that stand for a missing value."""
    distinct = text_array(factorize(cells)[1]) if is_categorical(cells) else text_array(cells).unique()
    is_given = ~is_missing(distinct)
    return distinct if is_given.all() and not distinct.null_count else distinct.filter(is_given).drop_null()


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(NUMBER, cell.replace(",", ".")))


def spelling_key(names: pd.Series) -> pd.Series:
    """The same for names that people take for one: `Law` and `law.`, `José_K` and `Jose K`, or `007` and `7.0`."""
    folded = pd.Series(pc.utf8_normalize(pa.array(names), "NFKD"), names.index, TEXT).str.lower().str.rstrip(".")
    for pattern, plain in ("[\u0300-\u036f]", ""), ("[ _]+", " "), (r"^(-?)0*(\d+)(\.0+)?$", r"\1\2"):
        folded = folded.str.replace(pattern, plain, regex=True)
    return folded


def split(cells: pd.Series, mark: str) -> pd.Series:
    """The pieces between marks, indexed by the cell that each came from."""
    lists = pc.split_pattern(arrow_array(cells.astype(TEXT)), mark)
    pieces = clean(pd.Series(lists.flatten(), cells.index.take(pc.list_parent_indices(lists)), TEXT))
    return pieces[mask(pieces != "")]


def unsplit_lists(names: pd.Series) -> pd.Series:
    """Those of some distinct names that look like lists of the others."""
    pieces = names[mask(names.str.contains("[,;|\n]"))].head(1000).str.split("[,;|\n]", regex=True).explode()
    return names[pieces.index[positions(as_text(pieces), names) >= 0].unique()]


def positions(ids: pd.Series, among: pd.Series) -> Ints:
    """Where each id stands in `among`, or -1."""
    found = pc.index_in(pa.array(ids).cast(pa.large_string()), pa.array(among).cast(pa.large_string()))
    return np.asarray(found.fill_null(-1))


def share_among(ids: pd.Series, among: pd.Series) -> float:
    return float((positions(ids, among) >= 0).mean()) if len(ids) else 0


def factorize(column: pd.Series) -> tuple[Ints, pd.Series]:
    """Each cell's number, and the distinct cells that the numbers stand for."""
    codes, distinct = column.factorize()
    return codes.astype(np.int32), pd.Series(distinct).astype(TEXT)
