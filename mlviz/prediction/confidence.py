"""How sure a method is of a node's labels, and how often it is right when that sure."""

from dataclasses import dataclass

import numpy as np

from mlviz.core.arrays import Bools, Floats


def confidence(labels: Bools, scores: Floats, reached: Bools) -> Floats:
    """The score of each row's weakest label. A row without labels has 1 less its best score, an unreached one 0.

    >>> confidence(np.array([[1, 1], [0, 0]], bool), np.array([[0.9, 0.6], [0.25, 0.1]]), np.array([True, True]))
    array([0.6 , 0.75])
    """
    weakest = scores.min(axis=1, where=labels, initial=1)
    return np.where(labels.any(axis=1), weakest, 1 - scores.max(axis=1, initial=0).clip(max=1)) * reached


def confidence_in_open(labels: Bools, scores: Floats, reached: Bools, is_answered: Bools) -> Floats:
    """`confidence` in the labels that are predicted. What is known, a refused label above all, has no part in it."""
    return confidence(labels & ~is_answered, scores * ~is_answered, reached)


@dataclass(frozen=True)
class Precision:
    share: float
    """Of the predicted labels, those that were right."""
    n_nodes: int


def precision(truth: Bools, predicted: Bools) -> Precision | None:
    return Precision((truth & predicted).sum() / predicted.sum(), len(truth)) if predicted.any() else None
