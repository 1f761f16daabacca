"""Relaxation labeling: the loop that wvRN and SCRN share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse
from mlviz.core.errors import DataError
from mlviz.core.parallel import map_ranges, vector_kernel
from mlviz.core.parameters import Parameter, steps
from mlviz.graph.link_similarity import LINK_SIMILARITY, link_weights
from mlviz.graph.links import as_graph
from mlviz.graph.products import by_row, weighted_sum
from mlviz.methods.relational.class_propagation import ClassPropagation, References, similarity_into

MAX_ITER = Parameter(
    "max_iter",
    "Iterations",
    10,
    "How many times every unknown node listens to its neighbors; labels travel one link a step.",
    low=0,
    high=100_000,
    stops=(*range(1, 21), 25, 30, 40, 50),
)
BETA = Parameter(
    "beta",
    "β, weight of the new vote",
    0.5,
    "Each step keeps 1 − β of a node's scores and takes β from its neighbors' vote.",
    high=1,
    stops=steps(0, 1, 0.05),
)
ALPHA = Parameter(
    "alpha",
    "α, decay of β",
    0.99,
    "β is multiplied by α after each step, so a small α freezes the scores early.",
    high=1,
    stops=(*steps(0, 0.95, 0.05), 0.99, 1.0),
)
TOL = Parameter(
    "tol",
    "Stop below",
    0.0,
    "Stop early once no score moves by more than this; 0 never stops early.",
    high=1,
    stops=(0.0, 1e-6, 1e-4, 1e-3, 1e-2, 0.1),
)
LOOP_PARAMETERS = (MAX_ITER, BETA, ALPHA, TOL, LINK_SIMILARITY)

TINY = 1e-290  # a sum below this counts as zero, since its reciprocal could overflow
WORK_PER_TASK = 600_000  # multiplications


@dataclass(frozen=True)
class Step:
    """One step of a run. Its score arrays are reused by the next step, so copy what you keep."""

    number: int
    beta: float
    before: Floats
    after: Floats
    weights: Sparse
    references: References | None
    """SCRN's reference vectors in this step."""


class RelaxationLabeling(BaseEstimator):
    """Known nodes keep their labels. The others start at zero and blend in their neighbors' vote.

    After `fit`, `scores_` is nodes × labels, with a zero row for each node that no label reached.
    `history_` is (steps + 1) × watched nodes × labels, from before the first step.
    """

    beta: float
    alpha: float
    max_iter: int
    tol: float
    link_similarity: str

    def _class_propagation(self, graph: Sparse, features: Matrix | None) -> ClassPropagation | None:
        return None

    def fit(
        self,
        adjacency: Matrix,
        labels: Matrix,
        known: Matrix,
        features: Matrix | None = None,
        watch: Sequence[int] | Ints = (),
    ) -> Self:
        """Infer scores from the labels of the `known` nodes, and record each step of those in `watch`."""
        watched, history = np.asarray(watch, np.intp), []
        for step in self.steps(adjacency, labels, known, features):
            history.append(step.after[watched])
        self.scores_, self.n_iter_, self.history_ = step.after, step.number, np.stack(history)
        return self

    def steps(self, adjacency: Matrix, labels: Matrix, known: Matrix, features: Matrix | None = None) -> Iterator[Step]:
        """Yield the starting state as step 0, then each step as it is taken."""
        beta, alpha = BETA.check(self.beta), ALPHA.check(self.alpha)
        max_iter, tol = MAX_ITER.check(self.max_iter), TOL.check(self.tol)
        graph = as_graph(adjacency)
        scores, known = starting_scores(labels, known, graph.shape[0])
        weights = link_weights(graph, self.link_similarity)
        propagation = self._class_propagation(graph, features)
        spare = scores.copy()
        yield Step(0, 0.0, scores, scores, weights, None)
        for number in range(1, max_iter + 1):
            progress.report("Spreading labels", (number - 1) / max_iter)
            references = propagation.references(scores, first_step=number == 1) if propagation else None
            _take_step(weights, known, scores, spare, beta, references)
            scores, spare = spare, scores
            yield Step(number, beta, spare, scores, weights, references)
            if tol and np.abs(scores - spare).max(initial=0) <= tol:
                return
            beta *= alpha


def starting_scores(labels: Matrix, known: Matrix, n_nodes: int) -> tuple[Floats, Bools]:
    """Check a caller's labels and mask, and return the known rows' labels with zeros elsewhere."""
    labels, known = np.asarray(labels.toarray() if hasattr(labels, "toarray") else labels), np.asarray(known)
    if known.dtype != bool or known.shape != (n_nodes,):
        raise DataError(f"known must be a boolean mask over the {n_nodes} nodes.")
    if labels.ndim != 2 or len(labels) != n_nodes:
        raise DataError(f"labels must have one row for each of the {n_nodes} nodes, and a column per label.")
    given = labels[known]
    if given.dtype != bool and not np.isin(given, (0, 1)).all():
        raise DataError("The labels of known nodes must be 0 or 1.")
    scores = np.zeros(labels.shape)
    scores[known] = given
    return scores, np.array(known)


def _take_step(
    weights: Sparse, known: Bools, before: Floats, after: Floats, beta: float, references: References | None
) -> None:
    links = by_row(weights)
    update: Callable[[int, int], None]
    if references is None:
        update = lambda *span: _average(*links, known, before, after, beta, *span)  # noqa: E731
    else:
        at_receiver = references.at_receiver
        votes = before if at_receiver else before * references.probabilities()
        arguments = *links, known, votes, before, after, beta, at_receiver, *references.kernel_arguments
        update = lambda *span: _modulate(*arguments, *span)  # noqa: E731
    n_nodes, n_labels = before.shape
    work = max((weights.nnz + 4 * n_nodes) * n_labels, 1)
    map_ranges(update, n_nodes, max(n_nodes // 32, n_nodes * WORK_PER_TASK // work, 1))


@vector_kernel
def _average(
    indptr: Ints, indices: Ints, weights: Floats, known: Bools,
    before: Floats, after: Floats, beta: float, start: int, stop: int,
) -> None:  # fmt: skip
    """wvRN: after = β W before + (1 − β) before."""
    vote = np.empty(before.shape[1])
    for node in range(start, stop):
        if not known[node]:
            weighted_sum(indptr, indices, weights, before, node, vote)
            for label in range(len(vote)):
                after[node, label] = beta * vote[label] + (1 - beta) * before[node, label]


@vector_kernel
def _modulate(
    indptr: Ints, indices: Ints, weights: Floats, known: Bools, votes: Floats,
    before: Floats, after: Floats, beta: float, at_receiver: bool,
    feature_indptr: Ints, feature_indices: Ints, feature_values: Floats, references: Floats, intersect: bool,
    start: int, stop: int,
) -> None:  # fmt: skip
    """SCRN: after = norm(β norm(CP * W votes) + (1 − β) before). CP's own scale cancels in norm."""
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
