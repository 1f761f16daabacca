"""The orders in which nodes come up for review, and the place in one."""

from dataclasses import dataclass, replace

import numpy as np

from mlviz.core.arrays import Bools, Ints
from mlviz.core.parameters import SEED, Setup
from mlviz.prediction.cross_check import CrossCheck
from mlviz.prediction.next_labels import suggest
from mlviz.prediction.review import Review
from mlviz.projects.history import ANSWER, BULK, MARK, History, HistoryStep

SUGGESTIONS = 50


@dataclass(frozen=True)
class Filter:
    label: str | None = None
    statuses: tuple[str, ...] = ()
    """Empty for any."""
    confidence: tuple[float, float] = (0.0, 1.0)

    def passing(self, review: Review) -> Bools:
        low, high = self.confidence
        passes = review.history.given.is_predicted & (low <= review.confidence) & (review.confidence <= high)
        if self.label is not None:
            passes &= review.having(self.label)
        return passes & np.isin(review.statuses, self.statuses) if self.statuses else passes


def most_useful(review: Review, setup: Setup) -> Ints:
    """`setup` holds the data that the predictions learned from."""
    scores = review.prediction.scores if review.prediction else setup.data.labels.astype(float)
    return suggest(setup, scores, SUGGESTIONS, ~review.known & ~review.in_bulk).nodes


def least_sure(review: Review, among: Bools | None = None) -> Ints:
    """The nodes that nobody has looked at, or those of `among`, by rising confidence."""
    nodes = np.flatnonzero(
        review.history.given.is_predicted & (~review.known & ~review.in_bulk if among is None else among)
    )
    return nodes[np.argsort(review.confidence[nodes], kind="stable")]


def doubted(review: Review, check: CrossCheck) -> Ints:
    """Given labels only: what a person has confirmed or corrected is not doubted again."""
    nodes = check.doubts(len(check.nodes)).index.to_numpy(int)
    return nodes[(review.known & ~review.decided)[nodes]]


def at_random(review: Review, setup: Setup) -> Ints:
    """All unknown nodes, those accepted in bulk too, so that any first few are a fair sample of them."""
    # A stream of its own: the seed's first permutation also cuts the folds.
    nodes = np.random.default_rng([setup[SEED], 1]).permutation(setup.data.n_nodes)
    return nodes[~review.known[nodes] & setup.data.unknown[nodes]]


@dataclass(frozen=True, eq=False)
class Queue:
    """Its order never changes. A node leaves when it gets a verdict, and an undo puts it back in its place."""

    nodes: Ints
    since: int
    """The last step taken before it was made."""
    keeps_bulk: bool = False

    def starting_with(self, node: int) -> "Queue":
        return replace(self, nodes=np.append(node, self.nodes[self.nodes != node]))

    def waiting(self, review: Review) -> Bools:
        """For each of `nodes`, whether it has had no verdict since."""
        history = review.history
        done = np.zeros(history.given.n_nodes, bool)
        for step in history.standing:
            if step.number > self.since and not (self.keeps_bulk and step.kind == BULK):
                done[_decided_by(step, history)] = True
        return ~done[self.nodes]

    def ahead(self, waiting: Bools, node: int | None) -> Ints:
        """The `waiting` nodes after `node`, and then those before it that were skipped."""
        places = np.flatnonzero(self.nodes == node)
        start = places[0] + 1 if len(places) else 0
        nodes = np.roll(self.nodes, -start)[np.roll(waiting, -start)]
        return nodes[nodes != node]


def _decided_by(step: HistoryStep, history: History) -> list[int]:
    """The nodes that a step is a verdict on. A yes or a no for one label is none while other labels are open."""
    nodes = history.nodes_of(step)
    if step.kind not in (ANSWER, MARK):
        return nodes
    answers = history.answers
    is_about_a_list = step.label in answers.names and answers.is_list[answers.names.index(step.label)]
    if is_about_a_list and not answers.are_all_lists:
        return []
    return [node for node in nodes if history.known[node]]


def new_nodes(review: Review) -> Queue:
    """The nodes that were last added, the least sure first. Those that came with labels are last."""
    history = review.history
    nodes = least_sure(review, history.is_new)
    nodes = nodes[np.argsort(history.given.answers.settled[nodes], kind="stable")]
    return Queue(nodes, history.last_addition.number if history.last_addition else len(history.steps))
