"""The source that is not linear: patterns in the attributes and labels of a node's two-hop neighborhood.

A ridge regression learns from those inputs and from random rectified mixtures of them (Rahimi and Recht, 2007). On
`minesweeper` that is level with gradient-boosted trees on the same inputs, and one fit serves all labels.
"""

from dataclasses import dataclass

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.draws import normal_by_name
from mlviz.methods.blend.descriptions import AttributeViews
from mlviz.methods.blend.regressions import MOST_TRAINING_ROWS, centered, topic_terms
from mlviz.methods.blend.ridge import Ridge
from mlviz.methods.blend.source import Known, Source, Trace, largest, unit_vector

MIXTURES = 512
MEAN_MIXTURE = 0.45  # of a rectified normal variable with the spread that the mixtures have
MIXTURE_SCALE = 2 / MIXTURES**0.5
MOST_VOTING_LABELS = 32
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

    def __init__(self, attributes: AttributeViews, walk: Sparse, known: Known, trust: float, seed: int) -> None:
        self.attributes, self.walk, self.known, self.trust = attributes, walk, known, (trust,)
        self.nodes, self.labels = known.nodes[:MOST_TRAINING_ROWS], known.labels[:MOST_TRAINING_ROWS]
        self.voting = np.sort(np.argsort(-known.frequencies, kind="stable")[:MOST_VOTING_LABELS])
        self.returns = walk.multiply(walk.T).sum(axis=1)[:, None]
        self.attribute_scales = list(map(_scale, attributes.by_hop))
        names = [f"{hop} hops to {name}" for hop in range(len(attributes.by_hop)) for name in attributes.topics.names]
        names += [f"{hop} hops, votes for {label}" for hop in (1, 2) for label in self.voting]
        self.mixing = normal_by_name(names, MIXTURES, seed)
        self.biases = 0.5 * normal_by_name(["bias"], MIXTURES, seed)[0]
        self.whole = self._fit(slice(None))
        self.ridge = Ridge((self._features(self.whole, self.nodes),))
        self.weights = np.zeros((len(names) + MIXTURES, known.labels.shape[1]), np.float32)
        self.intercept = np.zeros(known.labels.shape[1], np.float32)

    def _fit(self, training: Bools | slice) -> _Fit:
        known, beliefs = self.known, np.zeros((self.walk.shape[0], len(self.voting)), np.float32)
        beliefs[known.nodes[training]] = known.labels[:, self.voting][training] - known.frequencies[self.voting]
        near = self.walk @ beliefs
        # A walk that comes back would tell a training node its own label.
        votes = [near, self.walk @ near - self.returns * beliefs]
        return _Fit(beliefs, [*self.attributes.by_hop, *votes], [*self.attribute_scales, *map(_scale, votes)])

    def _inputs(self, fit: _Fit, rows: Ints | slice) -> Floats:
        return np.hstack([group[rows] * scale for group, scale in zip(fit.inputs, fit.scales, strict=True)])

    def _features(self, fit: _Fit, rows: Ints | slice) -> Floats:
        progress.checkpoint()
        inputs = self._inputs(fit, rows)
        mixtures = np.maximum(inputs @ self.mixing + self.biases, 0) - MEAN_MIXTURE
        return np.hstack([inputs, MIXTURE_SCALE * mixtures])

    def held_out(self, fold: Bools, labels: slice) -> Floats:
        ridge, fold = Ridge((self._features(self._fit(~fold), self.nodes),)), fold[:MOST_TRAINING_ROWS]
        return ridge.fitted(ridge.duals(centered(self.labels[:, labels], ~fold), ~fold))[None, fold]

    def signals(self, labels: slice) -> Floats:
        duals = self.ridge.duals(centered(self.labels[:, labels]))
        self.weights[:, labels], self.intercept[labels] = self.ridge.weights(duals), duals.sum(axis=0)
        chunks = (slice(start, start + ROWS_PER_CHUNK) for start in range(0, self.walk.shape[0], ROWS_PER_CHUNK))
        return np.concatenate([self._predict(rows, labels) for rows in chunks])[None]

    def _predict(self, rows: Ints | slice, labels: slice) -> Floats:
        return self._features(self.whole, rows) @ self.weights[:, labels] + self.intercept[labels]

    def traces(self, node: int) -> list[Trace]:
        fit, rows, n_inputs = self.whole, np.array([node]), len(self.mixing)
        # Each mixture is replaced by the straight line from no input to this node's, which makes the model linear.
        rise = self._inputs(fit, rows)[0] @ self.mixing
        slopes = (np.maximum(rise + self.biases, 0) - np.maximum(self.biases, 0)) / np.where(rise, rise, 1)
        linear = self.weights[:n_inputs] + MIXTURE_SCALE * (self.mixing * slopes) @ self.weights[n_inputs:]
        ends = np.cumsum([group.shape[1] for group in fit.inputs])[:-1]
        *by_hop, near, far = (
            weights * scale for weights, scale in zip(np.split(linear, ends), fit.scales, strict=True)
        )

        here = unit_vector(self.walk.shape[0], node)
        reaches = here, (one_hop := here @ self.walk), one_hop @ self.walk
        own, others = zip(
            *(topic_terms(self.attributes, node, *each) for each in zip(reaches, by_hop, strict=True)), strict=True
        )
        voters = []
        for reach, weights in zip(reaches[1:], (near, far), strict=True):
            top = self.known.nodes[largest(reach[self.known.nodes])]
            voters.append((top, reach[top, None] * (fit.beliefs[top] @ weights)))
        return [Trace(self._predict(rows, slice(None))[0], sum(own), list(others), voters)]


def _scale(group: Floats) -> float:
    """Gives each of the five groups of inputs a fifth of a unit length."""
    return float(1 / np.sqrt(5 * max(np.square(group).sum(axis=1).mean(), 1e-12)))
