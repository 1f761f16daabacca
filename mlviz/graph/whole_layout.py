"""Positions for every node of a large network: t-SNE on its links, with the small components packed around."""

from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from sklearn.preprocessing import normalize

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints, Sparse, as_csr
from mlviz.graph.embedding import embed
from mlviz.graph.layout import ASPECT, centered, spread
from mlviz.graph.links import degrees

MOST_EMBEDDED = 25_000  # a larger network is contracted to about this many groups
LEAST_EMBEDDED = 40  # a smaller component is drawn as a disc
# Iterations and exaggeration. A large one gathers groups, and a small one then sorts their members.
STAGES = (120, 12), (130, 3), (100, 1.5)
REPORT_EVERY = 10
LAYING_OUT = "Laying out the whole network"
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def whole_layout(graph: Sparse) -> Floats:
    """Nodes × 2 positions, centered and within ±1."""
    graph = graph.sign()
    _, component = connected_components(graph, directed=False)
    sizes = np.bincount(component)
    # Until the end, a node has about one unit of area.
    positions = _in_discs(component, degrees(graph))
    is_embedded = sizes >= max(LEAST_EMBEDDED, len(component) // 1000)
    if len(nodes := np.flatnonzero(is_embedded[component])):
        positions[nodes] = _embedded(graph[nodes][:, nodes])
    around = ~is_embedded[component]
    centers = np.zeros((len(sizes), 2))
    centers[~is_embedded] = _in_rings(np.sqrt(sizes[~is_embedded] / np.pi) + 0.4, _reach(positions[nodes]))
    positions += centers[component] * around[:, None]
    return centered(positions).astype(np.float32)


def _embedded(graph: Sparse) -> Floats:
    n_nodes = graph.shape[0]
    if n_nodes <= 1.5 * MOST_EMBEDDED:
        return spread(_filling(_t_sne(graph)), spacing=0.8)
    group = _groups(graph)
    members = sparse.csr_array((np.ones(n_nodes), (np.arange(n_nodes), group)))
    contracted = as_csr(members.T @ graph @ members)
    contracted.setdiag(0)
    positions = _filling(_t_sne(_strongest(as_csr(contracted))))[group] * np.sqrt(n_nodes / contracted.shape[0])
    return positions + _in_discs(group, degrees(graph))


def _t_sne(graph: Sparse) -> Floats:
    import openTSNE

    shares = normalize(graph, "l1")
    affinities = openTSNE.affinity.PrecomputedAffinities(sparse.csr_matrix(shares + shares.T))
    start = openTSNE.initialization.pca(embed(graph, 32, padding=1.0, seed=0).astype(float), random_state=0)
    embedding = openTSNE.TSNEEmbedding(start, affinities, negative_gradient_method="fft", random_state=0)
    rounds = [exaggeration for count, exaggeration in STAGES for _ in range(count // REPORT_EVERY)]
    for exaggeration in progress.tracked(rounds, len(rounds), LAYING_OUT):
        embedding.optimize(REPORT_EVERY, exaggeration=exaggeration, momentum=0.8, inplace=True)
    return np.array(embedding)


def _groups(graph: Sparse) -> Ints:
    """Each node goes with the nearest of some landmarks, which are likelier the more links they have."""
    keys = np.random.default_rng(0).exponential(size=graph.shape[0]) / degrees(graph)
    landmarks = np.argpartition(keys, MOST_EMBEDDED)[:MOST_EMBEDDED]
    *_, nearest = dijkstra(graph, indices=landmarks, unweighted=True, min_only=True, return_predecessors=True)
    return np.unique(nearest, return_inverse=True)[1]


def _strongest(graph: Sparse, most: int = 30) -> Sparse:
    """Only each node's heaviest links, since contraction keeps nearly all of the network's."""
    for start, stop in pairwise(graph.indptr):
        weights = graph.data[start:stop]
        weights[np.argsort(-weights, kind="stable")[most:]] = 0
    return as_csr(graph.maximum(graph.T))


def _filling(positions: Floats) -> Floats:
    """Centered, wider than high, with far specks pulled in, and two units of area for each node."""
    positions = positions - np.median(positions, axis=0)
    radii = np.hypot(*positions.T)
    edge = np.quantile(radii, 0.97) or 1.0
    pulled = np.minimum(radii, edge) + 0.1 * edge * np.tanh(np.maximum(radii - edge, 0) / (0.1 * edge))
    scale = np.sqrt(2.5 * len(positions) / np.pi) / edge
    return positions * (scale * pulled / np.maximum(radii, 1e-12))[:, None] * _STRETCH


_STRETCH = np.sqrt([ASPECT, 1 / ASPECT]) ** 0.5


def _reach(positions: Floats) -> float:
    return float(np.hypot(*(positions / _STRETCH).T).max(initial=0))


def _in_discs(group: Ints, weight: Ints) -> Floats:
    """Each group's members around the origin like a sunflower's seeds, the weightiest in the middle."""
    order = np.lexsort((-weight, group))
    rank = np.empty(len(group))
    rank[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    radii, angles = np.sqrt((rank + 0.5) / np.pi), rank * GOLDEN_ANGLE
    return radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def _in_rings(radii: Floats, inner: float) -> Floats:
    """Centers for discs, in rings outside the radius `inner`, the largest first."""
    centers, order = np.zeros((len(radii), 2)), np.argsort(-radii, kind="stable")
    radii = radii / _STRETCH.min()
    while len(order):
        ring = inner + radii[order[0]]
        ends = np.cumsum(2 * radii[order])
        count = max(1, int(np.searchsorted(ends, 2 * np.pi * ring)))
        angles = (ends[:count] - radii[order[:count]]) / ends[count - 1] * 2 * np.pi
        centers[order[:count]] = ring * np.column_stack([np.cos(angles), np.sin(angles)]) * _STRETCH
        inner, order = ring + radii[order[0]], order[count:]
    return centers
