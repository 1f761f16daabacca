"""Ridge regression for all labels at once, on dense or sparse features."""

from functools import reduce
from operator import matmul
from typing import TypeAlias

import numpy as np
from scipy.sparse.linalg import LinearOperator, aslinearoperator, cg

from mlviz.core.arrays import Bools, Floats, Ints, Matrix

Factors: TypeAlias = tuple[Matrix, ...]
"""Matrices whose product is nodes × features."""

PENALTY = 1.5
TOLERANCE = 0.02
MOST_STEPS = 60
MOST_TRAINING_ROWS = 20_000


def ridge_signal(features: Factors, train: Ints, labels: Bools, rows: Ints | slice) -> Floats:
    """Learn from the `labels` of `train` how far each of `rows` lies above or below their mean.

    Conjugate gradients solve the dual problem. scikit-learn's take one label at a time, and no product.
    """
    train, labels = train[:MOST_TRAINING_ROWS], labels[:MOST_TRAINING_ROWS]
    targets = labels - labels.mean(axis=0, dtype=np.float32)
    known = _rows(features, train)
    transposed = known.T

    def predict(queries: LinearOperator, duals: Floats) -> Floats:
        return queries.matmat(transposed.matmat(duals)) + duals.sum(axis=0)  # the sum is an intercept

    def apply_kernel(flat: Floats) -> Floats:
        duals = flat.reshape(targets.shape)
        return (predict(known, duals) + PENALTY * duals).ravel()

    system = LinearOperator((targets.size, targets.size), apply_kernel, dtype=np.float32)
    duals, _ = cg(system, targets.ravel(), rtol=TOLERANCE, maxiter=MOST_STEPS)
    return predict(_rows(features, rows), duals.reshape(targets.shape))


def _rows(features: Factors, rows: Ints | slice) -> LinearOperator:
    return reduce(matmul, map(aslinearoperator, (features[0][rows], *features[1:])))
