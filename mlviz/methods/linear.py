"""Linear models of labels: logits from features, and probabilities from logits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Sparse
from mlviz.core.parallel import imap, one_blas_thread
from mlviz.core.parameters import Parameter
from mlviz.methods.explanation import Evidence, Explanation, Line, Sheet, Terms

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

    def sheet(self, text: str, terms: Terms, heading: str = "Value × weight of", note_heading: str = "") -> Sheet:
        """The arithmetic for a node whose features and weights multiply to these `terms`."""
        total = terms.values.sum(axis=0)
        rows: list[Line | Terms] = [
            terms,
            Line("Intercept", self.intercept),
            Line("Logit", total + self.intercept),
            Line("Probability", self.probabilities(total), strong=True),
        ]
        link = "A softmax" if self.is_exclusive else "The logistic function"
        return Sheet(f"{text} {link} turns the sum into a probability.", heading, rows, note_heading)

    def terms(self, row: Sparse) -> Floats:
        """One row's nonzero features × labels."""
        return row.data[:, None] * self.weights[row.indices]

    def explanation(self, text: str, evidence: Sequence[Evidence]) -> Explanation:
        """From evidence in logits. The explanation's own has it as shares of the change in probability."""
        terms = Evidence.as_terms(evidence, len(self.intercept))
        total = terms.values.sum(axis=0)
        start, scores = self.probabilities(0 * total), self.probabilities(total)
        # A softmax does not notice what all labels gain alike.
        centered = terms.values - (terms.values @ (start + scores) / 2)[:, None] * self.is_exclusive
        rise = centered.sum(axis=0)
        gain = np.divide(scores - start, rise, out=start * (1 - start), where=np.abs(rise) > 1e-9)
        shares = [replace(each, parts=parts * gain) for each, parts in zip(evidence, centered, strict=True)]
        return Explanation(scores, [self.sheet(text, terms)], evidence=shares)


def logistic_regression(rows: Sparse, labels: Bools, is_exclusive: bool, penalty: float) -> LinearModel:
    """One multinomial regression for classes, and otherwise one regression for each label."""
    weights, intercept = np.zeros((rows.shape[1], labels.shape[1])), np.where(labels.any(axis=0), CERTAIN, -CERTAIN)
    varying = np.flatnonzero(labels.any(axis=0) & ~labels.all(axis=0))

    # A text's vocabulary is mostly absent from the training rows, and its weights stay zero.
    used = np.unique(rows.indices)
    rows = rows[:, used]

    def fit_label(has_label: Bools) -> LogisticRegression:
        # liblinear runs without the GIL. It penalizes the intercept too, but at this scaling hardly at all.
        options = {"solver": "liblinear", "intercept_scaling": 30, "tol": 1e-5, "random_state": 0}
        return LogisticRegression(C=1 / penalty, max_iter=1000, **options).fit(rows, has_label)

    if not rows.shape[1]:
        shares = labels[:, varying].mean(axis=0)
        intercept[varying] = np.log(shares if is_exclusive else shares / (1 - shares))
    elif is_exclusive and len(varying):
        with one_blas_thread():
            model = LogisticRegression(C=1 / penalty, max_iter=1000).fit(rows, labels.argmax(axis=1))
        # For two classes, scikit-learn gives only the second's lead.
        halves = np.array([-0.5, 0.5]) if len(varying) == 2 else 1
        weights[np.ix_(used, varying)], intercept[varying] = model.coef_.T * halves, model.intercept_ * halves
    else:
        models = progress.tracked(
            imap(fit_label, labels.T[varying]), len(varying), "Fitting a regression for each label"
        )
        for label, model in zip(varying, models, strict=True):
            weights[used, label], intercept[label] = model.coef_[0], model.intercept_[0]
    return LinearModel(weights, intercept, is_exclusive)
