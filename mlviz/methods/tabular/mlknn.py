"""ML-KNN: Bayes' rule on how many of the k nearest rows have a label."""

import numpy as np

from mlviz.core.arrays import Bools, Floats, Sparse
from mlviz.methods import inputs
from mlviz.methods.linear import SMOOTHING
from mlviz.methods.tabular.neighbor_counts import NeighborCountClassifier


class MLKNN(NeighborCountClassifier):
    """Give each label its posterior probability, given how many of the nearest rows have it.

    Zhang and Zhou, "ML-KNN: A lazy learning approach to multi-label learning", 2007.

    Args:
        n_neighbors: How many nearest rows count.
        smoothing: What is added to every count.

    >>> X, Y = [[0], [1], [2], [8], [9], [10]], [[1, 0]] * 3 + [[0, 1]] * 3
    >>> MLKNN(n_neighbors=2).fit(X, Y).predict_proba([[3]])
    array([[0.8, 0.2]])
    """

    title = "ML-KNN"
    full_title = "multi-label k nearest neighbors"
    summary = "Counts each label among the k nearest known nodes, and applies Bayes' rule to the count."
    parameters = (inputs.K, SMOOTHING, *inputs.ROW_FEATURE_PARAMETERS)
    learned_names = ("posteriors_",)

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
