"""The ways in which Blend describes a node without labels. Every row has at most about unit length."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints, Sparse, as_csr
from mlviz.core.cache import cached_on
from mlviz.core.draws import normal_by_name
from mlviz.core.parameters import SEED, Setup
from mlviz.graph.embedding import embed, row_space
from mlviz.graph.links import balanced
from mlviz.graph.profile import components
from mlviz.methods import inputs
from mlviz.methods.blend.meaning_views import MeaningViews
from mlviz.methods.blend.relations import Groups
from mlviz.methods.scaling import tf_idf

PARAMETERS = (SEED, *inputs.GRAPH_PARAMETERS)
# Unpadded degrees suit dense networks and padded ones sparse networks. The stack picks between them.
PADDINGS = (0.0, 0.5)
EMBEDDING_CELLS = 2**24
MOST_TOPICS = 128
PAGERANK_STEPS, RESTART = 10, 0.1


@dataclass(frozen=True)
class Topics:
    """The attributes in few dimensions: their leading singular directions, or themselves if they are few."""

    rows: Sparse
    values: Floats
    """Nodes × topics, centered."""
    mixture: Floats | None
    """Nodes × topics: each direction as a weighted sum of `rows`. Stored as features × topics, it could be huge."""
    names: list[str]
    """What each topic's random numbers go by."""

    @classmethod
    def of(cls, rows: Sparse, size: int, seed: int, ids: list[str], feature_names: list[str]) -> "Topics":
        mixture, values = (None, rows.toarray()) if rows.shape[1] <= size else row_space(rows, size, seed, ids)
        names = feature_names if mixture is None else list(map(str, range(values.shape[1])))
        return cls(rows, values - values.mean(axis=0), mixture, names)

    def directions(self, features: Ints) -> Floats:
        """Those features × topics."""
        return np.eye(self.rows.shape[1])[features] if self.mixture is None else self.rows[:, features].T @ self.mixture


@dataclass(frozen=True)
class AttributeViews:
    rows: Sparse
    with_neighbors: Sparse
    """Nodes × nodes: mixes each row with its neighbors' mean. Multiplied out, this could fill the memory."""
    topics: Topics
    by_hop: list[Floats]
    """The topics, their mean over each node's neighbors, and the mean of that."""
    smoothing: Sparse
    smoothed: Floats
    """The topics under `pagerank`, at unit length."""
    smoothed_scale: Floats


@dataclass(frozen=True)
class Descriptions:
    walk: Sparse
    """Link weights, with rows that sum to 1."""
    components: Ints
    place: list[Sparse | Floats]
    attributes: AttributeViews | None
    groups: Groups | None
    """If links have types, direction or sign, or the nodes are of several kinds."""
    meaning: MeaningViews | None


@cached_on(*PARAMETERS, labels=False)
def describe(setup: Setup) -> Descriptions:
    data, graph = setup.data, inputs.counting_graph(setup)
    walk, looped = normalize(graph, "l1").astype(np.float32), as_csr(graph + sparse.eye_array(data.n_nodes))
    groups = Groups.of(data) if (data.n_links and data.evidence_kinds) or data.links else None
    place: list[Sparse | Floats] = [] if groups else [tf_idf(looped).astype(np.float32)]
    size = int(np.clip(EMBEDDING_CELLS // data.n_nodes, 64, 256))
    paddings = PADDINGS if data.is_network else PADDINGS[-1:]  # a table's rows have even degrees
    embeddings = [(graph, size, padding) for padding in paddings]
    if groups and data.evidence_kinds:
        # Most of such a network is evidence, so its labeled kind is also placed by the groups that it shares.
        shared, share = groups.paths(np.zeros(len(groups.owner)), np.ones(len(groups.owner))), data.is_predicted.mean()
        embeddings = [embeddings[-1], *((shared, min(size, 128), each / share) for each in paddings)]
    for index, embedding in enumerate(embeddings):
        with progress.part("Embedding the network", index, len(embeddings) + 1):
            place.append(embed(*embedding, setup[SEED], data.node_ids))
    with progress.part("Summing up the attributes", len(embeddings), len(embeddings) + 1):
        attributes = _attributes(setup, walk, balanced(looped).astype(np.float32)) if data.n_features else None
    meaning = None
    if inputs.has_meaning(data):
        meaning = MeaningViews.of(*inputs.meaning(setup), balanced(graph).astype(np.float32), data.node_ids)
    return Descriptions(walk, components(data.ties if data.is_network else graph), place, attributes, groups, meaning)


def _attributes(setup: Setup, walk: Sparse, smoothing: Sparse) -> AttributeViews:
    rows, n_nodes = inputs.comparable_attributes(setup).astype(np.float32), setup.data.n_nodes
    size = int(np.clip(EMBEDDING_CELLS // 2 // n_nodes, 16, MOST_TOPICS))
    names = list(map(setup.data.feature_name, range(rows.shape[1])))
    topics = Topics.of(rows, size, setup[SEED], setup.data.node_ids, names)
    near, smoothed = walk @ topics.values, pagerank(smoothing, topics.values)
    scale = 1 / np.maximum(np.linalg.norm(smoothed, axis=1), 1e-6)
    mixing = _with_neighbors(rows, walk, normal_by_name(names, 32, setup[SEED]))
    return AttributeViews(
        rows, mixing, topics, [topics.values, near, walk @ near], smoothing, smoothed * scale[:, None], scale
    )


def pagerank(smoothing: Sparse, values: Floats) -> Floats:
    """Personalized PageRank of each column (Gasteiger, Bojchevski and Günnemann, 2019)."""
    smoothed = values
    for _ in range(PAGERANK_STEPS):
        progress.checkpoint()
        smoothed = (1 - RESTART) * (smoothing @ smoothed) + RESTART * values
    return smoothed


def _with_neighbors(rows: Sparse, walk: Sparse, directions: Floats) -> Sparse:
    """The neighbors' mean is brought to unit length, which a random sketch estimates."""
    lengths = np.sqrt(np.square(walk @ (rows @ directions)).mean(axis=1))
    neighbors = sparse.diags_array(1 / np.maximum(lengths, 0.1)) @ walk
    return as_csr((sparse.eye_array(len(lengths)) + neighbors) / 2**0.5).astype(np.float32)
