"""The regions of a map on several levels, with the names that they get and those that people give them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlviz.core import progress
from mlviz.core.arrays import Ints
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.errors import DataError
from mlviz.core.wording import check_text
from mlviz.explore.maps import graphs_behind, largest_regions
from mlviz.explore.region_names import Namer
from mlviz.explore.table import NO_REGION, REGION_LEVELS, NodeTable
from mlviz.graph.communities import NONE, combined, nested_communities
from mlviz.projects.project import Project

MOST_LEVELS = len(REGION_LEVELS)
LONGEST_NAME = 80
MOST_STORED_MEMBERS = 200
LEAST_OVERLAP = 0.5  # of the nodes that are in a renamed region now or were then, the share that is in both


class Level(NamedTuple):
    codes: Ints
    """Each node's region, or `NONE`. Region 0 is the largest."""
    names: list[str]


class Renamed(NamedTuple):
    levels: list[Level]
    present_names: dict[tuple[str, str], str]
    """Of each region that had another name, by its level's column and that name."""


def regions(data: Dataset | Project, level: int = 1) -> pd.DataFrame:
    """Each node's region on the map that Explore draws, as the columns `node` and `region`.

    Regions are communities of the links, of similar rows, or of both. The nodes of a small component, and rows without
    content, have "(no region)".

    Args:
        data: A dataset, or a project with the names that its regions were given. Labels are used only for the names.
        level: 1 for the largest regions, and up to 4 for those that appear on zooming, or the finest that there are.

    >>> import mlviz
    >>> regions(mlviz.load("karate")).columns.tolist()
    ['node', 'region']
    """
    if level not in range(1, MOST_LEVELS + 1):
        raise DataError(f"level must be a whole number from 1 to {MOST_LEVELS}, not {level!r}.")
    renamings: Sequence[Mapping[str, Any]] = ()
    if isinstance(data, Project):
        renamings = data.region_names
        data = data.history.given
    require_dataset(data)
    codes, names = renamed(levels(data), data, renamings).levels[:level][-1]
    return pd.DataFrame({"node": data.node_ids, "region": np.array([*names, NO_REGION], object)[codes]})


@cached
def levels(data: Dataset) -> list[Level]:
    """The communities of the graph behind the map, from the largest to the smallest. Positions play no part."""
    graph = combined(graphs_behind(data))
    nested = list(nested_communities(graph, largest_regions(data), MOST_LEVELS))
    namer = Namer.of(NodeTable.of(data, None), graph)
    found: list[Level] = []
    for codes in progress.tracked(nested, len(nested), "Naming the regions"):
        found.append(Level(codes, namer.names(codes, parent_names(codes, found))))
    return found


def parent_names(codes: Ints, coarser: Sequence[Level]) -> list[str]:
    """For each region, the name of the one that it lies in on the last of the `coarser` levels, if there is one."""
    present, first_members = np.unique(codes, return_index=True)
    members = first_members[present != NONE]
    if not coarser:
        return [""] * len(members)
    return [coarser[-1].names[code] for code in coarser[-1].codes[members]]


def rename_region(project: Project, column: str, old: str, new: str) -> None:
    """Give a region of one of the `REGION_LEVELS` another name. With an empty one, it gets its first name back."""
    data = project.history.given
    depth = REGION_LEVELS.index(column)
    first = levels(data)
    present = renamed(first, data, project.region_names)
    old = present.present_names.get((column, old), old)
    if depth >= len(first) or old not in present.levels[depth].names:
        raise DataError(f"There is no region called {old!r} any more.")
    codes, names = present.levels[depth]
    region = names.index(old)
    new = " ".join(new.split()) or first[depth].names[region]
    check_text([new])
    if len(new) > LONGEST_NAME and new != first[depth].names[region]:
        raise DataError(f"A region's name may have up to {LONGEST_NAME} characters.")
    if new == old:
        return
    if new in (*names, NO_REGION):
        raise DataError(f"Another region is called {new!r} already.")
    nodes = np.flatnonzero(codes == region)
    sample = np.random.default_rng(0).permutation(nodes)[:MOST_STORED_MEMBERS]
    members = [data.node_ids[node] for node in sample]
    project.add_region_name({"level": depth + 1, "name": new, "size": len(nodes), "members": members})


def renamed(found: Sequence[Level], data: Dataset, renamings: Sequence[Mapping[str, Any]]) -> Renamed:
    """With a project's names. After an update, a name stays with the region that has mostly the same members."""
    names = [list(level.names) for level in found]
    earlier: dict[tuple[int, str], int] = {}
    ids = pd.Index(data.node_ids if renamings else [])
    for renaming in renamings:
        depth = renaming["level"] - 1
        if depth not in range(len(found)):
            continue
        region = _same_region(found[depth].codes, ids.get_indexer(renaming["members"]), renaming["size"])
        if region is not None and renaming["name"] not in names[depth]:
            earlier[depth, names[depth][region]] = region
            names[depth][region] = renaming["name"]
    present_names = {
        (REGION_LEVELS[depth], name): names[depth][region]
        for (depth, name), region in earlier.items()
        if name not in names[depth]
    }
    return Renamed([Level(level.codes, own) for level, own in zip(found, names, strict=True)], present_names)


def _same_region(codes: Ints, sample: Ints, size: int) -> int | None:
    """`sample` has some of the `size` nodes of an earlier region, with −1 for those that are gone."""
    present = codes[sample[sample >= 0]]
    counts = np.bincount(present[present != NONE])
    if not len(counts):
        return None
    region = int(counts.argmax())
    n_both = counts[region] / len(sample) * size
    n_either = size + np.count_nonzero(codes == region) - n_both
    return region if n_both >= LEAST_OVERLAP * n_either else None
