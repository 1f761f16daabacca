"""The map of a network, a table or texts. It needs no labels and no method."""

from contextlib import suppress

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr, digest
from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup
from mlviz.datasets import pictured
from mlviz.explore.similar_rows import bridged_rows, empty_rows, similar_rows
from mlviz.graph.communities import combined, largest_communities
from mlviz.graph.links import degrees
from mlviz.graph.map_layout import map_layout
from mlviz.graph.subgraph import Subgraph
from mlviz.projects.project import Project

MOST_UNLINKED = 0.2  # with a larger share of nodes without a link, attributes help to place them
MAP_VERSION = "map 1"


def layout(data: Dataset | Project) -> Floats:
    """Nodes × 2 positions: the map that Explore draws. Labels play no part in it.

    Data with coordinates is drawn at those. Otherwise, linked nodes and similar rows lie near each other, each region
    is in one piece, and the nodes without a region lie in a tray on the right.
    A project stores its map, so that it is laid out once.

    >>> import mlviz
    >>> layout(mlviz.load("karate")).shape
    (34, 2)
    """
    if isinstance(data, Project):
        return map_of(data.data, data).positions.copy()
    require_dataset(data)
    return map_of(data).positions.copy()


def map_of(data: Dataset, project: Project | None = None) -> Subgraph:
    """All nodes at their positions, with a network's own links or those between similar rows. It is long work."""
    if data.coordinates is not None or not project:
        return _laid_out(Setup(data))
    source = digest(MAP_VERSION, data.structure_digest, data.meaning and data.meaning.digest)
    if (positions := project.layout(source)) is not None:
        return _drawn(data, positions)
    drawn = _laid_out(Setup(data))
    with suppress(DataError):  # a project that is read-only or full still gets its map
        project.save_layout(source, drawn.positions)
    return drawn


def uses_rows(data: Dataset) -> bool:
    """Whether similar rows lie near each other, and not only linked nodes."""
    if data.adjacency is None or data.n_text_features:
        return True
    return bool(data.n_features and np.mean(degrees(data.adjacency) == 0) > MOST_UNLINKED)


def graphs_behind(data: Dataset) -> list[Sparse]:
    """What ties nodes together on the map: a network's links, the links between similar rows, or both."""
    graphs = [] if data.adjacency is None else [data.adjacency]
    if uses_rows(data):
        graphs.append(bridged_rows(data))
    return graphs


def largest_regions(data: Dataset) -> Ints:
    """Each node's region on the first level, or `NONE`."""
    return _largest_regions(Setup(data))


def without_content(data: Dataset) -> Bools:
    """The nodes that have neither a link nor anything in their row."""
    if not uses_rows(data):
        return np.zeros(data.n_nodes, bool)
    return empty_rows(data) if data.ties is None else empty_rows(data) & (degrees(data.ties) == 0)


@cached_on(labels=False)
def _largest_regions(setup: Setup) -> Ints:
    return largest_communities(combined(graphs_behind(setup.data)))


def _links(data: Dataset) -> Sparse:
    return similar_rows(data) if data.adjacency is None else data.adjacency


def _drawn(data: Dataset, positions: Floats) -> Subgraph:
    return Subgraph(np.arange(data.n_nodes), _links(data), positions, is_upright=False)


@cached_on(labels=False)
def _laid_out(setup: Setup) -> Subgraph:
    data = setup.data
    if data.coordinates is not None:
        return pictured.pictured_whole(data, _links(data))
    graph = as_csr(sum(graphs_behind(data)))
    is_empty = without_content(data)
    source = digest(MAP_VERSION, graph, is_empty)
    positions = pictured.kept_on_disk(source, graph, lambda links: map_layout(links, _largest_regions(setup), is_empty))
    return _drawn(data, positions)
