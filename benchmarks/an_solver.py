"""AN's solver against scikit-learn's Lasso, celer and skglm, on one fold of two sparse tables and two dense ones.

AN is timed on the whole fold, set-up included. A peer pays for its set-up once and solves a random
sample of the fold, whose time is scaled up. It runs at the loosest tolerance that reaches AN's
objective. On all threads, the fastest peer shares the fold among processes whose start is not timed.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias
from unittest import mock

import celer
import numpy as np
import skglm
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.linear_model import lasso_path
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

from benchmarks.harness import Result, best_time
from benchmarks.tables import dense_table
from mlviz.core import parallel
from mlviz.core.arrays import Floats, Matrix, Sparse
from mlviz.datasets import catalog
from mlviz.methods.tabular.an import AdaptiveNeighborhood

LAM = 1.0
SAMPLE = 30
ROUNDS = 3
TOLERANCES = (1e-2, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 1e-6, 1e-7, 1e-8)
SAME_OBJECTIVE = 1e-6
TARGETS = {"enron": 0, "bibtex": 20, "yeast": 0, "dense": 10}  # 0: a fold is too quick for anyone to notice
DENSE_ROWS = 6000

Solve: TypeAlias = Callable[[Floats, float], Floats]
"""From a query and a tolerance to the weights."""


def _alpha(X: Sparse) -> float:
    return LAM / (2 * X.shape[1])


def _columns(X: Sparse) -> Matrix:
    """In the form that the peers solve faster."""
    return X.toarray().T if X.nnz > np.prod(X.shape) / 2 else sparse.csc_matrix(X.T)


def _scikit_learn(X: Sparse, with_gram: bool) -> Solve:
    # The path function without input checks is Lasso.fit less its overhead.
    columns = X.toarray().T if with_gram else _columns(X)
    gram = columns.T @ columns if with_gram else False
    path = partial(lasso_path, alphas=[_alpha(X)], positive=True, precompute=gram, max_iter=100_000)
    return lambda z, tol: path(columns, z, Xy=X @ z if with_gram else None, tol=tol, copy_X=False, check_input=False)[
        1
    ][:, 0]


def _working_set(X: Sparse, lasso: Any) -> Solve:
    columns = _columns(X)
    return lambda z, tol: lasso(alpha=_alpha(X), positive=True, fit_intercept=False, tol=tol).fit(columns, z).coef_


PEERS: dict[str, Callable[[Sparse], Solve]] = {
    "celer": partial(_working_set, lasso=celer.Lasso),
    "scikit-learn": partial(_scikit_learn, with_gram=False),
    "scikit-learn with a Gram matrix": partial(_scikit_learn, with_gram=True),
    "skglm": partial(_working_set, lasso=skglm.Lasso),
}


def _objective(X: Sparse, Z: Floats, weights: Floats) -> float:
    return float(np.square(Z - weights @ X).sum() + LAM * weights.sum())


def _peer_seconds(peer: str, X: Sparse, sample: Floats, tol: float, n_queries: float) -> tuple[float, float]:
    """How long a peer would take on one thread for `n_queries` like those of the sample, and its objective."""
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        set_up, solve = best_time(partial(PEERS[peer], X), 2), PEERS[peer](X)
        solve(sample[0], tol)  # compiles
        start = time.perf_counter()
        weights = np.array([solve(z, tol) for z in sample])
        return set_up + (time.perf_counter() - start) * n_queries / len(sample), _objective(X, sample, weights)


def _fastest_peer(X: Sparse, sample: Floats, best: float, n_queries: int) -> tuple[str, float]:
    """With its tolerance. A peer drops out once it is slower than one that reached the objective."""
    least, found = np.inf, ("", 0.0)
    for peer in PEERS:
        for tol in TOLERANCES:
            seconds, objective = _peer_seconds(peer, X, sample, tol, n_queries)
            if seconds > least:
                break
            if objective <= best * (1 + SAME_OBJECTIVE):
                least, found = seconds, (peer, tol)
                break
    return found


def _compare(name: str) -> list[Result]:
    data, target = dense_table(DENSE_ROWS) if name == "dense" else catalog.load(name), TARGETS[name]
    assert data.features is not None
    train, test = next(KFold(10, shuffle=True, random_state=0).split(data.labels))
    X, Y, Z = data.features[train], data.labels[train], data.features[test]
    sampled = np.random.default_rng(0).choice(len(test), SAMPLE, replace=False)
    sample = Z[sampled].toarray()

    def solve_fold() -> Sparse:
        return AdaptiveNeighborhood(LAM).fit(X, Y).neighborhoods(Z)

    best = _objective(X, sample, solve_fold()[sampled].toarray())
    fastest, tol = _fastest_peer(X, sample, best, len(test))

    def race(n: int) -> tuple[float, float]:
        share = delayed(_peer_seconds)(fastest, X, sample, tol, len(test) / n)
        theirs = float(np.mean([seconds for seconds, _ in Parallel(n)([share] * n)]))
        with mock.patch.object(parallel, "THREADS", n):
            return best_time(solve_fold, 3), theirs

    results = []
    for run, n in ("one thread", 1), (f"{parallel.THREADS} threads", parallel.THREADS):
        # Alternating exposes both sides to the same spells of noise.
        ours, theirs = np.min([race(n) for _ in range(ROUNDS)], axis=0)
        results.append(
            Result(
                f"AN, one fold of {name}, {run}",
                f"{theirs / ours:.1f}× faster",
                f"{target}× the fastest peer" if target else "",
                bool(theirs / ours >= target),
                f"AN {ours:.3f} s, {fastest} {theirs:.2f} s ({SAMPLE} of {len(test)} rows, scaled)",
            )
        )
    return results


def measure() -> Iterator[Result]:
    for name in TARGETS:
        yield from _compare(name)
