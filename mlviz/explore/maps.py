"""The map of a network, a table or texts. It needs no labels and no method."""

from contextlib import suppress

import numpy as np

from mlviz.core.arrays import Floats, Sparse, as_csr
from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup
from mlviz.datasets import pictured
from mlviz.graph.links import degrees
from mlviz.graph.row_graphs import nearest_graph
from mlviz.graph.subgraph import Subgraph
from mlviz.methods import inputs
from mlviz.projects.project import Project

SIMILAR_ROWS = 7
MOST_UNLINKED = 0.2  # with a larger share of nodes without a link, attributes help to place them


def layout(data: Dataset | Project) -> Floats:
    """Nodes × 2 positions: the map that Explore draws. Labels play no part in it.

    Data with coordinates is drawn at those. Otherwise, linked nodes and similar rows lie near each other.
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
    """All nodes at their positions, with the `drawn_links`. Unless it `is_quick`, that is long work with progress."""
    if data.coordinates is not None or not project:
        return _laid_out(Setup(data))
    if (positions := project.layout(data)) is not None:
        return Subgraph(np.arange(data.n_nodes), drawn_links(data), positions, is_upright=False)
    drawn = _laid_out(Setup(data))
    with suppress(DataError):  # a project that is read-only or full still gets its map
        project.save_layout(data, drawn.positions)
    return drawn


def is_quick(data: Dataset, project: Project | None = None) -> bool:
    if _uses_rows(data):
        return data.n_nodes <= pictured.MOST_AT_ONCE
    return pictured.is_quick(data, drawn_links(data)) or bool(project and project.layout(data) is not None)


def drawn_links(data: Dataset) -> Sparse:
    """A network's own links. A table has one from each row to those most like it."""
    return _similar_rows(Setup(data)) if data.adjacency is None else data.adjacency


def graphs_behind(data: Dataset) -> list[Sparse]:
    """What ties nodes together on the map: a network's links, the links between similar rows, or both."""
    graphs = [] if data.adjacency is None else [data.adjacency]
    if _uses_rows(data):
        graphs.append(_similar_rows(Setup(data)))
    return graphs


def _uses_rows(data: Dataset) -> bool:
    if data.adjacency is None or data.n_text_features:
        return True
    return bool(data.n_features and np.mean(degrees(data.adjacency) == 0) > MOST_UNLINKED)


@cached_on(labels=False)
def _similar_rows(setup: Setup) -> Sparse:
    return nearest_graph(inputs.comparable_attributes(setup), SIMILAR_ROWS)


@cached_on(labels=False)
def _laid_out(setup: Setup) -> Subgraph:
    data, links = setup.data, drawn_links(setup.data)
    if data.coordinates is not None:
        return pictured.pictured_whole(data, links)
    graph = as_csr(sum(graphs_behind(data)))
    # As precise as a project stores them, since a lasso fits only the very same positions.
    positions = pictured.pictured_whole(data, graph).positions.astype(np.float32)
    return Subgraph(np.arange(data.n_nodes), links, positions, is_upright=False)
