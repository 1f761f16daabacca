"""wvRN: the weighted-vote relational neighbor classifier."""

from functools import partial

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse
from mlviz.core.parallel import vector_kernel
from mlviz.core.parameters import SEED, Setup
from mlviz.graph.link_similarity import LINK_SIMILARITY, link_weights
from mlviz.graph.products import by_row, weighted_sum
from mlviz.methods.estimator_method import EstimatorMethod
from mlviz.methods.explanation import Sheet
from mlviz.methods.new_nodes import Learned, Scorer
from mlviz.methods.relational import typed_links
from mlviz.methods.relational.collective import CollectiveMethod
from mlviz.methods.relational.inference import ALPHA, BETA, INFERENCE, MAX_ITER, TOL, inference_parameters
from mlviz.methods.relational.new_votes import VoteScorer, learn_beliefs
from mlviz.methods.relational.voter import Voter


class WvRN(EstimatorMethod, CollectiveMethod):
    """Score each unknown node by the weighted mean of its neighbors' scores, again and again.

    Macskassy and Provost, "A simple relational classifier", 2003.

    Args:
        beta: The weight of the new vote in the first step of relaxation.
        alpha: What `beta` is multiplied by after each step.
        max_iter: The number of steps.
        tol: Stop once no score moves by more than this; 0 never stops early.
        link_similarity: What a vote weighs: `degree` (the link's own weight), `cosine` or `pearson`.
        inference: `relaxation` (the `usual` one), `iterative` or `gibbs`.
        seed: Fixes the random choices.

    >>> import numpy as np
    >>> path = [[0, 3, 0], [3, 0, 1], [0, 1, 0]]
    >>> WvRN(beta=1.0).fit(path, [[1, 0], [0, 0], [0, 1]], np.array([True, False, True])).scores_[1]
    array([0.75, 0.25])
    """

    title = "wvRN"
    full_title = "weighted-vote relational neighbor"
    summary = "Averages the neighbors' scores, step after step."
    parameters = (*inference_parameters(), LINK_SIMILARITY, *typed_links.PARAMETERS)

    def __init__(
        self,
        beta: float = BETA.default,
        alpha: float = ALPHA.default,
        max_iter: int = MAX_ITER.default,
        tol: float = TOL.default,
        link_similarity: str = LINK_SIMILARITY.default,
        inference: str = INFERENCE.default,
        seed: int = SEED.default,
    ) -> None:
        self.beta = beta
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
        self.link_similarity = link_similarity
        self.inference = inference
        self.seed = seed

    def voter(self, setup: Setup) -> Voter:
        return WeightedVoter(typed_links.vote_weights(setup))

    def matrix_voter(self, graph: Sparse, features: Matrix | None) -> Voter:
        return WeightedVoter(link_weights(graph, self.link_similarity))

    def learn(self, setup: Setup, beliefs: Floats) -> Learned:
        return learn_beliefs(beliefs)

    def scorer(self, setup: Setup, learned: Learned) -> Scorer:
        return VoteScorer(setup, learned)


class WeightedVoter(Voter):
    def vote(self, beliefs: Floats, rows: Ints) -> Floats:
        return self.weights[rows] @ beliefs

    def parts(self, beliefs: Floats, node: int) -> Floats:
        links = self.weights[[node]]
        return links.data[:, None] * beliefs[links.indices]

    def relax(self, known: Bools, before: Floats, after: Floats, beta: float) -> None:
        self.over_nodes(partial(_relax, *by_row(self.weights), known, before, after, beta), before.shape[1])

    def sheets(self, beliefs: Floats, node: int) -> list[Sheet]:
        text = r"**The neighbors vote.** $\;M = \sum_j w_j \, P_j$: what each believes so far, by weight."
        return [self.neighbor_sheet(text, beliefs, node, "Vote M")]


@vector_kernel
def _relax(
    indptr: Ints, indices: Ints, weights: Floats, known: Bools,
    before: Floats, after: Floats, beta: float, start: int, stop: int,
) -> None:  # fmt: skip
    """after = β W before + (1 − β) before, in one pass."""
    vote = np.empty(before.shape[1])
    for node in range(start, stop):
        if not known[node]:
            weighted_sum(indptr, indices, weights, before, node, vote)
            for label in range(len(vote)):
                after[node, label] = beta * vote[label] + (1 - beta) * before[node, label]
