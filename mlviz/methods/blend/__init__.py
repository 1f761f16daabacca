"""Blend: learns from the known nodes how far to trust each source of evidence. See docs/blend.md."""

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import Setup
from mlviz.methods.base import Method
from mlviz.methods.blend.descriptions import PARAMETERS
from mlviz.methods.blend.explanation import Sources, sources
from mlviz.methods.blend.model import fitted

__all__ = ["METHOD", "Sources", "sources"]


def _scores(setup: Setup, rows: Ints) -> Floats:
    if not setup.data.n_labels:
        return np.zeros((len(rows), 0))
    return fitted(setup).probabilities[rows].astype(float)


METHOD = Method(
    "blend",
    "Blend",
    "Learns how far to trust neighbors, place in the network and attributes, and gives probabilities.",
    PARAMETERS,
    _scores,
    gives_probabilities=True,
)
