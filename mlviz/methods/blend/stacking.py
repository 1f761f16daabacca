"""From signals to probabilities: a fixed first guess, and two learned corrections.

The first correction looks at one label at a time. The second also sees the node's other labels.
Constant factors on inputs bring them to one scale, since they share one penalty.
"""

from collections.abc import Mapping
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.methods.blend.logistic import corrected, fit_weights

TRUST_IN_FREQUENCY = 0.6
FEW_KNOWN = 50  # with far fewer, evidence is mostly noise, and the labels' frequencies count twice as much
# One threshold over all labels seldom passes a rare one. This share of a label's rarity, in logits,
# is handed back to it, which raises Macro-F1 and costs next to nothing in log loss.
RARE_LABEL_BONUS = 0.1
_STORED = "frequencies", "trust", "trust_in_frequency", "first_weights_", "second_weights_", "standing_weights_"


def smoothed_frequencies(data: Dataset) -> Floats:
    """Label frequencies, drawn toward their mean by at least half a node each, so that none is 0 or 1."""
    counts, n_known = data.answers.counts
    mean = (counts.sum() + 1) / (n_known.sum() + data.n_labels + 1)
    added = max(_nodes_of_prior(counts), 0.5) if data.is_single_label else 0.5
    return ((counts + added) / (n_known + added / mean)).clip(1e-6, 1 - 1e-6).astype(np.float32)


def _nodes_of_prior(counts: Ints) -> float:
    """Classes whose counts differ no more than by chance are taken to be about equally common (empirical Bayes)."""
    beyond_chance = max(counts.var() - counts.mean(), counts.mean() / 20)
    return float(counts.mean() ** 2 / beyond_chance)


