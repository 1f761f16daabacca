"""Prior and Random: what any method has to beat."""

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import SEED, Setup
from mlviz.methods.base import Method
from mlviz.methods.new_nodes import Learned, NewNodes, Scorer


class Prior(Method):
    summary = "Gives every node the known nodes' label frequencies."

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        return np.tile(setup.data.label_frequencies, (len(rows), 1))

    def scorer(self, setup: Setup, learned: Learned) -> Scorer:
        return _PriorScorer(setup, learned)


class _PriorScorer(Scorer):
    def scores(self, new: NewNodes) -> Floats:
        return np.tile(self.setup.data.label_frequencies, (len(new), 1))


class Random(Method):
    summary = "Draws every score at random."
    parameters = (SEED,)

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        # Drawn for every node, so that a node's scores do not depend on which others are asked for.
        return np.random.default_rng([setup[SEED], 1]).random(setup.data.labels.shape)[rows]
