"""The quality of predictions, measured on a random sample that a person labeled blind."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from mlviz.core.wording import counted
from mlviz.prediction.confidence import Precision, precision
from mlviz.prediction.review import Review
from mlviz.projects.history import SPOT_CHECK, History, Verdict

LEVEL = 0.95


@dataclass(frozen=True)
class Measured:
    micro_f1: float
    low: float
    high: float
    n_nodes: int
    is_current: bool = True
    """False if the predictions have learned from the sample since, so that it measures the earlier ones."""

    def __str__(self) -> str:
        figures = f"Micro-F1 {self.micro_f1:.2f} ({LEVEL:.0%} interval {self.low:.2f} to {self.high:.2f})"
        return f"{figures} on {counted(self.n_nodes, 'node')}" + ("" if self.is_current else ", before retraining")


def measured(truths: Sequence[Sequence[str]], guesses: Sequence[Sequence[str]], is_current: bool = True) -> Measured:
    """Micro-F1, with an interval that allows for a node's labels being right or wrong together.

    F1 is 2J / (1 + J), where J is the share of hits among the labels that are true or guessed. J gets Clopper and
    Pearson's interval at the sample size that its variance between nodes amounts to.

    >>> print(measured([["a"], ["a", "b"], ["b"]] * 10, [["a"], ["a"], ["a"]] * 10))
    Micro-F1 0.57 (95% interval 0.42 to 0.71) on 30 nodes
    """
    pairs = [(set(truth), set(guess)) for truth, guess in zip(truths, guesses, strict=True)]
    hits, either = np.array([[len(truth & guess), len(truth | guess)] for truth, guess in pairs]).T
    if not either.any():
        return Measured(0, 0, 1, len(pairs), is_current)
    share, n_nodes = hits.sum() / either.sum(), np.count_nonzero(either)
    variance = ((hits - share * either) ** 2).sum() / either.sum() ** 2 * n_nodes / max(n_nodes - 1, 1)
    size = min(share * (1 - share) / variance, either.sum()) if variance > 1e-12 else n_nodes
    right, wrong, tail = share * size, (1 - share) * size, (1 - LEVEL) / 2
    low = stats.beta.ppf(tail, right, wrong + 1) if right else 0
    high = stats.beta.ppf(1 - tail, right + 1, wrong) if wrong else 1
    f1, low, high = (float(2 * each / (1 + each)) for each in (share, low, high))
    return Measured(f1, low, high, len(pairs), is_current)


def spot_checked(review: Review) -> Measured | None:
    """Of the predictions under review, from the blind answers that they have not learned from, or else earlier ones."""
    blind = _blind_verdicts(review.history)
    now = [(each.labels or (), guess) for node, each in blind.items() if (guess := review.predicted(node)) is not None]
    pairs = now or [(each.labels or (), each.predicted) for each in blind.values() if each.predicted is not None]
    return measured([truth for truth, _ in pairs], [guess for _, guess in pairs], bool(now)) if pairs else None


def spot_precision(review: Review, least: float) -> Precision | None:
    """Of the labels under review that have at least this confidence, by the blind answers."""
    if not (held := review.prediction):
        return None
    blind, names = _blind_verdicts(review.history), held.data.label_names
    is_sure = ~held.data.known & held.reached & (held.confidence >= least)
    nodes = [node for node in blind if is_sure[node]]
    truth = np.array([[name in (blind[node].labels or ()) for name in names] for node in nodes], bool)
    return precision(truth, held.labels[nodes]) if nodes else None


def _blind_verdicts(history: History) -> dict[int, Verdict]:
    return {
        history.positions[verdict.node]: verdict
        for step in history.standing
        if step.kind == SPOT_CHECK
        for verdict in step.verdicts
        if verdict.node in history.positions
    }
