"""Bringing features of all kinds to one scale, for methods with one penalty on all of them."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler, maxabs_scale

from mlviz.core.arrays import Sparse, as_csr


def tf_idf(counts: Sparse) -> Sparse:
    return as_csr(TfidfTransformer().fit_transform(counts)) if counts.shape[1] else counts


def comparable(features: Sparse) -> Sparse:
    """Standardize the columns that are mostly filled, as measurements, and weigh the others as words."""
    features = as_csr(maxabs_scale(features))
    is_filled = np.bincount(features.indices, minlength=features.shape[1]) > features.shape[0] / 2
    words, measurements = tf_idf(features[:, ~is_filled]), features[:, is_filled].toarray()
    if is_filled.any():
        # Each column weighs as much as one word, and the whole row has unit length on average.
        n_words, n_measurements = words.nnz / words.shape[0], is_filled.sum()
        measurements = StandardScaler().fit_transform(measurements).clip(-4, 4)
        measurements /= np.sqrt(n_words + n_measurements)
        words *= np.sqrt(n_words / (n_words + n_measurements))
    columns = np.concatenate([np.flatnonzero(~is_filled), np.flatnonzero(is_filled)])
    return as_csr(sparse.hstack([words, sparse.csr_array(measurements)], "csr")[:, np.argsort(columns)])


def beside_text(columns: Sparse, text: Sparse) -> Sparse:
    """`text` has rows of unit length, and so has the result, about."""
    # The columns get half of it at most. One or two get less, or they would rule every distance.
    per_row = columns.nnz / columns.shape[0]
    share = min(per_row / (per_row + 4), 0.5)
    return as_csr(sparse.hstack([comparable(columns) * share**0.5, text * (1 - share) ** 0.5], "csr"))
