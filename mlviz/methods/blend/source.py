"""What Blend asks of a source of evidence. It speaks in *signals*: estimates of probability less label frequency."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints

MOST_NAMED_NODES = 40  # in each part of a trace
MOST_VOTING_LABELS = 32

# The titles of the sources, as they are shown beside a candidate.
LINKS = "Links to members"
NEIGHBORS = "Shared neighbors"
PLACE = "Place in the network"
ATTRIBUTES = "Own attributes"
ATTRIBUTES_AROUND = "Attributes around it"
MEANING = "Texts that mean the same"
LINK_COUNTS = "Its links by type"
OTHER_LABELS = "Other labels"


@dataclass(frozen=True)
class Known:
    """The known nodes, in an order that stays the same when others join them."""

    nodes: Ints
    labels: Bools
    frequencies: Floats
    is_answered: Bools
    """Nodes × labels, or one column of True where the labels have no gaps."""

    @property
    def has_gaps(self) -> bool:
        return self.is_answered.shape[1] > 1

    def first(self, count: int) -> "Known":
        return Known(self.nodes[:count], self.labels[:count], self.frequencies, self.is_answered[:count])

    def answered(self, labels: slice | Ints) -> Bools:
        """`is_answered` for those labels."""
        return self.is_answered[:, labels] if self.has_gaps else self.is_answered

    def deviations(self, labels: slice | Ints) -> Floats:
        """Nodes × those labels: each answer less the label's frequency, and 0 where there is none."""
        return (self.labels[:, labels] - self.frequencies[labels]) * self.answered(labels)

    def targets(self, labels: slice, fold: Bools | None = None) -> tuple[Floats, Bools]:
        """For a regression: the labels less their mean over the training pairs, and which pairs those are."""
        is_training = self.answered(labels) if fold is None else self.answered(labels) & ~fold[:, None]
        values = self.labels[:, labels]
        means = (values & is_training).sum(axis=0, dtype=np.float32) / np.maximum(is_training.sum(axis=0), 1)
        return values - means.astype(np.float32), is_training

    @cached_property
    def commonest(self) -> Ints:
        return np.sort(np.argsort(-self.frequencies, kind="stable")[:MOST_VOTING_LABELS])

    def beliefs(self, training: Bools | slice, n_nodes: int) -> Floats:
        """Nodes × the commonest labels: a training node's labels less their frequencies, and zeros for the others."""
        beliefs = np.zeros((n_nodes, len(self.commonest)), np.float32)
        beliefs[self.nodes[training]] = self.deviations(self.commonest)[training]
        return beliefs


@dataclass(frozen=True)
class Trace:
    """One signal of one node, and its largest terms, each with a value for every label."""

    signal: Floats
    own: Floats | float = 0.0
    """The node's nonzero attributes × labels."""
    attributes_of: list[tuple[Ints, Floats]] = field(default_factory=list)
    """Other nodes, and what their attributes add."""
    labels_of: list[tuple[Ints, Floats]] = field(default_factory=list)
    """Known nodes, and what their labels add."""
    links_to: list[tuple[Ints, Floats]] = field(default_factory=list)
    """Neighbors, and what being linked to them adds."""
    counts: Floats | float = 0.0
    """Relations × labels: what the number and weights of the node's links add."""
    other_labels: list[tuple[Ints, Floats]] = field(default_factory=list)
    """The node's own known labels, and what they add."""
    features: list[tuple[Ints, Floats]] = field(default_factory=list)
    """Features that the node may also lack, and what their values add."""
    named: dict[str, Floats] = field(default_factory=dict)
    """Anything else that can be put in words."""


class Source(ABC):
    title: str
    trust: tuple[float, ...]
    """For each of its signals, the weight in the first guess, which is all that a handful of known nodes leave."""
    needs_known_component = True
    """Whether it has nothing to say of a node that no path joins to a known one."""

    @abstractmethod
    def held_out(self, fold: Bools, labels: slice) -> Floats:
        """Signals × the known nodes in `fold` × those labels, found without the fold's labels."""

    def learn(self, labels: slice) -> None:  # noqa: B027
        """Fit those labels on all known nodes."""

    @abstractmethod
    def signals(self, labels: slice) -> Floats:
        """Signals × nodes × those labels, once they are learned."""

    @abstractmethod
    def traces(self, node: int) -> list[Trace]:
        """One for each signal, once all labels are learned."""

    def trim(self) -> None:  # noqa: B027
        """Let go of what only `held_out` needed."""


def largest(weights: Floats, but: int | None = None) -> Ints:
    """The places of the largest nonzero weights, by size."""
    places = np.flatnonzero(weights)
    places = places[places != but]
    return places[np.argsort(-np.abs(weights[places]), kind="stable")[:MOST_NAMED_NODES]]


def unit_vector(size: int, place: int) -> Floats:
    vector = np.zeros(size, np.float32)
    vector[place] = 1
    return vector
