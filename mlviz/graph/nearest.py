"""The k nearest rows by Euclidean distance."""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse, as_csr
from mlviz.core.errors import DataError
from mlviz.core.parallel import kernel, map_ranges, one_blas_thread
from mlviz.core.wording import counted
from mlviz.graph.products import (
    MOST_GRAM_ROWS,
    ZERO,
    Columns,
    ManyProducts,
    Rows,
    add_row,
    all_products,
    by_column,
    by_row,
    clear_row,
    dot_row,
    mean_overlap,
    overlap_products,
    rank,
    squared_lengths,
)

ACTIVITY = "Finding nearest neighbors"
# With less overlap than this, finding the rows that overlap a query beats looking at all of them.
LITTLE_OVERLAP = 0.25
# From this many shared columns on, BLAS finds the candidates.
MUCH_OVERLAP = 20
PRODUCTS_PER_BATCH = 2**21
ROUNDING = 2.0**-52
# Squared distances count as equal when they agree to this many bits, so that rounding breaks no tie.
BITS = 44
# Each kind of query costs a sort of the rows, so hubs are set apart only for many queries of a kind, on average.
MOST_HUBS, LEAST_IN_HUB, LEAST_OF_A_KIND = 8, 1000, 100
DENSE = 0.4  # the share of filled cells from which BLAS is quicker
# Products in one batch, which keep it to a fraction of a second.
WORK_PER_DENSE_BATCH, WORK_PER_SPARSE_BATCH = 2**32, 2**27


def nearest_rows(X: Matrix, Z: Matrix | None, k: int) -> tuple[Ints, Floats]:
    """For each row of Z, the `k` nearest rows of X and their distances, nearest first.

    Without Z the queries are the rows of X, and none is its own neighbor. Ties go to the earlier
    row. Where X has fewer than `k` rows to offer, the results have that many columns.
    """
    X = as_csr(X)
    queries = X if Z is None else as_csr(Z)
    if queries.shape[1] != X.shape[1]:
        raise DataError(f"The queries have {counted(queries.shape[1], 'feature')}, and the table has {X.shape[1]}.")
    n_queries, skipped = queries.shape[0], int(Z is None)
    k = max(min(k, X.shape[0] - skipped), 0)
    indices, distances = np.empty((n_queries, k), np.int64), np.empty((n_queries, k))
    if not (k and n_queries):
        return indices, distances
    query_lengths, left = squared_lengths(queries), np.arange(n_queries)
    units = np.ldexp(1.0, np.frexp(np.maximum(query_lengths, squared_lengths(X).min()))[1] - BITS)
    overlaps_much = mean_overlap(X) >= MUCH_OVERLAP
    if not overlaps_much and X.nnz > DENSE * X.shape[0] * X.shape[1] and X.shape[0] > k + skipped:
        found, far = among_dense(X.toarray(), queries.toarray(), k + skipped + 1)
        indices, distances = found[:, skipped:-1].copy(), far[:, skipped:-1].copy()
        # scikit-learn lets rounding break ties.
        left = np.flatnonzero((np.diff(far**2) <= 16 * units[:, None]).any(axis=1))
    if len(left):
        barred = left if Z is None else np.full(len(left), -1)
        search = _among_overlapping if overlaps_much else _among_sparse
        indices[left], keys = search(X, queries[left], k, units[left], barred)
        squares = keys + (np.round(query_lengths / units) * units)[left, None]
        distances[left] = np.sqrt(np.maximum(squares, 0))
    return indices, distances


