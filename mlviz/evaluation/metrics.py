"""The seven metrics of the two papers, accuracy and ROC AUC. They equal scikit-learn's, and are much faster."""

from dataclasses import dataclass

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.errors import DataError
from mlviz.core.parallel import kernel, vector_kernel
from mlviz.evaluation.decisions import Decision


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool
    help: str

    @property
    def heading(self) -> str:
        return f"{self.title} {'↑' if self.higher_is_better else '↓'}"

    def text(self, value: float) -> str:
        return f"{value:.{ {'coverage': 2, 'hamming_loss': 4}.get(self.name, 3) }f}"

    def merit(self, value: float) -> float:
        """The value, signed so that more is better."""
        return value if self.higher_is_better else -value


METRICS = {
    metric.name: metric
    for metric in (
        Metric("micro_f1", "Micro-F1", True, "F1 over all node-label pairs, so common labels weigh most."),
        Metric("macro_f1", "Macro-F1", True, "The mean of each label's F1, so rare labels weigh the same."),
        Metric("hamming_loss", "Hamming loss", False, "The share of node-label pairs decided wrongly."),
        Metric("one_error", "One-error", False, "How often a node's top label is not one of its own."),
        Metric("coverage", "Coverage", False, "How far down the ranking the last true label lies."),
        Metric("ranking_loss", "Ranking loss", False, "How often a false label ranks above a true one."),
        Metric("average_precision", "Average precision", True, "The precision down to each true label."),
        Metric("accuracy", "Accuracy", True, "How often the top label is right; on multi-label data, all labels."),
        Metric(
            "roc_auc", "ROC AUC", True, "How often a node with a label outscores one without, averaged over labels."
        ),
    )
}
LIVE_METRICS = tuple(name for name in METRICS if name != "roc_auc")
"""Those that need no sorting, and so can follow every step of every slider move."""


def find_metric(name: str) -> Metric:
    if name not in METRICS:
        raise DataError(f"There is no metric called {name!r}. Choose from {', '.join(METRICS)}.")
    return METRICS[name]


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


def measure(truth: Bools, decision: Decision, is_single_label: bool = False, live: bool = False) -> dict[str, float]:
    """All metrics, or the `live` ones. The four ranking metrics leave out rows that have no true label."""
    by_label, by_node = tallies(truth, decision.labels)
    errors = by_node.predicted + by_node.actual - 2 * by_node.hits
    ranking = _ranking_metrics(truth, decision.scores, np.argsort(decision.tie_order))
    accuracy = 1 - ranking[0] if is_single_label else np.count_nonzero(errors == 0) / max(len(truth), 1)
    values = by_label.pooled_f1(), by_label.f1().mean(), errors.sum() / max(truth.size, 1), *ranking, accuracy
    measured = dict(zip(LIVE_METRICS, map(float, values), strict=True))
    return measured if live else measured | {"roc_auc": _roc_auc(truth, decision.scores)}


def _roc_auc(truth: Bools, scores: Floats) -> float:
    """The mean over the labels that some rows have and some do not, or chance if there is none."""
    areas = []
    for has_label, column in zip(truth.T, scores.T, strict=True):
        positives, negatives = np.sort(column[has_label]), np.sort(column[~has_label])
        if len(positives) and len(negatives):
            wins = sum(np.searchsorted(negatives, positives, side).sum() for side in ("left", "right")) / 2
            areas.append(wins / len(positives) / len(negatives))
    return float(np.mean(areas)) if areas else 0.5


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
def _ranking_metrics(truth: Bools, scores: Floats, tie_rank: Ints) -> tuple[float, float, float, float]:
    """One-error, coverage, ranking loss and average precision, from the true labels' ranks alone."""
    n_labels = truth.shape[1]
    rows, one_error, coverage, loss, imprecision = 0, 0.0, 0.0, 0.0, 0.0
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
        one_error += best > 0
        coverage += worst
        loss += false_above / max(n_true * (n_labels - n_true), 1)
        imprecision += 1 - precision / n_true
    rows = max(rows, 1)
    return one_error / rows, coverage / rows, loss / rows, 1 - imprecision / rows
