"""What Explore's map shows beside the nodes: where names belong, the outlines of regions, and the tray."""

from collections.abc import Iterator
from typing import Any

import contourpy
import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from mlviz.core.arrays import Floats, Ints
from mlviz.core.wording import counted
from mlviz.explore.columns import Values
from mlviz.explore.maps import without_content
from mlviz.explore.table import NodeTable

MOST_COMPARED = 300  # of a group's nodes, to place its name
N_CELLS = 240  # across the map, for the outlines
BLUR = 0.2  # as a share of a region's radius
LEAST_BLUR = 0.9  # cells
STRAY_SHARE = 0.02  # of a region's nodes, which its outline may leave out
LEAST_PIECE = 0.15  # of an outline, as a share of its longest piece
N_AROUND = 15  # the nodes around a value's name, of which most must have that value


def region_marks(table: NodeTable) -> list[dict[str, Any]]:
    """The regions of all levels, as `Region` in scene.d.ts. The largest have outlines."""
    assert table.drawn
    positions = table.drawn.positions
    marks = []
    for level, column in enumerate(table.regions):
        groups = _members(column, np.arange(column.n_given))
        outlines = _outlines(positions, groups) if level == 0 else [[] for _ in groups]
        for name, nodes, outline in zip(column.values.to_pylist(), groups, outlines, strict=False):
            marks.append(_mark(name, column, positions[nodes]) | {"level": level, "outline": outline})
    return marks


def value_marks(column: Values, codes: Ints, positions: Floats) -> list[dict[str, Any]]:
    """Where each of these values has a place of its own. None of them if most have no such place."""
    given = np.flatnonzero(column.members[:, : column.n_given].sum(axis=1))
    tree = KDTree(positions[given])
    marks = []
    for entry, nodes in enumerate(_members(column, codes)):
        if len(nodes) < 2:
            continue
        mark = _mark(column.values[codes[entry]].as_py(), column, positions[nodes])
        around = given[tree.query(mark["at"], min(N_AROUND, len(nodes)))[1]]
        if np.isin(around, nodes).mean() > 0.5 and _is_compact(mark, positions):
            marks.append(mark | {"level": 0, "outline": [], "entry": entry})
    return marks if 2 * len(marks) >= len(codes) else []


def trays(table: NodeTable) -> list[dict[str, Any]]:
    """The box and the caption of each group of nodes that is set aside."""
    data = table.data
    if not (table.drawn and table.regions) or data.coordinates is not None:
        return []
    top = table.regions[0]
    is_aside = top.having(np.arange(len(top.values)) == top.n_given)
    is_empty = without_content(data)
    noun = "node" if data.is_network else "row"
    small = "in small components" if data.is_network else "in small groups of like rows"
    if data.links and data.links.is_signed:
        small += " of positive links"
    found = []
    for is_member, what in (is_aside & ~is_empty, small), (is_aside & is_empty, "without content"):
        if len(points := table.drawn.positions[is_member]):
            corners = [points.min(axis=0).tolist(), points.max(axis=0).tolist()]
            found.append({"corners": corners, "caption": f"{counted(len(points), noun)} {what}"})
    return found


def _members(column: Values, codes: Ints) -> list[Ints]:
    by_value = column.members[:, codes].tocsc()
    return np.split(by_value.indices, by_value.indptr[1:])[:-1]


def _mark(name: str, column: Values, points: Floats) -> dict[str, Any]:
    """A name belongs where its nodes lie closest. `reach` is their median distance from there."""
    points = points[:: 1 + len(points) // MOST_COMPARED]
    middle = _densest(points)
    reach = float(np.median(np.linalg.norm(points - middle, axis=1)))
    return {"name": name, "column": column.name, "at": middle.tolist(), "reach": reach}


def _is_compact(mark: dict[str, Any], positions: Floats) -> bool:
    """Whether half of its nodes lie within a seventh of the map's width."""
    return bool(mark["reach"] < np.ptp(positions[:: 1 + len(positions) // 5000], axis=0).max() / 7)


def _densest(points: Floats) -> Floats:
    """The point that is nearest to a third of the others. The median of a group in pieces may lie between them."""
    distances = np.sort(cdist(points, points), axis=1)
    return points[distances[:, : 2 + len(points) // 3].sum(axis=1).argmin()]


def _outlines(positions: Floats, groups: list[Ints]) -> list[list[list[list[float]]]]:
    """For each group, closed lines around where its nodes are dense, and denser than those of any other group."""
    extent = float(np.ptp(positions, axis=0).max()) or 1.0
    cell = extent / N_CELLS
    origin = positions.min(axis=0) - 0.15 * extent
    cells = np.rint((positions - origin) / cell).astype(int)
    shape = tuple(cells.max(axis=0) + int(0.15 * N_CELLS))
    densities = [_density(cells[nodes], shape) for nodes in groups]
    if not densities:
        return []
    # Sorting leaves the two highest densities of each cell at the end.
    second, highest = np.sort([np.zeros(shape, np.float32), *densities], axis=0)[-2:]
    outlines = []
    for nodes, density in zip(groups, densities, strict=True):
        least = 0.55 * np.quantile(density[tuple(cells[nodes].T)], STRAY_SHARE)
        rival = np.where(density == highest, second, highest)
        rings = _rings(density - np.maximum(rival, least))
        outlines.append([(origin + cell * ring).round(4).tolist() for ring in rings])
    return outlines


def _density(cells: Ints, shape: tuple[int, ...]) -> Floats:
    counts = np.bincount(np.ravel_multi_index(tuple(cells.T), shape), minlength=np.prod(shape)).reshape(shape)
    radius = np.median(np.linalg.norm(cells - np.median(cells, axis=0), axis=1))
    gap = 1.5 * radius / np.sqrt(len(cells))
    return gaussian_filter(counts.astype(np.float32), np.clip(max(BLUR * radius, gap), LEAST_BLUR, 12), mode="constant")


def _rings(heights: Floats) -> Iterator[Floats]:
    """The outer edges of the larger areas above zero."""
    contours = contourpy.contour_generator(z=heights.T, fill_type="OuterOffset")
    rings = [points[: offsets[1]] for points, offsets in zip(*contours.filled(0, np.inf), strict=True)]
    longest = max(map(len, rings), default=0)
    return (ring for ring in rings if len(ring) >= LEAST_PIECE * longest)
