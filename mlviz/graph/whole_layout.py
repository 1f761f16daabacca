"""Positions for every node of a large network, with the small components packed around the large ones.

t-SNE draws each node near those that lie in the same part of the network, and near the most similar of its neighbors.
The first keeps groups together, and the second keeps links short.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints, Sparse, as_csr
from mlviz.core.parallel import map_ranges, one_blas_thread
from mlviz.graph.embedding import embed
from mlviz.graph.layout import ASPECT, centered, spread
from mlviz.graph.links import degrees, slot_rows, with_slot_values
from mlviz.graph.nearby import nearby_rows
from mlviz.graph.nearest import neighbor_matrix

MOST_EMBEDDED = 30_000  # of a larger network, t-SNE places only a sample
SAMPLE = 9000
LEAST_EMBEDDED = 40  # a smaller component is drawn as a disc
DIMENSIONS, NEIGHBORS = 48, 7
LINK_WEIGHT = 0.5  # of a node's links together, where its nearest nodes weigh 1
# Iterations and exaggeration. A large one gathers groups, and a small one then sorts their members.
Stages = tuple[tuple[int, float], ...]
STAGES: Stages = (60, 12), (60, 3), (140, 1)
REPORT_EVERY = 20
LAYING_OUT = "Laying out the whole network"
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def whole_layout(graph: Sparse) -> Floats:
    """Nodes × 2 positions, centered and within ±1."""
    graph = graph.sign()
    _, component = connected_components(graph, directed=False)
    sizes = np.bincount(component)
    # Until the end, a node has about one unit of area.
    positions = in_discs(component, degrees(graph))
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
    with one_blas_thread():
        points = embed(graph, DIMENSIONS, padding=0.5, seed=0, sharp=n_nodes > MOST_EMBEDDED)
    if points.shape[1] < 2:  # no groups to tell apart, as in a star
        return in_discs(np.zeros(n_nodes, int), degrees(graph))
    if n_nodes <= MOST_EMBEDDED:
        affinities = nearest_points(points) + LINK_WEIGHT * closest_links(graph, points)
        # Few nodes are drawn large, and need more room.
        return spread(filling(t_sne(principal_axes(points), affinities)), spacing=1.0 if n_nodes < 2000 else 0.65)
    rng, scale = np.random.default_rng(0), np.sqrt(n_nodes / SAMPLE)
    sample = points[rng.choice(n_nodes, SAMPLE, replace=False)]
    places = filling(t_sne(principal_axes(sample), nearest_points(sample)))

    def place(start: int, stop: int) -> Floats:
        """At the median of the nearest node in each third of the sample. A mean could fall between two groups."""
        nearest = (points[start:stop] @ sample.T).reshape(stop - start, 3, -1).argmax(axis=2)
        return np.median(places.reshape(3, -1, 2)[np.arange(3), nearest], axis=1)

    with one_blas_thread():
        positions = np.vstack(map_ranges(place, n_nodes, 500, "Placing the other nodes"))
    return scale * (positions + rng.normal(scale=0.5, size=positions.shape))


def nearest_points(points: Floats) -> Sparse:
    return neighbor_matrix(nearby_rows(as_csr(points), NEIGHBORS), len(points)) / NEIGHBORS


def closest_links(graph: Sparse, points: Floats) -> Sparse:
    """Each node's links to its most similar neighbors, with weights that sum to 1."""
    rows = slot_rows(graph)
    weights = np.exp(3 * sum(axis[rows] * axis[graph.indices] for axis in points.T))
    weights[np.lexsort((-weights, rows))[np.arange(graph.nnz) - graph.indptr[rows] >= NEIGHBORS]] = 0
    return normalize(as_csr(with_slot_values(graph, weights)), "l1")


def principal_axes(points: Floats) -> Floats:
    """Positions for t-SNE to start from."""
    import openTSNE

    return openTSNE.initialization.pca(points.astype(float), random_state=0)


def t_sne(start: Floats, affinities: Sparse, stages: Stages = STAGES) -> Floats:
    """Positions at which the nodes with high affinities lie near each other."""
    import openTSNE

    both_ways = openTSNE.affinity.PrecomputedAffinities(sparse.csr_matrix(affinities + affinities.T))
    # A grid half as fine as the default gives the same picture in half the time.
    grid = {"negative_gradient_method": "fft", "ints_in_interval": 2, "min_num_intervals": 25}
    embedding = openTSNE.TSNEEmbedding(start, both_ways, random_state=0, **grid)
    rounds = [exaggeration for count, exaggeration in stages for _ in range(count // REPORT_EVERY)]
    for exaggeration in progress.tracked(rounds, len(rounds), LAYING_OUT):
        embedding.optimize(REPORT_EVERY, exaggeration=exaggeration, momentum=0.8, inplace=True)
    return np.array(embedding)


def filling(positions: Floats) -> Floats:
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


def in_discs(group: Ints, weight: Ints) -> Floats:
    """Each group's members around the origin like a sunflower's seeds, the best linked in the middle."""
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
