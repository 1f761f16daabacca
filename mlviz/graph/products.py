"""Inner products of one sparse vector with the rows of a table, at a cost that follows their overlap."""

from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints, Sparse
from mlviz.core.parallel import inlined_kernel, kernel

Numbers: TypeAlias = NDArray[Any]

# Vector instructions get through about this many bytes of a dense column in the time of one sparse entry.
BYTES_PER_ENTRY = 64
# Entry by entry, a column costs the square of its length. From this share of the rows on, BLAS is quicker.
WELL_FILLED = 0.125
ROWS_PER_BATCH = 256
MOST_GRAM_ROWS = 4000
"""Up to this many rows, all their products are held at once."""

ZERO = cast(int, np.int64(0))
"""A start for counters. Given a plain 0, Numba compiles the function that gets it a second time."""


class Rows(NamedTuple):
    """A CSR matrix for kernels. Unsigned indices spare Numba a test for negative ones."""

    starts: Ints
    indices: Ints
    values: Numbers

    def between(self, start: int, stop: int) -> "Rows":
        return self._replace(starts=self.starts[start : stop + 1])


class Columns(NamedTuple):
    """A table by column, with a dense copy of the well-filled ones."""

    sparse: Rows
    dense: Numbers
    dense_place: Ints
    """Each column's row in `dense`, or -1."""


class ManyProducts:
    """A table that gives its inner products with many rows at once. It suits rows that share many columns."""

    def __init__(self, table: Sparse) -> None:
        self._is_filled = np.bincount(table.indices, minlength=table.shape[1]) > WELL_FILLED * table.shape[0]
        self._filled = table[:, self._is_filled].toarray()
        self._thin_rows = table[:, ~self._is_filled]
        self._thin = by_row(self._thin_rows.T.tocsr())

    def with_rows(self, rows: Sparse) -> Numbers:
        """Those rows × the table's. The last digits may depend on the processor."""
        products = rows[:, self._is_filled].toarray() @ self._filled.T
        _add_products(products, by_row(rows[:, ~self._is_filled]), self._thin, self._thin.starts)
        return products

    def with_itself(self) -> Numbers:
        """The table's rows × the same. Each batch of rows leaves out the earlier ones, which halves the work."""
        n_rows = len(self._filled)
        gram = np.empty((n_rows, n_rows), self._filled.dtype)
        firsts = self._thin.starts.copy()
        for start in range(0, n_rows, ROWS_PER_BATCH):
            progress.checkpoint()
            batch = slice(start, start + ROWS_PER_BATCH)
            thin_rows = self._thin_rows[batch]
            gram[batch, start:] = self._filled[batch] @ self._filled[start:].T
            gram[batch, :start] = gram[:start, batch].T
            _add_products(gram[batch], by_row(thin_rows), self._thin, firsts)
            firsts += np.bincount(thin_rows.indices, minlength=len(firsts)).astype(firsts.dtype)
        return gram


def gram_matrix(rows: Sparse) -> Numbers:
    """`rows @ rows.T`, dense."""
    return ManyProducts(rows).with_itself()


def by_row(matrix: Sparse) -> Rows:
    indptr, indices, data = (
        np.require(part, requirements=["C", "W"]) for part in (matrix.indptr, matrix.indices, matrix.data)
    )
    return Rows(indptr.view(np.uint32), indices.view(np.uint32), data)


def by_column(matrix: Sparse) -> Columns:
    return as_columns(matrix.T.tocsr())


def as_columns(columns: Sparse) -> Columns:
    """From the transposed table."""
    is_dense = np.diff(columns.indptr) > columns.shape[1] * columns.dtype.itemsize / BYTES_PER_ENTRY
    places = np.where(is_dense, np.cumsum(is_dense) - 1, -1)
    return Columns(by_row(columns), columns[np.flatnonzero(is_dense)].toarray(), places)


def squared_lengths(matrix: Sparse) -> Floats:
    return sparse.csr_array((np.square(matrix.data), matrix.indices, matrix.indptr), matrix.shape).sum(axis=1)


def mean_overlap(matrix: Sparse) -> float:
    """How many nonzero columns two rows have in common, on average."""
    shares = np.bincount(matrix.indices) / max(matrix.shape[0], 1)
    return float(np.square(shares).sum())


