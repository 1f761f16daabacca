"""Nearly the k nearest rows of a large table, in time that grows with the rows and not with their square."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints, Sparse
from mlviz.core.parallel import one_blas_thread
from mlviz.graph.embedding import row_space
from mlviz.graph.nearest import among_dense

MOST_COLUMNS = 128
ROWS_PER_CELL = 1000
CELLS_PER_ROW = 6
MOST_CANDIDATES = 12_000
TRAINING_ROWS_PER_CELL = 40
TIE_BREAKER = 1e-3  # of the rows' spread


def nearby_rows(X: Sparse, k: int, break_ties: bool = False) -> Ints:
    """k-means cuts the rows into cells. A row is compared with those that have its cell among their nearest.

    With `break_ties`, a seeded draw chooses among equally near rows. Otherwise rounding does, which varies by machine.
    """
    rng, n_rows = np.random.default_rng(0), X.shape[0]
    with one_blas_thread():
        points = _with_tie_breaker(_narrow(X)) if break_ties else _narrow(X)
        cells = among_dense(_centers(points, rng), points, CELLS_PER_ROW)[0]
    found, used = np.empty((n_rows, k), np.int64), np.unique(cells[:, 0])
    for index, cell in enumerate(used):
        members, guests = (
            np.flatnonzero(cells[:, 0] == cell),
            np.flatnonzero(cells[:, 1:] == cell) // (CELLS_PER_ROW - 1),
        )
        candidates = np.concatenate([rng.permutation(members), rng.permutation(guests)])[:MOST_CANDIDATES]
        if len(candidates) <= k:
            candidates = np.arange(n_rows)
        with progress.part("Finding nearest neighbors", index, len(used)):
            near = candidates[among_dense(points[candidates], points[members], k + 1)[0]]
        itself_last = np.argsort(near == members[:, None], axis=1, kind="stable")
        found[members] = np.take_along_axis(near, itself_last[:, :k], axis=1)
    return found


def _narrow(X: Sparse) -> Floats:
    """The rows, or if they are wide, their leading singular directions at the rows' own lengths."""
    if X.shape[1] <= MOST_COLUMNS:
        return X.toarray()
    points = row_space(X, MOST_COLUMNS, seed=0)[1]
    lengths = np.sqrt(X.power(2).sum(axis=1))
    return points * (lengths / np.maximum(np.linalg.norm(points, axis=1), 1e-300))[:, None]


def _with_tie_breaker(points: Floats) -> Floats:
    """One more coordinate, far smaller than the distances that matter and far larger than rounding errors."""
    spread = np.sqrt(points.var(axis=0).sum())
    draws = np.random.default_rng(0).random(len(points))
    return np.column_stack([points, TIE_BREAKER * spread * draws])


def _centers(points: Floats, rng: np.random.Generator) -> Floats:
    n_cells = max(len(points) // ROWS_PER_CELL, CELLS_PER_ROW)
    sample = points[rng.choice(len(points), TRAINING_ROWS_PER_CELL * n_cells)]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # fewer distinct rows than cells
        return KMeans(n_cells, max_iter=10, random_state=0).fit(sample).cluster_centers_
