"""Positions for drawing a small graph. They depend on the links alone, so no parameter moves them.

This is stress majorization (Gansner, Koren and North, 2004). networkx's layouts take tens of seconds
at 3,000 nodes and leave the members of a clique on top of each other.
"""

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import KDTree
from sklearn.utils.extmath import randomized_svd

from mlviz.core import progress
from mlviz.core.arrays import Floats, Sparse
from mlviz.core.parallel import vector_kernel
from mlviz.graph.links import degrees, slot_rows, with_slot_values

ASPECT = 1.55  # the picture's usual width over its height
MOST_LAID_OUT = 4000  # nodes; time and memory grow with their square
PAIR_BUDGET = 5e8  # pair updates; large graphs get fewer sweeps


def layout(graph: Sparse, coordinates: Floats | None = None) -> Floats:
    """Return nodes × 2 positions, centered, within ±1 across, with room between nodes."""
    n_nodes = graph.shape[0]
    if n_nodes < 2:
        return np.zeros((n_nodes, 2))
    if coordinates is not None and n_nodes > MOST_LAID_OUT:
        return centered(_pull_in_outliers(coordinates))
    positions = centered(_by_stress(graph) if coordinates is None else _pull_in_outliers(coordinates))
    return centered(spread(positions, spacing=min(0.16, 1.1 / np.sqrt(n_nodes))))


def on_map(degrees: Floats) -> Floats:
    """Longitudes and latitudes in Gall's isographic projection, within ±1."""
    return degrees * [1, np.sqrt(2)] / 180


def _by_stress(graph: Sparse) -> Floats:
    n_nodes, links = graph.shape[0], graph.sign()
    rows, degree = slot_rows(graph), degrees(graph)
    shared = (links @ links).toarray()[rows, graph.indices]
    # A link is long when its ends have many neighbors, and longer when they share few: groups separate.
    around = degree[rows] + degree[graph.indices]
    lengths = np.sqrt(around - 1.7 * shared)
    distances = shortest_path(with_slot_values(graph, lengths), method="D")
    connected = np.isfinite(distances)
    distances[~connected] = 0.7 * distances[connected].max() + 2

    squares = distances**2
    squares = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    axes, spreads, _ = randomized_svd(squares / 2, 2, random_state=0)
    jitter = np.random.default_rng(0).normal(scale=0.1, size=(2, n_nodes))
    x, y = np.ascontiguousarray((axes * np.sqrt(spreads)).T + jitter, np.float32)
    distances = distances.astype(np.float32)
    n_sweeps = int(np.clip(PAIR_BUDGET / n_nodes**2, 30, 200))
    for _ in progress.tracked(range(n_sweeps), n_sweeps, "Laying out the graph"):
        _sweep(x, y, distances)
    stretch = np.clip(ASPECT * np.ptp(y) / max(np.ptp(x), 1e-9), 0.7, 1.5)
    return np.column_stack([x * stretch, y]).astype(float)


@vector_kernel
def _sweep(x: Floats, y: Floats, distances: Floats) -> None:
    """Move each node to the weighted mean of where every other node would have it."""
    zero, tiny = np.float32(0), np.float32(1e-9)
    for node in range(len(x)):
        sum_x = sum_y = total = zero
        for other in range(len(x)):
            wanted = distances[node, other]
            weight = (wanted > zero) / (wanted * wanted + tiny)
            dx, dy = x[node] - x[other], y[node] - y[other]
            stretch = wanted / np.sqrt(dx * dx + dy * dy + tiny)
            sum_x += weight * (x[other] + stretch * dx)
            sum_y += weight * (y[other] + stretch * dy)
            total += weight
        x[node], y[node] = sum_x / total, sum_y / total


def _pull_in_outliers(coordinates: Floats) -> Floats:
    """Keep far places near the edge, as a map does with insets."""
    if len(coordinates) < 30:
        return coordinates
    low, high = np.quantile(coordinates, [0.07, 0.93], axis=0)
    inside, margin = np.clip(coordinates, low, high), 0.2 * (high - low) + 1e-9
    return inside + margin * np.tanh((coordinates - inside) / margin)


def spread(positions: Floats, spacing: float) -> Floats:
    """Push apart nodes that are closer than `spacing`."""
    positions = positions + np.random.default_rng(0).normal(scale=spacing / 1000, size=positions.shape)
    for _ in range(60):
        first, second = KDTree(positions).query_pairs(0.98 * spacing, output_type="ndarray").T
        if not len(first):
            break
        offsets = positions[first] - positions[second]
        gaps = np.linalg.norm(offsets, axis=1, keepdims=True)
        pushes = 0.4 * offsets * (spacing - gaps) / gaps
        np.add.at(positions, first, pushes)
        np.add.at(positions, second, -pushes)
    return positions


def centered(positions: Floats) -> Floats:
    positions = positions - (positions.min(axis=0) + positions.max(axis=0)) / 2
    return positions / (np.abs(positions).max() or 1)
