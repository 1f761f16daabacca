"""Migrates addresses that name a part of an earlier release's map: a region, which was cut from it, or a lasso.

The nodes that such an address meant are found by making the map, and cutting it, as that release did.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import KDTree

from mlviz.core.arrays import Bools, Floats, Ints, as_csr
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Setup
from mlviz.datasets.pictured import pictured_whole
from mlviz.explore.columns import Values
from mlviz.explore.lasso import inside
from mlviz.explore.maps import uses_rows
from mlviz.explore.regions import Level
from mlviz.explore.released_names import named_levels
from mlviz.explore.selection import Filter, Selection
from mlviz.explore.table import REGION, NodeTable
from mlviz.graph.row_graphs import nearest_graph
from mlviz.graph.subgraph import Subgraph
from mlviz.methods import inputs
from mlviz.projects.project import Project

EARLIER = "earlier "  # before the column's name, in a filter on released regions

# These are part of the addresses' format, and must not be tuned.
SIMILAR_ROWS = 7
MOST_CLUSTERED = 5000  # nodes; the others join the nearest of them
USUAL_COUNT = 16  # regions on the first level
MOST_COUNT = 30
FINER = 4  # each further level has this many times as many
MOST_LEVELS = 4
LEAST_MEAN_SIZE = 8
CLEAR_GAP = 1.6


def is_released(chosen: Filter) -> bool:
    return chosen[0] == "is" and chosen[1].startswith(EARLIER + REGION)


def unresolved(selection: Selection) -> list[Filter]:
    """The filters that today's map cannot answer, and that of the release may."""
    if not selection.table.drawn:
        return []
    missing = (chosen for chosen, mask in selection.passing.items() if mask is None)
    return [chosen for chosen in missing if is_released(chosen) or chosen[0] == "lasso"]


def released_map(given: Dataset, project: Project | None = None) -> NodeTable:
    """The release's map with its regions. `given` is the data before any edit, whose labels are in the names."""
    drawn = _released_layout(given, project.released_layout(given) if project else None)
    return NodeTable.of(given, drawn.adjacency).on_map(drawn, _released_levels(given, drawn.positions))


def with_released_map(selection: Selection, released: NodeTable) -> Selection:
    """The same selection, with the nodes of its `unresolved` filters."""
    assert released.drawn
    passing = dict(selection.passing)
    for chosen in unresolved(selection):
        if chosen[0] == "lasso":
            passing[chosen] = inside(chosen[1], released.drawn)
        else:
            # The map of another machine may have had other regions. Then one of today's is the best guess.
            passing[chosen] = _members(chosen, [released, selection.table])
    return replace(selection, passing=passing)


def _released_layout(data: Dataset, stored: Floats | None) -> Subgraph:
    graphs = [] if data.adjacency is None else [data.adjacency]
    if uses_rows(data):
        graphs.append(nearest_graph(inputs.comparable_attributes(Setup(data)), SIMILAR_ROWS))
    if data.coordinates is not None:
        return pictured_whole(data, graphs[0])
    if stored is None:
        stored = pictured_whole(data, as_csr(sum(graphs))).positions.astype(np.float32)
    return Subgraph(np.arange(data.n_nodes), graphs[0], stored, is_upright=False)


def _members(chosen: Filter, tables: list[NodeTable]) -> Bools | None:
    """The nodes of a filter's regions, in the first table that has them all."""
    _, column, *names = chosen
    for table in tables:
        level = table.find(column.removeprefix(EARLIER))
        if isinstance(level, Values) and set(names) <= set(level.values.to_pylist()):
            return level.having(level.named(names))
    return None


@cached
def _released_levels(data: Dataset, positions: Floats) -> list[Level]:
    return named_levels(data, list(_clusters(positions)))


def _clusters(positions: Floats) -> Iterator[Ints]:
    """Ward's clustering of the positions, cut at several heights."""
    n_nodes = len(positions)
    if n_nodes < 2 * LEAST_MEAN_SIZE:
        yield np.zeros(n_nodes, int)
        return
    sample = positions[np.random.default_rng(0).permutation(n_nodes)[:MOST_CLUSTERED]]
    tree = linkage(sample, "ward")
    nearest = KDTree(sample).query(positions)[1]
    count = _first_count(tree[::-1, 2], n_nodes)
    for _ in range(MOST_LEVELS):
        codes = np.unique(fcluster(tree, count, "maxclust")[nearest], return_inverse=True)[1]
        yield np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes]
        count *= FINER
        if count > len(sample) / LEAST_MEAN_SIZE:
            return


def _first_count(heights: Floats, n_nodes: int) -> int:
    """The largest number of groups that stand clearly apart, or else a number that suits the size."""
    counts = np.arange(2, min(MOST_COUNT, n_nodes // LEAST_MEAN_SIZE) + 1)
    # Among evenly spread points, the height of a merge falls as 1 / count.
    is_clear = heights[counts - 2] * (counts - 1) > CLEAR_GAP * heights[counts - 1] * counts
    clear = int(counts[is_clear].max(initial=0))
    usual = int(np.clip(np.sqrt(n_nodes) / 3, 2, USUAL_COUNT))
    return clear if 4 * clear > usual else usual
