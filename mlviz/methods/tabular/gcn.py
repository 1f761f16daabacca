"""GCN: a graph convolutional network of two layers (Kipf and Welling, 2017), in NumPy."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.cache import cached_on
from mlviz.core.memory import Rates
from mlviz.core.parameters import SEED, Parameter, Setup, steps
from mlviz.methods import inputs
from mlviz.methods.base import Method, Step
from mlviz.methods.explanation import Evidence, Explanation
from mlviz.methods.linear import LinearModel
from mlviz.methods.tabular.convolution import missing_attributes, node_vectors, smoothing_matrix

EPOCHS = Parameter(
    "epochs",
    "Epochs",
    100,
    "How many times GCN adjusts its weights to the known nodes.",
    high=10_000,
    stops=(10, 20, 30, 50, 75, 100, 150, 200, 300),
)
LEARNING_RATE = Parameter(
    "learning_rate",
    "Learning rate",
    0.02,
    "About how far GCN moves each weight in one epoch.",
    high=10,
    stops=(0.001, 0.003, 0.01, 0.02, 0.05, 0.1, 0.3),
)
HIDDEN_UNITS = Parameter(
    "hidden_units",
    "Hidden units",
    32,
    "How many numbers describe a node after GCN's first layer.",
    low=1,
    high=256,
    stops=(2, 4, 8, 16, 32, 64, 128),
)
DROPOUT = Parameter(
    "dropout",
    "Dropout",
    0.5,
    "The share of hidden units that GCN leaves out at random in each epoch.",
    high=0.95,
    stops=steps(0, 0.8, 0.1),
)
WEIGHT_DECAY = Parameter(
    "decay",
    "Weight decay",
    0.0005,
    "How firmly GCN holds its weights near zero.",
    high=1,
    stops=(0.0, 0.00001, 0.00005, 0.0001, 0.0005, 0.001, 0.005, 0.01),
)
# Adam's usual constants (Kingma and Ba, 2015).
MEAN_MEMORY = 0.9
SQUARE_MEMORY = 0.999
EPSILON = 1e-8


class GCN(Method):
    """Logits are S relu(S X W₁ + b₁) W₂ + b₂. Adam minimizes their cross-entropy on the known nodes."""

    full_title = "graph convolutional network"
    summary = "A neural network of two layers, each of which averages over the links."
    memory_rates = Rates(node=1500, link=150, score=48)
    parameters = (EPOCHS, LEARNING_RATE, HIDDEN_UNITS, DROPOUT, WEIGHT_DECAY, SEED, *inputs.GRAPH_PARAMETERS)
    gives_probabilities = True
    uses_attributes = True

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        return _trained(setup).scores[rows]

    def stepwise(self, setup: Setup) -> Iterator[Step]:
        for number, network in enumerate(training(setup)):
            yield Step(number, network.scores, network.explain)

    def explain(self, setup: Setup, node: int) -> Explanation:
        return _trained(setup).explain(node)

    def caveat(self, setup: Setup) -> str | None:
        return missing_attributes(setup, self.title)


class Weights(NamedTuple):
    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats


@dataclass(frozen=True)
class Examples:
    """What a network learns from."""

    vectors: Sparse
    smoothing: Sparse
    to_known: Sparse
    """The known nodes' rows of `smoothing`."""
    labels: Bools
    """The known nodes' labels."""
    is_exclusive: bool
    names: list[str]

    @classmethod
    def of(cls, setup: Setup, dtype: type = np.float32) -> "Examples":
        data = setup.data
        known = np.flatnonzero(data.known)
        smoothing = smoothing_matrix(setup).astype(dtype)
        vectors = node_vectors(setup).astype(dtype)
        return cls(vectors, smoothing, smoothing[known], data.labels[known], data.is_single_label, data.names)


