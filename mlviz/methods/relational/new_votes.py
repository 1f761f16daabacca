"""How the relational methods score a new node: by one vote among its neighbors, whose scores stay as they were."""

from functools import cached_property

import numpy as np

from mlviz.core.arrays import Floats, Sparse, as_csr
from mlviz.core.parameters import Setup
from mlviz.graph.link_similarity import LINK_SIMILARITY, new_row_similarities
from mlviz.graph.links import with_slot_values
from mlviz.methods import inputs
from mlviz.methods.explanation import Contributions, Explanation
from mlviz.methods.new_inputs import NewInputs
from mlviz.methods.new_nodes import Learned, NewNodes, Scorer, coarse
from mlviz.methods.relational import typed_links
from mlviz.methods.scaling import over_rows

BITS = 9


def learn_beliefs(beliefs: Floats) -> Learned:
    """What a `VoteScorer` needs."""
    return {"beliefs": coarse(beliefs, BITS)}


class VoteScorer(Scorer):
    """The weighted mean of the neighbors' scores."""

    def __init__(self, setup: Setup, learned: Learned) -> None:
        super().__init__(setup, learned)
        self.inputs = NewInputs(setup, learned)
        self.beliefs = learned["beliefs"].astype(float).reshape(setup.data.labels.shape)

    def scores(self, new: NewNodes) -> Floats:
        weights, heard, factors = self._terms(new)
        return (weights @ heard) * factors

    def explain(self, new: NewNodes) -> Explanation:
        weights, heard, factors = self._terms(new)
        voters = Contributions(weights.indices, weights.data[:, None] * heard[weights.indices] * factors)
        return Explanation(voters.parts.sum(axis=0), [], voters)

    def factors(self, new: NewNodes, graph: Sparse, weights: Sparse) -> Floats:
        """New nodes × labels, or one column: what each weighted mean is multiplied by."""
        return np.ones((len(new), 1))

    def _terms(self, new: NewNodes) -> tuple[Sparse, Floats, Floats]:
        graph = self.inputs.graph(new)
        weights = self._vote_weights(new, graph)
        return weights, new.heard(self.beliefs), self.factors(new, graph, weights)

    def _vote_weights(self, new: NewNodes, graph: Sparse) -> Sparse:
        """As `typed_links.vote_weights`."""
        setup = self.setup
        weights = graph
        if setup.data.links:
            weights = new.adjacency(typed_links.type_weights(setup), typed_links.direction(setup))
        if setup[LINK_SIMILARITY] != "degree":
            similarities = new_row_similarities(graph, self._old_graph, setup[LINK_SIMILARITY])
            weights = as_csr(weights.multiply(with_slot_values(graph, similarities / graph.data)))
        return over_rows(weights, weights.sum(axis=1))

    @cached_property
    def _old_graph(self) -> Sparse:
        return inputs.graph(self.setup)
