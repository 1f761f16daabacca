"""The slopes of the rows that might enter a neighborhood: from the Gram matrix, or from the residual.

The Gram matrix serves tables of moderate size whose rows mostly overlap. Without it, a query only
ever looks at its pool: the rows that overlap it or, if features can be negative, its neighbors.
"""

from typing import NamedTuple

import numpy as np

from mlviz.core.arrays import Floats, Ints, as_csr
from mlviz.core.parallel import kernel
from mlviz.graph.lasso.active_set import ActiveSet
from mlviz.graph.lasso.gram import Gram
from mlviz.graph.products import (
    Columns,
    Rows,
    add_combination,
    add_row,
    all_products,
    by_row,
    clear_row,
    dot_row,
    overlap_products,
)


class Table(NamedTuple):
    rows: Rows
    columns: Columns
    lengths: Floats
    has_negatives: bool
    unseen: Rows = by_row(as_csr((0, 0)))
    """By row, the entries that `columns` lacks if its hubs are trimmed."""


class Pool(NamedTuple):
    """One thread's working memory: the first `n_pooled` of `rows`, and vectors over the whole table."""

    rows: Ints
    targets: Floats
    """Each pooled row's inner product with the query."""
    slopes: Floats
    row_marks: Ints
    column_marks: Ints
    vector: Floats
    """One value for each column. Like the marks, it is all zero between uses."""


def new_pool(n_rows: int, n_columns: int) -> Pool:
    return Pool(
        rows=np.arange(n_rows + 1, dtype=np.uint32),
        targets=np.zeros(n_rows),
        slopes=np.zeros(n_rows),
        row_marks=np.zeros(n_rows, np.uint8),
        column_marks=np.zeros(n_columns, np.uint8),
        vector=np.zeros(n_columns),
    )


@kernel
def start_pool(pool: Pool, table: Table, gram: Gram, queries: Rows, query: int, half_lam: float) -> int:
    """Pool the rows that could be the query's first neighbors, and return how many they are."""
    if len(gram.is_filled):
        all_products(pool.targets, table.columns, queries, query)
        return len(pool.targets)
    rows, targets = pool.rows, pool.targets
    n_pooled = overlap_products(targets, rows, pool.row_marks, table.columns, queries, query)
    if table.has_negatives:
        return n_pooled
    if len(table.unseen.values):
        add_row(pool.vector, 1.0, queries, query)
        for row in rows[:n_pooled]:
            targets[row] += dot_row(pool.vector, table.unseen, row)
        clear_row(pool.vector, queries, query)
    # Without negative features slopes only fall as weights grow, so these are the only candidates.
    n_kept = 0
    for place in range(n_pooled):
        rows[n_kept] = rows[place]
        n_kept += targets[rows[place]] > half_lam
    return n_kept


@kernel
def widen_pool(pool: Pool, n_pooled: int, table: Table, active: ActiveSet, size: int) -> int:
    """Add the rows that overlap an active row, which negative features can make worth having."""
    rows, columns = table.rows, table.columns.sparse
    for place in range(n_pooled):
        pool.row_marks[pool.rows[place]] = 1
    for neighbor in active.rows[:size]:
        for column in rows.indices[rows.starts[neighbor] : rows.starts[neighbor + 1]]:
            if not pool.column_marks[column]:
                pool.column_marks[column] = 1
                for row in columns.indices[columns.starts[column] : columns.starts[column + 1]]:
                    if not pool.row_marks[row]:
                        pool.row_marks[row], pool.rows[n_pooled], pool.targets[row] = 1, row, 0.0
                        n_pooled += 1
    for neighbor in active.rows[:size]:
        clear_row(pool.column_marks, rows, neighbor)
    for place in range(n_pooled):
        pool.row_marks[pool.rows[place]] = 0
    return n_pooled


@kernel
def price_pool(
    pool: Pool, n_pooled: int, table: Table, gram: Gram, active: ActiveSet, size: int, half_lam: float
) -> None:
    """Set the slope of every pooled row."""
    slopes, targets, vector, rows = pool.slopes, pool.targets, pool.vector, table.rows
    if len(gram.is_filled):
        for row in range(n_pooled):
            slopes[row] = targets[row] - half_lam
        if len(gram.reals):
            add_combination(slopes, -1, active.weights, gram.reals, active.rows, size)
        else:
            add_combination(slopes, -1, active.weights, gram.counts, active.rows, size)
        return
    for slot in range(size):
        add_row(vector, active.weights[slot], rows, active.rows[slot])
    for row in pool.rows[:n_pooled]:
        slopes[row] = targets[row] - half_lam
        if size and (slopes[row] > 0 or table.has_negatives):
            slopes[row] -= dot_row(vector, rows, row)
    for slot in range(size):
        clear_row(vector, rows, active.rows[slot])


@kernel
def fill_products(
    active: ActiveSet, start: int, stop: int, shortlist: Ints, rows: Rows, gram: Gram, vector: Floats
) -> None:
    """Set the inner products of these slots' rows with the shortlist."""
    products = active.products
    for slot in range(start, stop):
        row, line = active.rows[slot], active.slots[slot]
        if not len(gram.is_filled):
            add_row(vector, 1.0, rows, row)
            for place in range(len(shortlist)):
                products[line, place] = dot_row(vector, rows, shortlist[place])
            clear_row(vector, rows, row)
            continue
        for place in range(len(shortlist)):
            other = shortlist[place]
            products[line, place] = gram.reals[row, other] if len(gram.reals) else gram.counts[row, other]
