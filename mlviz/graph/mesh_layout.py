"""Positions for a network that is flat, such as a grid or a road map. t-SNE would tear it.

This is pivot MDS (Brandes and Pich, 2007): classical scaling of the distances from a few nodes to all.
"""

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from mlviz.core import progress
from mlviz.core.arrays import Floats, Sparse
from mlviz.graph.links import degrees, link_ends, neighbors, slot_rows, with_slot_values

N_PIVOTS = 30
FEWEST_STEPS = 9  # to the farthest node; a network with fewer is too tightly knit to be flat
MOST_PATHS = 10**8  # of two links; only hubs give more
N_CHECKED = 500
LEAST_RECALL = 0.6
LONGEST_LINK = 6  # times the median, of all but a hundredth of the links


def mesh_layout(graph: Sparse) -> Floats | None:
    """None unless the network is connected, and the picture puts most of each node's neighbors nearest to it."""
    steps = dijkstra(graph, indices=0, unweighted=True)
    # In a plane, the nodes within reach grow with the square of the steps.
    if not max(FEWEST_STEPS, np.sqrt(len(steps)) / 10) <= steps.max() < np.inf:
        return None
    if np.sum(degrees(graph).astype(float) ** 2) > MOST_PATHS:
        return None
    lengths = _link_lengths(graph)
    distances = []
    to_nearest = steps
    for _ in progress.tracked(range(N_PIVOTS), N_PIVOTS, "Laying out the graph"):
        distances.append(dijkstra(lengths, indices=to_nearest.argmax()))
        to_nearest = np.minimum(to_nearest, distances[-1]) if len(distances) > 1 else distances[0]
    squares = np.column_stack(distances) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    spreads, axes = np.linalg.eigh(squares.T @ squares)
    positions = squares @ axes[:, [-1, -2]] / np.maximum(spreads[[-1, -2]], 1e-9) ** 0.25
    return _level(positions) if _keeps_neighbors(graph, positions) else None


def _link_lengths(graph: Sparse) -> Sparse:
    """A link is longer if its ends share fewer neighbors, as the diagonals of a grid do."""
    rows = slot_rows(graph)
    degree = degrees(graph)
    shared = (graph @ graph)[rows, graph.indices]
    return with_slot_values(graph, 1 - 2 * shared / (degree[rows] + degree[graph.indices]))


def _keeps_neighbors(graph: Sparse, positions: Floats) -> bool:
    first, second = link_ends(graph)
    usual, longest = np.quantile(np.hypot(*(positions[first] - positions[second]).T), [0.5, 0.99])
    if longest > LONGEST_LINK * usual:
        return False
    tree = KDTree(positions)
    degree = degrees(graph)
    checked = np.random.default_rng(0).permutation(len(positions))[:N_CHECKED]
    shares = [np.isin(neighbors(graph, node), tree.query(positions[node], degree[node] + 1)[1]) for node in checked]
    return bool(np.mean([share.mean() for share in shares]) >= LEAST_RECALL)


def _level(positions: Floats) -> Floats:
    """Turned to fit the smallest box, wider than high, so that a square does not stand on a corner."""
    angles = np.radians(np.arange(180))
    ups = np.stack([np.sin(angles), np.cos(angles)])
    heights = np.ptp(positions[:: 1 + len(positions) // 20_000] @ ups, axis=0)
    widths = np.roll(heights, 90)
    up = ups[:, np.where(heights <= widths, heights * widths, np.inf).argmin()]
    return positions @ np.array([[up[1], up[0]], [-up[0], up[1]]])
