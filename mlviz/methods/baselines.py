"""Prior and Random: what any method has to beat."""

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import SEED, Setup
from mlviz.methods.base import Method


def _prior(setup: Setup, rows: Ints) -> Floats:
    return np.tile(setup.data.label_frequencies, (len(rows), 1))


def _random(setup: Setup, rows: Ints) -> Floats:
    # Drawn for every node, so that a node's scores do not depend on which others are asked for.
    return np.random.default_rng([setup[SEED], 1]).random(setup.data.labels.shape)[rows]


PRIOR = Method("prior", "Prior", "Gives every node the known nodes' label frequencies.", (), _prior)
RANDOM = Method("random", "Random", "Draws every score at random.", (SEED,), _random)
