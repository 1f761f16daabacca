"""Linear models of labels: logits from features, and probabilities from logits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Sparse
from mlviz.core.parallel import imap, one_blas_thread
from mlviz.core.parameters import Parameter
from mlviz.methods.explanation import Evidence, Explanation, Line, Sheet, Terms

PENALTY = Parameter(
    "penalty",
    "Penalty",
    0.1,
    "How firmly a logistic regression holds its weights near zero.",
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


def logistic_regression(
    rows: Sparse | Sequence[Sparse], labels: Bools, is_exclusive: bool, penalty: float
) -> LinearModel:
    """One multinomial regression for classes, and otherwise one regression for each label.

    `rows` may be the factors of a product that is too large to multiply out, which scikit-learn cannot take.
    """
    factors, used = [], np.arange(len(labels))
    for factor in rows if isinstance(rows, Sequence) else [rows]:
        # A text's vocabulary is mostly absent from the training rows, and its weights stay zero.
        part = factor[used]
        used = np.unique(part.indices)
        factors.append(part[:, used])
    weights, intercept = np.zeros((factor.shape[1], labels.shape[1])), np.where(labels.any(axis=0), CERTAIN, -CERTAIN)
    varying = np.flatnonzero(labels.any(axis=0) & ~labels.all(axis=0))
    groups = [varying] if is_exclusive and len(varying) else list(varying[:, None])
    if is_exclusive and len(varying) == 2:
        penalty *= 2  # each class has half of the lead, so that this equals a regression of yes or no
    fits = imap(lambda group: _fit(factors, labels[:, group], is_exclusive, penalty), groups)
    with one_blas_thread():
        for group, fit in zip(groups, progress.tracked(fits, len(groups), "Fitting the regressions"), strict=True):
            weights[np.ix_(used, group)], intercept[group] = fit[:-1], fit[-1]
    return LinearModel(weights, intercept, is_exclusive)


def _fit(factors: Sequence[Sparse], labels: Bools, is_exclusive: bool, penalty: float) -> Floats:
    """The weights, and in the last row the intercepts, which have no penalty."""
    shape, transposed = (factors[-1].shape[1] + 1, labels.shape[1]), [factor.T for factor in factors]
    chances_at: list[Floats] = []

    def logits(flat: Floats) -> Floats:
        progress.checkpoint()
        weights = flat.reshape(shape)
        return reduce(lambda right, factor: factor @ right, reversed(factors), weights[:-1]) + weights[-1]

    def gradient(errors: Floats, flat: Floats) -> Floats:
        slopes = reduce(lambda right, factor: factor @ right, transposed, errors)
        return np.vstack([slopes + penalty * flat.reshape(shape)[:-1], errors.sum(axis=0)]).ravel()

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        sums = logits(flat)
        totals = logsumexp(sums, axis=1, keepdims=True) if is_exclusive else np.logaddexp(0, sums)
        chances_at[:] = flat.copy(), np.exp(sums - totals)
        loss = totals.sum() - sums[labels].sum() + penalty / 2 * np.square(flat[: -shape[1]]).sum()
        return loss, gradient(chances_at[1] - labels, flat)

    def hessian_times(flat: Floats, direction: Floats) -> Floats:
        if not np.array_equal(flat, chances_at[0]):
            loss_and_gradient(flat)
        chances = chances_at[1]
        change = chances * logits(direction)
        return gradient(change - chances * (change.sum(axis=1, keepdims=True) if is_exclusive else change), direction)

    start, shares = np.zeros(shape), labels.mean(axis=0)
    start[-1] = np.log(shares if is_exclusive else shares / (1 - shares))
    options = {"gtol": 1e-4 * len(labels) ** 0.5, "maxiter": 200, "initial_trust_radius": 10}
    best = minimize(
        loss_and_gradient, start.ravel(), jac=True, hessp=hessian_times, method="trust-ncg", options=options
    )
    return best.x.reshape(shape)
