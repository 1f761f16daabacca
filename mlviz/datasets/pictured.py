"""A dataset's nodes, or some of them, laid out for drawing. The layout of a large network is kept on disk."""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from mlviz.core import memory, turns
from mlviz.core.arrays import Floats, Ints, Sparse, digest
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.datasets.builtin import is_on_earth
from mlviz.graph.subgraph import Subgraph
from mlviz.graph.whole_layout import whole_layout
from mlviz.io.exports.saving import write_whole

MOST_AT_ONCE = 1200  # nodes; a layout of more takes seconds
MOST_BY_STRESS = 300  # nodes; from here on, t-SNE shows groups far better
LAYOUT_VERSION = "2"


def pictured(data: Dataset, graph: Sparse, nodes: Ints) -> Subgraph:
    """Some ascending `nodes`. `graph` is the data's own, or the one made of its table."""
    if data.coordinates is not None and is_on_earth(data):
        return Subgraph.on_earth(graph, nodes, data.coordinates)
    return Subgraph.of(graph, nodes, data.coordinates)


def pictured_whole(data: Dataset, graph: Sparse) -> Subgraph:
    """All nodes. Unless that `is_quick`, it takes from a few seconds to a minute, with progress."""
    nodes = np.arange(data.n_nodes)
    if data.coordinates is not None or data.n_nodes <= MOST_BY_STRESS:
        return pictured(data, graph, nodes)
    positions = kept_on_disk(_source(graph), graph, whole_layout)
    return Subgraph(nodes, graph, positions, is_upright=False)


def is_quick(data: Dataset, graph: Sparse) -> bool:
    return data.coordinates is not None or data.n_nodes <= MOST_AT_ONCE or _file_of(_source(graph)).is_file()


def _source(graph: Sparse) -> str:
    return digest(LAYOUT_VERSION, graph.indptr, graph.indices)


def _file_of(source: str) -> Path:
    import pooch

    return pooch.os_cache("mlviz") / "layouts" / f"{source[:32]}.npy"


def kept_on_disk(source: str, graph: Sparse, lay_out: Callable[[Sparse], Floats]) -> Floats:
    """The positions that `lay_out` gives the graph. `source` is a digest of all that they depend on."""
    file = _file_of(source)
    with suppress(OSError, ValueError, EOFError):
        return np.load(file)
    size = memory.Size(nodes=graph.shape[0], links=graph.nnz / 2)
    with turns.claiming(memory.for_layout(size)):
        positions = lay_out(graph)
    content = io.BytesIO()
    np.save(content, positions)
    with suppress(OSError, DataError):  # a cache that cannot be written only costs time
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, content.getvalue())
    return positions
