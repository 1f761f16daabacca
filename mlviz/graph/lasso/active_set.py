"""The rows that have weight, and the exact step that gives them their best weights.

A row's slope is how fast half the objective falls as its weight grows: x · residual − λ/2.
"""

from typing import NamedTuple

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parallel import kernel
from mlviz.graph.products import ZERO

# A row that the active ones span gets this share of its squared length as a pivot. The step is then
# so long that it ends where another row leaves, which is the exchange that such a row calls for.
SMALLEST_PIVOT = 1e-14


class ActiveSet(NamedTuple):
    """Arrays with room to spare, of which the first `size` slots are in use."""

    rows: Ints
    weights: Floats
    slopes: Floats
    factor: Floats
    """The upper Cholesky factor of the active rows' Gram matrix."""
    products: Floats
    """Slots × shortlist: inner products with the rows that may enter next."""
    slots: Ints
    """Each slot's row in `products`."""
    scratch: Floats


@kernel
def allocate(capacity: int, shortlist: int) -> ActiveSet:
    return ActiveSet(
        np.empty(capacity, np.int64),
        np.empty(capacity),
        np.empty(capacity),
        np.empty((capacity, capacity)),
        np.empty((capacity, shortlist)),
        np.arange(capacity),
        np.empty(capacity),
    )


@kernel
def enlarged(active: ActiveSet, size: int) -> ActiveSet:
    """Copy to twice the room. Slopes and products are not kept."""
    larger = allocate(2 * len(active.rows), active.products.shape[1])
    for i in range(size):
        larger.rows[i], larger.weights[i] = active.rows[i], active.weights[i]
        for j in range(i, size):
            larger.factor[i, j] = active.factor[i, j]
    return larger


@kernel
def append(active: ActiveSet, size: int, row: int, place: int, length: float, slope: float) -> None:
    """Put `row`, which is at `place` on the shortlist, in slot `size` with no weight yet."""
    factor, column = active.factor, active.scratch
    for i in range(size):
        column[i] = active.products[active.slots[i], place]
    _solve_transposed(factor, column, size)
    pivot = length**2
    for i in range(size):
        factor[i, size] = column[i]
        pivot -= column[i] ** 2
    factor[size, size] = np.sqrt(max(pivot, SMALLEST_PIVOT * length**2))
    active.rows[size], active.weights[size], active.slopes[size] = row, 0.0, slope


@kernel
def settle(active: ActiveSet, size: int) -> int:
    """Move to where every active slope is zero, drop the rows that run out of weight, return the size."""
    factor, weights, slopes, step = active.factor, active.weights, active.slopes, active.scratch
    while True:
        for i in range(size):
            step[i] = slopes[i]
        _solve_transposed(factor, step, size)
        _solve(factor, step, size)
        share, leaving = 1.0, ZERO - 1
        for i in range(size):
            if weights[i] + share * step[i] < 0:
                share, leaving = -weights[i] / step[i], i
        for i in range(size):
            weights[i] = max(weights[i] + share * step[i], 0.0)
            slopes[i] *= 1 - share
        if leaving < 0:
            return size
        _remove(active, size, leaving)
        size -= 1


@kernel
def _remove(active: ActiveSet, size: int, slot: int) -> None:
    """Close the gap, and make the factor triangular again with Givens rotations."""
    rows, weights, slopes, factor, _, slots, _ = active
    for i in range(slot, size - 1):
        rows[i], weights[i], slopes[i] = rows[i + 1], weights[i + 1], slopes[i + 1]
        slots[i], slots[i + 1] = slots[i + 1], slots[i]
    for i in range(size):
        tail = factor[i, max(slot, i - 1) : size]
        for j in range(len(tail) - 1):
            tail[j] = tail[j + 1]
    for i in range(slot, size - 1):
        upper, lower = factor[i, i : size - 1], factor[i + 1, i : size - 1]
        radius = np.sqrt(upper[0] ** 2 + lower[0] ** 2)
        cos, sin = upper[0] / radius, lower[0] / radius
        for j in range(len(upper)):
            upper[j], lower[j] = cos * upper[j] + sin * lower[j], cos * lower[j] - sin * upper[j]


@kernel
def _solve_transposed(factor: Floats, vector: Floats, size: int) -> None:
    for i in range(size):
        if vector[i] != 0:
            vector[i] = solved = vector[i] / factor[i, i]
            for j in range(np.uint64(i + 1), np.uint64(size)):
                vector[j] -= solved * factor[i, j]


@kernel
def _solve(factor: Floats, vector: Floats, size: int) -> None:
    # Summing from the far end leaves the newest value for last, so successive rows overlap in the CPU.
    for i in range(size - 1, -1, -1):
        total = vector[i]
        for j in range(size - 1, i, -1):
            total -= factor[i, np.uint64(j)] * vector[np.uint64(j)]
        vector[i] = total / factor[i, i]
