"""Correcting predictions for labels that are rarer or commoner among the unknown nodes than among the known ones."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlviz.core.arrays import Bools, Floats, normalize_rows
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.hierarchy import raise_parents
from mlviz.core.parameters import Parameter, Setup
from mlviz.core.wording import check_text, listed
from mlviz.evaluation.cardinality import threshold_passing
from mlviz.evaluation.decisions import DECISION, THRESHOLD, Decision, gives_classes

LEAST_SCORE = 1e-4  # no factor would move a score of exactly 0 or 1
MOST_ROUNDS = 200


class _Shares(Parameter[str]):
    def check(self, value: Any) -> str:
        """From a mapping, JSON, or text such as "fraud=5%, spam=0.2", to JSON."""
        try:
            if not isinstance(given := value, Mapping):
                pairs = (each.strip().rsplit("=", 1) for each in value.split(",") if each.strip())
                given = json.loads(value) if value.startswith("{") else dict(pairs)
            texts = {str(name).strip(): str(share).strip() for name, share in given.items()}
            check_text(texts)
            shares = {name: float(text.rstrip("%")) / (100 if "%" in text else 1) for name, text in texts.items()}
            if all(0 <= share <= 1 for share in shares.values()):
                return json.dumps(shares, ensure_ascii=False, sort_keys=True) if shares else ""
        except (AttributeError, ValueError):
            pass
        raise DataError(f"shares must give labels a share from 0 to 1, as in fraud=0.05 or fraud=5%, not {value!r}.")


SHARES = _Shares(
    "shares",
    "Expected shares",
    "",
    "The share of the unknown nodes that you expect to have a label, as in fraud=5%. Predictions are corrected for it.",
    stops=("",),
    suited_default=lambda setup: "",  # so that it is dropped with the data that it was given for
)


def named_shares(setup: Setup) -> dict[str, float]:
    return json.loads(setup[SHARES] or "{}")


def check_share_names(setup: Setup) -> None:
    names = setup.data.label_names
    if strange := [name for name in named_shares(setup) if name not in names]:
        raise DataError(f"shares names {listed(strange)}, but the labels are {listed(names, 8)}.")


def expected_shares(setup: Setup) -> Floats:
    """For each label, or NaN where none is given."""
    named = named_shares(setup)
    shares = np.array([named.get(name, np.nan) for name in setup.data.label_names])
    if gives_classes(setup) and (total := np.nansum(shares)) > 1.02:
        raise DataError(f"Each node has one label, but the expected shares add up to {total:.0%}. Lower some.")
    return shares


def corrected(decision: Decision, setup: Setup) -> Decision:
    """With the `Correction` for these very rows, if any share is given."""
    correction = Correction.of(decision, setup)
    return correction.applied(decision, setup) if correction else decision


@dataclass(frozen=True)
class Correction:
    """Scales each label's odds so that its mean score is its expected share, and gives it to that share of the rows.

    This is the correction of Saerens, Latinne and Decaestecker (2002), with the factors fitted to the shares.
    """

    top: Floats
    """The score that counts as certain."""
    factors: Floats
    """For each class, or for each label and its absence."""
    least: Floats
    """For each label, the corrected score from which a row gets it. NaN where no share decides."""

    @classmethod
    def of(cls, decision: Decision, setup: Setup) -> "Correction | None":
        shares = expected_shares(setup)
        if np.isnan(shares).all():
            return None
        top = np.array(max(decision.scores.max(), 1))
        scores = decision.scores / top
        if gives_classes(setup):
            factors = _factors(scores, _filled(shares, scores.mean(axis=0) + LEAST_SCORE))
            return cls(top, factors, _least_of_classes(_scaled(scores, factors), shares))
        factors, least = np.ones((len(shares), 2)), np.full(len(shares), np.nan)
        for label in np.flatnonzero(~np.isnan(shares)):
            both = _with_absence(scores[:, label])
            factors[label] = _factors(both, np.array([shares[label], 1 - shares[label]]))
            by_share = threshold_passing(_scaled(both, factors[label])[:, 0], round(shares[label] * len(scores)))
            least[label] = setup[THRESHOLD] if setup[DECISION] == "threshold" else by_share
        return cls(top, factors, least)

    def applied(self, decision: Decision, setup: Setup) -> Decision:
        """To any rows, each by itself."""
        scores = (decision.scores / self.top).clip(max=1)
        if gives_classes(setup):
            scores = _scaled(scores, self.factors)
            return replace(
                decision, scores=scores, labels=_classes(scores, expected_shares(setup), self.least), cutoff=None
            )
        labels = decision.labels.copy()
        for label in np.flatnonzero(~np.isnan(self.least)):
            scores[:, label] = _scaled(_with_absence(scores[:, label]), self.factors[label])[:, 0]
            labels[:, label] = scores[:, label] >= self.least[label]
        scores, labels = (raise_parents(each, setup.data.parent_pairs) for each in (scores, labels))
        return replace(decision, scores=scores, labels=labels, cutoff=None)


def share_weights(data: Dataset, labels: Bools, shares: Floats) -> Floats:
    """Weights under which these known nodes' `labels` have about the expected shares."""
    known = labels.mean(axis=0).clip(LEAST_SCORE, 1 - LEAST_SCORE)
    if data.is_single_label:
        return labels @ (_filled(shares, known) / known)
    return np.nanprod(np.where(labels, shares / known, (1 - shares) / (1 - known)), axis=1)


def _filled(shares: Floats, usual: Floats) -> Floats:
    """Shares of classes that add up to 1. The classes without one divide the rest as `usual` does."""
    rest = normalize_rows(np.isnan(shares) * usual) * max(1 - float(np.nansum(shares)), 0)
    return normalize_rows(np.where(np.isnan(shares), rest, shares) + 1e-12)


def _factors(scores: Floats, means: Floats) -> Floats:
    scores, factors = scores + LEAST_SCORE, np.ones_like(means)
    for _ in range(MOST_ROUNDS):
        reached = factors * ((1 / (scores @ factors)) @ scores) / len(scores)
        if np.allclose(reached, means, rtol=1e-3, atol=1e-9):
            break
        factors = normalize_rows(factors * (means + 1e-12) / reached)
    return factors


def _scaled(scores: Floats, factors: Floats) -> Floats:
    return normalize_rows((scores + LEAST_SCORE) * factors)


def _with_absence(scores: Floats) -> Floats:
    return np.column_stack([scores, 1 - scores])


def _least_of_classes(scores: Floats, shares: Floats) -> Floats:
    """From the rarest on, each class with a share takes its likeliest rows. One class at least takes none."""
    least, is_free = np.full(len(shares), np.nan), np.ones(len(scores), bool)
    n_with_quota = min(np.count_nonzero(~np.isnan(shares)), len(shares) - 1)
    for label in np.argsort(shares)[:n_with_quota]:
        least[label] = threshold_passing(scores[is_free, label], round(shares[label] * len(scores)))
        is_free &= scores[:, label] < least[label]
    return least


def _classes(scores: Floats, shares: Floats, least: Floats) -> Bools:
    """A row gets the rarest class whose `least` it reaches. The other classes compete for the rows that are left."""
    order = np.argsort(shares)
    others = order[np.isnan(least[order])]
    classes = others[scores[:, others].argmax(axis=1)]
    for label in order[::-1]:
        classes[scores[:, label] >= least[label]] = label
    return classes[:, None] == np.arange(len(shares))
