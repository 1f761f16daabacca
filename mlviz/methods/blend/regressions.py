"""The sources that are ridge regressions on a fixed description of each node."""

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse
from mlviz.methods.blend.descriptions import AttributeViews, pagerank
from mlviz.methods.blend.ridge import Factors, Ridge, times
from mlviz.methods.blend.source import ATTRIBUTES, ATTRIBUTES_AROUND, PLACE, Known, Source, Trace, largest, unit_vector

MOST_TRAINING_ROWS = 20_000


class _Regression(Source):
    def __init__(self, features: Factors, known: Known, trust: float) -> None:
        self.features, self.trust = features, (trust,)
        self.known = known.first(MOST_TRAINING_ROWS)
        self.ridge = Ridge((features[0][self.known.nodes], *features[1:]), for_many_fits=True)
        self.duals = np.zeros(self.known.labels.shape, np.float32)

    def held_out(self, fold: Bools, labels: slice) -> Floats:
        fold = fold[:MOST_TRAINING_ROWS]
        return self.ridge.fitted(self.ridge.duals(*self.known.targets(labels, fold)))[None, fold]

    def learn(self, labels: slice) -> None:
        self.duals[:, labels] = self.ridge.duals(*self.known.targets(labels))

    def signals(self, labels: slice) -> Floats:
        duals = self.duals[:, labels]
        return (times(self.features, self.ridge.weights(duals)) + duals.sum(axis=0))[None]

    def trim(self) -> None:
        self.ridge = self.ridge.without_kernel()

    def _likeness(self, rows: Matrix) -> Floats:
        """Training nodes × rows: inner products with these rows of the last factor."""
        first, *others = self.ridge.rows
        products = (others[0] if others else first) @ rows.T
        products = first @ products if others else products
        return products if isinstance(products, np.ndarray) else products.toarray()


class Place(_Regression):
    """Where a node is in the network."""

    title = PLACE

    def traces(self, node: int) -> list[Trace]:
        likeness = self._likeness(self.features[0][[node]]) + 1
        targets, is_training = self.known.targets(slice(None))
        # A ridge prediction is a weighted sum of the training labels, with these weights.
        weights = self.ridge.duals(np.tile(likeness, is_training.shape[1]), is_training)
        top = largest(np.abs(weights).max(axis=1))
        terms = weights[top] * targets[top]
        return [Trace(likeness[:, 0] @ self.duals, labels_of=[(self.known.nodes[top], terms)])]


class NearAttributes(_Regression):
    """A node's attributes, or with `mixing`, those and its neighbors'."""

    needs_known_component = False

    def __init__(self, rows: Sparse, mixing: Sparse | None, known: Known, trust: float) -> None:
        super().__init__((rows,) if mixing is None else (mixing, rows), known, trust)
        self.rows, self.mixing = rows, mixing
        self.title = ATTRIBUTES if mixing is None else ATTRIBUTES_AROUND

    def traces(self, node: int) -> list[Trace]:
        own = self.rows[[node]]
        reach = unit_vector(self.rows.shape[0], node) if self.mixing is None else self.mixing[[node]].toarray()[0]
        heard, top = np.flatnonzero(reach), largest(reach, but=node)
        whole = type(own)(reach[None, heard]) @ self.rows[heard]
        signal = (self._likeness(whole)[:, 0] + 1) @ self.duals
        columns = Ridge((*self.ridge.rows[:-1], self.ridge.rows[-1][:, own.indices])).weights(self.duals)
        others = reach[top, None] * (self._likeness(self.rows[top]).T @ self.duals)
        return [Trace(signal, reach[node] * own.data[:, None] * columns, attributes_of=[(top, others)])]


class FarAttributes(_Regression):
    """The attributes of a node's wider surroundings."""

    title = ATTRIBUTES_AROUND
    needs_known_component = False

    def __init__(self, attributes: AttributeViews, known: Known, trust: float) -> None:
        super().__init__((attributes.smoothed,), known, trust)
        self.attributes = attributes

    def traces(self, node: int) -> list[Trace]:
        attributes, weights = self.attributes, self.ridge.weights(self.duals)
        reach = pagerank(attributes.smoothing, unit_vector(len(attributes.smoothed), node))
        own, others = topic_terms(attributes, node, reach * attributes.smoothed_scale[node], weights)
        return [Trace(attributes.smoothed[node] @ weights + self.duals.sum(axis=0), own, [others])]


def topic_terms(
    attributes: AttributeViews, node: int, reach: Floats, weights: Floats
) -> tuple[Floats, tuple[Ints, Floats]]:
    """`reach @ topics @ weights`, split among the node's own attributes and the other nodes that weigh most."""
    topics, own, top = attributes.topics, attributes.rows[[node]], largest(reach, but=node)
    by_attribute = own.data[:, None] * (topics.directions(own.indices) @ weights) if reach[node] else 0.0
    return reach[node] * by_attribute, (top, reach[top, None] * (topics.values[top] @ weights))
