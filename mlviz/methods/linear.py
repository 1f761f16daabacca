"""Linear models of labels: logits from features, and probabilities from logits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse
from mlviz.core.parallel import imap
from mlviz.core.parameters import Parameter
from mlviz.methods.explanation import Explanation, Line, Sheet, Terms

PENALTY = Parameter(
    "penalty",
    "Penalty",
    0.1,
    "How firmly a logistic regression holds its weights near zero: 1/C in scikit-learn's terms.",
    low=1e-6,
    high=1e6,
    stops=(0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
)
SMOOTHING = Parameter(
    "smoothing",
    "Smoothing",
    1.0,
    "What ML-KNN and nBC add to every count, so that a case they have not seen is not impossible.",
    low=1e-6,
    high=1e6,
    stops=(0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
)
CERTAIN = 30.0  # the logit of a label that every training node has; its negative, of one that none has


@dataclass(frozen=True)
class LinearModel:
    weights: Floats
    """Features × labels."""
    intercept: Floats
    is_exclusive: bool
    """Whether the labels are classes, whose probabilities sum to 1."""

    def probabilities(self, weighted_sums: Floats) -> Floats:
        """From `features @ weights`."""
        logits = weighted_sums + self.intercept
        return softmax(logits, axis=-1) if self.is_exclusive else expit(logits)

    def sheet(self, text: str, features: Ints, values: Floats, names: Sequence[str]) -> Sheet:
        """The arithmetic for a node that has `values` at `features`."""
        terms = values[:, None] * self.weights[features]
        rows: list[Line | Terms] = [
            Terms("features", terms, headings=names, notes=values),
            Line("Intercept", self.intercept),
            Line("Logit", terms.sum(axis=0) + self.intercept),
            Line("Probability", self.probabilities(terms.sum(axis=0)), strong=True),
        ]
        link = "A softmax" if self.is_exclusive else "The logistic function"
        return Sheet(f"{text} {link} turns the sum into a probability.", "Value × weight of", rows, "value")

    def explanation(self, text: str, row: Sparse, names: Sequence[str]) -> Explanation:
        """For a node with this one row of features, whose nonzero ones have `names`."""
        return Explanation(self.probabilities(row @ self.weights)[0], [self.sheet(text, row.indices, row.data, names)])


def logistic_regression(rows: Matrix, labels: Bools, is_exclusive: bool, penalty: float) -> LinearModel:
    """One multinomial regression for classes, and otherwise one regression for each label."""
    weights, intercept = np.zeros((rows.shape[1], labels.shape[1])), np.where(labels.any(axis=0), CERTAIN, -CERTAIN)
    varying = np.flatnonzero(labels.any(axis=0) & ~labels.all(axis=0))

    def fit(targets: Matrix) -> LogisticRegression:
        return LogisticRegression(C=1 / penalty, max_iter=1000).fit(rows, targets)

    if not rows.shape[1]:
        shares = labels[:, varying].mean(axis=0)
        intercept[varying] = np.log(shares if is_exclusive else shares / (1 - shares))
    elif is_exclusive and len(varying):
        model = fit(labels.argmax(axis=1))
        # For two classes, scikit-learn gives only the second's lead.
        halves = np.array([-0.5, 0.5]) if len(varying) == 2 else 1
        weights[:, varying], intercept[varying] = model.coef_.T * halves, model.intercept_ * halves
    else:
        models = progress.tracked(imap(fit, labels.T[varying]), len(varying), "Fitting a regression for each label")
        for label, model in zip(varying, models, strict=True):
            weights[:, label], intercept[label] = model.coef_[0], model.intercept_[0]
    return LinearModel(weights, intercept, is_exclusive)
