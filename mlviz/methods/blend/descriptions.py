"""The ways in which Blend describes a node without labels. Every row has at most about unit length."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mlviz.core import progress
from mlviz.core.arrays import Sparse, as_csr
from mlviz.core.cache import cached_on
from mlviz.core.parameters import SEED, Setup
from mlviz.graph.embedding import embed
from mlviz.methods import inputs
from mlviz.methods.blend.ridge import Factors
from mlviz.methods.scaling import tf_idf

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


@cached_on(*PARAMETERS, labels=False)
def describe(setup: Setup) -> Descriptions:
    data, graph = setup.data, inputs.counting_graph(setup)
    walk = normalize(graph, "l1").astype(np.float32)

    place: list[Factors] = [(tf_idf(graph + sparse.eye_array(data.n_nodes)).astype(np.float32),)]
    size = int(np.clip(EMBEDDING_CELLS // data.n_nodes, 64, 256))
    for index, padding in enumerate(PADDINGS):
        with progress.part("Embedding the network", index, len(PADDINGS)):
            place.append((embed(graph, size, padding, setup[SEED]),))

    attributes: list[Factors] = []
    if data.n_features:
        rows = inputs.comparable_attributes(setup).astype(np.float32)
        attributes.append((rows,))
        if data.is_network:
            attributes.append(_with_neighbors(rows, walk, setup[SEED]))
    return Descriptions(walk, place, attributes)


def _with_neighbors(rows: Sparse, walk: Sparse, seed: int) -> Factors:
    """Each row plus its neighbors' mean row at unit length. Multiplied out, this could fill the memory."""
    directions = np.random.default_rng(seed).standard_normal((rows.shape[1], SKETCH_SIZE), np.float32)
    lengths = np.sqrt(np.square(walk @ (rows @ directions)).mean(axis=1))
    neighbors = sparse.diags_array(1 / np.maximum(lengths, 0.1)) @ walk
    return as_csr((sparse.eye_array(len(lengths)) + neighbors) / 2**0.5).astype(np.float32), rows
