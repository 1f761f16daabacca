"""Coordinates for nodes, such that nodes in the same part of a network point the same way."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from sklearn.preprocessing import normalize

from mlviz.core import progress
from mlviz.core.arrays import Floats, Matrix, Sparse
from mlviz.core.draws import normal_by_name
from mlviz.graph.products import MOST_GRAM_ROWS, gram_matrix

ROUNDS, PRODUCTS_PER_ROUND = 4, 4
# Eigenvalues run from -1 to 1. The shift favors those near 1, whose eigenvectors mark communities.
SHIFT = 0.5
GRAM_CELLS_PER_ENTRY = 5


def embed(
    graph: Sparse | LinearOperator,
    size: int,
    padding: float,
    seed: int,
    ids: Sequence[str] | None = None,
    sharp: bool = False,
) -> Floats:
    """Nodes × at most `size` coordinates, from the leading eigenvectors of the normalized adjacency matrix.

    `padding` times the mean degree is added to every degree before normalizing, which keeps small
    components and dangling chains from taking up the eigenvectors (Qin and Rohe, "Regularized spectral
    clustering under the degree-corrected stochastic blockmodel", 2013). Rows have unit length, except
    that an isolated node's is zero. With `ids`, a few more nodes leave the others' inner products nearly as they were.

    Without `sharp` the eigenvectors are only approached, which keeps local detail but blurs a large network's groups.
    """
    strengths = graph @ np.ones(graph.shape[0])
    is_linked = strengths > (0 if sparse.issparse(graph) else 1e-5)  # an operator's zeros are differences, and rounded
    scale = sparse.diags_array(is_linked / np.sqrt(np.where(is_linked, strengths + padding * strengths.mean(), 1)))
    if sparse.issparse(graph):
        matrix = (scale @ graph @ scale).astype(np.float32)
    else:
        matrix = (side := aslinearoperator(scale.astype(np.float32))) @ graph @ side
    values, vectors = _leading_eigenpairs(matrix, _start(graph, size, seed, ids), sharp)
    vectors *= np.maximum(values, 0) ** (2 if padding else 1)
    vectors[~is_linked] = 0
    return normalize(vectors, copy=False)


def row_space(rows: Sparse, size: int, seed: int, ids: Sequence[str] | None = None) -> tuple[Floats, Floats]:
    """Two matrices of rows × at most `size`: weights M, and the rows' coordinates `rows @ rows.T @ M`.

    `rows.T @ M` is close to the leading right singular vectors.
    """
    basis = start = _start(rows, size, seed, ids)
    if not rows.nnz:
        return basis[:, :1], np.zeros_like(basis[:, :1], np.result_type(rows.dtype, basis))
    times_gram = _gram_product(rows)
    for _ in progress.tracked(range(2), 2, "Summing up the attributes"):
        basis = _orthonormal(times_gram(basis))
    image = times_gram(basis)
    squares, rotation = linalg.eigh(basis.T @ image)
    rotation /= np.sqrt(np.maximum(squares, 1e-6 * squares[-1]))
    if ids is not None:
        # The least change may flip or swap singular vectors. Of all bases of their span, take the nearest to the start.
        left, _, right = linalg.svd((image @ rotation).T @ start, full_matrices=False)
        rotation = rotation @ (left @ right)
    return basis @ rotation, image @ rotation


def _gram_product(rows: Sparse) -> Callable[[Floats], Floats]:
    """Multiplies by `rows @ rows.T`. For few long rows, such as documents, that matrix is far smaller than they are."""
    n_rows = rows.shape[0]
    if n_rows > MOST_GRAM_ROWS or n_rows**2 > GRAM_CELLS_PER_ENTRY * rows.nnz:
        return lambda dense: _product(rows, _product(rows.T, dense))
    return partial(_product, gram_matrix(rows))


def _start(matrix: Sparse, size: int, seed: int, ids: Sequence[str] | None) -> Floats:
    shape = matrix.shape[0], min(size, matrix.shape[0])
    if ids is None:
        return np.random.default_rng(seed).standard_normal(shape, np.float32)
    return normal_by_name(ids, shape[1], seed)


def _leading_eigenpairs(matrix: Sparse, basis: Floats, sharp: bool) -> tuple[Floats, Floats]:
    """Subspace iteration. ARPACK's time is unbounded when many components share the top eigenvalue."""
    shift = SHIFT * sparse.eye_array(matrix.shape[0], dtype=np.float32)
    shifted = matrix + (shift if sparse.issparse(matrix) else aslinearoperator(shift))
    for _ in progress.tracked(range(ROUNDS), ROUNDS, "Embedding the network"):
        if sharp:
            basis = _chebyshev_filter(matrix, basis)
        else:
            for _ in range(PRODUCTS_PER_ROUND):
                basis = _product(shifted, basis)
        basis = _orthonormal(basis)
    values, rotation = linalg.eigh(basis.T @ _product(matrix, basis))
    return values, basis @ rotation


def _chebyshev_filter(matrix: Sparse, basis: Floats) -> Floats:
    """Damp all eigenvalues below those that the basis has, as fast as a polynomial can (Zhou and Saad, 2007)."""
    current = _product(matrix, basis)
    top = float(np.min(np.einsum("ij,ij->j", basis, current) / np.einsum("ij,ij->j", basis, basis)))
    center, radius = (top - 1) / 2, max((top + 1) / 2, 0.1)
    current = (current - center * basis) / radius
    for _ in range(PRODUCTS_PER_ROUND + 1):
        basis, current = current, (_product(matrix, current) - center * current) * (2 / radius) - basis
    return current


def _product(matrix: Matrix, dense: Floats) -> Floats:
    progress.checkpoint()
    return matrix @ dense


def _orthonormal(columns: Floats) -> Floats:
    """An orthonormal basis of the columns. On tall matrices, their Gram matrix is far quicker than QR."""
    progress.checkpoint()
    squares, directions = linalg.eigh(columns.T @ columns)
    independent = squares > 1e-6 * squares[-1]
    return columns @ (directions[:, independent] / np.sqrt(squares[independent]))
