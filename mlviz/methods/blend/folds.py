"""Which known nodes Blend holds out together, and which of their labels it may learn from."""

from math import ceil

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.draws import uniform_by_name
from mlviz.methods.blend.source import Known
from mlviz.methods.blend.stacking import smoothed_frequencies
from mlviz.methods.copies import copy_groups

FOLDS = 10  # small ones leave a held-out node nearly as many known nodes around it as an unknown one has
MOST_HELD_OUT = 2_500
MOST_HELD_OUT_PAIRS = 250_000


def known_and_folds(data: Dataset, seed: int) -> tuple[Known, list[Bools]]:
    """A node's fold goes by its id, so that one more node, known or not, changes little. Copies share a fold."""
    answers = data.answers
    nodes = np.flatnonzero(answers.origin)
    draws = uniform_by_name([data.node_ids[node] for node in nodes], seed)
    nodes = nodes[np.argsort(draws)]
    numbers, distinct = pd.factorize(copy_groups(data)[nodes])
    if len(distinct) > 2 * FOLDS:  # fewer groups get a fold each
        draws = _group_draws(numbers, np.sort(draws))
        order = np.argsort(draws, kind="stable")
        nodes = nodes[order]
        numbers = (draws[order] * FOLDS).astype(int)
    n_held_out = min(MOST_HELD_OUT, ceil(MOST_HELD_OUT_PAIRS / data.n_labels))
    numbers[n_held_out:] = -1
    folds = [numbers == number for number in np.unique(numbers[numbers >= 0])]
    is_answered = answers.is_answered[nodes] if answers.has_gaps else np.ones((len(nodes), 1), bool)
    known = Known(nodes, data.labels[nodes], smoothed_frequencies(data), is_answered)
    return known, [fold for fold in folds if not fold.all()]


def _group_draws(groups: Ints, ascending_draws: Floats) -> Floats:
    """One draw for all nodes of a group. Its lowest one would favor the first folds, but not its last digits."""
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    lowest = ascending_draws[firsts]
    return np.where(sizes > 1, lowest * 2**20 % 1, lowest)[groups]


def fair_pairs(data: Dataset, known: Known, folds: list[Bools]) -> Bools:
    """Held-out nodes × labels: the pairs that the stack may learn from.

    If a fold takes a label's only members, no evidence can speak for it. Those nodes would teach the stack that the
    label without evidence is the right one, and the other nodes alone would teach it that a rare label is never right.
    """
    by_fold = [np.zeros((0, data.n_labels), bool)]
    has_fair_member = np.zeros(data.n_labels, bool)
    for fold in folds:
        labels = known.labels[fold]
        is_learnable = known.labels[~fold].any(axis=0)
        has_a_chance = np.any(labels & is_learnable, axis=1) | ~np.any(labels, axis=1)
        pairs = data.answers.is_sampled[known.nodes[fold]] & is_learnable & has_a_chance[:, None]
        has_fair_member |= (pairs & labels).any(axis=0)
        by_fold.append(pairs)
    return np.concatenate(by_fold) & has_fair_member
