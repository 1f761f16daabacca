"""Groups of nodes with many links among them, on nested levels, by the Louvain method (Blondel et al., 2008).

Every machine finds the same groups: nothing here uses BLAS or threads, the shuffle is seeded, and weights are rounded.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints, Sparse, as_csr
from mlviz.core.parallel import kernel
from mlviz.graph.links import slot_rows, with_slot_values

NONE = -1  # the code of a node that is in no community
ACTIVITY = "Finding the regions"
NODE_WEIGHT = 2**16  # what a node shares out among its links
FINER = 4  # each level has this many times the resolution of the one before
LEAST_SIZE = 8
MANY = 200  # communities; the first level has no more, and a level with as many is the last
LEAST_GROWTH = 1.5  # a level must have this many times as many communities as the one before
MOST_SWEEPS = 30
SETTLED = 0.002  # the share of nodes that may still move in the last sweep
MOST_SLOTS_IN_PROCESS = 2_000_000  # with more, Louvain would stop all other threads for seconds


def combined(graphs: Sequence[Sparse]) -> Sparse:
    """One graph with whole weights. In each of `graphs`, a node shares out the same weight, so hubs do not rule."""
    chosen = as_csr(graphs[0].shape)
    for graph in graphs:
        shares = graph.data / graph.sum(axis=1)[slot_rows(graph)]
        chosen += with_slot_values(graph, np.maximum(np.rint(NODE_WEIGHT * shares), 1))
    return as_csr(chosen + chosen.T)


def largest_communities(graph: Sparse) -> Ints:
    """Each node's community in a `combined` graph. Community 0 is the largest.

    The nodes of a component that is too small for a community have the code `NONE`.
    """
    components = connected_components(graph, directed=False)[1]
    parents = _without_small(components, least_region_size(graph.shape[0]))
    return _split(_inside(graph, parents), parents, resolution=1)


def nested_communities(graph: Sparse, largest: Ints, most_levels: int) -> Iterator[Ints]:
    """The `largest_communities`, and then finer ones. Each lies inside one of the level before."""
    yield largest
    parents = largest
    count = largest.max() + 1
    for depth in range(1, most_levels):
        if count >= MANY:
            return
        graph = _inside(graph, parents)
        with progress.part(ACTIVITY, depth, most_levels):
            codes = _split(graph, parents, FINER**depth)
        count = codes.max() + 1
        if count > LEAST_GROWTH * (parents.max() + 1):
            yield codes
            parents = codes


def least_region_size(n_nodes: int, resolution: int = 1) -> int:
    return min(max(LEAST_SIZE, n_nodes // (MANY * resolution)), n_nodes)


def _split(graph: Sparse, parents: Ints, resolution: int) -> Ints:
    """`graph` has only the links inside the `parents`."""
    codes = _communities(graph, resolution, least_region_size(graph.shape[0], resolution))
    return _by_size(_with_leftovers(codes, parents))


def _communities(graph: Sparse, resolution: int, least_size: int) -> Ints:
    """Louvain's communities, with the small ones dissolved."""
    if not graph.nnz:
        return np.full(graph.shape[0], NONE)
    codes = _mended(_louvain(graph, resolution), graph, resolution, least_size)
    if graph.nnz > MOST_SLOTS_IN_PROCESS:
        return codes
    # In the order of its file, the nodes of a grid would be cut into stripes.
    order = np.random.default_rng(0).permutation(len(codes))
    shuffled = _louvain(as_csr(graph[order][:, order]), resolution)[np.argsort(order)]
    shuffled = _mended(shuffled, graph, resolution, least_size)
    return max(codes, shuffled, key=lambda each: _modularity(each, graph, resolution))


def _modularity(codes: Ints, graph: Sparse, resolution: int) -> float:
    volumes = np.bincount(codes - NONE, graph.sum(axis=1))[1:] / graph.sum()
    return _inside(graph, codes).sum() / graph.sum() - resolution * math.fsum(volumes**2)


def _mended(codes: Ints, graph: Sparse, resolution: int, least_size: int) -> Ints:
    """Louvain moves single nodes only at its start. Moving them again at the end mends the borders."""
    strengths = graph.sum(axis=1)
    for _ in progress.tracked(range(MOST_SWEEPS), MOST_SWEEPS, ACTIVITY):
        codes = _without_small(codes, least_size)
        n_moved = _sweep(codes, graph.indptr, graph.indices, graph.data, strengths, resolution)
        if n_moved <= SETTLED * len(codes):
            break
    return _without_small(codes, least_size)


def _louvain(graph: Sparse, resolution: int) -> Ints:
    from sknetwork.clustering import Louvain

    # Its own sorting breaks ties differently on different processors.
    louvain = Louvain(resolution, "newman", sort_clusters=False, return_probs=False, return_aggregate=False)
    # It holds the GIL. Asked for two jobs, joblib runs it in another process.
    run = Parallel(n_jobs=2 if graph.nnz > MOST_SLOTS_IN_PROCESS else 1, max_nbytes=None)
    return run([delayed(louvain.fit_predict)(sparse.csr_matrix(graph))])[0]


@kernel
def _sweep(codes: Ints, starts: Ints, ends: Ints, weights: Floats, strengths: Floats, resolution: int) -> int:
    """Move each node in turn to the linked community in which it adds most to modularity. Count the moves."""
    volumes = np.zeros(len(codes))
    for node, code in enumerate(codes):
        if code != NONE:
            volumes[code] += strengths[node]
    scale = resolution / strengths.sum()
    pulls = np.zeros(len(codes))
    n_moved = 0
    for node, own in enumerate(codes):
        slots = range(starts[node], starts[node + 1])
        for slot in slots:
            if codes[ends[slot]] != NONE:
                pulls[codes[ends[slot]]] += weights[slot]
        if own != NONE:
            volumes[own] -= strengths[node]
        best = own
        best_gain = -np.inf
        for slot in slots:
            code = codes[ends[slot]]
            if code == NONE or pulls[code] == 0:
                continue
            gain = pulls[code] - scale * strengths[node] * volumes[code]
            pulls[code] = 0
            if gain > best_gain or (gain == best_gain and code == own):
                best = code
                best_gain = gain
        if best != NONE:
            volumes[best] += strengths[node]
        codes[node] = best
        n_moved += best != own
    return n_moved


def _without_small(codes: Ints, least_size: int) -> Ints:
    sizes = np.bincount(codes[codes != NONE], minlength=len(codes))
    return np.where(sizes[codes] < least_size, NONE, codes)


def _with_leftovers(codes: Ints, parents: Ints) -> Ints:
    """A node without a community joins the largest in its parent. A parent without any stays whole."""
    codes = _by_size(codes)
    is_placed = codes != NONE
    largest = len(codes) + np.arange(len(codes))
    np.minimum.at(largest, parents[is_placed], codes[is_placed])
    return np.where(is_placed | (parents == NONE), codes, largest[parents])


def _by_size(codes: Ints) -> Ints:
    """The same communities, numbered from the largest."""
    is_member = codes != NONE
    _, places, sizes = np.unique(codes[is_member], return_inverse=True, return_counts=True)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    numbered = np.full(len(codes), NONE)
    numbered[is_member] = ranks[places]
    return numbered


def _inside(graph: Sparse, codes: Ints) -> Sparse:
    """The links whose ends are in the same community."""
    at_start = codes[slot_rows(graph)]
    is_inside = (at_start == codes[graph.indices]) & (at_start != NONE)
    return as_csr(with_slot_values(graph, graph.data * is_inside))
