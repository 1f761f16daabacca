"""Attributes alone: a logistic regression that ignores the links, and so shows what they add."""

from mlviz.core.arrays import Floats, Ints
from mlviz.core.cache import cached_on
from mlviz.core.memory import Rates
from mlviz.core.parameters import Setup
from mlviz.methods import inputs
from mlviz.methods.base import Method
from mlviz.methods.explanation import Explanation
from mlviz.methods.linear import PENALTY, LinearModel, logistic_regression
from mlviz.methods.own_evidence import own_evidence


class Attributes(Method):
    summary = "A logistic regression on each node's own attributes, which ignores the links."
    memory_rates = Rates(weight=8)
    parameters = (PENALTY,)
    gives_probabilities = uses_attributes = True

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        model = _trained(setup)
        return model.probabilities(inputs.comparable_attributes(setup)[rows] @ model.weights)

    def explain(self, setup: Setup, node: int) -> Explanation:
        model, own = _trained(setup), inputs.comparable_attributes(setup)[[node]]
        evidence = own_evidence(setup.data, node, own.indices, model.terms(own))
        return model.explanation("**A regression weighs the node's scaled attributes.**", evidence)

    def caveat(self, setup: Setup) -> str | None:
        return None if setup.data.n_features else f"This data has no attributes, so {self.title} can only act as Prior."


@cached_on(PENALTY)
def _trained(setup: Setup) -> LinearModel:
    data, rows = setup.data, inputs.comparable_attributes(setup)
    return logistic_regression(rows[data.known], data.labels[data.known], data.is_single_label, setup[PENALTY])
