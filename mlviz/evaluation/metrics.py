"""The seven metrics of the two papers, accuracy and ROC AUC. They equal scikit-learn's, and are much faster."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.errors import DataError
from mlviz.core.parallel import kernel, vector_kernel
from mlviz.evaluation.decisions import Decision


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    help: str
    of: Callable[["Outcome"], float]
    higher_is_better: bool = True
    decimals: int = 3
    is_live: bool = True
    """Whether it needs no sorting, and so can follow every step of every slider move."""

    @property
    def heading(self) -> str:
        return f"{self.title} {'↑' if self.higher_is_better else '↓'}"

    def text(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"

    def merit(self, value: float) -> float:
        """The value, signed so that more is better."""
        return value if self.higher_is_better else -value


@dataclass(frozen=True)
class Tally:
    """Counts of correct, predicted and true labels, for each label or for each node."""

    hits: Ints
    predicted: Ints
    actual: Ints

    def f1(self) -> Floats:
        return 2 * self.hits / np.maximum(self.predicted + self.actual, 1)

    def pooled_f1(self, among: Bools | slice = slice(None)) -> float:
        return float(2 * self.hits[among].sum() / max((self.predicted + self.actual)[among].sum(), 1))


def tallies(truth: Bools, predicted: Bools) -> tuple[Tally, Tally]:
    """The tally for each label, and the one for each node."""
    by_label, by_node = _count(truth, predicted)
    return Tally(*by_label), Tally(*by_node)


class Ranking(NamedTuple):
    """Means over the rows that have a true label."""

    one_error: float
    coverage: float
    loss: float
    average_precision: float


class Outcome:
    """A decision beside the truth. Counts that several metrics need are made once."""

    def __init__(self, truth: Bools, decision: Decision, is_single_label: bool) -> None:
        self.truth, self.decision, self.is_single_label = truth, decision, is_single_label
        self.by_label, self.by_node = tallies(truth, decision.labels)

    @cached_property
    def errors_by_node(self) -> Ints:
        return self.by_node.predicted + self.by_node.actual - 2 * self.by_node.hits

    @cached_property
    def ranking(self) -> Ranking:
        return _ranking(self.truth, self.decision.scores, np.argsort(self.decision.tie_order))


METRICS: dict[str, Metric] = {}
MetricFunction = Callable[[Outcome], float]


def _metric(title: str, help: str, **options: Any) -> Callable[[MetricFunction], MetricFunction]:
    """Add a function to `METRICS`, under its own name."""

    def add(function: MetricFunction) -> MetricFunction:
        METRICS[function.__name__] = Metric(function.__name__, title, help, function, **options)
        return function

    return add


@_metric("Micro-F1", "F1 over all node-label pairs, so common labels weigh most.")
def micro_f1(outcome: Outcome) -> float:
    return outcome.by_label.pooled_f1()


@_metric("Macro-F1", "The mean of each label's F1, so rare labels weigh the same.")
def macro_f1(outcome: Outcome) -> float:
    return outcome.by_label.f1().mean()


@_metric("Hamming loss", "The share of node-label pairs decided wrongly.", higher_is_better=False, decimals=4)
def hamming_loss(outcome: Outcome) -> float:
    return outcome.errors_by_node.sum() / max(outcome.truth.size, 1)


@_metric("One-error", "How often a node's top label is not one of its own.", higher_is_better=False)
def one_error(outcome: Outcome) -> float:
    return outcome.ranking.one_error


@_metric("Coverage", "How far down the ranking the last true label lies.", higher_is_better=False, decimals=2)
def coverage(outcome: Outcome) -> float:
    return outcome.ranking.coverage


@_metric("Ranking loss", "How often a false label ranks above a true one.", higher_is_better=False)
def ranking_loss(outcome: Outcome) -> float:
    return outcome.ranking.loss


@_metric("Average precision", "The precision down to each true label.")
def average_precision(outcome: Outcome) -> float:
    return outcome.ranking.average_precision


@_metric("Accuracy", "How often the top label is right; on multi-label data, all labels.")
def accuracy(outcome: Outcome) -> float:
    if outcome.is_single_label:
        return 1 - outcome.ranking.one_error
    return np.count_nonzero(outcome.errors_by_node == 0) / max(len(outcome.truth), 1)


@_metric("ROC AUC", "How often a node with a label outscores one without, averaged over labels.", is_live=False)
def roc_auc(outcome: Outcome) -> float:
    """The mean over the labels that some rows have and some do not, or chance if there is none."""
    areas = []
    for has_label, column in zip(outcome.truth.T, outcome.decision.scores.T, strict=True):
        positives, negatives = np.sort(column[has_label]), np.sort(column[~has_label])
        if len(positives) and len(negatives):
            wins = sum(np.searchsorted(negatives, positives, side).sum() for side in ("left", "right")) / 2
            areas.append(wins / len(positives) / len(negatives))
    return float(np.mean(areas)) if areas else 0.5


LIVE_METRICS = tuple(name for name, metric in METRICS.items() if metric.is_live)


def find_metric(name: str) -> Metric:
    if name not in METRICS:
        raise DataError(f"There is no metric called {name!r}. Choose from {', '.join(METRICS)}.")
    return METRICS[name]


def measure(truth: Bools, decision: Decision, is_single_label: bool = False, live: bool = False) -> dict[str, float]:
    """All metrics, or the `live` ones."""
    outcome = Outcome(truth, decision, is_single_label)
    return {name: float(METRICS[name].of(outcome)) for name in (LIVE_METRICS if live else METRICS)}


@vector_kernel
def _count(truth: Bools, predicted: Bools) -> tuple[Ints, Ints]:
    n_rows, n_labels = truth.shape
    by_label, by_node = np.zeros((3, n_labels), np.int32), np.zeros((3, n_rows), np.int32)
    for row in range(n_rows):
        hits = n_predicted = n_actual = 0
        for label in range(n_labels):
            said, actual = int(predicted[row, label]), int(truth[row, label])
            by_label[0, label] += said & actual
            by_label[1, label] += said
            by_label[2, label] += actual
            hits, n_predicted, n_actual = hits + (said & actual), n_predicted + said, n_actual + actual
        by_node[0, row], by_node[1, row], by_node[2, row] = hits, n_predicted, n_actual
    return by_label, by_node


@kernel
def _ranking(truth: Bools, scores: Floats, tie_rank: Ints) -> Ranking:
    """It is worked out from the true labels' ranks alone."""
    n_labels = truth.shape[1]
    rows, top_errors, depth, loss, imprecision = 0, 0.0, 0.0, 0.0, 0.0
    true_labels, ranks = np.empty(n_labels + 1, np.uint32), np.empty(n_labels, np.int64)
    for row in range(len(truth)):
        n_true = 0
        for label in range(n_labels):
            true_labels[n_true] = label
            n_true += int(truth[row, label])
        if not n_true:
            continue
        for i in range(n_true):
            score, place, above = scores[row, true_labels[i]], tie_rank[true_labels[i]], 0
            for other in range(n_labels):
                above += (scores[row, other] > score) | ((scores[row, other] == score) & (tie_rank[other] < place))
            ranks[i] = above
        best, worst, false_above, precision = n_labels, 0, 0, 0.0
        for i in range(n_true):
            true_above = 0
            for j in range(n_true):
                true_above += ranks[j] < ranks[i]
            best, worst = min(best, ranks[i]), max(worst, ranks[i])
            false_above += ranks[i] - true_above
            precision += (true_above + 1) / (ranks[i] + 1)
        rows += 1
        top_errors += best > 0
        depth += worst
        loss += false_above / max(n_true * (n_labels - n_true), 1)
        imprecision += 1 - precision / n_true
    rows = max(rows, 1)
    return Ranking(top_errors / rows, depth / rows, loss / rows, 1 - imprecision / rows)
