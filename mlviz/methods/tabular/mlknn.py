"""ML-KNN: Bayes' rule on how many of the k nearest rows have a label."""

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.parameters import Parameter, Setup
from mlviz.methods import inputs
from mlviz.methods.base import Method
from mlviz.methods.tabular.estimator import known_rows
from mlviz.methods.tabular.neighbor_counts import NeighborCountClassifier

SMOOTHING = Parameter(
    "smoothing",
    "Smoothing",
    1.0,
    "What ML-KNN adds to every count, so that a case it has not seen is not impossible.",
    low=1e-6,
    high=1e6,
    stops=(0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
)


class MLKNN(NeighborCountClassifier):
    """Give each label its posterior probability, given how many of the nearest rows have it.

    Zhang and Zhou, "ML-KNN: A lazy learning approach to multi-label learning", 2007.

    >>> X, Y = [[0], [1], [2], [8], [9], [10]], [[1, 0]] * 3 + [[0, 1]] * 3
    >>> MLKNN(n_neighbors=2).fit(X, Y).predict_proba([[3]])
    array([[0.8, 0.2]])
    """

    def __init__(self, n_neighbors: int = inputs.K.default, smoothing: float = SMOOTHING.default) -> None:
        self.n_neighbors = n_neighbors
        self.smoothing = smoothing

    def _learn(self, counts: Sparse, labels: Bools) -> None:
        smoothing = SMOOTHING.check(self.smoothing)
        # Training rows by whether they have a label, by the label, and by how many neighbors have it.
        shape = (2, labels.shape[1], self.n_neighbors_ + 1)
        cells = np.ravel_multi_index((labels, np.arange(shape[1]), counts.astype(int).toarray()), shape)
        tallies = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
        totals = tallies.sum(axis=2, keepdims=True)
        priors = (smoothing + totals) / (2 * smoothing + len(labels))
        absent, present = priors * (smoothing + tallies) / (smoothing * shape[2] + totals)
        self.posteriors_ = present / (present + absent)

    def _probabilities(self, counts: Sparse) -> Floats:
        return self.posteriors_[np.arange(counts.shape[1]), counts.astype(int).toarray()]


def _scores(setup: Setup, rows: Ints) -> Floats:
    model = MLKNN(setup[inputs.K], setup[SMOOTHING]).fit(*known_rows(setup))
    return model.predict_proba(inputs.row_features(setup)[rows])


METHOD = Method(
    name="mlknn",
    title="ML-KNN",
    summary="Counts each label among the k nearest known nodes, and applies Bayes' rule to the count.",
    parameters=(inputs.K, SMOOTHING, *inputs.ROW_FEATURE_PARAMETERS),
    scores=_scores,
    gives_probabilities=True,
)
