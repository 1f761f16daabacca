"""Copies: nodes with the same features, or with nearly the same text. One that is held out is known from its copy."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from mlviz.core.arrays import Ints, Sparse
from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.draws import normal_by_name
from mlviz.core.parameters import Setup
from mlviz.graph.row_graphs import nearest_graph

LEAST_DISTINCT = 0.1  # of a network's rows; fewer are categories, and the links tell their nodes apart
NEARLY_SAME = 0.85  # cosine of two texts' words and letter sequences
SKETCH_SIZE, N_COMPARED = 48, 3
PAIRS_PER_CHUNK = 20_000


def twin_groups(data: Dataset) -> Ints:
    """A number for each node, which it shares with the nodes that have identical features."""
    return _twin_groups(Setup(data))


def copy_groups(data: Dataset) -> Ints:
    """Like `twin_groups`, but a text also shares it with its near copies, such as the reply that quotes a mail."""
    return _copy_groups(Setup(data)) if data.n_text_features and data.text_columns else twin_groups(data)


@cached_on(labels=False)
def _twin_groups(setup: Setup) -> Ints:
    data, features = setup.data, setup.data.features
    if features is None:
        return np.arange(data.n_nodes)
    cells = pd.util.hash_array(pd.util.hash_array(features.data) + features.indices.astype(np.uint64))
    sums = np.concatenate([np.zeros(1, np.uint64), cells.cumsum()])[features.indptr]
    # Empty rows say nothing about each other.
    groups, distinct = pd.factorize(
        np.where(np.diff(features.indptr), np.diff(sums), np.arange(data.n_nodes, dtype="u8"))
    )
    return np.arange(data.n_nodes) if data.is_network and len(distinct) < LEAST_DISTINCT * data.n_nodes else groups


@cached_on(labels=False)
def _copy_groups(setup: Setup) -> Ints:
    """A random sketch of each distinct text finds a few others to compare it with."""
    data = setup.data
    assert data.features is not None
    twins = twin_groups(data)
    _, firsts = np.unique(twins, return_index=True)
    texts = data.features[firsts][:, data.n_column_features :]
    filled = np.flatnonzero(np.diff(texts.indptr))
    if len(filled) <= N_COMPARED:
        return twins
    texts = texts[filled]
    sketch = normalize(texts @ normal_by_name(data.feature_names[data.n_column_features :], SKETCH_SIZE, seed=0))
    pairs = sparse.triu(nearest_graph(sketch, N_COMPARED)).tocoo()
    is_close = np.einsum("ij,ij->i", sketch[pairs.row], sketch[pairs.col]) > NEARLY_SAME - 0.15
    first, second = pairs.row[is_close], pairs.col[is_close]
    is_copy = _cosines(texts, first, second) >= NEARLY_SAME
    ends = filled[first[is_copy]], filled[second[is_copy]]
    links = sparse.coo_array((np.ones(is_copy.sum()), ends), (len(firsts), len(firsts)))
    return connected_components(links, directed=False)[1][twins]


def _cosines(rows: Sparse, first: Ints, second: Ints) -> np.ndarray:
    chunks = (slice(start, start + PAIRS_PER_CHUNK) for start in range(0, len(first), PAIRS_PER_CHUNK))
    return np.concatenate([np.zeros(0), *(rows[first[at]].multiply(rows[second[at]]).sum(axis=1) for at in chunks)])
