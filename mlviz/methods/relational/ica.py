"""ICA: link-based logistic regression under iterative classification (Lu and Getoor, 2003)."""

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr, normalize_rows
from mlviz.core.cache import cached_on
from mlviz.core.memory import Rates
from mlviz.core.parameters import Setup
from mlviz.methods import inputs
from mlviz.methods.explanation import Evidence, Sheet
from mlviz.methods.linear import PENALTY, logistic_regression
from mlviz.methods.own_evidence import own_evidence
from mlviz.methods.relational import typed_links
from mlviz.methods.relational.collective import CollectiveMethod
from mlviz.methods.relational.inference import inference_parameters
from mlviz.methods.relational.voter import Voter


class ICA(CollectiveMethod):
    """Logistic regression on a node's own attributes and on how many of its neighbors have each label.

    The counts are scaled to sum to 1. It learns where only known neighbors count and predicts where all do, so raw
    counts would be several times larger than any that it has seen.
    """

    full_title = "iterative classification algorithm"
    summary = "A logistic regression on a node's attributes and its neighbors' label counts, applied again and again."
    usual_inference = "iterative"
    memory_rates = Rates(node=250, score=48, weight=8, label_pair=20)
    parameters = (*inference_parameters(usual_inference), PENALTY, *typed_links.PARAMETERS)
    gives_probabilities = uses_attributes = True

    def voter(self, setup: Setup) -> Voter:
        return _trained(setup)


@cached_on(PENALTY, *typed_links.PARAMETERS)
def _trained(setup: Setup) -> Voter:
    return _LinkBasedVoter(setup)


class _LinkBasedVoter(Voter):
    def __init__(self, setup: Setup) -> None:
        super().__init__(typed_links.heard_graph(setup, counting=True))
        self.data, self.attributes = setup.data, inputs.comparable_attributes(setup)
        known = np.flatnonzero(self.data.known)
        rows = self._features(self.data.labels, known)
        self.model = logistic_regression(rows, self.data.labels[known], self.data.is_single_label, setup[PENALTY])

    def _features(self, beliefs: Floats | Bools, rows: Ints) -> Sparse:
        mix = sparse.csr_array(normalize_rows(self.weights[rows] @ beliefs))
        return as_csr(sparse.hstack([mix, self.attributes[rows]]))

    def vote(self, beliefs: Floats, rows: Ints) -> Floats:
        features = self._features(beliefs, rows)
        return self.model.probabilities(features @ self.model.weights) * (np.diff(features.indptr) > 0)[:, None]

    def sheets(self, beliefs: Floats, node: int) -> list[Sheet]:
        sheet = self.neighbor_sheet(r"**The neighbors' labels are counted.** $\;V = \sum_j w_j \, P_j$", beliefs, node)
        own, labels = self._features(beliefs, np.array([node])), self.data.label_names
        terms, n_counts = self.model.terms(own), np.count_nonzero(own.indices < len(labels))
        evidence = [Evidence("neighbors' label", labels[own.indices[each]], terms[each]) for each in range(n_counts)]
        evidence += own_evidence(self.data, node, own.indices[n_counts:] - len(labels), terms[n_counts:])
        text = "**A regression weighs the counts,** scaled to sum to 1, **and the node's attributes.**"
        return [sheet, self.model.sheet(text, Evidence.as_terms(evidence, len(labels)))] if own.nnz else [sheet]
