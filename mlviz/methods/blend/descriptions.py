"""The ways in which Blend describes a node without labels. Every row has at most about unit length."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler, maxabs_scale, normalize

from mlviz.core import progress
from mlviz.core.arrays import Sparse, as_csr
from mlviz.core.cache import cached
from mlviz.core.parameters import SEED, Setup
from mlviz.graph.embedding import embed
from mlviz.methods import inputs
from mlviz.methods.blend.ridge import Factors

PARAMETERS = (SEED, *inputs.GRAPH_PARAMETERS)

# Unpadded degrees suit dense networks and padded ones sparse networks. The stack picks between them.
PADDINGS = (0.0, 0.5)
EMBEDDING_CELLS = 2**24
SKETCH_SIZE = 32


@dataclass(frozen=True)
class Descriptions:
    walk: Sparse
    """Link weights, with rows that sum to 1."""
    place: list[Factors]
    attributes: list[Factors]


@cached(inputs.structure_key(*PARAMETERS))
def describe(setup: Setup) -> Descriptions:
    data, graph = setup.data, inputs.graph(setup)
    graph = graph / (graph.data.mean() if graph.nnz else 1)
    walk = normalize(graph, "l1").astype(np.float32)

    place: list[Factors] = [(_tf_idf(graph + sparse.eye_array(data.n_nodes)).astype(np.float32),)]
    size = int(np.clip(EMBEDDING_CELLS // data.n_nodes, 64, 256))
    for index, padding in enumerate(PADDINGS):
        with progress.part("Embedding the network", index, len(PADDINGS)):
            place.append((embed(graph, size, padding, setup[SEED]),))

    attributes: list[Factors] = []
    if data.n_features:
        rows = _comparable(inputs.attributes(setup))
        attributes.append((rows,))
        if data.is_network:
            attributes.append(_with_neighbors(rows, walk, setup[SEED]))
    return Descriptions(walk, place, attributes)


def _tf_idf(counts: Sparse) -> Sparse:
    return as_csr(TfidfTransformer().fit_transform(counts)) if counts.shape[1] else counts


def _comparable(features: Sparse) -> Sparse:
    """Standardize the columns that are mostly filled, as measurements, and weigh the others as words."""
    features = as_csr(maxabs_scale(features))
    is_filled = np.bincount(features.indices, minlength=features.shape[1]) > features.shape[0] / 2
    words, measurements = _tf_idf(features[:, ~is_filled]), features[:, is_filled].toarray()
    if is_filled.any():
        # Each column weighs as much as one word, and the whole row has unit length on average.
        n_words, n_measurements = words.nnz / words.shape[0], is_filled.sum()
        measurements = StandardScaler().fit_transform(measurements).clip(-4, 4)
        measurements /= np.sqrt(n_words + n_measurements)
        words *= np.sqrt(n_words / (n_words + n_measurements))
    return as_csr(sparse.hstack([words, sparse.csr_array(measurements)])).astype(np.float32)


def _with_neighbors(rows: Sparse, walk: Sparse, seed: int) -> Factors:
    """Each row plus its neighbors' mean row at unit length. Multiplied out, this could fill the memory."""
    directions = np.random.default_rng(seed).standard_normal((rows.shape[1], SKETCH_SIZE), np.float32)
    lengths = np.sqrt(np.square(walk @ (rows @ directions)).mean(axis=1))
    neighbors = sparse.diags_array(1 / np.maximum(lengths, 0.1)) @ walk
    return as_csr((sparse.eye_array(len(lengths)) + neighbors) / 2**0.5).astype(np.float32), rows
