"""From signals to probabilities: a fixed first guess, and two learned corrections.

The first correction looks at one label at a time. The second also sees the node's other labels.
Constant factors on inputs bring them to one scale, since they share one penalty.
"""

from typing import Self

import numpy as np
from scipy.special import expit, logit

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.methods.blend.evidence import NEIGHBORS
from mlviz.methods.blend.logistic import corrected, fit_weights

# The first guess, which is all that a handful of known nodes leave. Ridge signals come shrunk already.
TRUST_IN_FREQUENCY, TRUST_IN_VOTES, TRUST_IN_RIDGES = 0.6, 0.7, 2.0
# One threshold over all labels seldom passes a rare one. This share of a label's rarity, in logits,
# is handed back to it, which raises Macro-F1 and costs next to nothing in log loss.
RARE_LABEL_BONUS = 0.1


def smoothed_frequencies(data: Dataset) -> Floats:
    """Label frequencies, drawn toward their mean by half a node each, so that none is 0 or 1."""
    counts, n_known = data.labels[data.known].sum(axis=0), data.known.sum()
    mean = (counts.sum() + 1) / ((n_known + 1) * data.n_labels + 1)
    return ((counts + 0.5) / (n_known + 0.5 / mean)).clip(1e-6, 1 - 1e-6).astype(np.float32)


class Stack:
    """Takes signals × nodes × labels and each node's centered log degree."""

    def __init__(self, frequencies: Floats, sources: Ints) -> None:
        self.frequencies, self.variances = frequencies, frequencies * (1 - frequencies)
        self.typical_logit = logit(frequencies.mean())
        self.commonness = logit(frequencies) - self.typical_logit
        is_vote = sources == NEIGHBORS
        trust = np.where(is_vote, TRUST_IN_VOTES / is_vote.sum(), TRUST_IN_RIDGES / (~is_vote).sum())
        self.trust = trust.astype(np.float32)

    def fit(self, signals: Floats, degrees: Floats, labels: Bools) -> Self:
        progress.report("Weighing the evidence", 0)
        logits, inputs = self._first_guess(signals, degrees)
        self.first_weights_ = fit_weights(inputs, logits, labels, self.commonness / 2)
        logits = corrected(logits, inputs, self.first_weights_)

        progress.report("Weighing the evidence", 0.5)
        given = labels.astype(np.float32)
        pairs, counts = given.T @ given, given.sum(axis=0) + 2
        np.fill_diagonal(pairs, 0)
        self.implications_ = pairs / counts[:, None]
        # A training node must not count toward the pairs that it is judged by.
        votes = expit(logits) / (counts - given)
        implied = votes @ pairs - given * ((votes * given).sum(axis=1, keepdims=True) - votes)
        inputs = self._with_other_labels(inputs, logits, implied - self.frequencies @ self.implications_)
        self.second_weights_ = fit_weights(inputs, logits, labels, self.commonness / 2)
        return self

    def probabilities(self, signals: Floats, degrees: Floats, co_occurrence: bool = True) -> Floats:
        logits, inputs = self._first_guess(signals, degrees)
        logits = corrected(logits, inputs, self.first_weights_)
        implied = co_occurrence * (expit(logits) - self.frequencies) @ self.implications_
        logits = corrected(logits, self._with_other_labels(inputs, logits, implied), self.second_weights_)
        rarity = np.average(self.commonness, weights=self.variances) - self.commonness
        return expit(logits + RARE_LABEL_BONUS * rarity)

    def _first_guess(self, signals: Floats, degrees: Floats) -> tuple[Floats, Floats]:
        """Logits, and the inputs that may correct them."""
        # About the change in logit that a signal stands for, but defined beyond probabilities 0 and 1.
        lifts = np.arcsinh(signals / (self.variances + 0.01))
        logits = self.typical_logit + TRUST_IN_FREQUENCY * self.commonness + np.tensordot(self.trust, lifts, 1)
        ones = np.ones_like(logits)
        standardized = signals * (2 / np.sqrt(self.variances + 0.001))
        return logits, np.concatenate([lifts, 4 * signals, standardized, [ones, ones * degrees[:, None]]])

    def _with_other_labels(self, inputs: Floats, logits: Floats, implied: Floats) -> Floats:
        """Add how each label stands among the node's others, and how much they imply it."""
        chances = expit(logits) + 1e-6
        total = chances.sum(axis=1, keepdims=True)
        surplus = np.broadcast_to(np.log(total / self.frequencies.sum()), logits.shape)
        standing = [logits / 2, 4 * chances, 4 * chances / total, 2 * surplus]
        return np.concatenate([inputs, standing, [4 * implied, implied / (self.frequencies + 0.02)]])
