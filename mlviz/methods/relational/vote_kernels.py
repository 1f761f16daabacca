"""Relaxation's step for wvRN and SCRN, with the vote and the blend fused in one pass."""

from collections.abc import Callable

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.parallel import map_ranges, vector_kernel
from mlviz.graph.products import by_row, weighted_sum
from mlviz.methods.relational.class_propagation import References, similarity_into

TINY = 1e-290  # a sum below this counts as zero, since its reciprocal could overflow
WORK_PER_TASK = 600_000  # multiplications


def take_step(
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
