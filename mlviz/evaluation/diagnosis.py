"""How a method goes wrong: its confusions, its curves for each label, and its worst mistakes."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score, roc_curve

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.evaluation.metrics import counted_pairs
from mlviz.evaluation.results import Result

CURVE_POINTS = 300


@dataclass(frozen=True)
class Curve:
    x: Floats
    y: Floats
    area: float


@dataclass(frozen=True)
class Diagnosis:
    """The test nodes of all folds together, or an even sample of very many."""

    nodes: Ints
    folds: Ints
    truth: Bools
    labels: Bools
    scores: Floats
    counted: Bools
    """False for the pairs that are not known, which are then in neither `truth` nor `labels`."""

    @classmethod
    def of(cls, data: Dataset, result: Result) -> "Diagnosis":
        samples = [fold.sample for fold in result.folds]
        folds = np.repeat(np.arange(len(samples)), [len(each.nodes) for each in samples])
        nodes, scores, labels = map(np.concatenate, zip(*samples, strict=True))
        counted = counted_pairs(data, nodes)
        counted = np.ones_like(labels) if counted is None else counted
        return cls(nodes, folds, data.labels[nodes] & counted, labels & counted, scores, counted)

    def _column(self, label: int) -> tuple[Bools, Floats]:
        rows = self.counted[:, label]
        return self.truth[rows, label], self.scores[rows, label]

    def confusion(self) -> Floats:
        """True × predicted labels, with a last row and column for none.

        A right label counts on the diagonal. A missed one is shared equally among the node's wrong labels, or goes
        to none, so each row adds up to the nodes that have its label. With one label a node, this is the usual matrix.
        """
        missed, wrong = self.truth & ~self.labels, self.labels & ~self.truth
        missed = np.column_stack([missed, wrong.any(axis=1) & ~missed.any(axis=1)])
        n_wrong = wrong.sum(axis=1, keepdims=True)
        blame = np.column_stack([wrong / np.maximum(n_wrong, 1), n_wrong == 0])
        blame[missed[:, -1]] *= n_wrong[missed[:, -1]]
        return missed.T @ blame + np.diag(np.append((self.truth & self.labels).sum(axis=0), 0))

    def has_curves(self, label: int) -> bool:
        """Whether some tested nodes have the label and some do not."""
        truth = self._column(label)[0]
        return bool(truth.any() and not truth.all())

    def precision_recall(self, label: int) -> Curve:
        pair = self._column(label)
        precision, recall, _ = precision_recall_curve(*pair)
        # The last point, precision 1 at recall 0, is a convention and no threshold.
        return _thinned(
            np.append(0, recall[-2::-1]), np.append(precision[-2], precision[-2::-1]), average_precision_score(*pair)
        )

    def roc(self, label: int) -> Curve:
        pair = self._column(label)
        false_rate, true_rate, _ = roc_curve(*pair)
        return _thinned(false_rate, true_rate, roc_auc_score(*pair))

    def worst_mistakes(self, count: int) -> tuple[Ints, Floats]:
        """Places of wrongly labeled nodes, and by how much their best false label outscores their best true one."""
        margins = (self.scores * (self.counted & ~self.truth)).max(axis=1) - (self.scores * self.truth).max(axis=1)
        wrong = np.flatnonzero((self.labels != self.truth).any(axis=1))
        places = wrong[np.argsort(-margins[wrong], kind="stable")[:count]]
        return places, margins[places]


def _thinned(x: Floats, y: Floats, area: float) -> Curve:
    points = np.unique(np.linspace(0, len(x) - 1, CURVE_POINTS).round().astype(int))
    return Curve(x[points], y[points], float(area))
