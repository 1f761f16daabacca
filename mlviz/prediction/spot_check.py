"""The quality of predictions, measured on a random sample that a person labeled blind."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats

from mlviz.core.arrays import Floats
from mlviz.core.wording import counted
from mlviz.prediction.confidence import Precision, precision
from mlviz.prediction.review import Review
from mlviz.projects.history import BULK, SPOT_CHECK, HistoryStep, Verdict

LEVEL = 0.95
ENOUGH_CHECKED = 30
COMPARED_VERDICTS = 100


@dataclass(frozen=True)
class Measured:
    micro_f1: float
    low: float
    high: float
    n_nodes: int

    def __str__(self) -> str:
        figures = f"Micro-F1 {self.micro_f1:.2f} ({LEVEL:.0%} interval {self.low:.2f} to {self.high:.2f})"
        return f"{figures} on {counted(self.n_nodes, 'node')}"


def measured(truths: Sequence[Sequence[str]], guesses: Sequence[Sequence[str]]) -> Measured:
    """Micro-F1, with an interval that allows for a node's labels being right or wrong together.

    F1 is 2J / (1 + J), where J is the share of hits among the labels that are true or guessed. J gets Clopper and
    Pearson's interval at the sample size that its variance between nodes amounts to.

    >>> print(measured([["a"], ["a", "b"], ["b"]] * 10, [["a"], ["a"], ["a"]] * 10))
    Micro-F1 0.57 (95% interval 0.42 to 0.71) on 30 nodes
    """
    pairs = [(set(truth), set(guess)) for truth, guess in zip(truths, guesses, strict=True)]
    hits, either = np.array([[len(truth & guess), len(truth | guess)] for truth, guess in pairs]).T
    if not either.any():
        return Measured(0, 0, 1, len(pairs))
    share, n_nodes = hits.sum() / either.sum(), np.count_nonzero(either)
    variance = ((hits - share * either) ** 2).sum() / either.sum() ** 2 * n_nodes / max(n_nodes - 1, 1)
    size = min(share * (1 - share) / variance, either.sum()) if variance > 1e-12 else n_nodes
    right, wrong, tail = share * size, (1 - share) * size, (1 - LEVEL) / 2
    low = stats.beta.ppf(tail, right, wrong + 1) if right else 0
    high = stats.beta.ppf(1 - tail, right + 1, wrong) if wrong else 1
    f1, low, high = (float(2 * each / (1 + each)) for each in (share, low, high))
    return Measured(f1, low, high, len(pairs))


class SpotCheck:
    """The blind answers, beside the labels that their nodes would have been handed over with.

    An answer measures the present hand-over, unless the predictions have learned from it since, or labels of other
    predictions were accepted in bulk after it. Then it measures the earlier one.
    """

    def __init__(self, review: Review) -> None:
        self.review, history = review, review.history
        self.answers: dict[int, Verdict] = {}
        self._in_bulk: dict[int, tuple[str, ...]] = {}
        self._outdated: set[int] = set()
        checked = {node for step in history.standing if step.kind == SPOT_CHECK for node in step.nodes}
        for step in history.standing if checked else ():
            if step.kind == BULK and self.answers and not self._is_of_these_predictions(step):
                self._outdated |= self.answers.keys()
            for verdict in step.verdicts:
                if verdict.node in checked and (node := history.positions.get(verdict.node)) is not None:
                    if step.kind == BULK:
                        self._in_bulk[node] = verdict.labels or ()
                    elif step.kind == SPOT_CHECK and verdict.labels is not None:
                        self.answers[node] = verdict
        self._outdated |= {node for node in self.answers if review.predicted(node) is None}

    def _is_of_these_predictions(self, step: HistoryStep) -> bool:
        review, positions = self.review, self.review.history.positions
        sample = [each for each in step.verdicts[:COMPARED_VERDICTS] if each.node in positions]
        now = (review.verdict(positions[each.node], each.labels) for each in sample)
        return all(new.predicted is None or new == old for new, old in zip(now, sample, strict=True))

    @cached_property
    def current(self) -> Measured | None:
        return self._measured({node: self._handed_over(node) for node in self.answers.keys() - self._outdated})

    def _handed_over(self, node: int) -> tuple[str, ...]:
        """The prediction, with the single labels that the method was told."""
        held = self.review.prediction
        assert held
        return tuple(held.data.label_names[label] for label in np.flatnonzero(held.labels[node]))

    @cached_property
    def earlier(self) -> Measured | None:
        return self._measured({node: self.answers[node].predicted for node in self._outdated})

    def _measured(self, predicted: dict[int, tuple[str, ...] | None]) -> Measured | None:
        guesses = {node: guess for node in predicted if (guess := self._in_bulk.get(node, predicted[node])) is not None}
        return measured([self.answers[node].labels or () for node in guesses], [*guesses.values()]) if guesses else None

    @property
    def is_enough(self) -> bool:
        return self.current is not None and self.current.n_nodes >= ENOUGH_CHECKED

    @property
    def summary(self) -> str | None:
        """An earlier figure stays until the present one rests on enough nodes, or on as many."""
        if self.is_enough:
            return f"{self.current}."
        n_current = self.current.n_nodes if self.current else 0
        more = f"Check {ENOUGH_CHECKED - n_current} more"
        if self.earlier and self.earlier.n_nodes > n_current:
            is_retrained = any(self.review.predicted(node) is None for node in self._outdated)
            when = "before retraining" if is_retrained else "before accepting in bulk"
            return f"{self.earlier}, {when}. {more} for a new figure."
        return f"{self.current}. {more} before you rely on it." if self.current else None

    def precision_from(self, least: float) -> Precision | None:
        """Of the predictions that could be accepted in bulk at this confidence."""
        if not (held := self.review.prediction):
            return None
        is_sure = held.data.unknown & held.reached & (held.confidence >= least)
        nodes = [node for node in self.answers if is_sure[node] and node not in self._in_bulk]
        return precision(self._truth(nodes, held.data.label_names), held.labels[nodes]) if nodes else None

    def shares(self, label_names: Sequence[str]) -> Floats:
        """Each label's share of the answers. Unseen labels may just be rare, so they divide half an answer."""
        counts = self._truth(list(self.answers), label_names).sum(axis=0)
        unseen = counts == 0
        return np.where(unseen, 0.5 / max(unseen.sum(), 1), counts) / (len(self.answers) + 0.5 * unseen.any())

    def _truth(self, nodes: list[int], label_names: Sequence[str]) -> np.ndarray:
        return np.array([[name in (self.answers[node].labels or ()) for name in label_names] for node in nodes], bool)
