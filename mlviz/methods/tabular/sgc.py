"""SGC: simple graph convolution (Wu, Zhang, de Souza, Fifty, Yu and Weinberger, 2019)."""

from collections.abc import Iterator
from functools import partial, reduce
from operator import matmul

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Floats, Ints, Sparse
from mlviz.core.cache import cached_on
from mlviz.core.memory import Rates
from mlviz.core.parameters import Parameter, Setup
from mlviz.methods import inputs
from mlviz.methods.base import Method, Step
from mlviz.methods.explanation import Evidence, Explanation
from mlviz.methods.linear import PENALTY, LinearModel, logistic_regression
from mlviz.methods.own_evidence import own_evidence
from mlviz.methods.tabular.convolution import missing_attributes, node_vectors, smoothing_matrix

HOPS = Parameter(
    "hops", "Hops", 2, "How many times SGC averages the attributes over the links.", high=20, stops=tuple(range(7))
)


class SGC(Method):
    """Logistic regression on Sᵏ X, where S is D^−½ (W + I) D^−½. Without attributes, X is the identity."""

    full_title = "simple graph convolution"
    summary = "A logistic regression on attributes that are first smoothed over the links."
    memory_rates = Rates(node=200, link=150, weight=8)
    parameters = (HOPS, PENALTY, *inputs.GRAPH_PARAMETERS)
    gives_probabilities = uses_attributes = True

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        model, smoothing = _trained(setup), smoothing_matrix(setup)
        # Weighed first and smoothed after, which is the same and never fills in nodes × features.
        sums = node_vectors(setup) @ model.weights
        for _ in range(setup[HOPS]):
            sums = smoothing @ sums
        return model.probabilities(sums[rows])

    def stepwise(self, setup: Setup) -> Iterator[Step]:
        """Step k has the regression that is fitted after k hops."""
        everyone = np.arange(setup.data.n_nodes)
        for hops in range(setup[HOPS] + 1):
            so_far = setup.replacing(hops=hops)
            yield Step(hops, self.scores(so_far, everyone), partial(self.explain, so_far))

    def explain(self, setup: Setup, node: int) -> Explanation:
        data, model, rows = setup.data, _trained(setup), node_vectors(setup)
        reach, own = reduce(matmul, _reach(setup, np.array([node]))), rows[[node]]
        kind, evidence = "attributes of a node nearby" if data.n_features else "node nearby", []
        for other, parts in zip(
            reach.indices, reach.data[:, None] * (rows[reach.indices] @ model.weights), strict=True
        ):
            if other == node and data.n_features:
                evidence += own_evidence(data, node, own.indices, reach[0, node] * model.terms(own))
            else:
                evidence.append(Evidence(kind, data.names[other], parts, node=other))
        return model.explanation("**A regression weighs the attributes around the node.**", evidence)

    def caveat(self, setup: Setup) -> str | None:
        return missing_attributes(setup, self.title)


def _reach(setup: Setup, rows: Ints) -> list[Sparse]:
    """The factors of those rows of Sᵏ. Around a hub, their product grows with the square of its links."""
    chosen = sparse.eye_array(setup.data.n_nodes, format="csr")[rows]
    return [chosen, *[smoothing_matrix(setup)] * setup[HOPS]]


@cached_on(*SGC.parameters)
def _trained(setup: Setup) -> LinearModel:
    data, known = setup.data, np.flatnonzero(setup.data.known)
    smoothed = [*_reach(setup, known), node_vectors(setup)]
    return logistic_regression(smoothed, data.labels[known], data.is_single_label, setup[PENALTY])
