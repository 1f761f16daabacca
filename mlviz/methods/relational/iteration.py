"""What all methods that repeat one step share."""

from collections.abc import Iterator, Sequence

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import Parameter, Setup
from mlviz.methods.base import Method

MAX_ITER = Parameter(
    "max_iter",
    "Iterations",
    10,
    "How many times every unknown node listens to its neighbors.",
    low=0,
    high=100_000,
    stops=(*range(1, 21), 25, 30, 40, 50),
)
TOL = Parameter(
    "tol",
    "Stop below",
    0.0,
    "Stop early once no score moves by more than this; 0 never stops early.",
    high=1,
    stops=(0.0, 1e-6, 1e-4, 1e-3, 1e-2, 0.1),
)


def has_settled(before: Floats, after: Floats, tol: float) -> bool:
    return bool(tol and np.abs(after - before).max(initial=0) <= tol)


class IteratingMethod(Method):
    """A stepping method whose longest run passes through all shorter ones."""

    path_parameter = MAX_ITER

    def scores_along(self, setup: Setup, rows: Ints, values: Sequence[int]) -> Iterator[Floats]:
        run = self.stepwise(setup.replacing(max_iter=values[-1]))
        step = next(run)
        for count in values:
            # A run that has settled early has no further step, and its last one stands.
            while step.number < count and (following := next(run, None)):
                step = following
            yield step.scores[rows]
