"""Correcting predictions for labels that are rarer or commoner among the unknown nodes than among the known ones."""

import json
from collections.abc import Mapping
from dataclasses import replace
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
    """Scale each label's odds so that its mean score is its expected share, and give it to that share of the rows.

    This is the correction of Saerens, Latinne and Decaestecker (2002), with the factors fitted to the shares.
    """
    shares = expected_shares(setup)
    if not len(given := np.flatnonzero(~np.isnan(shares))):
        return decision
    scores = decision.scores / max(decision.scores.max(), 1)
    if gives_classes(setup):
        scores = _with_means(scores, _filled(shares, scores.mean(axis=0) + LEAST_SCORE))
        return replace(decision, scores=scores, labels=_classes(scores, shares), cutoff=None)
    labels = decision.labels.copy()
    for label in given:
        both = np.column_stack([scores[:, label], 1 - scores[:, label]])
        scores[:, label] = column = _with_means(both, np.array([shares[label], 1 - shares[label]]))[:, 0]
        least = threshold_passing(column, round(shares[label] * len(column)))
        labels[:, label] = column >= (setup[THRESHOLD] if setup[DECISION] == "threshold" else least)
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


def _with_means(scores: Floats, means: Floats) -> Floats:
    scores, factors = scores + LEAST_SCORE, np.ones_like(means)
    for _ in range(MOST_ROUNDS):
        reached = factors * ((1 / (scores @ factors)) @ scores) / len(scores)
        if np.allclose(reached, means, rtol=1e-3, atol=1e-9):
            break
        factors = normalize_rows(factors * (means + 1e-12) / reached)
    return normalize_rows(scores * factors)


def _classes(scores: Floats, shares: Floats) -> Bools:
    """From the rarest on, each class with a share takes its likeliest rows. The others compete for what is left."""
    order, classes = np.argsort(shares), np.full(len(scores), -1)
    n_with_quota = min(np.count_nonzero(~np.isnan(shares)), len(shares) - 1)
    for label in order[:n_with_quota]:
        rows = np.flatnonzero(classes < 0)
        least = threshold_passing(scores[rows, label], round(shares[label] * len(scores)))
        classes[rows[scores[rows, label] >= least]] = label
    others = order[n_with_quota:]
    return np.where(classes < 0, others[scores[:, others].argmax(axis=1)], classes)[:, None] == np.arange(len(shares))
