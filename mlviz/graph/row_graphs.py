"""Graphs that link the rows of a feature table, built without labels."""

import numpy as np

from mlviz.core.arrays import Matrix, Sparse, as_csr
from mlviz.graph.lasso import NonnegativeLasso
from mlviz.graph.nearby import nearby_rows
from mlviz.graph.nearest import nearest_rows, neighbor_matrix

MOST_ROWS_SEARCHED_EXACTLY = 15_000


def adaptive_graph(X: Matrix, lam: float) -> Sparse:
    """Link each row to its adaptive neighborhood among the other rows.

    Each neighborhood's weights are scaled to sum to 1, and a link weighs the mean of its two directions.
    """
    weights = NonnegativeLasso(as_csr(X)).among_others(lam)
    weights.data /= np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    return as_csr((weights + weights.T) / 2)


def nearest_graph(X: Matrix, k: int) -> Sparse:
    """Link each row to its `k` nearest rows. A link weighs 1 if both ends chose it, and ½ otherwise."""
    X = as_csr(X)
    if X.shape[0] > MOST_ROWS_SEARCHED_EXACTLY:
        neighbors = nearby_rows(X, k, break_ties=True)
    else:
        neighbors = nearest_rows(X, None, k)[0]
    chosen = neighbor_matrix(neighbors, len(neighbors))
    return as_csr((chosen + chosen.T) / 2)