@kernel
def add_combination(total: Numbers, sign: int, scales: Numbers, matrix: Numbers, rows: Ints, n: int) -> None:
    """Add `sign * scales[:n] @ matrix[rows[:n]]`. Four rows at a time spare most visits to `total`."""
    for i in range(0, n - 3, 4):
        a, b, c, d = sign * scales[i], sign * scales[i + 1], sign * scales[i + 2], sign * scales[i + 3]
        p, q, r, s = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        for j in range(len(total)):
            total[j] += a * matrix[p, j] + b * matrix[q, j] + c * matrix[r, j] + d * matrix[s, j]
    for i in range(n - n % 4, n):
        a, p = sign * scales[i], rows[i]
        for j in range(len(total)):
            total[j] += a * matrix[p, j]


@inlined_kernel
def weighted_sum(starts: Ints, indices: Ints, weights: Floats, dense: Floats, row: int, total: Floats) -> None:
    """total = (sparse @ dense)[row], four of `dense`'s rows at a time so that they are fetched together."""
    total[:] = 0.0
    entry, end = np.int64(starts[row]), np.int64(starts[row + 1])
    while entry + 4 <= end:
        p, q, r, s = indices[entry], indices[entry + 1], indices[entry + 2], indices[entry + 3]
        a, b, c, d = weights[entry], weights[entry + 1], weights[entry + 2], weights[entry + 3]
        for j in range(len(total)):
            total[j] += (a * dense[p, j] + b * dense[q, j]) + (c * dense[r, j] + d * dense[s, j])
        entry += 4
    for rest in range(entry, end):
        p, a = indices[rest], weights[rest]
        for j in range(len(total)):
            total[j] += a * dense[p, j]


@kernel
def add_row(total: Floats, scale: float, rows: Rows, row: int) -> None:
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        total[rows.indices[entry]] += scale * rows.values[entry]


@kernel
def _add_products(products: Numbers, rows: Rows, columns: Rows, firsts: Ints) -> None:
    """Each column counts from its entry in `firsts` on."""
    starts, places, values = columns
    for row in range(len(products)):
        total = products[row]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            column, scale = rows.indices[entry], rows.values[entry]
            for cell in range(firsts[column], starts[column + 1]):
                total[places[cell]] += scale * values[cell]


@kernel
def clear_row(vector: Numbers, rows: Rows, row: int) -> None:
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        vector[rows.indices[entry]] = 0


@kernel
def dot_row(vector: Floats, rows: Rows, row: int) -> float:
    total = 0.0
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        total += rows.values[entry] * vector[rows.indices[entry]]
    return total


@kernel
def all_products(products: Numbers, table: Columns, vectors: Rows, vector: int) -> None:
    """Fill `products` with the vector's inner product with every row of the table."""
    products[:] = 0
    places, scales, n_dense = (
        np.empty(len(table.dense), np.int64),
        np.empty(len(table.dense), products.dtype),
        ZERO,
    )
    for entry in range(vectors.starts[vector], vectors.starts[vector + 1]):
        column, value = vectors.indices[entry], vectors.values[entry]
        if table.dense_place[column] >= 0:
            places[n_dense], scales[n_dense] = table.dense_place[column], value
            n_dense += 1
        else:
            add_row(products, value, table.sparse, column)
    add_combination(products, 1, scales, table.dense, places, n_dense)


@kernel
def overlap_products(products: Floats, found: Ints, is_found: Ints, table: Columns, vectors: Rows, vector: int) -> int:
    """List in `found` the rows that share a column with the vector, set their products, and count them.

    `is_found` must be zero, and is left so. `found` needs one place more than there are rows.
    """
    starts, indices, values = table.sparse
    count = 0
    for entry in range(vectors.starts[vector], vectors.starts[vector + 1]):
        column, value = vectors.indices[entry], vectors.values[entry]
        for cell in range(starts[column], starts[column + 1]):
            row = indices[cell]
            products[row] = products[row] * is_found[row] + value * values[cell]
            found[count] = row
            count += 1 - is_found[row]
            is_found[row] = 1
    for place in range(count):
        is_found[found[place]] = 0
    return count


@kernel
def rank(rows: Ints, keys: Floats, count: int, row: int, key: float) -> int:
    """Insert into a bounded list sorted by key and then row, and return its new length."""
    place = count
    while place and (key < keys[place - 1] or (key == keys[place - 1] and row < rows[place - 1])):
        if place < len(rows):
            rows[place], keys[place] = rows[place - 1], keys[place - 1]
        place -= 1
    if place < len(rows):
        rows[place], keys[place] = row, key
    return min(count + 1, len(rows))
