"""RN: one vote among the known neighbors (Equation 2 of the SCRN paper)."""

import numpy as np

from mlviz.core.arrays import Floats, Ints, Sparse
from mlviz.core.parameters import Setup
from mlviz.graph.link_similarity import LINK_SIMILARITY
from mlviz.methods.base import Method
from mlviz.methods.explanation import Contributions, Explanation
from mlviz.methods.new_nodes import Learned, NewNodes, Scorer
from mlviz.methods.relational import typed_links
from mlviz.methods.relational.new_votes import VoteScorer, learn_beliefs


class RN(Method):
    full_title = "relational neighbor"
    summary = "One vote among the known neighbors."
    parameters = (LINK_SIMILARITY, *typed_links.PARAMETERS)
    is_direct = True

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        return _known_shares(setup, rows) @ setup.data.labels

    def contributions(self, setup: Setup, node: int) -> Contributions:
        shares = _known_shares(setup, np.array([node]))
        return Contributions(shares.indices, shares.data[:, None] * setup.data.labels[shares.indices])

    def learn(self, setup: Setup, beliefs: Floats) -> Learned:
        return learn_beliefs(setup.data.labels.astype(float))

    def scorer(self, setup: Setup, learned: Learned) -> Scorer:
        return _KnownVoteScorer(setup, learned)


class _KnownVoteScorer(VoteScorer):
    def scores(self, new: NewNodes) -> Floats:
        return super().scores(new.to_old())

    def explain(self, new: NewNodes) -> Explanation:
        return super().explain(new.to_old())

    def factors(self, new: NewNodes, graph: Sparse, weights: Sparse) -> Floats:
        totals = weights @ self.setup.data.known
        return 1 / np.where(totals > 0, totals, 1)[:, None]


def _known_shares(setup: Setup, rows: Ints) -> Sparse:
    """Each neighbor's weight as a share of the weight of the known ones."""
    weights = typed_links.vote_weights(setup)[rows]
    totals = weights @ setup.data.known
    weights.data /= np.repeat(np.where(totals > 0, totals, 1), np.diff(weights.indptr))
    return weights
