"""Blend: learns from the known nodes how far to trust each source of evidence. See docs/blend.md."""

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import Setup
from mlviz.methods.base import Method
from mlviz.methods.blend import explanation
from mlviz.methods.blend.descriptions import PARAMETERS
from mlviz.methods.blend.model import fitted
from mlviz.methods.explanation import Explanation


class Blend(Method):
    """The best labels for most data, and the default of `mlviz.predict`.

    Args:
        **values: `seed`, and for a table, how its rows are linked: `graph`, `graph_lam`, `k` and `scaling`.

    >>> import mlviz
    >>> blend, prior = mlviz.evaluate(mlviz.load("karate"), [Blend(seed=1), "prior"], labeled=0.5, folds=2)
    >>> blend.mean("accuracy") > prior.mean("accuracy")
    True
    """

    summary = "Learns how far to trust neighbors, place in the network and attributes, and gives probabilities."
    parameters = PARAMETERS
    gives_probabilities = uses_attributes = True
    revision = 3

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        if not setup.data.n_labels:
            return np.zeros((len(rows), 0))
        return fitted(setup).probabilities[rows].astype(float)

    def explain(self, setup: Setup, node: int) -> Explanation:
        return explanation.explain(setup, node)
