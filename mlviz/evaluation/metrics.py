"""The seven metrics of the two papers, accuracy, ROC AUC, AUPRC and Fmax. All but Fmax equal scikit-learn's."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parallel import kernel, vector_kernel
from mlviz.evaluation.decisions import Decision

FMAX_THRESHOLDS = 100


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
    ranks_labels: bool = False
    """Whether it compares a node's labels with each other, which takes at least two."""

    @property
    def heading(self) -> str:
        return f"{self.title} {'↑' if self.higher_is_better else '↓'}"

    def text(self, value: float) -> str:
        return "–" if np.isnan(value) else f"{value:.{self.decimals}f}"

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
    """A decision beside the truth, on the `counted` pairs or on all. What several metrics need is worked out once."""

    def __init__(self, truth: Bools, decision: Decision, is_single_label: bool, counted: Bools | None = None) -> None:
        if counted is not None:
            truth = truth & counted
            decision = replace(
                decision, labels=decision.labels & counted, scores=np.where(counted, decision.scores, -1)
            )
        self.truth, self.decision, self.is_single_label, self.counted = truth, decision, is_single_label, counted
        self.by_label, self.by_node = tallies(truth, decision.labels)
        self.n_counted = np.full(len(truth), truth.shape[1]) if counted is None else counted.sum(axis=1)

    @classmethod
    def of(cls, data: Dataset, nodes: Ints, decision: Decision) -> "Outcome":
        return cls(data.labels.take(nodes, axis=0), decision, data.is_single_label, counted_pairs(data, nodes))

    def measure(self, names: Iterable[str]) -> dict[str, float]:
        return {name: float(METRICS[name].of(self)) for name in names}

    @cached_property
    def sorted_scores(self) -> list[tuple[Floats, Floats]]:
        """For each label that some row has: the scores of the rows with it, and of those without."""
        columns = zip(self.truth.T, self.decision.scores.T, strict=True)
        return [(np.sort(each[has]), np.sort(each[~has & (each >= 0)])) for has, each in columns if has.any()]

    @cached_property
    def errors_by_node(self) -> Ints:
        return self.by_node.predicted + self.by_node.actual - 2 * self.by_node.hits

    @cached_property
    def ranking(self) -> Ranking:
        arrays = self.truth, self.decision.scores, np.argsort(self.decision.tie_order), self.n_counted
        in_order = _ranking(*arrays, False)
        if not self.decision.ranks_ties_last:
            return in_order
        return _ranking(*arrays, True)._replace(one_error=in_order.one_error)  # one label is on top all the same


def counted_pairs(data: Dataset, nodes: Ints) -> Bools | None:
    """Which labels of these nodes are scored, or None for all. Lists count only where there is nothing else."""
    if data.answers.is_complete or data.incomplete:
        return None
    return data.answers.is_answered[nodes] & ~data.is_list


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
    scores = outcome.by_label.f1()[slice(None) if outcome.counted is None else outcome.counted.any(axis=0)]
    return scores.sum() / max(len(scores), 1)


@_metric("Hamming loss", "The share of node-label pairs decided wrongly.", higher_is_better=False, decimals=4)
def hamming_loss(outcome: Outcome) -> float:
    return outcome.errors_by_node.sum() / max(outcome.n_counted.sum(), 1)


@_metric("One-error", "How often a node's top label is not one of its own.", higher_is_better=False, ranks_labels=True)
def one_error(outcome: Outcome) -> float:
    return outcome.ranking.one_error


@_metric(
    "Coverage",
    "How far down the ranking the last true label lies.",
    higher_is_better=False,
    decimals=2,
    ranks_labels=True,
)
def coverage(outcome: Outcome) -> float:
    return outcome.ranking.coverage


@_metric("Ranking loss", "How often a false label ranks above a true one.", higher_is_better=False, ranks_labels=True)
def ranking_loss(outcome: Outcome) -> float:
    return outcome.ranking.loss


@_metric(
    "Label-ranking precision",
    "Ranks one node's labels: the precision down to each true one. It is not AUPRC.",
    ranks_labels=True,
)
def average_precision(outcome: Outcome) -> float:
    return outcome.ranking.average_precision


@_metric("Accuracy", "How often the top label is right; on multi-label data, all labels.")
def accuracy(outcome: Outcome) -> float:
    if outcome.is_single_label:
        return 1 - outcome.ranking.one_error
    errors = outcome.errors_by_node[outcome.n_counted > 0]
    return np.count_nonzero(errors == 0) / max(len(errors), 1)


@_metric("ROC AUC", "How often a node with a label outscores one without, averaged over labels.", is_live=False)
def roc_auc(outcome: Outcome) -> float:
    """The mean over the labels that some rows have and some do not, or chance if there is none."""
    areas = []
    for positives, negatives in outcome.sorted_scores:
        if len(negatives):
            wins = sum(np.searchsorted(negatives, positives, side).sum() for side in ("left", "right")) / 2
            areas.append(wins / len(positives) / len(negatives))
    return float(np.mean(areas)) if areas else 0.5


