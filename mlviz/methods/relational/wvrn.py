"""wvRN: the weighted-vote relational neighbor classifier."""

from collections.abc import Iterator

from mlviz.core.parameters import Setup
from mlviz.graph.link_similarity import LINK_SIMILARITY
from mlviz.methods import inputs
from mlviz.methods.relational.collective import collective_method
from mlviz.methods.relational.relaxation import ALPHA, BETA, LOOP_PARAMETERS, MAX_ITER, TOL, RelaxationLabeling, Step


class WvRN(RelaxationLabeling):
    """Score each unknown node by the weighted mean of its neighbors' scores, again and again.

    Macskassy and Provost, "A simple relational classifier", 2003.

    >>> import numpy as np
    >>> path = [[0, 3, 0], [3, 0, 1], [0, 1, 0]]
    >>> WvRN(beta=1.0).fit(path, [[1, 0], [0, 0], [0, 1]], np.array([True, False, True])).scores_[1]
    array([0.75, 0.25])
    """

    def __init__(
        self,
        beta: float = BETA.default,
        alpha: float = ALPHA.default,
        max_iter: int = MAX_ITER.default,
        tol: float = TOL.default,
        link_similarity: str = LINK_SIMILARITY.default,
    ) -> None:
        self.beta = beta
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
        self.link_similarity = link_similarity


def _steps(setup: Setup) -> Iterator[Step]:
    model = WvRN().set_params(**setup.pick(LOOP_PARAMETERS))
    return model.steps(inputs.graph(setup), setup.data.labels, setup.data.known)


METHOD = collective_method(
    "wvrn",
    "wvRN",
    "Averages the neighbors' scores, step after step.",
    (*LOOP_PARAMETERS, *inputs.GRAPH_PARAMETERS),
    _steps,
)
