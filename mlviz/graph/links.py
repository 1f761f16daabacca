"""Views of a symmetric CSR matrix as links. Each link is stored twice, in two *slots*."""

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse, as_csr
from mlviz.core.errors import DataError


def as_graph(adjacency: Matrix | None) -> Sparse:
    """Check a caller's adjacency matrix and return it as CSR without self-loops."""
    if adjacency is None:
        raise DataError("This needs links. For a feature table, use mlviz.evaluate or mlviz.predict.")
    graph = as_csr(adjacency)
    if graph.ndim != 2 or graph.shape[0] != graph.shape[1]:
        raise DataError(f"An adjacency matrix must be square, not of shape {graph.shape}.")
    if graph.nnz and not (graph.data.min() > 0 and np.isfinite(graph.data.max())):
        raise DataError("Link weights must be finite and not negative.")
    loops = graph.diagonal()
    return as_csr(graph - sparse.diags_array(loops)) if loops.any() else graph


def from_links(first: Ints, second: Ints, n_nodes: int, weights: Floats | None = None) -> Sparse:
    """Build the adjacency matrix of links that are each listed once."""
    weights = np.ones(len(first)) if weights is None else weights
    one_way = sparse.coo_array((weights, (first, second)), shape=(n_nodes, n_nodes)).tocsr()
    return as_csr(one_way + one_way.T)


def degrees(graph: Sparse) -> Ints:
    return np.diff(graph.indptr)


def neighbors(graph: Sparse, node: int) -> Ints:
    return graph.indices[graph.indptr[node] : graph.indptr[node + 1]]


def slot_rows(graph: Sparse) -> Ints:
    return np.repeat(np.arange(graph.shape[0], dtype=np.int32), degrees(graph))


def with_slot_values(graph: Sparse, values: Matrix) -> Sparse:
    return sparse.csr_array((values, graph.indices, graph.indptr), shape=graph.shape)


def balanced(graph: Sparse) -> Sparse:
    """D^−½ W D^−½: each link divided by the root of both ends' total weights."""
    by_row, by_column = np.sqrt(graph.sum(axis=1)), np.sqrt(graph.sum(axis=0))
    return with_slot_values(graph, graph.data / (by_row[slot_rows(graph)] * by_column[graph.indices]))


def link_ends(graph: Sparse) -> tuple[Ints, Ints]:
    """Each link's two ends, the smaller first, row by row. Per-link arrays follow this order."""
    rows = slot_rows(graph)
    upper = rows < graph.indices
    return rows[upper], graph.indices[upper]


def mirror_slots(graph: Sparse) -> Ints:
    """For each slot, the one that holds the same link from its other end."""
    mirrored = with_slot_values(graph, np.arange(graph.nnz, dtype=np.int32)).tocsc()
    if not (np.array_equal(mirrored.indptr, graph.indptr) and np.array_equal(mirrored.indices, graph.indices)):
        raise DataError("The adjacency matrix must be symmetric: links have no direction.")
    return mirrored.data


def hops_from(graph: Sparse, sources: Bools, most: int) -> Ints:
    """Each node's number of links from the nearest source, or `most + 1` if it is farther."""
    hops = np.where(sources, 0, most + 1)
    for hop in range(1, most + 1):
        hops[(graph @ (hops == hop - 1) > 0) & (hops > hop)] = hop
    return hops
