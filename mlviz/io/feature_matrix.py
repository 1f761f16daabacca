"""The features of a file, checked and side by side."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.schema import Encoding
from mlviz.features.columns import Feature, side_by_side
from mlviz.io.parts import Features
from mlviz.io.reading import Reading


def stack(reading: Reading, ids: pd.Series, features: Iterable[Feature], encodings: Sequence[Encoding]) -> Features:
    """`encodings` are those that some of the features were made by."""
    if not (found := list(features)):
        return Features.none(reading, ids)
    names = [each.name for each in found]
    stacked = checked(reading, ids, names, side_by_side(found, len(ids)), [each.column for each in found])
    stacked.encodings = {encoding.column: encoding for encoding in encodings}
    return stacked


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
