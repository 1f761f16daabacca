"""IBLR-ML: logistic regression on the labels of the k nearest rows."""

import numpy as np
from scipy.special import expit, logit

from mlviz.core.arrays import Bools, Floats, Sparse, as_csr
from mlviz.core.parameters import Parameter
from mlviz.methods import inputs
from mlviz.methods.linear import logistic_regression
from mlviz.methods.tabular.neighbor_counts import NeighborCountClassifier

RIDGE = Parameter(
    "ridge",
    "Ridge penalty",
    1.0,
    "How firmly IBLR-ML holds its coefficients near zero.",
    low=1e-6,
    high=1e6,
    stops=(0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
)


class IBLR(NeighborCountClassifier):
    """Predict each label by logistic regression on every label's share among the nearest rows.

    The paper fits without a penalty, which has no solution where the shares separate a rare label.

    Cheng and Hüllermeier, "Combining instance-based learning and logistic regression for multilabel
    classification", 2009.

    Args:
        n_neighbors: How many nearest rows count.
        ridge: Half of it times the coefficients' squared length is added to the summed log loss.

    >>> X, Y = [[0], [1], [2], [8], [9], [10]], [[1, 0]] * 3 + [[0, 1]] * 3
    >>> IBLR(n_neighbors=2).fit(X, Y).predict([[3], [7]])
    array([[1, 0],
           [0, 1]])
    """

    title = "IBLR-ML"
    full_title = "instance-based logistic regression"
    summary = "Feeds the labels of the k nearest known nodes to one logistic regression for each label."
    parameters = (inputs.K, RIDGE, *inputs.ROW_FEATURE_PARAMETERS)
    learned_names = ("intercept_", "coef_")

    def __init__(self, n_neighbors: int = inputs.K.default, ridge: float = RIDGE.default) -> None:
        self.n_neighbors = n_neighbors
        self.ridge = ridge

    def _learn(self, counts: Sparse, labels: Bools) -> None:
        model = logistic_regression(self._shares(counts), labels, False, RIDGE.check(self.ridge))
        positives, n_rows = labels.sum(axis=0), len(labels)
        # A label that all rows have, or none, allows no regression and keeps its smoothed frequency.
        is_varying = (positives > 0) & (positives < n_rows)
        self.intercept_ = np.where(is_varying, model.intercept, logit((positives + 0.5) / (n_rows + 1)))
        self.coef_ = model.weights.T

    def _probabilities(self, counts: Sparse) -> Floats:
        return expit(self._shares(counts) @ self.coef_.T + self.intercept_)

    def _shares(self, counts: Sparse) -> Sparse:
        return as_csr(counts / max(self.n_neighbors_, 1))
