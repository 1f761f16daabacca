"""Typed columns as features: one for a number or a date, and one for each place of a vector or value of a category."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Floats, Ints
from mlviz.core.columns import MISSING, TEXT, cell_texts, column_type, flags, is_vector, list_items, natural_order
from mlviz.core.errors import DataError
from mlviz.core.schema import Encoding

_YEAR = 365.2425 * 86400


class Feature(NamedTuple):
    column: str
    name: str
    rows: Ints
    """Those in which it is not zero."""
    values: Floats


def fit(column: str, values: pd.Series, is_flag: bool = False) -> Encoding:
    """`is_flag` makes one feature of a column of yes and no."""
    kind = "flag" if is_flag else "vector" if is_vector(values) else column_type(values)
    if kind == "category":
        return Encoding(column, kind, tuple(_category_names(_categorical(values))))
    if kind == "list":
        items = list_items(values).drop_duplicates()
        limits.check("features", len(items), f"The column {column!r}")
        return Encoding(column, kind, tuple(items.take(natural_order(items))))
    return Encoding(column, kind, medians=tuple(map(_median, _numbers(kind, values))))


def encode(encoding: Encoding, values: pd.Series) -> Iterator[Feature]:
    """A missing number gets the median, and a value that the encoding does not know gets no feature."""
    names = encoding.feature_names
    if encoding.kind in ("category", "list"):
        has = _indicators(encoding.values, values)
        for name, start, end in zip(names, has.indptr, has.indptr[1:], strict=False):
            yield Feature(encoding.column, name, has.indices[start:end], has.data[start:end])
        return
    places = _numbers(encoding.kind, values) if _has_values(values) else np.full((len(names), len(values)), np.nan)
    if len(places) != len(names):
        raise DataError(f"The vectors in {encoding.column!r} have the length {len(places)}, not {len(names)}.")
    for name, median, numbers in zip(names, encoding.medians, places, strict=True):
        filled = np.where(np.isnan(numbers), median, numbers)
        rows = np.flatnonzero(filled)
        yield Feature(encoding.column, name, rows, filled[rows])


def encode_numbers(encodings: list[Encoding], rows: pd.DataFrame) -> sparse.csc_array:
    """`encode` for many columns of numbers at once, which spares a pandas call for each."""
    numbers = rows[[each.column for each in encodings]].to_numpy(float, na_value=np.nan)
    medians = [each.medians[0] for each in encodings]
    return sparse.csc_array(np.where(np.isnan(numbers), medians, numbers))


def unknown_values(encoding: Encoding, values: pd.Series) -> pd.Series:
    """The categories or items that the encoding has no feature for, indexed by the positions of their rows."""
    items = _items(values)
    codes, distinct = items.factorize()
    texts = cell_texts(pd.Series(distinct))
    is_unknown = ~texts.isin(encoding.values) & ~texts.str.lower().isin(MISSING)
    return items[is_unknown.to_numpy(bool)[codes]]


def count_missing(encoding: Encoding, values: pd.Series) -> int:
    """How many numbers `encode` replaces."""
    return int(np.isnan(_numbers(encoding.kind, values)).sum()) if encoding.medians else 0


def side_by_side(features: Iterable[Feature], n_rows: int) -> sparse.csc_array:
    found = list(features)
    starts = np.cumsum([0, *(len(each.rows) for each in found)])
    values = np.concatenate([np.zeros(0), *(each.values for each in found)])
    rows = np.concatenate([np.zeros(0, np.int32), *(each.rows for each in found)])
    return sparse.csc_array((values, rows, starts), (n_rows, len(found)))


def without_placeholders(categories: pd.Series) -> pd.Series:
    """A category column in which words such as N/A are missing values."""
    names = _category_names(categories.array)
    kept = [name for name in names if name.lower() not in MISSING]
    return categories if len(kept) == len(names) else categories.cat.set_categories(kept)


def _has_values(values: pd.Series) -> bool:
    return not values.array.isna().all()


def _categorical(values: pd.Series) -> pd.Categorical:
    return values.array if isinstance(values.dtype, pd.CategoricalDtype) else values.astype("category").array


def _category_names(values: pd.Categorical) -> list[str]:
    return list(map(str, values.categories.tolist()))


def _numbers(kind: str, values: pd.Series) -> Floats:
    """Features × rows, with NaN for what is missing."""
    if kind == "vector":
        is_given = values.notna().to_numpy(bool)
        vectors = list_items(values).to_numpy(float).reshape(is_given.sum(), -1)
        numbers = np.full((vectors.shape[1], len(values)), np.nan)
        numbers[:, is_given] = vectors.T
        return numbers
    if kind == "flag":
        answers = flags(cell_texts(values)).astype(float)
        return np.where(answers < 0, np.nan, answers)[None]
    if kind == "date":
        seconds = (values - pd.Timestamp("1970").as_unit("us")).dt.total_seconds()
        return 1970 + seconds.to_numpy(float, na_value=np.nan)[None] / _YEAR
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
        return np.asarray(values.array, float)[None]
    return values.to_numpy(float, na_value=np.nan)[None]


def _median(numbers: Floats) -> float:
    present = numbers[~np.isnan(numbers)]
    return float(np.median(present)) if len(present) else 0.0


def _indicators(known: tuple[str, ...], values: pd.Series) -> sparse.csc_array:
    """Rows × known values: how often the row has each."""
    if isinstance(values.dtype, pd.CategoricalDtype) and _category_names(values.array) == list(known):
        rows = np.flatnonzero(values.array.codes >= 0)
        return sparse.csc_array((np.ones(len(rows)), (rows, values.array.codes[rows])), (len(values), len(known)))
    items = _items(values)
    codes, distinct = items.factorize()
    places = pd.Index(known, dtype=TEXT).get_indexer(cell_texts(pd.Series(distinct)))[codes]
    is_known = places >= 0
    entries = np.ones(is_known.sum()), (items.index[is_known], places[is_known])
    return sparse.csc_array(entries, (len(values), len(known)))


def _items(values: pd.Series) -> pd.Series:
    return list_items(values) if column_type(values) == "list" else values.reset_index(drop=True).dropna()
