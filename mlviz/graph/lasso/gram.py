"""The inner products of a table's rows with each other. They are kept for one call of the solver."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.parallel import kernel, map_ranges
from mlviz.graph.products import (
    Columns,
    Numbers,
    Rows,
    all_products,
    as_columns,
    by_row,
    squared_lengths,
)

MAX_ROWS = 8192  # 512 MB of reals
MIN_OVERLAP = 0.25


class Gram(NamedTuple):
    """One of two matrices, the other being empty.

    Small whole numbers, as from words in texts, go in `counts`: a quarter of the memory to fill and read.
    """

    reals: Floats
    counts: Ints
    is_filled: Bools
    """Which rows are there yet. The search fills the others when it needs them."""


NO_GRAM = Gram(np.empty((0, 0)), np.empty((0, 0), np.uint16), np.empty(0, bool))


def suits_gram(n_rows: int, overlap: float) -> bool:
    return n_rows <= MAX_ROWS and overlap >= MIN_OVERLAP


def gram_of(X: Sparse, columns: Columns, is_shared: bool) -> Gram:
    """Reals are left for the search to fill, unless it runs on threads that would race to."""
    n_rows = X.shape[0]
    if (X.data == np.rint(abs(X.data))).all() and squared_lengths(X).max() < 2**16:
        starts, indices, values = columns.sparse
        transposed = values.astype(np.uint16), indices.view(np.int32), starts.view(np.int32)
        rows = by_row(X)._replace(values=X.data.astype(np.uint16))
        counts = _filled(rows, as_columns(sparse.csr_array(transposed, shape=X.shape[::-1])))
        return Gram(NO_GRAM.reals, counts, np.ones(n_rows, bool))
    reals = _filled(by_row(X), columns) if is_shared else np.empty((n_rows, n_rows))
    return Gram(reals, NO_GRAM.counts, np.full(n_rows, is_shared))


def _filled(rows: Rows, columns: Columns) -> Numbers:
    n_rows = len(rows.starts) - 1
    matrix = np.empty((n_rows, n_rows), rows.values.dtype)
    map_ranges(lambda start, stop: _fill(matrix[start:stop], rows.between(start, stop), columns), n_rows, 128)
    return matrix


@kernel
def _fill(matrix: Numbers, rows: Rows, columns: Columns) -> None:
    for row in range(len(matrix)):
        all_products(matrix[row], columns, rows, row)
