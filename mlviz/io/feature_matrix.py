"""From typed columns to the feature matrix."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Floats, Ints
from mlviz.core.columns import column_type, is_vector, list_items
from mlviz.io.parts import Features
from mlviz.io.reading import Reading
from mlviz.io.tables.cells import mask
from mlviz.io.tables.column_types import floats, parse

_YEAR = 365.2425 * 86400
Column: TypeAlias = tuple[str, str, Ints, Floats]
"""A feature's column and name, the rows in which it is not zero, and its values there."""


def encode(name: str, values: pd.Series) -> Iterator[Column]:
    """A number or a date is one feature. A vector gives one for each place, and a category or list for each value."""
    kind = column_type(values)
    if kind == "number":
        yield numeric(name, floats(values))
    elif kind == "date":
        yield numeric(name, 1970 + floats((values - pd.Timestamp("1970").as_unit("us")).dt.total_seconds()) / _YEAR)
    elif is_vector(values):
        given = mask(values.notna())
        vectors = list_items(values).to_numpy().reshape(given.sum(), -1)
        for place, column in enumerate(vectors.T, 1):
            yield name, *numeric(f"{name} {place}", np.where(given, column[given.cumsum() - 1], np.nan))[1:]
    else:
        items = values.reset_index(drop=True).dropna() if kind == "category" else parse(list_items(values), "category")
        names, places = items.cat.categories, (items.index, items.cat.codes)
        limits.check("features", len(names), f"The column {name!r}")
        has = sparse.csc_array((np.ones(len(items)), places), (len(values), len(names)))
        for value, start, end in zip(names, has.indptr, has.indptr[1:], strict=False):
            yield name, f"{name}={value}", has.indices[start:end], has.data[start:end]


def numeric(name: str, values: np.ndarray) -> Column:
    rows = np.flatnonzero(values)
    return name, name, rows, values[rows]


def stack(reading: Reading, ids: pd.Series, columns: Iterable[Column]) -> Features:
    """Put the columns side by side."""
    if not (found := list(columns)):
        return Features.none(reading, ids)
    sources, names, rows, values = zip(*found, strict=True)
    starts = np.cumsum([0, *map(len, rows)])
    matrix = (np.concatenate(values, dtype=np.float64), np.concatenate(rows), starts)
    return checked(reading, ids, list(names), sparse.csc_array(matrix, (len(ids), len(names))), list(sources))


def checked(
    reading: Reading, ids: pd.Series, names: list[str], values: sparse.sparray, columns: list[str] | None = None
) -> Features:
    """Refuse infinite values, and give each missing one its feature's median."""
    limits.check("features", len(names), reading.name)
    matrix = sparse.csc_array(values, dtype=np.float64, copy=True)
    if columns is None and (ignored := set(reading.pick("ignore_columns", names))):
        matrix, names = matrix[:, [name not in ignored for name in names]], [n for n in names if n not in ignored]
    if not names:
        raise reading.refusal("no column is left to use as a feature.")
    if (infinite := np.isinf(matrix.data)).any():
        raise reading.refusal("a feature is infinite.", f"row {matrix.indices[infinite].min() + 1}")
    gaps = np.flatnonzero(np.isnan(matrix.data))
    reading.count(len(gaps), "missing value", "replaced by the feature's median")
    for feature in np.unique(np.searchsorted(matrix.indptr, gaps, side="right") - 1):
        stored = matrix.data[matrix.indptr[feature] : matrix.indptr[feature + 1]]
        present = np.append(stored[~np.isnan(stored)], np.zeros(len(ids) - len(stored)))
        stored[np.isnan(stored)] = np.median(present) if len(present) else 0
    return Features(reading, ids, names, matrix.tocsr(), columns or names)