@_metric(
    "AUPRC",
    "Ranks the nodes for each label: the area under the precision-recall curve, averaged over labels.",
    is_live=False,
)
def auprc(outcome: Outcome) -> float:
    """The mean over the labels that some row has, or NaN if no row has any."""
    areas = []
    for positives, negatives in outcome.sorted_scores:
        right, wrong = (len(each) - np.searchsorted(each, positives) for each in (positives, negatives))
        areas.append(np.mean(right / (right + wrong)))
    return float(np.mean(areas)) if areas else np.nan


@_metric(
    "Fmax",
    "The best F-measure of the nodes' mean precision and recall, over all thresholds, as in CAFA.",
    is_live=False,
    ranks_labels=True,
)
def fmax(outcome: Outcome) -> float:
    """Over the rows that have a label, at thresholds 0.01 to 1. Precision is over those that get a label there."""
    rows = outcome.by_node.actual > 0
    rows |= outcome.truth.shape[1] == 1  # or else no prediction could be wrong
    scores, truth, size = outcome.decision.scores[rows], outcome.truth[rows], FMAX_THRESHOLDS + 1
    levels = (scores.clip(0) * (FMAX_THRESHOLDS / scores.max(initial=1)) + 1e-9).astype(np.int32)
    cells = levels + size * np.arange(len(scores))[:, None]
    predicted, hits = (
        np.bincount(each, minlength=size * len(scores)).reshape(-1, size)[:, :0:-1].cumsum(axis=1)
        for each in (cells.ravel(), cells[truth])
    )
    actual = outcome.by_node.actual[rows, None]
    precision = (hits / predicted.clip(1)).sum(axis=0) / np.count_nonzero(predicted, axis=0).clip(1)
    recall = (hits / actual.clip(1)).sum(axis=0) / max(np.count_nonzero(actual), 1)
    return (2 * precision * recall / (precision + recall).clip(1e-12)).max()


LIVE_METRICS = tuple(name for name, metric in METRICS.items() if metric.is_live)


def metrics_of(data: Dataset | None, live: bool = False) -> list[str]:
    """The metrics that mean something on this data, or the `live` ones of them. Pages lead with the first two."""
    if data is None or not data.incomplete:
        names = LIVE_METRICS if live else METRICS
        return [name for name in names if not (data and data.n_labels == 1 and METRICS[name].ranks_labels)]
    by_node = (name for name in (LIVE_METRICS if live else METRICS) if METRICS[name].ranks_labels)
    return ["auprc", "roc_auc", *(by_node if data.n_labels > 1 else ())]


def follows_decisions(metric: Metric, data: Dataset) -> bool:
    """Whether it judges the labels that the decision rule gives, and not only the order of the scores."""
    if metric.of is accuracy:
        return not data.is_single_label
    return metric.of in (micro_f1, macro_f1, hamming_loss)


def headline(data: Dataset | None) -> Metric:
    """Micro-F1, or AUPRC where the data has no negatives."""
    return METRICS[metrics_of(data)[0]]


def find_metric(name: str | None, data: Dataset | None = None) -> Metric:
    """By default the headline. One that this `data` cannot give is refused."""
    if name is None:
        return headline(data)
    if name not in METRICS:
        raise DataError(f"There is no metric called {name!r}. Choose from {', '.join(METRICS)}.")
    if data and data.incomplete and name not in metrics_of(data):
        raise DataError(f"Incomplete lists give no {METRICS[name].title}. Choose from {', '.join(metrics_of(data))}.")
    return METRICS[name]


def measure_nodes(data: Dataset, nodes: Ints, decision: Decision, live: bool = False) -> dict[str, float]:
    """All metrics, or the `live` ones. What is not known is not scored, and lists get NaN outside `metrics_of`."""
    names, outcome = LIVE_METRICS if live else METRICS, Outcome.of(data, nodes, decision)
    return dict.fromkeys(names, np.nan) | outcome.measure(metrics_of(data, live) if data.incomplete else names)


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
def _ranking(truth: Bools, scores: Floats, tie_rank: Ints, n_counted: Ints, ties_last: bool) -> Ranking:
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
            score = scores[row, true_labels[i]]
            place = n_labels if ties_last else tie_rank[true_labels[i]]
            above = -1 if ties_last else 0  # it then ties with itself
            for other in range(n_labels):
                above += (scores[row, other] > score) | ((scores[row, other] == score) & (tie_rank[other] < place))
            ranks[i] = above
        best, worst, false_above, precision = n_labels, 0, 0, 0.0
        for i in range(n_true):
            true_above = -1
            for j in range(n_true):
                true_above += ranks[j] <= ranks[i]
            best, worst = min(best, ranks[i]), max(worst, ranks[i])
            false_above += ranks[i] - true_above
            precision += (true_above + 1) / (ranks[i] + 1)
        rows += 1
        top_errors += best > 0
        depth += worst
        loss += false_above / max(n_true * (n_counted[row] - n_true), 1)
        imprecision += 1 - precision / n_true
    rows = max(rows, 1)
    return Ranking(top_errors / rows, depth / rows, loss / rows, 1 - imprecision / rows)
