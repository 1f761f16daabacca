"""Coordinate descent, for neighborhoods of many rows that are little alike, such as a hub's followers."""

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parallel import kernel
from mlviz.graph.lasso.pricing import Pool, Table
from mlviz.graph.products import ZERO, add_row, clear_row, dot_row

MAX_SWEEPS = 400
# Rows without weight get another look each time that the changes have shrunk by this factor.
SHRINKAGE = 1e-3


@kernel
def descend(
    weights: Floats, pool: Pool, n_pooled: int, table: Table, barred: int, half_lam: float, tolerance: float
) -> bool:
    """Optimize `weights` over the pool. If that goes slowly, as for similar rows, zero them and say False."""
    order, targets, rebuilt = pool.rows[:n_pooled], pool.targets, pool.vector
    rows, lengths = table.rows, table.lengths
    for row in order:
        if weights[row]:
            add_row(rebuilt, weights[row], rows, row)
    n_swept, goal, has_converged, state = n_pooled, 0.0, False, ZERO + 1
    for _ in range(MAX_SWEEPS):
        state = _shuffle(order[:n_swept], state)
        largest, n_weighted = 0.0, 0
        for place in range(n_swept):
            row = order[place]
            slope = targets[row] - half_lam - dot_row(rebuilt, rows, row)
            change = max(slope / lengths[row] ** 2, -weights[row])
            if change and row != barred:
                weights[row] += change
                add_row(rebuilt, change, rows, row)
                largest = max(largest, abs(change) * lengths[row])
            if weights[row]:
                order[place], order[n_weighted] = order[n_weighted], row
                n_weighted += 1
        if n_swept == n_pooled:
            if largest <= tolerance:
                has_converged = True
                break
            goal = max(SHRINKAGE * largest, tolerance)
        n_swept = n_pooled if largest <= goal else n_weighted
    for row in order:
        clear_row(rebuilt, rows, row)
        weights[row] = weights[row] if has_converged else 0.0
    return has_converged


@kernel
def _shuffle(order: Ints, state: int) -> int:
    """Shuffle with Lehmer's generator. In a fixed order, rows that share a feature converge very slowly."""
    for place in range(1, len(order)):
        state = state * 48271 % (2**31 - 1)
        other = state * (place + 1) >> 31
        order[place], order[other] = order[other], order[place]
    return state
