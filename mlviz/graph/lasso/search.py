"""The search for each query's active set: Lawson and Hanson's method, on a shortlist at a time."""

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parallel import kernel
from mlviz.graph.lasso.active_set import ActiveSet, allocate, append, enlarged, settle
from mlviz.graph.lasso.descent import descend
from mlviz.graph.lasso.gram import Gram
from mlviz.graph.lasso.pricing import Pool, Table, fill_products, price_pool, start_pool, widen_pool
from mlviz.graph.products import ZERO, Rows, add_combination, all_products, rank

SHORTLIST = 32
# Exact steps cost the cube of a neighborhood's size. Beyond this size, coordinate descent gets a try.
CROWD, CROWD_WITH_GRAM = 48, 400
# Slopes and weights below this share of the lengths involved are rounding error.
TOLERANCE = 1e-12
# Each round lowers the objective, so only rounding error could go on for this long.
MAX_ROUNDS = 1000


@kernel
def search(
    table: Table, gram: Gram, pool: Pool, queries: Rows, lengths: Floats, barred: Ints, lams: Floats
) -> tuple[Floats, Ints, Ints]:
    """Return CSR arrays with a row for each query at each of `lams`, which descend.

    `barred` holds for each query a row that it may not use, or -1.
    """
    shortlist, keys = np.empty(SHORTLIST, np.uint32), np.empty(SHORTLIST)
    active = allocate(2 * len(shortlist) + 8, len(shortlist))
    spread = np.zeros(len(table.lengths))  # The weights of a descent, by row.
    weights: list[float] = []
    neighbors: list[int] = []
    ends = [0]
    for query in range(len(lengths)):
        n_pooled, size = start_pool(pool, table, gram, queries, query, lams[-1] / 2), ZERO
        tolerance, may_descend = TOLERANCE * lengths[query], not table.has_negatives
        for lam in lams:
            has_descended = False
            for _ in range(MAX_ROUNDS):
                if may_descend and size > (CROWD_WITH_GRAM if len(gram.is_filled) else CROWD):
                    has_descended = may_descend = descend(
                        spread, pool, n_pooled, table, barred[query], lam / 2, tolerance
                    )
                    if has_descended:
                        break
                if size + SHORTLIST > len(active.rows):
                    active = enlarged(active, size)
                if table.has_negatives and n_pooled < len(table.lengths):
                    n_pooled = widen_pool(pool, n_pooled, table, active, size)
                price_pool(pool, n_pooled, table, gram, active, size, lam / 2)
                noise = tolerance + TOLERANCE * _weighted_length(table, active, size)
                if not _take_slopes(pool, table, active, size, noise):
                    size = settle(active, size)
                    continue
                n_listed = _list_steepest(shortlist, keys, pool, n_pooled, table, barred[query], noise)
                if not n_listed:
                    break
                size = _admit(shortlist[:n_listed], keys, pool, table, gram, active, size, lam / 2, noise)
            for place in range(n_pooled if has_descended else size):
                row = pool.rows[place] if has_descended else active.rows[place]
                weight = spread[row] if has_descended else active.weights[place]
                if weight * table.lengths[row] > tolerance:
                    weights.append(weight)
                    neighbors.append(row)
            ends.append(len(weights))
        if has_descended:
            for row in pool.rows[:n_pooled]:
                spread[row] = 0
    return np.array(weights), np.array(neighbors), np.array(ends)


@kernel
def _weighted_length(table: Table, active: ActiveSet, size: int) -> float:
    total = 0.0
    for slot in range(size):
        total += active.weights[slot] * table.lengths[active.rows[slot]]
    return total


@kernel
def _take_slopes(pool: Pool, table: Table, active: ActiveSet, size: int, noise: float) -> bool:
    """Copy the active rows' slopes, and tell whether they are zero. After a change of λ they are not."""
    are_zero = True
    for slot in range(size):
        row = active.rows[slot]
        active.slopes[slot] = pool.slopes[row]
        are_zero &= abs(pool.slopes[row]) <= noise * table.lengths[row]
    if are_zero:
        active.slopes[:size] = 0
    return are_zero


@kernel
def _list_steepest(
    shortlist: Ints, keys: Floats, pool: Pool, n_pooled: int, table: Table, barred: int, noise: float
) -> int:
    """List the rows with the highest slope for their length, and return how many have any."""
    slopes, lengths = pool.slopes, table.lengths
    count, bar = ZERO, noise
    for row in pool.rows[:n_pooled]:
        if slopes[row] > bar * lengths[row] and row != barred:
            count = rank(shortlist, keys, count, row, -slopes[row] / lengths[row])
            if count == len(shortlist):
                bar = -keys[count - 1]
    return count


@kernel
def _admit(
    shortlist: Ints,
    slopes: Floats,
    pool: Pool,
    table: Table,
    gram: Gram,
    active: ActiveSet,
    size: int,
    half_lam: float,
    noise: float,
) -> int:
    """Let the steepest listed row enter, again and again while one gains. Return the new size."""
    products, weights, lengths, targets = active.products, active.weights, table.lengths, pool.targets
    slopes = slopes[: len(shortlist)]
    fill_products(active, ZERO, size, shortlist, table.rows, gram, pool.vector)
    for _ in range(len(shortlist)):
        for place in range(len(shortlist)):
            slopes[place] = targets[shortlist[place]] - half_lam
        add_combination(slopes, -1, weights, products, active.slots, size)
        best, bar = ZERO - 1, noise
        for place in range(len(shortlist)):
            if slopes[place] > bar * lengths[shortlist[place]]:
                best, bar = place, slopes[place] / lengths[shortlist[place]]
        if best < 0:
            break
        row = shortlist[best]
        if len(gram.is_filled) and not gram.is_filled[row]:
            all_products(gram.reals[row], table.columns, table.rows, row)
            gram.is_filled[row] = True
        append(active, size, row, best, lengths[row], slopes[best])
        fill_products(active, size, size + 1, shortlist, table.rows, gram, pool.vector)
        size = settle(active, size + 1)
    return size
