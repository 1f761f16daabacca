"""One node's update in one step, with every intermediate number kept for display."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mlviz.core.arrays import Floats, Ints, normalize_rows
from mlviz.methods.base import Contributions
from mlviz.methods.relational.relaxation import Step


@dataclass(frozen=True)
class Resemblance:
    """How SCRN arrives at a node's class propagation probability."""

    feature_ids: Ints
    """The features that the node has."""
    feature_values: Floats
    references: Floats
    """Those features × labels, from the reference vectors."""
    similarity: Floats
    probability: Floats
    kind: str
    exponent: float
    at_receiver: bool


@dataclass(frozen=True)
class Arithmetic:
    step: int
    beta: float
    neighbors: Ints
    weights: Floats
    neighbor_scores: Floats
    """Neighbors × labels, before this step."""
    filters: Floats
    """Neighbors × labels: the class propagation probability applied to each vote, or 1 for wvRN."""
    resemblance: Resemblance | None
    before: Floats

    @property
    def votes(self) -> Floats:
        return self.weights[:, None] * self.neighbor_scores * self.filters

    @property
    def vote(self) -> Floats:
        return self._scaled(self.votes.sum(axis=0))

    @property
    def blend(self) -> Floats:
        return self.beta * self.vote + (1 - self.beta) * self.before

    @property
    def after(self) -> Floats:
        return self._scaled(self.blend)

    def carried_forward(self, parts: Floats) -> Floats:
        """Split `after` by neighbor, given the same split of `before`."""
        blend = self.beta * self.votes / self._divisor(self.votes) + (1 - self.beta) * parts
        return blend / self._divisor(blend)

    def _divisor(self, values: Floats) -> float:
        return float(values.sum() or 1) if self.resemblance else 1

    def _scaled(self, values: Floats) -> Floats:
        return values / self._divisor(values)


def arithmetic(step: Step, node: int) -> Arithmetic:
    """Redo a step for one unknown node, slowly and in the open."""
    links = step.weights[[node]]
    neighbor_scores = step.before[links.indices]
    filters, resemblance = np.ones_like(neighbor_scores), None
    if references := step.references:
        own = references.features[[node]]
        similarity = references.similarities(np.array([node]))[0]
        probability = normalize_rows(similarity)
        resemblance = Resemblance(
            own.indices,
            own.data,
            references.vectors[own.indices],
            similarity,
            probability,
            references.similarity,
            references.exponent,
            references.at_receiver,
        )
        filters = filters * (probability if references.at_receiver else references.probabilities(links.indices))
    before = step.before[node].copy()
    return Arithmetic(step.number, step.beta, links.indices, links.data, neighbor_scores, filters, resemblance, before)


def contributions(steps: Iterable[Step], node: int) -> Contributions:
    """What each neighbor added to an unknown node's final scores, over all steps."""
    for step in steps:
        update = arithmetic(step, node)
        if step.number == 0:
            parts = np.zeros_like(update.votes)
        parts = update.carried_forward(parts)
    return Contributions(update.neighbors, parts)
