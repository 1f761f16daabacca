"""Bringing features of all kinds to one scale, for methods with one penalty on all of them."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler, maxabs_scale, normalize

from mlviz.core.arrays import Sparse, as_csr

MOST_DEVIATIONS = 4
FEW_COLUMNS = 50
FAR_OUT = 50  # times the size that nine tenths of a column's values stay within


def tf_idf(counts: Sparse) -> Sparse:
    return as_csr(TfidfTransformer().fit_transform(counts)) if counts.shape[1] else counts


def without_outliers(features: Sparse) -> Sparse:
    """A value such as 9999999999 would shrink all others in its column to nothing, so it becomes the next largest."""
    if not features.nnz or (sizes := np.abs(features.data)).max() < FAR_OUT * sizes.min():
        return features
    columns = features.tocsc(copy=True)
    largest = abs(columns).max(axis=0).toarray().ravel()
    means = abs(columns).sum(axis=0) / np.maximum(np.diff(columns.indptr), 1)
    for column in np.flatnonzero(largest > 5 * means):
        values = columns.data[columns.indptr[column] : columns.indptr[column + 1]]
        is_near = np.abs(values) <= FAR_OUT * np.quantile(np.abs(values), 0.9, method="lower")
        np.clip(values, min(values[is_near].min(), 0), max(values[is_near].max(), 0), out=values)
    return as_csr(columns)


def comparable(features: Sparse) -> Sparse:
    """Standardize the columns that are mostly filled, as measurements, and weigh the others as words."""
    features = as_csr(maxabs_scale(without_outliers(features)))
    is_filled = np.bincount(features.indices, minlength=features.shape[1]) > features.shape[0] / 2
    words, measurements = tf_idf(features[:, ~is_filled]), features[:, is_filled].toarray()
    if is_filled.any():
        # Each column weighs as much as one word, and the whole row has unit length on average.
        n_words, n_measurements = words.nnz / words.shape[0], is_filled.sum()
        measurements = StandardScaler().fit_transform(measurements).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
        measurements /= np.sqrt(n_words + n_measurements)
        words *= np.sqrt(n_words / (n_words + n_measurements))
    columns = np.concatenate([np.flatnonzero(~is_filled), np.flatnonzero(is_filled)])
    return as_csr(sparse.hstack([words, sparse.csr_array(measurements)], "csr")[:, np.argsort(columns)])


def without_units(features: Sparse) -> Sparse:
    """Rows whose distances depend on no column's unit: of unit length, unless all columns are yes or no.

    Mostly filled columns are standardized, and the others scaled so that a typical entry is 1.
    """
    n_rows, n_columns = features.shape
    features = as_csr(maxabs_scale(without_outliers(features)))
    counts = np.bincount(features.indices, minlength=n_columns)
    is_measured = np.bincount(features.indices[~np.isclose(features.data, 1, rtol=1e-12)], minlength=n_columns) > 0
    if not is_measured.any():
        return features.sign()
    mean_squares = np.bincount(features.indices, features.data**2, n_columns) / np.maximum(counts, 1)
    features.data /= np.sqrt(mean_squares)[features.indices]
    is_dense = is_measured & (counts > n_rows / 2)
    parts = [features[:, ~is_dense]]
    if is_dense.any():
        parts.append(as_csr(StandardScaler().fit_transform(features[:, is_dense].toarray())))
    for part in parts:
        part.data = part.data.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    if is_dense.any() or n_columns <= FEW_COLUMNS:
        # AN sees only a row's direction. With a constant beside them, rows of one direction and other sizes differ.
        parts.append(as_csr(np.full((n_rows, 1), np.sqrt(max(is_dense.sum(), 1)))))
    return as_csr(normalize(sparse.hstack(parts, "csr")))


def beside_text(columns: Sparse, text: Sparse) -> Sparse:
    """`text` has rows of unit length, and so has the result, about."""
    # The columns get half of it at most. One or two get less, or they would rule every distance.
    per_row = columns.nnz / columns.shape[0]
    share = min(per_row / (per_row + 4), 0.5)
    return as_csr(sparse.hstack([comparable(columns) * share**0.5, text * (1 - share) ** 0.5], "csr"))
