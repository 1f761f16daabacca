"""cdRN: the class-distribution relational neighbor classifier (Macskassy and Provost, 2007)."""

import numpy as np
from sklearn.preprocessing import normalize

from mlviz.core.arrays import Floats, Ints, Sparse, normalize_rows
from mlviz.core.dataset import Dataset
from mlviz.core.memory import Rates
from mlviz.core.parameters import Setup
from mlviz.methods.explanation import Line, Sheet, Terms
from mlviz.methods.relational import typed_links
from mlviz.methods.relational.collective import CollectiveMethod
from mlviz.methods.relational.inference import inference_parameters
from mlviz.methods.relational.voter import Voter


class CdRN(CollectiveMethod):
    """Score a label by the cosine between a node's mix of neighbors' labels and the mix typical of that label.

    Unlike wvRN, it can learn that a label's nodes link to another label.
    """

    title = "cdRN"
    full_title = "class-distribution relational neighbor"
    summary = "Compares a node's mix of neighbors' labels with the mix that each label's known nodes have."
    why_it_collapses = (
        "With few known nodes it hears mostly guesses, and each vote blurs them further, until one label takes over."
    )
    memory_rates = Rates(score=32, label_pair=8)
    parameters = (*inference_parameters(), *typed_links.PARAMETERS)

    def voter(self, setup: Setup) -> Voter:
        return _DistributionVoter(typed_links.heard_graph(setup, counting=True), setup.data)


class _DistributionVoter(Voter):
    def __init__(self, weights: Sparse, data: Dataset) -> None:
        super().__init__(weights)
        self.label_names, known = data.label_names, np.flatnonzero(data.known)
        typical = data.labels[known].T @ normalize_rows(weights[known] @ data.labels)
        # One more node for each label, which links to its own kind as wvRN assumes, steadies a mix of few links.
        typical += np.eye(data.n_labels)
        self.typical = normalize(typical)

    def vote(self, beliefs: Floats, rows: Ints) -> Floats:
        # The length of a node's own vector cancels when its cosines are scaled to sum to 1.
        return normalize_rows(self.weights[rows] @ beliefs @ self.typical.T)

    def sheets(self, beliefs: Floats, node: int) -> list[Sheet]:
        mix = normalize(self.weights[[node]] @ beliefs)[0]
        heard = np.flatnonzero(mix)
        terms = mix[heard, None] * self.typical.T[heard]
        names = [f"Neighbors with {self.label_names[label]}" for label in heard]
        rows: list[Line | Terms] = [
            Terms("labels", terms, headings=names, notes=mix[heard]),
            Line("Cosine", terms.sum(axis=0)),
            Line("Vote M, scaled to sum to 1", normalize_rows(terms.sum(axis=0)), strong=True),
        ]
        counted = r"**The neighbors' labels are counted.** $\;V = \sum_j w_j \, P_j$"
        compared = r"**The mix is compared with each label's typical mix.** $\;M_c = \mathrm{norm}(\cos(V, RV_c))$"
        return [self.neighbor_sheet(counted, beliefs, node), Sheet(compared, "V × RV at", rows, "V, unit length")]
