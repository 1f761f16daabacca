"""Columns that many rows share, such as a hub's. Through one, a query overlaps the whole table.

Mostly only the rows with the largest values there gain weight. So a first search sees only those, and a bound tells
afterwards whether any other row could have entered. The bound holds for tables without negative values.
"""

from functools import cached_property

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr
from mlviz.graph.lasso.pricing import Table
from mlviz.graph.products import by_row, mean_overlap

N_SEEN = 256  # of a hub's rows
MOST_HUBS = 3  # in one query; with more, as in a text, the bound seldom holds


class Hubs:
    def __init__(self, X: Sparse, table: Table) -> None:
        self.X, self.table = X, table
        self.columns = np.flatnonzero((np.bincount(X.indices) >= 4 * N_SEEN) & (not table.has_negatives))
        self.spared_overlap = mean_overlap(X[:, self.columns]) if len(self.columns) <= MOST_HUBS else 0

    def queries_with_few(self, Z: Sparse) -> Ints:
        counts = np.diff(Z[:, self.columns].indptr)
        return np.flatnonzero((counts > 0) & (counts <= MOST_HUBS))

    @cached_property
    def trimmed(self) -> tuple[Table, Floats]:
        """The table without the hubs' unseen rows, and each hub's largest value among those."""
        columns, largest = self.X.T.tocsr(), np.empty(len(self.columns))
        for place, hub in enumerate(self.columns):
            values = columns.data[columns.indptr[hub] : columns.indptr[hub + 1]]
            unseen = np.argsort(-values, kind="stable")[N_SEEN:]
            largest[place], values[unseen] = values[unseen[0]], 0
        columns.eliminate_zeros()
        seen = self.table.columns._replace(sparse=by_row(columns))
        return self.table._replace(columns=seen, unseen=by_row(as_csr(self.X - columns.T))), largest

    def is_optimal(self, Z: Sparse, path: list[Sparse], lams: Floats) -> Bools:
        """For each query. An unseen row shares only hubs with it, so only the residual there can give it a slope."""
        (_, largest), queries, rows = self.trimmed, Z[:, self.columns], self.X[:, self.columns]
        gains = np.column_stack([(queries - weights @ rows).maximum(0) @ largest for weights in path])
        return (gains - lams / 2).max(axis=1) <= 0
