"""Migrates addresses that name a region of an earlier release, where regions were cut from the map's positions.

Such an address holds only the name, so the nodes that it meant are found by cutting the map as that release did.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import KDTree

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.explore.columns import Values
from mlviz.explore.regions import Level, named_levels
from mlviz.explore.selection import Filter, Selection
from mlviz.explore.table import REGION, NodeTable

EARLIER = "earlier "  # before the column's name, in a filter on released regions

# These are part of the addresses' format, and must not be tuned.
MOST_CLUSTERED = 5000  # nodes; the others join the nearest of them
USUAL_COUNT = 16  # regions on the first level
MOST_COUNT = 30
FINER = 4  # each further level has this many times as many
MOST_LEVELS = 4
LEAST_MEAN_SIZE = 8
CLEAR_GAP = 1.6


def is_released(chosen: Filter) -> bool:
    return chosen[0] == "is" and chosen[1].startswith(EARLIER + REGION)


def with_released_regions(selection: Selection, given: Dataset) -> Selection:
    """The same selection, with the nodes of the released regions that it names.

    `given` is the data before any edit, whose labels are in the names.
    """
    table = selection.table
    filters = [chosen for chosen in selection.filters if is_released(chosen)]
    if not (filters and table.drawn):
        return selection
    released = table.on_map(table.drawn, _released_levels(given, table.drawn.positions))
    # The map of another machine may have had other regions. Then one of today's with that name is the best guess.
    passing = {chosen: _members(chosen, [released, table]) for chosen in filters}
    return replace(selection, passing=selection.passing | passing)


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
