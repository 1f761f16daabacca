"""Blend: learns from the known nodes how far to trust each source of evidence. See docs/blend.md."""

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import Setup
from mlviz.methods.base import Method
from mlviz.methods.blend.descriptions import PARAMETERS
from mlviz.methods.blend.explanation import Sources, sources
from mlviz.methods.blend.model import fitted
from mlviz.methods.explanation import Explanation, Line, Sheet
from mlviz.methods.relational.wvrn import WvRN

__all__ = ["Blend", "Sources", "sources"]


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
    gives_probabilities = True

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        if not setup.data.n_labels:
            return np.zeros((len(rows), 0))
        return fitted(setup).probabilities[rows].astype(float)

    def explain(self, setup: Setup, node: int) -> Explanation:
        found = sources(setup, node)
        total, parts = found.parts.sum(axis=0), np.where(np.abs(found.parts) < 0.0005, 0, found.parts)
        by_source = Sheet(
            "**What drove the prediction**: the sources add up to the probability.",
            "Source",
            [*map(Line, found.names, parts), Line("Probability", total, strong=True)],
            remark="Blend learns what each source means from the known nodes, so it may overrule a plain vote.",
        )
        voters = WvRN().contributions(Setup(setup.data, setup.values), node)
        assert voters
        by_neighbor = voters.sheet("**The neighbors' vote**, by wvRN alone.", setup.data.known)
        return Explanation(total, [by_source, by_neighbor] if voters.parts.any() else [by_source], voters)
