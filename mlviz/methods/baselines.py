"""Prior and Random: what any method has to beat."""

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import SEED, Setup
from mlviz.methods.base import Method


class Prior(Method):
    summary = "Gives every node the known nodes' label frequencies."

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        return np.tile(setup.data.label_frequencies, (len(rows), 1))


class Random(Method):
    summary = "Draws every score at random."
    parameters = (SEED,)

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        # Drawn for every node, so that a node's scores do not depend on which others are asked for.
        return np.random.default_rng([setup[SEED], 1]).random(setup.data.labels.shape)[rows]
