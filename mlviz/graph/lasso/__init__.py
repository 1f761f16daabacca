"""An exact solver for min ‖z − Xᵀw‖² + λ‖w‖₁ with w ≥ 0, for many queries z and one table X."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints, Sparse, as_csr
from mlviz.core.parallel import map_ranges
from mlviz.graph.lasso import search
from mlviz.graph.lasso.gram import NO_GRAM, Gram, complete, gram_of, suits_gram
from mlviz.graph.lasso.hubs import Hubs
from mlviz.graph.lasso.pricing import Table, new_pool
from mlviz.graph.products import by_column, by_row, mean_overlap, squared_lengths

ACTIVITY = "Finding neighborhoods"
MOST_SHARES = 1_000_000  # links to identical rows, in a whole graph
WORK_PER_BATCH = 2**24  # keeps a batch to a fraction of a second


class NonnegativeLasso:
    """The rows of X, made ready for queries.

    Identical rows are solved as one and share its weight. The distinct rows are put in an order of
    their own, so the order of X decides nothing, even where several solutions are equally good.
    """

    def __init__(self, X: Sparse) -> None:
        firsts, self.groups = _group_identical(X)
        self.distinct = distinct = as_csr(X[firsts])
        self.group_sizes = np.bincount(self.groups)
        lengths = np.sqrt(squared_lengths(distinct))
        self.table = Table(by_row(distinct), by_column(distinct), lengths, bool((distinct.data < 0).any()))
        self.overlap = mean_overlap(distinct)
        self.hubs = Hubs(distinct, self.table)
        self.uses_gram = suits_gram(len(firsts), self.overlap - self.hubs.spared_overlap)
        self.sharing = sparse.csr_array(
            (1 / self.group_sizes[self.groups], (self.groups, np.arange(X.shape[0]))),
            shape=(len(firsts), X.shape[0]),
        )
        """Distinct rows × rows: each row's share of its group's weight."""

    def distinct_queries(self, Z: Sparse) -> tuple[Sparse, Ints]:
        """One query of each kind that the rows cannot tell apart, such as a star's leaves, and each query's kind."""
        starts, rows, values = self.table.columns.sparse
        sizes, n_columns = np.diff(starts), Z.shape[1]
        if sizes.min(initial=2) > 1:
            return Z, np.arange(Z.shape[0])
        # Columns that only one row has count together, by their product with that row.
        used = np.flatnonzero(sizes)
        is_shared, first = sizes[used] > 1, starts[used]
        cells = used, np.where(is_shared, used, n_columns + rows[first])
        merge = sparse.csr_array(
            (np.where(is_shared, 1, values[first]), cells), (n_columns, n_columns + len(self.groups))
        )
        firsts, kinds = _group_identical(as_csr(Z @ merge))
        return as_csr(Z[firsts]), kinds

    def solve(self, Z: Sparse, lams: Sequence[float], barred: Ints | None = None) -> list[Sparse]:
        """For each λ, the weights as queries × distinct rows. Query i does without row `barred[i]`."""
        descending, places = np.unique(-np.asarray(lams, dtype=float), return_inverse=True)
        if not len(descending):
            return []
        barred = np.full(Z.shape[0], -1) if barred is None else barred
        if self.uses_gram or not len(tried := self.hubs.queries_with_few(Z)):
            path = self._search(self.table, Z, -descending, barred)
        else:
            path = self._search_near_hubs(tried, Z, -descending, barred)
        return [path[place] for place in places]

    def _search_near_hubs(self, tried: Ints, Z: Sparse, descending: Floats, barred: Ints) -> list[Sparse]:
        """The `tried` queries see the trimmed table first. The whole serves those that need it, and the others."""
        near = self._search(self.hubs.trimmed[0], Z[tried], descending, barred[tried])
        is_done = self.hubs.is_optimal(Z[tried], near, descending)
        rest = np.setdiff1d(np.arange(Z.shape[0]), tried[is_done])
        far = self._search(self.table, Z[rest], descending, barred[rest])
        order = np.argsort(np.concatenate([tried[is_done], rest]))
        return [sparse.vstack([some[is_done], others], "csr")[order] for some, others in zip(near, far, strict=True)]

    def _search(self, table: Table, Z: Sparse, descending: Floats, barred: Ints) -> list[Sparse]:
        n_rows, n_queries, n_lams = len(self.group_sizes), Z.shape[0], len(descending)
        queries, lengths = by_row(Z), np.sqrt(squared_lengths(Z))
        batch = 32 if self.uses_gram else int(np.clip(WORK_PER_BATCH / (n_rows * self.overlap + 1), 1, 512))
        gram = gram_of(self.distinct, self.table.columns, self.table.lengths) if self.uses_gram else NO_GRAM

        def solve_batch(start: int, stop: int) -> Sparse:
            part = queries.between(start, stop)
            pool = new_pool(n_rows, Z.shape[1])
            queried = part, lengths[start:stop], barred[start:stop]
            arrays = search.search(table, gram, pool, *queried, descending)
            return sparse.csr_array(arrays, shape=((stop - start) * n_lams, n_rows))

        weights = sparse.vstack(self._in_batches(solve_batch, n_queries, batch, gram), "csr")
        return [weights] if n_lams == 1 else [weights[place::n_lams] for place in range(n_lams)]

    def _in_batches(self, solve: Callable[[int, int], Sparse], total: int, size: int, gram: Gram) -> list[Sparse]:
        """Small neighborhoods need so little of the Gram matrix that filling it for threads would not pay."""
        if gram.is_filled.all() or total <= size:
            return map_ranges(solve, total, size, ACTIVITY)
        first, rest = solve(0, size), range(size, total, size)
        if gram.is_filled.mean() * total / size < 0.5:
            return [first, *(solve(at, min(at + size, total)) for at in progress.tracked(rest, len(rest), ACTIVITY))]
        complete(gram, self.table.rows, self.table.columns)
        return [first, *map_ranges(lambda start, stop: solve(size + start, size + stop), total - size, size, ACTIVITY)]

    def among_others(self, lam: float) -> Sparse:
        """Rows × rows: each row's weights when it is the query, and is itself left out of the table."""
        has_twins = self.group_sizes > 1
        barred = np.where(has_twins, -1, np.arange(len(has_twins)))
        by_group = self.solve(self.distinct, [lam], barred)[0][self.groups].tocoo()
        # A group's weight goes to its members other than the row itself: all, or in a huge group, the next few.
        members, firsts = np.argsort(self.groups, kind="stable"), np.cumsum(self.group_sizes) - self.group_sizes
        places = np.argsort(members) - firsts[self.groups]
        rows, groups, n_rows = by_group.row, by_group.col, len(members)
        counts = np.minimum(self.group_sizes[groups] - (self.groups[rows] == groups), max(MOST_SHARES // n_rows, 10))
        entry = np.repeat(np.arange(len(rows)), counts)
        ahead = 1 + np.arange(len(entry)) - (np.cumsum(counts) - counts)[entry]
        chosen = members[firsts[groups[entry]] + (places[rows[entry]] + ahead) % self.group_sizes[groups[entry]]]
        return as_csr(sparse.coo_array(((by_group.data / counts)[entry], (rows[entry], chosen)), (n_rows, n_rows)))


def emptying_lam(X: Sparse, n_samples: int = 64) -> float:
    """The λ from which a row's neighborhood among the other rows is empty: the median over a sample.

    Rows that have no neighbor at any λ do not count, and if all are such the result is 0.
    """
    sample = np.unique(np.linspace(0, X.shape[0] - 1, n_samples).astype(int))
    products = (X @ X[sample].T).tocoo()
    products.data[products.row == sample[products.col]] = 0
    largest = products.max(axis=0).toarray()
    return 2 * float(np.median(largest[largest > 0])) if (largest > 0).any() else 0.0


def _group_identical(X: Sparse) -> tuple[Ints, Ints]:
    """One row number for each distinct row, and each row's place among those."""
    indices, values = np.ascontiguousarray(X.indices).data, np.ascontiguousarray(X.data).data
    keys = [b"".join((indices[a:b], values[a:b])) for a, b in pairwise(X.indptr.tolist())]
    _, firsts, groups = np.unique(np.array(keys, dtype=object), return_index=True, return_inverse=True)
    return firsts, groups