class Stack:
    """Takes signals × nodes × labels and each node's centered log degree."""

    def __init__(self, frequencies: Floats, trust: Floats, n_known: int) -> None:
        self.trust_in_frequency = TRUST_IN_FREQUENCY * (1 + FEW_KNOWN / (FEW_KNOWN + n_known))
        # Corrections that are learned from a few nodes are largely chance.
        self.trust_in_corrections = n_known / (FEW_KNOWN + n_known)
        self.frequencies, self.variances = frequencies, frequencies * (1 - frequencies)
        self.typical_logit = logit(frequencies.mean())
        self.commonness = logit(frequencies) - self.typical_logit
        self.rarity = np.average(self.commonness, weights=self.variances) - self.commonness
        self.trust = trust.astype(np.float32)

    def fit(self, signals: Floats, degrees: Floats, labels: Bools | Floats, counted: Bools | None = None) -> Self:
        """Learn from the `counted` pairs, or from all. `labels` may be probabilities."""
        progress.report("Weighing the evidence", 0)
        logits, inputs = self._first_guess(signals, degrees)
        self.first_weights_ = self._correction(inputs, logits, labels, counted)
        logits = corrected(logits, inputs, self.first_weights_)
        errors = np.square(expit(logits) - labels)[slice(None) if counted is None else counted]
        self.error_ = float(errors.mean() if errors.size else self.variances.mean())
        progress.report("Weighing the evidence", 0.5)

        given = (labels > 0.5).astype(np.float32)
        marks = sparse.csr_array(given)
        counts = given.sum(axis=0) + 2
        pairs = marks.T @ marks - sparse.diags_array(counts - 2)
        self.implications_ = sparse.diags_array(1 / counts) @ pairs
        # A training node must not count toward the pairs that it is judged by.
        votes = expit(logits) / (counts - given)
        implied = votes @ pairs - given * ((votes * given).sum(axis=1, keepdims=True) - votes)
        standing = self._standing(logits, logits, implied - self.frequencies @ self.implications_)
        weights = self._correction(np.concatenate([inputs, standing]), logits, labels, counted)
        self.second_weights_, self.standing_weights_ = np.split(weights, [len(inputs)])
        return self

    def own_logits(self, signals: Floats, degrees: Floats, labels: slice = slice(None)) -> tuple[Floats, Floats]:
        """For some labels: the logits after the first correction, and the part of the second that needs no other."""
        logits, inputs = self._first_guess(signals, degrees, labels)
        first = corrected(logits, inputs, self.first_weights_[:, labels])
        return first, corrected(0.0, inputs, self.second_weights_[:, labels])

    def final_logits(self, first: Floats, extra: Floats, others: Floats | None = None) -> Floats:
        """From `own_logits` of all labels. Each label sees the `others` as they are in `first`, unless given."""
        others = first if others is None else others
        standing = self._standing(first, others, (expit(others) - self.frequencies) @ self.implications_)
        return corrected(first + extra, standing, self.standing_weights_) + RARE_LABEL_BONUS * self.rarity

    def gains(self, signals: Floats, degree: float) -> tuple[Floats, Floats, Floats]:
        """From one node's signals × labels.

        Its probabilities without evidence, their gain for each unit of each signal, and the part of the other labels.
        """
        n_signals = len(signals)
        # As nodes: silence, each signal alone, and all of them.
        is_on = np.column_stack([np.zeros(n_signals), np.eye(n_signals), np.ones(n_signals)])
        first, extra = self.own_logits(is_on[:, :, None] * signals[:, None], np.full(n_signals + 2, degree))
        silent, heard = self.final_logits(first[[0, -1]], extra[[0, -1]])
        alone = self.final_logits(first[[-1]], extra[[-1]], others=first[[0]])[0]
        slope = _ratio(alone - silent - (extra[-1] - extra[0]), first[-1] - first[0], 1)
        by_signal = slope * (first[1:-1] - first[0]) + extra[1:-1] - extra[0]
        start = expit(silent)
        steepness = _ratio(expit(heard) - start, heard - silent, start * (1 - start))
        return start, steepness * _ratio(by_signal, signals, 0), steepness * (heard - alone)

    def as_arrays(self) -> dict[str, np.ndarray]:
        """All that it has learned, for `from_arrays`."""
        implications = sparse.coo_array(self.implications_)
        arrays = {name: np.asarray(getattr(self, name)) for name in _STORED}
        return arrays | {"implications": implications.data, "implied_pairs": np.array(implications.coords)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        stack = cls(arrays["frequencies"], arrays["trust"], 0)
        vars(stack).update({name: arrays[name] for name in _STORED})
        shape = (len(stack.frequencies),) * 2
        stack.implications_ = sparse.csr_array((arrays["implications"], tuple(arrays["implied_pairs"])), shape)
        return stack

    def _correction(self, inputs: Floats, logits: Floats, labels: Bools | Floats, counted: Bools | None) -> Floats:
        return self.trust_in_corrections * fit_weights(inputs, logits, labels, self.commonness / 2, counted)

    def _first_guess(self, signals: Floats, degrees: Floats, labels: slice = slice(None)) -> tuple[Floats, Floats]:
        """Logits, and the inputs that may correct them."""
        variances, commonness = self.variances[labels], self.commonness[labels]
        # About the change in logit that a signal stands for, but defined beyond probabilities 0 and 1.
        lifts = np.arcsinh(signals / (variances + 0.01))
        logits = self.typical_logit + self.trust_in_frequency * commonness + np.tensordot(self.trust, lifts, 1)
        ones = np.ones_like(logits)
        standardized = signals * (2 / np.sqrt(variances + 0.001))
        return logits, np.concatenate(
            [lifts, lifts * degrees[:, None] / 2, 4 * signals, standardized, [ones, ones * degrees[:, None]]]
        )

    def _standing(self, logits: Floats, others: Floats, implied: Floats) -> Floats:
        """How each label stands among the node's others, and how much they imply it."""
        chances, total = expit(logits) + 1e-6, (expit(others) + 1e-6).sum(axis=1, keepdims=True)
        share = chances / (total + (expit(logits) - expit(others)))
        surplus = np.broadcast_to(np.log(total / self.frequencies.sum()), logits.shape)
        by_others = 2 * surplus, 4 * implied, implied / (self.frequencies + 0.02)
        return np.stack([logits / 2, 4 * chances, 4 * share, *by_others])


def _ratio(rise: Floats, run: Floats, if_level: Floats | float) -> Floats:
    is_level = np.abs(run) < 1e-9
    return np.where(is_level, if_level, rise / np.where(is_level, 1, run))
