"""The five types that a column of `Dataset.rows` can have. A missing value is NA in each."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlviz.core.arrays import Floats, Ints

TYPES = ("number", "category", "list", "date", "text")
TEXT = pd.StringDtype("pyarrow")
MISSING = ("", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none")
YES = ("1", "true", "yes", "y", "t", "x", "wahr", "vrai", "ja", "oui", "✓", "✔", "✔\ufe0f", "✅", "☑")
NO = ("0", "false", "no", "n", "f", "falsch", "faux", "nein", "non", "✗", "✘", "❌", "☐")
_FLAGS = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0) | dict.fromkeys(MISSING, np.nan)
_ZERO_OR_ONE = re.compile(r"[01]([.,]0+)?(e[-+]?0+)?")


def column_type(column: pd.Series) -> str:
    """
    >>> column_type(pd.Series([1.5])), column_type(pd.Series(["a"], dtype="category")), column_type(pd.Series(["a"]))
    ('number', 'category', 'text')
    """
    dtype = column.dtype
    if isinstance(dtype, pd.ArrowDtype) and pa.types.is_list(dtype.pyarrow_dtype):
        return "list"
    if isinstance(dtype, pd.CategoricalDtype) or dtype.kind == "b":
        return "category"
    return "number" if dtype.kind in "iuf" else "date" if dtype.kind == "M" else "text"


def is_vector(column: pd.Series) -> bool:
    """Whether it is a list of equally many floats, such as an embedding. The items of every other list are text."""
    return column_type(column) == "list" and pa.types.is_floating(column.dtype.pyarrow_dtype.value_type)


def list_column(items: Any, sizes: np.ndarray) -> pd.Series:
    """Lists that take `sizes` of the `items` each, in order. A size of −1 is a missing list."""
    starts = pa.array(np.append(0, np.cumsum(np.maximum(sizes, 0))), pa.int32())
    values = (
        pa.array(items, from_pandas=True)
        if np.asarray(items[:0]).dtype.kind == "f"
        else arrow_array(items).cast(pa.string())
    )
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.ListArray.from_arrays(starts, values, mask=pa.array(sizes < 0))))


def list_items(column: pd.Series) -> pd.Series:
    """The items of all lists, indexed by the position of the row that each is in."""
    lists = arrow_array(column)
    rows = np.repeat(np.arange(len(lists)), pc.list_value_length(lists).fill_null(0))
    return pd.Series(lists.flatten(), rows, float if is_vector(column) else TEXT)


def arrow_array(values: Any) -> pa.Array:
    """In one piece, whereas pandas may hold it in chunks."""
    is_text = isinstance(values, pd.Series) and values.dtype == TEXT
    array = pa.array(values.array if is_text else values)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def cell_texts(column: pd.Series) -> pd.Series:
    """The values as text that reads back the same, and "" for a missing one.

    >>> cell_texts(pd.Series([7.0, 0.5, None])).tolist()
    ['7', '0.5', '']
    """
    kind = column_type(column)
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.categories.dtype == TEXT:
        codes = column.array.codes
        names = arrow_array(column.dtype.categories.array).take(pa.array(codes, mask=codes < 0))
        return pd.Series(pd.arrays.ArrowStringArray(names.fill_null("")), column.index, name=column.name)
    if kind == "list" and (is_vector(column) or list_items(column).str.contains(r"^\[|\|").any()):
        texts = [
            None if each is None else json.dumps(each, ensure_ascii=False) for each in arrow_array(column).to_pylist()
        ]
    elif kind == "list":
        texts = pc.binary_join(arrow_array(column), "|")
    elif kind == "number":
        texts = column.astype(TEXT).str.removesuffix(".0").array
    else:
        texts = column.astype(TEXT).array
    return pd.Series(texts, column.index, TEXT, column.name).fillna("")


def flag(cell: str) -> float:
    """1 for a yes, 0 for a no, NaN for a missing value and -1 for anything else."""
    word = cell.lower()
    if word in _FLAGS:
        return _FLAGS[word]
    return float(word[0]) if _ZERO_OR_ONE.fullmatch(word) else -1


def flags(column: pd.Series) -> Floats:
    """Each cell's `flag`."""
    codes, distinct = column.array.factorize()
    words = [str(cell).lower() for cell in distinct.tolist()]
    if len(words) < 9 and set(words).difference(MISSING) == {"x", "y"}:  # two classes, not two ticks
        return np.where(np.isin(words, MISSING), np.nan, -1)[codes]
    return np.array(list(map(flag, words)), np.float32)[codes]


def natural_order(names: pd.Series | pa.Array) -> Ints:
    """The order that puts `n2` before `n10`, and `ada` before `Bo`."""
    texts = arrow_array(names.astype(TEXT)) if isinstance(names, pd.Series) else names
    stems = pc.ascii_rtrim(texts, "0123456789")
    keys = pa.table({"folded": pc.utf8_lower(stems), "stem": stems, "size": pc.utf8_length(texts), "name": texts})
    return np.asarray(pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names]), dtype=np.intp)


def plain_table(rows: pd.DataFrame) -> pd.DataFrame:
    """For a sheet or a file: numbers stay numbers, and every other column becomes text."""
    columns = [cells if column_type(cells) == "number" else cell_texts(cells) for _, cells in rows.items()]
    return pd.concat(columns, axis=1) if columns else rows


def digest_parts(rows: pd.DataFrame | None) -> Iterator[Any]:
    """What identifies a node table, as arguments for `digest`."""
    for name, cells in () if rows is None else rows.items():
        yield repr((name, kind := column_type(cells)))
        if kind == "number":
            yield cells.to_numpy(float, na_value=np.nan)
            if cells.dtype.kind != "f":  # a float rounds a long whole number
                yield cells.fillna(0).to_numpy(np.uint64 if cells.dtype.kind == "u" else np.int64)
        else:
            codes, distinct = cell_texts(cells).factorize()
            yield from (codes, repr(distinct.tolist()))
