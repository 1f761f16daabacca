"""SCRN's class propagation probability: how much a node's features resemble each label's."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Floats, Ints, Matrix, Sparse, as_csr, normalize_rows
from mlviz.core.errors import DataError
from mlviz.core.parallel import inlined_kernel, map_ranges, vector_kernel
from mlviz.core.parameters import Parameter
from mlviz.graph.links import with_slot_values
from mlviz.graph.products import by_row, weighted_sum

FEATURE_SIMILARITY = Parameter(
    "feature_similarity",
    "Feature similarity",
    "ghi",
    "How SCRN compares a node's features with those that are typical of a label.",
    choices=("ghi", "cosine", "inner"),
    choice_titles={"ghi": "Histogram intersection", "cosine": "Cosine", "inner": "Inner product"},
)
GHI_EXPONENT = Parameter(
    "ghi_exponent",
    "Histogram exponent",
    0.01,
    "Features are raised to this power first; near 0, only their presence counts.",
    low=1e-6,
    high=4,
    stops=(0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0),
    applies=lambda setup: setup[FEATURE_SIMILARITY] == "ghi",
)
PROPAGATION = Parameter(
    "propagation",
    "Propagation",
    "receiver",
    "Whose features filter a vote: the node being labeled, as the authors' program has it, or the voter.",
    choices=("receiver", "sender"),
    choice_titles={"receiver": "At the receiver", "sender": "At the voter"},
)
REFERENCE = Parameter(
    "reference",
    "Reference vectors",
    "sum",
    "A label's typical features: summed, as in the authors' program, or averaged, as in Equation 4.",
    choices=("sum", "mean"),
    choice_titles={"sum": "Summed", "mean": "Averaged"},
)

ENTRIES_PER_TASK = 15_000


@dataclass(frozen=True)
class References:
    """The labels' reference vectors in one step, ready to be compared with nodes."""

    features: Sparse
    vectors: Floats
    """Features × labels."""
    compared_features: Sparse
    compared_vectors: Floats
    """The two above, raised to the GHI exponent or scaled to unit length."""
    similarity: str
    exponent: float
    at_receiver: bool

    @property
    def kernel_arguments(self) -> tuple[Ints, Ints, Floats, Floats, bool]:
        return *by_row(self.compared_features), self.compared_vectors, self.similarity == "ghi"

    def similarities(self, nodes: Ints | None = None) -> Floats:
        nodes = np.arange(self.features.shape[0]) if nodes is None else nodes.astype(np.int64)
        return _similarities(*self.kernel_arguments, nodes)

    def probabilities(self, nodes: Ints | None = None) -> Floats:
        return normalize_rows(self.similarities(nodes))


class ClassPropagation:
    """Holds the node features, and derives reference vectors from each step's scores."""

    def __init__(self, features: Matrix, similarity: str, exponent: float, propagation: str, reference: str):
        self.similarity = FEATURE_SIMILARITY.check(similarity)
        self.exponent = GHI_EXPONENT.check(exponent)
        self.at_receiver = PROPAGATION.check(propagation) == "receiver"
        self.averaged = REFERENCE.check(reference) == "mean"
        self.features = _non_negative(as_csr(features))
        self.by_feature = as_csr(self.features.T)
        self.compared = _compared(self.features, self.similarity, self.exponent)

    def references(self, scores: Floats, first_step: bool) -> References:
        if self.averaged:
            totals = scores.sum(axis=0)
            divisor = np.where(totals > 0, totals, 1)
        else:
            divisor = np.full(scores.shape[1], 1.0 if first_step else len(scores))
        by_feature, n_features = self.by_feature, self.features.shape[1]
        vectors, powers = np.empty((2, n_features, scores.shape[1]))

        def fill(start: int, stop: int) -> None:
            _weighted_sums(*by_row(by_feature), scores, vectors, start, stop)
            vectors[start:stop] /= divisor
            if self.similarity == "ghi":
                np.power(vectors[start:stop], self.exponent, out=powers[start:stop])

        size = max(n_features // 32, n_features * ENTRIES_PER_TASK // max(by_feature.nnz, 1), 1)
        map_ranges(fill, n_features, size)
        compared = powers if self.similarity == "ghi" else vectors
        if self.similarity == "cosine":
            lengths = np.linalg.norm(vectors, axis=0)
            compared = vectors / np.where(lengths > 0, lengths, 1)
        return References(
            self.features, vectors, self.compared, compared, self.similarity, self.exponent, self.at_receiver
        )


def new_probabilities(features: Sparse, compared_vectors: Floats, similarity: str, exponent: float) -> Floats:
    """The class propagation probabilities of further nodes, from a `References`' `compared_vectors`."""
    parts = [features.maximum(0)]
    if len(compared_vectors) > features.shape[1]:
        parts.append((-features).maximum(0))
    compared = _compared(as_csr(sparse.hstack(parts)), similarity, exponent)
    if len(compared_vectors) != compared.shape[1]:
        raise ValueError("the reference vectors are not those of these features")
    nodes = np.arange(features.shape[0])
    return normalize_rows(_similarities(*by_row(compared), compared_vectors, similarity == "ghi", nodes))


def _compared(features: Sparse, similarity: str, exponent: float) -> Sparse:
    if similarity == "ghi":
        return with_slot_values(features, features.data**exponent)
    if similarity == "cosine":
        lengths = np.repeat(sparse.linalg.norm(features, axis=1), np.diff(features.indptr))
        return with_slot_values(features, features.data / lengths)
    return features


def _non_negative(features: Sparse) -> Sparse:
    """Similarities must not be negative, so a signed feature becomes two: its plus and minus parts."""
    if not np.isfinite(features.data).all():
        raise DataError("Features must be finite numbers.")
    if features.data.min(initial=0) >= 0:
        return features
    return as_csr(sparse.hstack([features.maximum(0), (-features).maximum(0)]))


@vector_kernel
def _weighted_sums(
    indptr: Ints, nodes: Ints, values: Floats, scores: Floats, sums: Floats, start: int, stop: int
) -> None:
    for feature in range(start, stop):
        weighted_sum(indptr, nodes, values, scores, feature, sums[feature])


@inlined_kernel
def similarity_into(
    indptr: Ints, features: Ints, values: Floats, vectors: Floats, intersect: bool, node: int, out: Floats
) -> None:
    out[:] = 0.0
    for entry in range(indptr[node], indptr[node + 1]):
        feature, value = features[entry], values[entry]
        if intersect:
            for label in range(len(out)):
                out[label] += min(value, vectors[feature, label])
        else:
            for label in range(len(out)):
                out[label] += value * vectors[feature, label]


@vector_kernel
def _similarities(
    indptr: Ints, features: Ints, values: Floats, vectors: Floats, intersect: bool, nodes: Ints
) -> Floats:
    out = np.empty((len(nodes), vectors.shape[1]))
    for row, node in enumerate(nodes):
        similarity_into(indptr, features, values, vectors, intersect, node, out[row])
    return out
