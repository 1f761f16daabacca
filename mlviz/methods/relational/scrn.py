"""SCRN: the social context relational neighbor classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse, normalize_rows
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parallel import vector_kernel
from mlviz.core.parameters import SEED, Parameter, Setup, only_if
from mlviz.core.wording import counted
from mlviz.graph.edge_clustering import AGGREGATION, N_CLUSTERS, EdgeClustering
from mlviz.graph.link_similarity import LINK_SIMILARITY, link_weights
from mlviz.graph.products import by_row, weighted_sum
from mlviz.methods import inputs
from mlviz.methods.estimator_method import EstimatorMethod
from mlviz.methods.explanation import Line, Sheet, Terms
from mlviz.methods.new_inputs import learn_clusters
from mlviz.methods.new_nodes import Learned, NewNodes, Scorer
from mlviz.methods.relational import typed_links
from mlviz.methods.relational.class_propagation import (
    FEATURE_SIMILARITY,
    GHI_EXPONENT,
    PROPAGATION,
    REFERENCE,
    ClassPropagation,
    References,
    new_probabilities,
    similarity_into,
)
from mlviz.methods.relational.collective import CollectiveMethod
from mlviz.methods.relational.inference import ALPHA, BETA, INFERENCE, MAX_ITER, TOL, inference_parameters
from mlviz.methods.relational.new_votes import VoteScorer, learn_beliefs
from mlviz.methods.relational.voter import Voter

CONTEXT = Parameter(
    "context",
    "SCRN compares",
    "social",
    "The features behind the class propagation probability: social features or node attributes.",
    choices=("social", "attributes"),
    choice_titles={"social": "Social features", "attributes": "Attributes"},
    suited_stops=inputs.feature_choices,
)
TINY = 1e-290  # a sum below this counts as zero, since its reciprocal could overflow
_FORMULAS = {
    "ghi": r"\sum_f \min(x_f^g, RV_{fc}^g)",
    "cosine": r"\sum_f x_f RV_{fc} \,/\, \lVert x \rVert \lVert RV_c \rVert",
    "inner": r"\sum_f x_f RV_{fc}",
}


def _is_social(setup: Setup) -> bool:
    return setup[CONTEXT] == "social"


class SCRN(EstimatorMethod, CollectiveMethod):
    """wvRN in which a vote for a label counts by how much the node resembles that label's nodes.

    Wang and Sukthankar, "Multi-label relational neighbor classification using social context
    features", 2013. Without `features`, `fit` clusters the links with `EdgeClustering`'s defaults.

    Args:
        beta: The weight of the new vote in the first step of relaxation.
        alpha: What `beta` is multiplied by after each step.
        max_iter: The number of steps.
        tol: Stop once no score moves by more than this; 0 never stops early.
        link_similarity: What a vote weighs: `degree` (the link's own weight), `cosine` or `pearson`.
        feature_similarity: How a node is compared with a label: `ghi`, `cosine` or `inner`.
        ghi_exponent: The power that `ghi` raises features to.
        propagation: Whose features filter a vote: the `receiver`'s or the `sender`'s.
        reference: A label's typical features are its nodes' `sum` or `mean`.
        inference: `relaxation` (the `usual` one), `iterative` or `gibbs`.
        seed: Fixes the random choices.

    >>> import numpy as np
    >>> path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> labels, known = [[1, 0], [0, 0], [0, 1]], np.array([True, False, True])
    >>> like_the_first = [[1, 0], [1, 0], [0, 1]]
    >>> SCRN().fit(path, labels, known, features=like_the_first).scores_[1]
    array([1., 0.])
    """

    full_title = "social context relational neighbor"
    summary = "Like wvRN, but favors the labels that fit the node's social features."
    parameters = (
        *inference_parameters(),
        *(LINK_SIMILARITY, FEATURE_SIMILARITY, GHI_EXPONENT, PROPAGATION, REFERENCE, CONTEXT),
        *only_if(_is_social, N_CLUSTERS, AGGREGATION, SEED),
        *typed_links.PARAMETERS,
    )

    def __init__(
        self,
        beta: float = BETA.default,
        alpha: float = ALPHA.default,
        max_iter: int = MAX_ITER.default,
        tol: float = TOL.default,
        link_similarity: str = LINK_SIMILARITY.default,
        feature_similarity: str = FEATURE_SIMILARITY.default,
        ghi_exponent: float = GHI_EXPONENT.default,
        propagation: str = PROPAGATION.default,
        reference: str = REFERENCE.default,
        inference: str = INFERENCE.default,
        seed: int = SEED.default,
    ) -> None:
        self.beta = beta
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
        self.link_similarity = link_similarity
        self.feature_similarity = feature_similarity
        self.ghi_exponent = ghi_exponent
        self.propagation = propagation
        self.reference = reference
        self.inference = inference
        self.seed = seed

    def voter(self, setup: Setup) -> "_ContextVoter":
        model, weights = self.configured(setup), typed_links.vote_weights(setup)
        if _is_social(setup):
            return model._voter(weights, self.social_features(setup), _cluster_name)
        return model._voter(weights, inputs.attributes(setup), partial(_attribute_name, setup.data))

    def social_features(self, setup: Setup) -> Sparse:
        """Nodes × edge clusters."""
        return inputs.social_features(setup)

    def matrix_voter(self, graph: Sparse, features: Matrix | None) -> Voter:
        if features is None:
            features = EdgeClustering(random_state=self.seed).fit(graph).social_features_
        return self._voter(link_weights(graph, self.link_similarity), features, _cluster_name)

    def learn(self, setup: Setup, beliefs: Floats) -> Learned:
        references = self.voter(setup).propagation.references(beliefs, first_step=False)
        if not references.at_receiver:
            return learn_beliefs(beliefs * references.probabilities())
        learned = {**learn_beliefs(beliefs), "references": references.compared_vectors.astype(np.float32)}
        return {**learned, **learn_clusters(setup)} if _is_social(setup) else learned

    def scorer(self, setup: Setup, learned: Learned) -> Scorer:
        return _ContextScorer(setup, learned)

    def _voter(self, weights: Sparse, features: Matrix, feature_name: Callable[[int], str]) -> "_ContextVoter":
        propagation = ClassPropagation(
            features, self.feature_similarity, self.ghi_exponent, self.propagation, self.reference
        )
        if propagation.features.shape[0] != weights.shape[0]:
            raise DataError(f"features must have one row for each of the {counted(weights.shape[0], 'node')}.")
        return _ContextVoter(weights, propagation, feature_name)


class _ContextScorer(VoteScorer):
    """The reference vectors stay as they were after the last step."""

    def factors(self, new: NewNodes, graph: Sparse, weights: Sparse) -> Floats:
        setup = self.setup
        likeness: Floats = np.ones((len(new), 1))
        if setup[PROPAGATION] == "receiver":
            features = self._features(new, graph)
            references = self.learned["references"].astype(float)
            likeness = new_probabilities(features, references, setup[FEATURE_SIMILARITY], setup[GHI_EXPONENT])
        totals = (likeness * (weights @ new.heard(self.beliefs))).sum(axis=1, keepdims=True)
        return likeness / np.where(totals > TINY, totals, 1)

    def _features(self, new: NewNodes, graph: Sparse) -> Sparse:
        if _is_social(self.setup):
            return self.inputs.social_features(graph)
        return self.inputs.scales.attributes(new.features)


@dataclass(frozen=True)
class VotePath:
    """The way from one node's features to its vote in one step, for a page to draw."""

    features: Floats
    references: Floats
    """Features × labels."""
    likeness: Floats
    """The node's class propagation probability for each label."""
    neighbors: Ints
    heard: Floats
    """Neighbors × labels: what each believes, by weight. wvRN would add these up."""
    counted: Floats
    """The same after the likeness has scaled them. They sum to 1."""


@dataclass(frozen=True, kw_only=True)
class LikenessSheet(Sheet):
    path: VotePath


def _cluster_name(feature: int) -> str:
    return f"cluster {feature + 1}"


def _attribute_name(data: Dataset, feature: int) -> str:
    """Features past the last are the negative parts of signed ones."""
    return "−" * int(feature >= data.n_features) + data.feature_name(feature % data.n_features)


class _ContextVoter(Voter):
    normalizes = True
    references: References

    def __init__(self, weights: Sparse, propagation: ClassPropagation, feature_name: Callable[[int], str]) -> None:
        super().__init__(weights)
        self.propagation, self.feature_name = propagation, feature_name

    def at_step(self, beliefs: Floats, number: int) -> Voter:
        voter = _ContextVoter(self.weights, self.propagation, self.feature_name)
        voter.references = self.propagation.references(beliefs, first_step=number == 1)
        return voter

    @cached_property
    def _at_senders(self) -> Floats | float:
        return 1.0 if self.references.at_receiver else self.references.probabilities()

    def _at_receivers(self, rows: Ints) -> Floats | float:
        return self.references.probabilities(rows) if self.references.at_receiver else 1.0

    def _sent(self, beliefs: Floats) -> Floats:
        return beliefs if self.references.at_receiver else beliefs * self._at_senders

    def vote(self, beliefs: Floats, rows: Ints) -> Floats:
        return normalize_rows(self._at_receivers(rows) * (self.weights[rows] @ self._sent(beliefs)))

    def parts(self, beliefs: Floats, node: int) -> Floats:
        links = self.weights[[node]]
        parts = self._at_receivers(np.array([node])) * links.data[:, None] * self._sent(beliefs)[links.indices]
        return parts / (parts.sum() or 1)

    def relax(self, known: Bools, before: Floats, after: Floats, beta: float) -> None:
        state = known, self._sent(before), before, after, beta, self.references.at_receiver
        arguments = *by_row(self.weights), *state, *self.references.kernel_arguments
        self.over_nodes(lambda start, stop: _relax(*arguments, start, stop), before.shape[1])

    def sheets(self, beliefs: Floats, node: int) -> list[Sheet]:
        references, rows = self.references, np.array([node])
        own, similarity = references.features[rows], references.similarities(rows)[0]
        names = [f"RV at {self.feature_name(feature)}" for feature in own.indices]
        lines: list[Line | Terms] = [
            Terms("features", references.vectors[own.indices], headings=names, notes=own.data),
            Line("Similarity", similarity),
            Line("Class propagation probability CP", normalize_rows(similarity), strong=True),
        ]
        heard = r"$\;V = \sum_j w_j \, CP_j \, P_j$, with each voter's own $CP$ worked out as in 2."
        vote = r"V"
        if references.at_receiver:
            heard, vote = r"$\;V = \sum_j w_j \, P_j$: what each believes so far, by weight.", r"CP \cdot V"
            lines.append(Line("CP · V", normalize_rows(similarity) * (self.weights[rows] @ beliefs)[0]))
        compared = (
            "**The node is compared with each label's reference vector.** "
            rf"$\;CP_c = \mathrm{{norm}}\big({_FORMULAS[references.similarity]}\big)$, over its features $x_f$"
            + (f", with $g = {references.exponent:g}$." if references.similarity == "ghi" else ".")
            + rf" The vote is $M = \mathrm{{norm}}({vote})$."
        )
        votes = self.neighbor_sheet(f"**The neighbors vote.** {heard}", self._sent(beliefs), node)
        links = self.weights[[node]]
        path = VotePath(
            features=own.toarray()[0],
            references=references.vectors,
            likeness=normalize_rows(similarity),
            neighbors=links.indices,
            heard=links.data[:, None] * beliefs[links.indices],
            counted=self.parts(beliefs, node),
        )
        return [votes, LikenessSheet(compared, "Reference vectors", lines, "its feature x", path=path)]


@vector_kernel
def _relax(
    indptr: Ints, indices: Ints, weights: Floats, known: Bools, votes: Floats,
    before: Floats, after: Floats, beta: float, at_receiver: bool,
    feature_indptr: Ints, feature_indices: Ints, feature_values: Floats, references: Floats, intersect: bool,
    start: int, stop: int,
) -> None:  # fmt: skip
    """after = norm(β norm(CP * W votes) + (1 − β) before). CP's own scale cancels in norm."""
    n_labels = before.shape[1]
    vote, similarity = np.empty(n_labels), np.ones(n_labels)
    for node in range(start, stop):
        if known[node]:
            continue
        weighted_sum(indptr, indices, weights, votes, node, vote)
        if at_receiver:
            similarity_into(feature_indptr, feature_indices, feature_values, references, intersect, node, similarity)
        vote_total, kept_total = 0.0, 0.0
        for label in range(n_labels):
            vote[label] *= similarity[label]
            vote_total += vote[label]
            kept_total += before[node, label]
        total = beta * (vote_total > TINY) + (1 - beta) * kept_total
        new = beta / total / vote_total if total > TINY and vote_total > TINY else 0.0
        kept = (1 - beta) / total if total > TINY else 0.0
        for label in range(n_labels):
            after[node, label] = new * vote[label] + kept * before[node, label]
