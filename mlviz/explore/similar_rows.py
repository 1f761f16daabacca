"""Links between the rows that resemble each other: texts by their meaning, and other columns by their values."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr
from mlviz.core.cache import cached_on
from mlviz.core.columns import is_vector
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Setup
from mlviz.explore.columns import column_of
from mlviz.graph.communities import least_region_size
from mlviz.graph.links import from_links
from mlviz.graph.nearest import nearest_rows
from mlviz.graph.row_graphs import nearest_graph
from mlviz.methods import inputs
from mlviz.methods.scaling import BesideText

SIMILAR_ROWS = 7
MOST_FILLED = 0.2  # where a larger share of the features is filled, a zero is a value like any other
MOST_BRIDGE_ENDS = 20_000


def similar_rows(data: Dataset) -> Sparse:
    """A link from each row to those most like it. A row without content has none."""
    return _links_and_bridges(Setup(data))[0]


def bridged_rows(data: Dataset) -> Sparse:
    """`similar_rows`, and a link from each small group of rows that are only like each other to its nearest row."""
    links, bridges = _links_and_bridges(Setup(data))
    return as_csr(links + bridges)


def empty_rows(data: Dataset) -> Bools:
    """The rows without content. They lie equally near to all others, which would make them the largest hubs."""
    return _empty_rows(Setup(data))


@cached_on(labels=False)
def _empty_rows(setup: Setup) -> Bools:
    data = setup.data
    if data.features is None:
        return np.ones(data.n_nodes, bool)
    if data.features.nnz < MOST_FILLED * data.n_nodes * data.n_features:
        is_empty = np.diff(data.features.indptr) == 0
    else:
        is_empty = np.zeros(data.n_nodes, bool)
    if data.meaning and data.meaning.vectors is not None:
        is_empty &= ~data.meaning.vectors.any(axis=1)
    return is_empty | _has_only_blank_cells(data)


def _has_only_blank_cells(data: Dataset) -> Bools:
    """Such a row still has features, since a missing number stands for its column's median."""
    used = [encoding.column for encoding in data.schema.encodings] + data.text_columns
    if data.rows is None or not used or not set(used) <= set(data.rows):
        return np.zeros(data.n_nodes, bool)
    is_blank = np.ones(data.n_nodes, bool)
    for name in used:
        cells = data.rows[name]
        if not is_blank.any():
            break
        if is_vector(cells):
            is_blank &= cells.isna().to_numpy()
        else:
            is_blank &= np.isnan(column_of(name, cells).sort_keys)
    return is_blank


@cached_on(labels=False)
def _links_and_bridges(setup: Setup) -> tuple[Sparse, Sparse]:
    n_nodes = setup.data.n_nodes
    filled = np.flatnonzero(~_empty_rows(setup))
    if len(filled) < 2:
        return as_csr((n_nodes, n_nodes)), as_csr((n_nodes, n_nodes))
    rows = _compared_rows(setup)[filled]
    links = nearest_graph(rows, SIMILAR_ROWS)
    bridges = _bridges(rows, links, least_region_size(n_nodes))
    return _among_all(links, filled, n_nodes), _among_all(bridges, filled, n_nodes)


def _compared_rows(setup: Setup) -> Sparse:
    data = setup.data
    if data.features is None or not data.n_text_features:
        return inputs.comparable_attributes(setup)
    if data.meaning and data.meaning.vectors is not None:
        text = as_csr(_centered(data.meaning.vectors))
    else:
        text = data.features[:, data.n_column_features :]
    if not data.n_column_features:
        return text
    # With a feature of their own, the rows that lack only their text are near each other, and not near all.
    lacks_text = np.diff(text.indptr) == 0
    text = as_csr(sparse.hstack([text, as_csr(lacks_text[:, None])], "csr"))
    columns = data.features[:, : data.n_column_features]
    return BesideText(columns)(columns, text)


def _centered(vectors: Floats) -> Floats:
    """Of unit length. In double precision, so that no processor's rounding decides between two neighbors."""
    has_text = vectors.any(axis=1)
    centered = vectors.astype(float)
    centered[has_text] -= centered.sum(axis=0) / max(has_text.sum(), 1)
    return normalize(centered, copy=False)


def _bridges(rows: Sparse, links: Sparse, least_size: int) -> Sparse:
    _, component = connected_components(links, directed=False)
    _, first_members, sizes = np.unique(component, return_index=True, return_counts=True)
    starts = first_members[sizes < least_size]
    others = np.flatnonzero(sizes[component] >= least_size)
    if not (len(starts) and len(others)):
        return as_csr(links.shape)
    others = others[:: 1 + len(others) // MOST_BRIDGE_ENDS]
    nearest = nearest_rows(rows[others], rows[starts], 1)[0][:, 0]
    return from_links(starts, others[nearest], rows.shape[0])


def _among_all(links: Sparse, nodes: Ints, n_nodes: int) -> Sparse:
    """The same links, with each end numbered as in `nodes`."""
    cells = links.tocoo()
    return as_csr(sparse.coo_array((cells.data, (nodes[cells.row], nodes[cells.col])), (n_nodes, n_nodes)))
