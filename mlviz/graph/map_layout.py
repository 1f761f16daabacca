"""Positions for Explore's map: each region in one piece, and the nodes without a region in a tray beside them.

It is the t-SNE of `whole_layout`, in which a node is also drawn to a few random members of its region.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr
from mlviz.core.parallel import map_ranges, one_blas_thread
from mlviz.graph.communities import NONE
from mlviz.graph.embedding import embed
from mlviz.graph.layout import centered, layout, spread
from mlviz.graph.links import degrees, slot_rows, with_slot_values
from mlviz.graph.mesh_layout import mesh_layout
from mlviz.graph.nearest import neighbor_matrix
from mlviz.graph.whole_layout import (
    DIMENSIONS,
    LAYING_OUT,
    STAGES,
    closest_links,
    filling,
    in_discs,
    nearest_points,
    principal_axes,
    t_sne,
)

MOST_BY_STRESS = 300  # nodes
MOST_EMBEDDED = 30_000  # of more nodes, t-SNE places only a sample
SAMPLE = 9000
SCATTER = 0.5  # of the other nodes around their places among the sample
AREA_PER_NODE = 2.5
# Weights, where a node's nearest in the embedding together weigh 1.
LINK_WEIGHT = 1.5
FELLOWS_AT_FIRST = 0.6
FELLOWS_AT_LAST = 0.15
SHRINK = 0.8  # of each region around its middle, which leaves room for outlines and names
FARTHEST = 1.6  # from the middle of its region, in mean distances
SPACING = 0.5
N_FELLOWS = 5
ACROSS_REGIONS = 0.3  # what is left of a weight between two regions
TRAY_GAP = 0.07  # as a share of the map's height
WIDEST_TRAY = 0.3  # likewise; a fuller one is packed more tightly
TIGHTEST_TRAY = 0.5
ROOM_AROUND_COMPONENT = 0.9


def map_layout(graph: Sparse, regions: Ints, is_empty: Bools) -> Floats:
    """Nodes × 2 positions, centered and within ±1. Empty rows go under the small components in the tray."""
    inside = np.flatnonzero(regions != NONE)
    positions = np.zeros((len(regions), 2))
    if len(inside):
        positions[inside] = _with_regions(as_csr(graph[inside][:, inside]), regions[inside])
    is_aside = regions == NONE
    groups = [np.flatnonzero(is_aside & is_empty), np.flatnonzero(is_aside & ~is_empty)]
    _fill_tray(positions, graph, [nodes for nodes in groups if len(nodes)])
    return centered(positions).astype(np.float32)


def _with_regions(graph: Sparse, regions: Ints) -> Floats:
    """A node gets about `AREA_PER_NODE`."""
    n_nodes = len(regions)
    reach = np.sqrt(AREA_PER_NODE * n_nodes) / 2
    if n_nodes <= MOST_BY_STRESS:
        return reach * layout(graph)
    graph = graph.sign()
    if (mesh := mesh_layout(graph)) is not None:
        return reach * centered(mesh)
    with one_blas_thread():
        points = embed(_within_regions(graph, regions), DIMENSIONS, 0.5, seed=0, sharp=n_nodes > MOST_EMBEDDED)
    if points.shape[1] < 2:  # no groups to tell apart, as in a star
        return in_discs(np.zeros(n_nodes, int), degrees(graph))
    if n_nodes > MOST_EMBEDDED:
        return _from_sample(points, regions)
    affinities = as_csr(nearest_points(points) + LINK_WEIGHT * closest_links(graph, points))
    # Few nodes are drawn large, and need more room.
    return spread(_gathered(points, affinities, regions), spacing=1.0 if n_nodes < 2000 else SPACING)


def _within_regions(weights: Sparse, regions: Ints) -> Sparse:
    is_inside = regions[slot_rows(weights)] == regions[weights.indices]
    return with_slot_values(weights, weights.data * np.where(is_inside, 1, ACROSS_REGIONS))


def _gathered(points: Floats, affinities: Sparse, regions: Ints) -> Floats:
    """The members of a region start at one place, and their fellows keep them from drifting apart."""
    sizes = np.bincount(regions)
    by_region = np.argsort(regions, kind="stable")
    starts = np.cumsum(sizes) - sizes
    draws = np.random.default_rng(0).integers(sizes[regions, None], size=(len(regions), N_FELLOWS))
    fellows = neighbor_matrix(by_region[starts[regions, None] + draws], len(regions)) / N_FELLOWS

    def middles(values: Floats) -> Floats:
        return (np.add.reduceat(values[by_region], starts) / sizes[:, None])[regions]

    affinities = _within_regions(affinities, regions)
    with progress.part(LAYING_OUT, 0, 2):
        start = principal_axes(middles(points) + 0.1 * points)
        positions = t_sne(start, affinities + FELLOWS_AT_FIRST * fellows, STAGES[:-1])
    with progress.part(LAYING_OUT, 1, 2):
        positions = filling(t_sne(positions, affinities + FELLOWS_AT_LAST * fellows, STAGES[-1:]))
    offsets = positions - middles(positions)
    radii = np.hypot(*offsets.T)[:, None] + 1e-9
    # Hubs are drawn toward other regions, and would end up outside their own.
    edge = FARTHEST * middles(radii)
    pulled = np.minimum(radii, edge) + 0.15 * edge * np.tanh(np.maximum(radii - edge, 0) / (0.15 * edge))
    return middles(positions) + SHRINK * offsets * pulled / radii


def _from_sample(points: Floats, regions: Ints) -> Floats:
    """Each node lies at the median of its nearest in three parts of its region's sample."""
    rng = np.random.default_rng(0)
    by_region = np.argsort(regions, kind="stable")
    members = np.split(by_region, np.cumsum(np.bincount(regions))[:-1])
    samples = [rng.choice(nodes, (3, 1 + SAMPLE * len(nodes) // len(regions) // 3), False) for nodes in members]
    sample = np.concatenate([each.ravel() for each in samples])
    places = np.zeros((len(regions), 2))
    places[sample] = _gathered(points[sample], as_csr(nearest_points(points[sample])), regions[sample])
    batches = [
        (batch, parts)
        for nodes, parts in zip(members, samples, strict=True)
        for batch in np.array_split(nodes, 1 + len(nodes) // 2000)
    ]

    def place(start: int, _: int) -> Floats:
        nodes, parts = batches[start]
        nearest = [part[(points[nodes] @ points[part].T).argmax(axis=1)] for part in parts]
        return np.median(places[np.array(nearest)], axis=0)

    positions = np.empty_like(places)
    with one_blas_thread():
        positions[by_region] = np.vstack(map_ranges(place, len(batches), 1, "Placing the other nodes"))
    return np.sqrt(len(regions) / len(sample)) * (positions + rng.normal(scale=SCATTER, size=positions.shape))


def _fill_tray(positions: Floats, graph: Sparse, groups: list[Ints]) -> None:
    """Stack the groups to the right of the other nodes, from the bottom up, with room for a caption over each."""
    if not groups:
        return
    n_aside = sum(map(len, groups))
    height = max(np.ptp(positions[:, 1]), np.sqrt(n_aside), 4)
    gap = TRAY_GAP * height
    left = positions[:, 0].max() + gap
    bottom = positions[:, 1].min()
    subgraphs = [as_csr(graph[nodes][:, nodes]) for nodes in groups]
    components = [connected_components(each, directed=False)[1] for each in subgraphs]
    area = sum(np.sum(_diameters(each) ** 2) for each in components)
    room = height - 1.5 * gap * len(groups)
    scale = np.clip(np.sqrt(WIDEST_TRAY * height * room / area), TIGHTEST_TRAY, 1)
    width = float(max(area * scale / room, 0.15 * height))
    for nodes, subgraph, component in zip(groups, subgraphs, components, strict=True):
        packed = _on_shelves(_diameters(component), width)[component] + in_discs(component, degrees(subgraph))
        positions[nodes] = scale * (packed - packed.min(axis=0)) + [left, bottom]
        bottom = positions[nodes, 1].max() + 2 * gap


def _diameters(component: Ints) -> Floats:
    return 2 * np.sqrt(np.bincount(component) / np.pi) + ROOM_AROUND_COMPONENT


def _on_shelves(diameters: Floats, width: float) -> Floats:
    """Centers for discs, in rows from the top down, the largest first."""
    order = np.argsort(-diameters, kind="stable")
    sizes = diameters[order]
    ends = np.cumsum(sizes)
    centers = np.empty((len(sizes), 2))
    first = 0
    top = 0.0
    while first < len(sizes):
        start = ends[first] - sizes[first]
        stop = max(first + 1, int(np.searchsorted(ends, start + width, "right")))
        centers[order[first:stop], 0] = ends[first:stop] - sizes[first:stop] / 2 - start
        centers[order[first:stop], 1] = top - sizes[first] / 2
        top -= sizes[first]
        first = stop
    return centers