@dataclass(frozen=True)
class Network:
    """The network at one epoch. Nothing is worked out until it is asked for."""

    examples: Examples
    weights: Weights

    @cached_property
    def hidden(self) -> Floats:
        """Nodes × hidden units, after the first layer."""
        sums = self.examples.smoothing @ (self.examples.vectors @ self.weights.first)
        sums += self.weights.first_bias
        return np.maximum(sums, 0, out=sums)

    @cached_property
    def scores(self) -> Floats:
        sums = self.examples.smoothing @ _product(self.hidden, self.weights.second)
        return self._last_layer.probabilities(sums.astype(float))

    def loss(self, kept: Floats | float = 1.0) -> float:
        """The known nodes' mean cross-entropy. Dropout multiplies the hidden units by `kept`."""
        labels = self.examples.labels
        logits = self._known_sums(self.hidden * kept) + self.weights.second_bias
        totals = logsumexp(logits, axis=1) if self.examples.is_exclusive else np.logaddexp(0, logits)
        return float(totals.sum() - logits[labels].sum()) / max(len(labels), 1)

    def gradient(self, kept: Floats | float = 1.0) -> Weights:
        """Of `loss`, by the chain rule from the last layer back."""
        examples = self.examples
        hidden = self.hidden * kept
        errors = self._last_layer.probabilities(self._known_sums(hidden)) - examples.labels
        errors /= max(len(errors), 1)
        at_messages = examples.to_known.T @ errors
        at_hidden = _product(at_messages, self.weights.second.T)
        at_hidden *= kept
        at_hidden *= hidden > 0
        first = examples.vectors.T @ (examples.smoothing @ at_hidden)
        return Weights(first, at_hidden.sum(axis=0), _product(hidden.T, at_messages), errors.sum(axis=0))

    def explain(self, node: int) -> Explanation:
        """The last layer's sum, split among the node and its neighbors."""
        links = self.examples.smoothing[[node]]
        messages = links.data[:, None] * (self.hidden[links.indices] @ self.weights.second).astype(float)
        evidence = [
            Evidence("hidden units of a node nearby", self.examples.names[other], parts, node=other)
            for other, parts in zip(links.indices.tolist(), messages, strict=True)
        ]
        text = "**The second layer weighs the hidden units of the node and its neighbors.**"
        return self._last_layer.explanation(text, evidence)

    @property
    def _last_layer(self) -> LinearModel:
        return LinearModel(self.weights.second, self.weights.second_bias, self.examples.is_exclusive)

    def _known_sums(self, hidden: Floats) -> Floats:
        return self.examples.to_known @ _product(hidden, self.weights.second)


def training(setup: Setup) -> Iterator[Network]:
    """The network with its random first weights, and then after each epoch."""
    examples = Examples.of(setup)
    rng = np.random.default_rng([setup[SEED], 3])
    network = Network(examples, first_weights(examples, setup[HIDDEN_UNITS], rng))
    optimizers = [_Adam(each, setup[LEARNING_RATE], setup[WEIGHT_DECAY]) for each in network.weights]
    yield network
    for done in range(setup[EPOCHS]):
        progress.report("Training GCN", done / setup[EPOCHS])
        is_kept = rng.random(network.hidden.shape, np.float32) >= setup[DROPOUT]
        slopes = network.gradient(is_kept / np.float32(1 - setup[DROPOUT]))
        moved = [optimizer.step(slope) for optimizer, slope in zip(optimizers, slopes, strict=True)]
        network = Network(examples, Weights(*moved))
        yield network


def first_weights(examples: Examples, n_hidden: int, rng: np.random.Generator) -> Weights:
    """Uniform in the range of Glorot and Bengio (2010), with biases of zero."""
    dtype = examples.vectors.dtype

    def layer(n_inputs: int, n_outputs: int) -> tuple[Floats, Floats]:
        reach = np.sqrt(6 / (n_inputs + n_outputs))
        return rng.uniform(-reach, reach, (n_inputs, n_outputs)).astype(dtype), np.zeros(n_outputs, dtype)

    return Weights(*layer(examples.vectors.shape[1], n_hidden), *layer(n_hidden, examples.labels.shape[1]))


class _Adam:
    """Moves one array of weights against the running mean of its slopes, divided by their usual size."""

    def __init__(self, weights: Floats, rate: float, decay: float) -> None:
        self.weights = weights
        self.rate = rate
        self.decay = decay
        self.mean = np.zeros_like(weights)
        self.square = np.zeros_like(weights)
        self.count = 0

    def step(self, slope: Floats) -> Floats:
        slope = slope + self.decay * self.weights
        self.count += 1
        self.mean += (1 - MEAN_MEMORY) * (slope - self.mean)
        self.square += (1 - SQUARE_MEMORY) * (slope * slope - self.square)
        size = np.sqrt(self.square / (1 - SQUARE_MEMORY**self.count)) + EPSILON
        self.weights = self.weights - self.rate / (1 - MEAN_MEMORY**self.count) * self.mean / size
        return self.weights


def _product(left: Floats, right: Floats) -> Floats:
    """Without BLAS, whose rounding depends on its number of threads."""
    return np.einsum("ij,jk->ik", left, right)


@cached_on(*GCN.parameters)
def _trained(setup: Setup) -> Network:
    return deque(training(setup), maxlen=1)[0]
