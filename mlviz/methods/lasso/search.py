"""The search for each query's active set: Lawson and Hanson's method, on a shortlist at a time."""

import numpy as np

from mlviz.arrays import Floats, Ints
from mlviz.graph.products import Rows, add_combination, rank
from mlviz.methods.lasso.active_set import ActiveSet, allocate, append, enlarged, settle
from mlviz.methods.lasso.pricing import (
    Gram,
    Pool,
    Table,
    fill_gram,
    fill_products,
    price_pool,
    start_pool,
    widen_pool,
)
from mlviz.parallel import kernel

SHORTLIST = 32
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
    weights: list[float] = []
    neighbors: list[int] = []
    ends = [0]
    for query in range(len(lengths)):
        n_pooled = start_pool(pool, table, gram, queries, query, lams[-1] / 2)
        size = np.int64(0)  # For a plain 0, Numba would compile every callee a second time.
        for lam in lams:
            for _ in range(MAX_ROUNDS):
                if size + SHORTLIST > len(active.rows):
                    active = enlarged(active, size)
                if table.has_negatives and n_pooled < len(table.lengths):
                    n_pooled = widen_pool(pool, n_pooled, table, active, size)
                price_pool(pool, n_pooled, table, gram, active, size, lam / 2)
                noise = TOLERANCE * (lengths[query] + _weighted_length(table, active, size))
                if not _take_slopes(pool, table, active, size, noise):
                    size = settle(active, size)
                    continue
                n_listed = _list_steepest(shortlist, keys, pool, n_pooled, table, barred[query], noise)
                if not n_listed:
                    break
                size = _admit(shortlist[:n_listed], keys, pool, table, gram, active, size, lam / 2, noise)
            for slot in range(size):
                if active.weights[slot] * table.lengths[active.rows[slot]] > TOLERANCE * lengths[query]:
                    weights.append(active.weights[slot])
                    neighbors.append(active.rows[slot])
            ends.append(len(weights))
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
    count, bar = np.int64(0), noise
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
    fill_products(active, np.int64(0), size, shortlist, table.rows, gram, pool.vector)
    for _ in range(len(shortlist)):
        for place in range(len(shortlist)):
            slopes[place] = targets[shortlist[place]] - half_lam
        add_combination(slopes, -1.0, weights, products, active.slots, size)
        best, bar = np.int64(-1), noise
        for place in range(len(shortlist)):
            if slopes[place] > bar * lengths[shortlist[place]]:
                best, bar = place, slopes[place] / lengths[shortlist[place]]
        if best < 0:
            break
        row = np.int64(shortlist[best])
        if len(gram.is_filled) and not gram.is_filled[row]:
            fill_gram(gram, table, row, row + 1)
        append(active, size, row, best, lengths[row], slopes[best])
        fill_products(active, size, size + 1, shortlist, table.rows, gram, pool.vector)
        size = settle(active, size + 1)
    return size
