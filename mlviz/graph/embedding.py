"""Coordinates for nodes, such that nodes in the same part of a network point the same way."""

import numpy as np
from scipy import linalg, sparse
from sklearn.preprocessing import normalize

from mlviz.core import progress
from mlviz.core.arrays import Floats, Sparse

ROUNDS, PRODUCTS_PER_ROUND = 4, 4
# Eigenvalues run from -1 to 1. The shift favors those near 1, whose eigenvectors mark communities.
SHIFT = 0.5


def embed(graph: Sparse, size: int, padding: float, seed: int) -> Floats:
    """Nodes × at most `size` coordinates, from the leading eigenvectors of the normalized adjacency matrix.

    `padding` times the mean degree is added to every degree before normalizing, which keeps small
    components and dangling chains from taking up the eigenvectors (Qin and Rohe, "Regularized spectral
    clustering under the degree-corrected stochastic blockmodel", 2013). Rows have unit length, except
    that an isolated node's is zero.
    """
    strengths = graph.sum(axis=1)
    is_linked = strengths > 0
    scale = sparse.diags_array(is_linked / np.sqrt(np.where(is_linked, strengths + padding * strengths.mean(), 1)))
    values, vectors = _leading_eigenpairs((scale @ graph @ scale).astype(np.float32), size, seed)
    vectors *= np.maximum(values, 0) ** (2 if padding else 1)
    vectors[~is_linked] = 0
    return normalize(vectors, copy=False)


def row_space(rows: Sparse, size: int, seed: int) -> Floats:
    """Rows × at most `size` weights M, such that `rows.T @ M` is close to the leading right singular vectors."""
    basis = np.random.default_rng(seed).standard_normal((rows.shape[0], min(size, rows.shape[0])), np.float32)
    if not rows.nnz:
        return basis[:, :1]
    for _ in progress.tracked(range(2), 2, "Summing up the attributes"):
        basis = _orthonormal(_product(rows, _product(rows.T, basis)))
    directions = _product(rows.T, basis)
    squares, rotation = linalg.eigh(directions.T @ directions)
    return basis @ (rotation / np.sqrt(np.maximum(squares, 1e-6 * squares[-1])))


def _leading_eigenpairs(matrix: Sparse, count: int, seed: int) -> tuple[Floats, Floats]:
    """Subspace iteration. ARPACK's time is unbounded when many components share the top eigenvalue."""
    n_nodes = matrix.shape[0]
    shifted = matrix + SHIFT * sparse.eye_array(n_nodes, dtype=np.float32)
    basis = np.random.default_rng(seed).standard_normal((n_nodes, min(count, n_nodes)), np.float32)
    for _ in progress.tracked(range(ROUNDS), ROUNDS, "Embedding the network"):
        for _ in range(PRODUCTS_PER_ROUND):
            basis = _product(shifted, basis)
        basis = _orthonormal(basis)
    values, rotation = linalg.eigh(basis.T @ _product(matrix, basis))
    return values, basis @ rotation


def _product(matrix: Sparse, dense: Floats) -> Floats:
    progress.checkpoint()
    return matrix @ dense


def _orthonormal(columns: Floats) -> Floats:
    """An orthonormal basis of the columns. On tall matrices, their Gram matrix is far quicker than QR."""
    progress.checkpoint()
    squares, directions = linalg.eigh(columns.T @ columns)
    independent = squares > 1e-6 * squares[-1]
    return columns @ (directions[:, independent] / np.sqrt(squares[independent]))
