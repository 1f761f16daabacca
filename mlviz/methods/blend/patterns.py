"""The source that is not linear: patterns in the labels, and the attributes or link counts, within two links.

A ridge regression learns from those inputs and from random rectified mixtures of them (Rahimi and Recht, 2007). On
`minesweeper` that is level with gradient-boosted trees on the same inputs, and one fit serves all labels.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.draws import normal_by_name
from mlviz.methods.blend.descriptions import AttributeViews
from mlviz.methods.blend.regressions import MOST_TRAINING_ROWS, topic_terms
from mlviz.methods.blend.ridge import Ridge
from mlviz.methods.blend.source import ATTRIBUTES, Known, Source, Trace, largest, unit_vector

MEAN_MIXTURE = 0.45  # of a rectified normal variable with the spread that the mixtures have
ROWS_PER_CHUNK = 8192


@dataclass(frozen=True)
class _Fit:
    """The inputs and features under one set of training labels."""

    beliefs: Floats
    inputs: list[Floats]
    """Groups of columns, over all nodes."""
    scales: list[float]


class Patterns(Source):
    needs_known_component = False
    n_mixtures = 512

    def __init__(
        self, by_hop: list[Floats], names: list[str], walks: list[Sparse], known: Known, trust: float, seed: int
    ) -> None:
        """`by_hop` describes each node, its neighbors and theirs, in columns with these `names`."""
        self.by_hop, self.walks, self.known, self.trust = by_hop, walks, known, (trust,)
        self.n_nodes, self.hop_scales = len(by_hop[0]), list(map(_scale, by_hop))
        self.training = known.first(MOST_TRAINING_ROWS)
        self.returns = [first.multiply(second.T).sum(axis=1)[:, None] for first, second in product(walks, walks)]
        routes = [f"{hop} hops" + "'" * route for hop in (1, 2) for route in range(len(walks) ** hop)]
        names = [*names, *(f"{route}, votes for {label}" for route in routes for label in known.commonest)]
        self.mixing = normal_by_name(names, self.n_mixtures, seed)
        self.biases = 0.5 * normal_by_name(["bias"], self.n_mixtures, seed)[0]
        self.mixture_scale = 2 / self.n_mixtures**0.5
        self.whole = self._fit(slice(None))
        self.ridge = Ridge((self._features(self.whole, self.training.nodes),))
        self.weights = np.zeros((len(names) + self.n_mixtures, known.labels.shape[1]), np.float32)
        self.intercept = np.zeros(known.labels.shape[1], np.float32)

    def _fit(self, training: Bools | slice) -> _Fit:
        beliefs = self.known.beliefs(training, self.n_nodes)
        near = [walk @ beliefs for walk in self.walks]
        # A walk that comes back would tell a training node its own label.
        steps = zip(product(self.walks, near), self.returns, strict=True)
        votes = [np.hstack(near), np.hstack([walk @ heard - returns * beliefs for (walk, heard), returns in steps])]
        return _Fit(beliefs, [*self.by_hop, *votes], [*self.hop_scales, *map(_scale, votes)])

    def _inputs(self, fit: _Fit, rows: Ints | slice) -> Floats:
        return np.hstack([group[rows] * scale for group, scale in zip(fit.inputs, fit.scales, strict=True)])

    def _features(self, fit: _Fit, rows: Ints | slice) -> Floats:
        progress.checkpoint()
        inputs = self._inputs(fit, rows)
        mixtures = np.maximum(inputs @ self.mixing + self.biases, 0) - MEAN_MIXTURE
        return np.hstack([inputs, self.mixture_scale * mixtures])

    def held_out(self, fold: Bools, labels: slice) -> Floats:
        ridge = Ridge((self._features(self._fit(~fold), self.training.nodes),))
        fold = fold[:MOST_TRAINING_ROWS]
        return ridge.fitted(ridge.duals(*self.training.targets(labels, fold)))[None, fold]

    def learn(self, labels: slice) -> None:
        duals = self.ridge.duals(*self.training.targets(labels))
        self.weights[:, labels] = self.ridge.weights(duals)
        self.intercept[labels] = duals.sum(axis=0)

    def signals(self, labels: slice) -> Floats:
        chunks = (slice(start, start + ROWS_PER_CHUNK) for start in range(0, self.n_nodes, ROWS_PER_CHUNK))
        return np.concatenate([self._predict(rows, labels) for rows in chunks])[None]

    def _predict(self, rows: Ints | slice, labels: slice) -> Floats:
        return self._features(self.whole, rows) @ self.weights[:, labels] + self.intercept[labels]

    def traces(self, node: int) -> list[Trace]:
        fit, rows, n_inputs = self.whole, np.array([node]), len(self.mixing)
        # Each mixture is replaced by the straight line from no input to this node's, which makes the model linear.
        rise = self._inputs(fit, rows)[0] @ self.mixing
        slopes = (np.maximum(rise + self.biases, 0) - np.maximum(self.biases, 0)) / np.where(rise, rise, 1)
        linear = self.weights[:n_inputs] + self.mixture_scale * (self.mixing * slopes) @ self.weights[n_inputs:]
        ends = np.cumsum([group.shape[1] for group in fit.inputs])[:-1]
        *by_hop, near, far = (
            weights * scale for weights, scale in zip(np.split(linear, ends), fit.scales, strict=True)
        )

        here = unit_vector(self.n_nodes, node)
        one_hop = [here @ walk for walk in self.walks]
        reaches, voters = [here, *one_hop, *(reach @ walk for reach in one_hop for walk in self.walks)], []
        for reach, weights in zip(reaches[1:], np.split(np.vstack([near, far]), len(reaches) - 1), strict=True):
            top = self.known.nodes[largest(reach[self.known.nodes])]
            voters.append((top, reach[top, None] * (fit.beliefs[top] @ weights)))
        return [self.completed(Trace(self._predict(rows, slice(None))[0], labels_of=voters), node, reaches, by_hop)]

    @abstractmethod
    def completed(self, trace: Trace, node: int, reaches: list[Floats], weights: list[Floats]) -> Trace:
        """With the terms of `by_hop`, given its `weights` and how much of each node every route `reaches`."""


class AttributePatterns(Patterns):
    title = ATTRIBUTES

    def __init__(self, attributes: AttributeViews, walk: Sparse, known: Known, trust: float, seed: int) -> None:
        names = [f"{hop} hops to {name}" for hop in range(len(attributes.by_hop)) for name in attributes.topics.names]
        super().__init__(attributes.by_hop, names, [walk], known, trust, seed)
        self.attributes = attributes

    def completed(self, trace: Trace, node: int, reaches: list[Floats], weights: list[Floats]) -> Trace:
        terms = [topic_terms(self.attributes, node, *each) for each in zip(reaches, weights, strict=True)]
        return replace(trace, own=sum(own for own, _ in terms), attributes_of=[others for _, others in terms])


def _scale(group: Floats) -> float:
    """Gives each of the five groups of inputs a fifth of a unit length."""
    return float(1 / np.sqrt(5 * max(np.square(group).sum(axis=1).mean(), 1e-12)))
