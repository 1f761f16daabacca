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


def gram_of(X: Sparse, columns: Columns, lengths: Floats) -> Gram:
    """Reals are left for the search to fill."""
    n_rows = X.shape[0]
    if lengths.max() < 2**8 and (X.data == np.rint(abs(X.data))).all():
        starts, indices, values = columns.sparse
        transposed = values.astype(np.uint16), indices.view(np.int32), starts.view(np.int32)
        rows = by_row(X)._replace(values=X.data.astype(np.uint16))
        gram = Gram(NO_GRAM.reals, np.empty((n_rows, n_rows), np.uint16), np.zeros(n_rows, bool))
        complete(gram, rows, as_columns(sparse.csr_array(transposed, shape=X.shape[::-1])))
        return gram
    return Gram(np.empty((n_rows, n_rows)), NO_GRAM.counts, np.zeros(n_rows, bool))


def complete(gram: Gram, rows: Rows, columns: Columns) -> None:
    """Fill the missing rows, so that searches on several threads need not race to."""
    if len(missing := np.flatnonzero(~gram.is_filled)):
        matrix = gram.reals if len(gram.reals) else gram.counts
        map_ranges(lambda start, stop: _fill(matrix, missing[start:stop], rows, columns), len(missing), 128)
        gram.is_filled[:] = True


@kernel
def _fill(matrix: Numbers, missing: Ints, rows: Rows, columns: Columns) -> None:
    for row in missing:
        all_products(matrix[row], columns, rows, row)