def among_dense(rows: Floats, queries: Floats, k: int) -> tuple[Ints, Floats]:
    """`nearest_rows` by scikit-learn alone, with ties in any order."""
    index = NearestNeighbors(n_neighbors=k, algorithm="brute" if rows.shape[1] > 8 else "kd_tree").fit(rows)
    size = max(WORK_PER_DENSE_BATCH // rows.size, 512)
    starts = range(0, len(queries), size)
    with one_blas_thread():
        found = [
            index.kneighbors(queries[start : start + size]) for start in progress.tracked(starts, len(starts), ACTIVITY)
        ]
    return np.concatenate([indices for _, indices in found]), np.concatenate([distances for distances, _ in found])


def _among_overlapping(X: Sparse, queries: Sparse, k: int, units: Floats, barred: Ints) -> tuple[Ints, Floats]:
    """As `_among_sparse`. BLAS rounds equal products differently, so those of the candidates are computed again."""
    indices = np.empty((len(units), k), np.int64)
    keys = np.empty((len(units), k))
    products = ManyProducts(X)
    lengths = squared_lengths(X)
    # A query that is barred from a row is that row.
    are_own_rows = bool((barred >= 0).all())
    with one_blas_thread():
        gram = products.with_itself() if are_own_rows and len(lengths) <= MOST_GRAM_ROWS else None

    def search(start: int, stop: int) -> None:
        at = slice(start, stop)
        rows = as_csr(queries[at])
        rough = products.with_rows(rows) if gram is None else gram[barred[at]]
        _settle(indices[at], keys[at], rough, by_row(X), lengths, by_row(rows), X.shape[1], units[at], barred[at])

    with one_blas_thread():
        map_ranges(search, len(units), int(np.clip(PRODUCTS_PER_BATCH // len(lengths), 16, 256)), ACTIVITY)
    return indices, keys


def _among_sparse(X: Sparse, queries: Sparse, k: int, units: Floats, barred: Ints) -> tuple[Ints, Floats]:
    """The nearest rows and their keys: the squared distance less the query's squared length."""
    indices, keys = np.empty((len(units), k), np.int64), np.empty((len(units), k))
    lengths, (is_hub, at_hubs, kinds) = squared_lengths(X), _hubs(X, queries)
    if is_hub.any():
        in_hubs, X = X[:, is_hub], as_csr(X[:, ~is_hub])
        queries = as_csr(queries[:, ~is_hub])
    columns, overlap = by_column(X), mean_overlap(X)
    size = int(np.clip(WORK_PER_SPARSE_BATCH / (overlap * len(lengths) + 1), 8, 512))

    def search(part: Ints, base: Floats, order: Ints, start: int, stop: int) -> None:
        part = part[start:stop]
        best, best_keys, rows = indices[part], keys[part], by_row(as_csr(queries[part]))
        _search(best, best_keys, columns, base, order, overlap >= LITTLE_OVERLAP, rows, units[part], barred[part])
        indices[part], keys[part] = best, best_keys

    for kind, values in enumerate(at_hubs):
        part = np.flatnonzero(kinds == kind)
        if values.any():  # the hubs' share of the key is the same for all these queries, as a row's length is
            base = lengths - 2 * (in_hubs @ values)
            rounded = np.rint(base / units[part].min())
        else:
            base, (fractions, exponents) = lengths, np.frexp(lengths)
            rounded = np.ldexp(np.round(fractions * 2.0**BITS), exponents)
        order = np.argsort(rounded, kind="stable")
        with progress.part(ACTIVITY, kind, len(at_hubs)):
            map_ranges(partial(search, part, base, order), len(part), size, ACTIVITY)
    return indices, keys


def _hubs(X: Sparse, queries: Sparse) -> tuple[Bools, Floats, Ints]:
    """The few columns that alone make most rows overlap, the queries' distinct values there, and each query's kind.

    No column counts as one unless that spares the scan of all rows.
    """
    is_hub = np.bincount(X.indices, minlength=X.shape[1]) >= LEAST_IN_HUB
    if 0 < is_hub.sum() <= MOST_HUBS and mean_overlap(X[:, ~is_hub]) < LITTLE_OVERLAP:
        values, kinds = np.unique(queries[:, is_hub].toarray(), axis=0, return_inverse=True)
        if len(values) * LEAST_OF_A_KIND <= len(kinds):
            return is_hub, values, kinds.ravel()
    return np.zeros_like(is_hub), np.empty((1, 0)), np.zeros(queries.shape[0], int)


def neighbor_matrix(indices: Ints, n_rows: int) -> Sparse:
    """Queries × rows, with a 1 for each of the neighbors that `nearest_rows` found."""
    n_queries, k = indices.shape
    starts = k * np.arange(n_queries + 1)
    return sparse.csr_array((np.ones(indices.size), indices.flatten(), starts), shape=(n_queries, n_rows))


@kernel
def _search(
    indices: Ints,
    keys: Floats,
    table: Columns,
    lengths: Floats,
    shortest_first: Ints,
    scan_all: bool,
    queries: Rows,
    units: Floats,
    barred: Ints,
) -> None:
    n_rows, k = len(lengths), indices.shape[1]
    products, marks = np.zeros(n_rows), np.zeros(n_rows, np.uint8)
    found, n_found = np.arange(n_rows + 1, dtype=np.uint32), n_rows
    for query in range(len(indices)):
        if scan_all:
            all_products(products, table, queries, query)
        else:
            # A row without overlap is as far as it is long, so only the shortest can be among the nearest.
            n_found = overlap_products(products, found, marks, table, queries, query)
            n_found = _add_shortest(products, found, n_found, marks, shortest_first, k + 1)
        best, best_keys, unit = indices[query], keys[query], units[query]
        count, bar = ZERO, np.inf
        for row in found[:n_found]:
            key = lengths[row] - 2 * products[row]
            if key <= bar and row != barred[query]:
                count = rank(best, best_keys, count, row, np.rint(key / unit) * unit)
                if count == k:
                    # In a scan the rows come in order, so a tie cannot win. Around a hub, nearly all are ties.
                    bar = best_keys[k - 1] + (-unit / 4 if scan_all else unit)


@kernel
def _settle(
    indices: Ints,
    keys: Floats,
    rough_products: Floats,
    table: Rows,
    lengths: Floats,
    queries: Rows,
    n_columns: int,
    units: Floats,
    barred: Ints,
) -> None:
    """Rank the rows that may be among the nearest, however their rough products were rounded."""
    k = indices.shape[1]
    vector = np.zeros(n_columns)
    for query in range(len(indices)):
        best, best_keys = indices[query], keys[query]
        rough = rough_products[query]
        unit = units[query]
        add_row(vector, 1.0, queries, query)
        # A sum of n products is off by at most n roundings of the two squared lengths.
        error = (queries.starts[query + 1] - queries.starts[query] + 2) * ROUNDING
        count, bar = ZERO, np.inf
        for row in range(len(lengths)):
            highest = (1 + error) * lengths[row] - 2 * rough[row]
            if highest < bar and row != barred[query]:
                count = rank(best, best_keys, count, row, highest)
                if count == k:
                    bar = best_keys[k - 1]
        bar += 2 * (error * dot_row(vector, queries, query) + unit)
        count = ZERO
        for row in range(len(lengths)):
            if (1 - error) * lengths[row] - 2 * rough[row] <= bar and row != barred[query]:
                key = lengths[row] - 2 * dot_row(vector, table, row)
                count = rank(best, best_keys, count, row, np.rint(key / unit) * unit)
        clear_row(vector, queries, query)


@kernel
def _add_shortest(products: Floats, found: Ints, n_found: int, marks: Ints, order: Ints, extra: int) -> int:
    """Append to `found` the first `extra` rows of `order` that it lacks, and return its new length."""
    for row in found[:n_found]:
        marks[row] = 1
    count = n_found
    for row in order:
        if count == n_found + extra:
            break
        if not marks[row]:
            found[count], products[row] = row, 0.0
            count += 1
    for row in found[:n_found]:
        marks[row] = 0
    return count
