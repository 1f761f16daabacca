"""nBC: the network-only Bayes classifier (Chakrabarti, Dom and Indyk, 1998; Macskassy and Provost, 2007)."""

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, normalize_rows
from mlviz.core.dataset import Dataset
from mlviz.core.memory import Rates
from mlviz.core.parameters import Setup
from mlviz.methods.explanation import Sheet, Terms
from mlviz.methods.linear import CERTAIN, SMOOTHING, LinearModel
from mlviz.methods.relational import typed_links
from mlviz.methods.relational.collective import CollectiveMethod
from mlviz.methods.relational.inference import inference_parameters
from mlviz.methods.relational.voter import Voter


class NetworkBayes(CollectiveMethod):
    """Multinomial naive Bayes, in which the words of a node are its neighbors' labels.

    On multi-label data, each label is a yes-or-no question of its own.
    """

    name, title = "nbc", "nBC"
    full_title = "network-only Bayes classifier"
    summary = "Applies Bayes' rule to the neighbors' labels, as if they were independent."
    why_it_collapses = (
        "With few known nodes it hears mostly guesses, and multiplies them as though they were independent, so early "
        "mistakes become near certain."
    )
    memory_rates = Rates(score=40, label_pair=16)
    parameters = (*inference_parameters(), SMOOTHING, *typed_links.PARAMETERS)
    gives_probabilities = True

    def voter(self, setup: Setup) -> Voter:
        return _BayesVoter(typed_links.heard_graph(setup, counting=True), setup.data, setup[SMOOTHING])


class _BayesVoter(Voter):
    def __init__(self, weights: Sparse, data: Dataset, smoothing: float) -> None:
        super().__init__(weights)
        known = np.flatnonzero(data.known)
        labels, counts = data.labels[known], weights[known] @ data.labels

        def log_model(members: Bools) -> Floats:
            """For each column of `members`: the log chance of each neighbor's label, and last the log prior."""
            likelihood = np.log(normalize_rows(members.T @ counts + smoothing))
            return np.vstack(
                [likelihood.T, np.log(np.maximum(members.sum(axis=0) / max(len(known), 1), np.exp(-CERTAIN)))]
            )

        logs = log_model(labels) - (0 if data.is_single_label else log_model(~labels))
        self.model, self.label_names = LinearModel(logs[:-1], logs[-1], data.is_single_label), data.label_names

    def vote(self, beliefs: Floats, rows: Ints) -> Floats:
        counts = self.weights[rows] @ beliefs
        return self.model.probabilities(counts @ self.model.weights) * counts.any(axis=1, keepdims=True)

    def sheets(self, beliefs: Floats, node: int) -> list[Sheet]:
        sheet = self.neighbor_sheet(r"**The neighbors' labels are counted.** $\;V = \sum_j w_j \, P_j$", beliefs, node)
        counts = (self.weights[[node]] @ beliefs)[0]
        heard = np.flatnonzero(counts)
        names = [f"Neighbors with {self.label_names[label]}" for label in heard]
        kind = "likelihood" if self.model.is_exclusive else "likelihood ratio"
        text = f"**Bayes' rule, in logarithms.** Each count weighs its log {kind}, and the intercept is the prior."
        terms = Terms("counts", counts[heard, None] * self.model.weights[heard], headings=names, notes=counts[heard])
        return [sheet, self.model.sheet(text, terms, note_heading="count")] if len(heard) else [sheet]
