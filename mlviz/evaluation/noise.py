"""Whether a difference between two methods on the same test nodes is more than noise."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from scipy import special

from mlviz.core.arrays import Floats
from mlviz.evaluation.metrics import Metric

SIGNIFICANCE = 0.05
N_PARTS = 10

Parts: TypeAlias = Sequence[Mapping[str, float]]
"""The metrics on disjoint parts of one split's test nodes. Their spread stands in for that of folds."""


def paired_p_value(differences: Floats) -> float:
    """A two-sided paired t-test over folds, with Nadeau and Bengio's (2003) wider variance.

    Folds share training nodes, so the plain test would call too many leads real.
    """
    n_folds = len(differences)
    if n_folds < 2:
        return 1.0
    if differences[0] and np.allclose(differences, differences[0]):
        return 2 * 0.5**n_folds  # the sign test, since a few small folds can agree exactly by chance
    variance = differences.var(ddof=1) * (1 / n_folds + 1 / (n_folds - 1))
    return _p_value(differences.mean(), variance, n_folds - 1)


def one_split_p_value(margin: float, first: Parts, second: Parts, metric: Metric) -> float:
    """A two-sided paired t-test of a margin on one split, by the method of batch means."""
    differences = np.array([one[metric.name] - other[metric.name] for one, other in zip(first, second, strict=False)])
    n_parts = len(differences)
    if n_parts < 2 or not differences.any():
        return 1.0
    return _p_value(margin, differences.var(ddof=1) / n_parts, n_parts - 1)


def _p_value(margin: float, variance: float, degrees_of_freedom: int) -> float:
    if not variance:
        return 0.0 if margin else 1.0
    return float(2 * special.stdtr(degrees_of_freedom, -abs(margin) / np.sqrt(variance)))


def leaders(values: Sequence[float], parts: Sequence[Parts], metric: Metric) -> list[bool]:
    """Of several methods on one split, the best and those within noise of it. None, if that would be all."""
    best = int(np.argmax([metric.merit(value) for value in values]))
    level = [
        metric.text(value) == metric.text(values[best])
        or one_split_p_value(values[best] - value, parts[best], own, metric) >= SIGNIFICANCE
        for value, own in zip(values, parts, strict=True)
    ]
    return [False] * len(level) if all(level) else level
