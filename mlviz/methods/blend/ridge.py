"""Ridge regression for many labels at once, on any subset of one set of training rows."""

from functools import cached_property, reduce
from operator import matmul
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve, inv
from scipy.sparse.linalg import LinearOperator, cg

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Matrix, alike_columns
from mlviz.graph.products import gram_matrix

Factors: TypeAlias = tuple[Matrix, ...]
"""Matrices whose product is rows × features."""

PENALTY = 1.5
TOLERANCE = 0.02
WEIGHT_TOLERANCE = 1e-4  # the duals magnify an error in the weights
MOST_STEPS = 60
MOST_DIRECT_SOLVES = 8  # for labels with other training rows each; more are quicker to iterate on together
MOST_KERNEL_ROWS = 4000
MOST_KERNEL_ENTRIES = 30_000_000
SPARSE_COST = 8  # a product with a sparse entry takes about as long as this many with dense ones


class Ridge:
    """Conjugate gradients solve the dual problem. scikit-learn's take one label at a time, and no product."""

    def __init__(self, rows: Factors, for_many_fits: bool = False) -> None:
        self.rows, self.n_rows = rows, rows[0].shape[0]
        self._kernel = _explicit_kernel(rows) if for_many_fits else None

    def weights(self, duals: Floats) -> Floats:
        """Features × labels. The intercept is the sum of the duals."""
        return reduce(lambda product, factor: factor.T @ product, self.rows, duals)

    def fitted(self, duals: Floats) -> Floats:
        """The prediction for each of its rows, whether trained on or not."""
        products = times(self.rows, self.weights(duals)) if self._kernel is None else self._kernel @ duals
        return products + duals.sum(axis=0)

    def duals(self, targets: Floats, mask: Bools) -> Floats:
        """`mask` has the training rows, in one column or in one for each label. The others get zero."""
        if self._is_tall and mask.shape[1] == 1:
            return mask * (targets - self._solved_directly(mask * targets, mask[:, 0])) / np.float32(PENALTY)
        if self._is_tall and len(groups := alike_columns(mask)) <= MOST_DIRECT_SOLVES:
            duals = np.empty_like(targets)
            for labels in groups:
                duals[:, labels] = self.duals(targets[:, labels], mask[:, labels[:1]])
            return duals

        def apply(flat: Floats) -> Floats:
            progress.checkpoint()
            duals = flat.reshape(targets.shape)
            return (mask * self.fitted(duals) + PENALTY * duals).ravel()

        system = LinearOperator((targets.size, targets.size), apply, dtype=np.float32)
        start = self._nearly_solved(targets, mask).ravel() if self._is_tall else None
        return cg(system, (mask * targets).ravel(), start, rtol=TOLERANCE, maxiter=MOST_STEPS)[0].reshape(targets.shape)

    @property
    def _is_tall(self) -> bool:
        """With more dense rows than features, the normal equations are far quicker."""
        first, *others = self.rows
        return not (others or sparse.issparse(first)) and self.n_rows > first.shape[1]

    @cached_property
    def _moments(self) -> Floats:
        return _second_moments(self.rows[0])

    def _solved_directly(self, targets: Floats, is_training: Bools) -> Floats:
        """The prediction for each row."""
        progress.checkpoint()
        (rows,) = self.rows
        moments = self._moments - _second_moments(rows[~is_training])
        factor = cho_factor(moments + PENALTY * np.eye(len(moments)), check_finite=False)
        weights = cho_solve(factor, np.vstack([rows.T @ targets, targets.sum(axis=0)])).astype(np.float32)
        return rows @ weights[:-1] + weights[-1]

    def _nearly_solved(self, targets: Floats, mask: Bools) -> Floats:
        """Duals for labels that each have other training rows.

        Their normal equations are all close to one, whose factor makes conjugate gradients end in a few steps.
        """
        (rows,) = self.rows
        is_used = mask.any(axis=1)
        moments = (self._moments - _second_moments(rows[~is_used])) * (mask.sum() / max(mask[is_used].size, 1))
        inverse = inv(moments + PENALTY * np.eye(len(moments)), check_finite=False).astype(np.float32)
        shape = len(moments), targets.shape[1]

        def predicted(flat: Floats) -> Floats:
            weights = flat.reshape(shape)
            return rows @ weights[:-1] + weights[-1]

        def summed(values: Floats) -> Floats:
            return np.vstack([(values.T @ rows).T, values.sum(axis=0)]).ravel()

        def apply(flat: Floats) -> Floats:
            progress.checkpoint()
            return summed(mask * predicted(flat)) + PENALTY * flat

        size = (shape[0] * shape[1],) * 2
        system = LinearOperator(size, apply, dtype=np.float32)
        guess = LinearOperator(size, lambda flat: (inverse @ flat.reshape(shape)).ravel(), dtype=np.float32)
        weights = cg(system, summed(mask * targets), rtol=WEIGHT_TOLERANCE, maxiter=MOST_STEPS, M=guess)[0]
        return mask * (targets - predicted(weights)) / np.float32(PENALTY)

    def without_kernel(self) -> "Ridge":
        return Ridge(self.rows)


def times(factors: Factors, weights: Floats) -> Floats:
    return reduce(lambda product, factor: factor @ product, reversed(factors), weights)


def _second_moments(rows: Floats) -> Floats:
    """Of the features, and a last one that is always 1."""
    sums = rows.sum(axis=0, dtype=float)[None]
    return np.block([[rows.T @ rows, sums.T], [sums, np.array([[len(rows)]])]])


def _explicit_kernel(factors: Factors) -> Floats | None:
    """Rows × rows inner products, where they fit and are quicker to apply than the factors. Text makes them so."""
    n_rows = factors[0].shape[0]
    if n_rows > MOST_KERNEL_ROWS or not all(map(sparse.issparse, factors)):
        return None
    filled = times(tuple(factor.sign().power(2) for factor in factors[:-1]), np.diff(factors[-1].indptr).astype(float))
    if filled.sum() > MOST_KERNEL_ENTRIES or 2 * SPARSE_COST * sum(factor.nnz for factor in factors) < n_rows**2:
        return None
    return gram_matrix(reduce(matmul, factors).tocsr())
