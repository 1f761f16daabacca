"""Twins: nodes with the same features or nearly the same text. One with a twin in training can be right by memory."""

import numpy as np

from mlviz.core.arrays import Bools, Ints
from mlviz.core.dataset import Dataset
from mlviz.evaluation.splits import Split
from mlviz.methods.copies import copy_groups


def has_twin(data: Dataset, nodes: Ints | Bools, among: Ints | Bools) -> Bools:
    """For each of `nodes`, whether it has a twin `among` others. A partly known node may be in both."""
    groups = copy_groups(data)
    is_among = np.zeros(data.n_nodes, bool)
    is_among[among] = True
    n_among = np.bincount(groups, is_among)
    return n_among[groups[nodes]] - is_among[nodes] > 0


def with_twin_share(data: Dataset, splits: list[Split], share: float) -> list[Split]:
    """Keep twins together in a plain cross-validation, until only `share` of the test nodes have one in training."""
    nodes = np.concatenate([split.test for split in splits])
    folds = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    is_twin = np.concatenate([has_twin(data, split.test, split.train) for split in splits])
    _, groups = np.unique(copy_groups(data)[nodes], return_inverse=True)
    n_twins = np.bincount(groups, is_twin)
    order = np.random.default_rng(0).permutation(np.flatnonzero(n_twins))
    moved = order[np.cumsum(n_twins[order]) - n_twins[order] / 2 > share * len(nodes)]
    if not len(moved):
        return splits
    new_folds = np.full(len(n_twins), -1)
    new_folds[moved] = np.arange(len(moved)) % len(splits)
    folds = np.where(new_folds[groups] < 0, folds, new_folds[groups])
    tests = (np.sort(nodes[folds == fold]) for fold in np.unique(folds))
    made = [Split((data.known | data.scorable) & ~np.isin(np.arange(data.n_nodes), test), test) for test in tests]
    return made if len(made) > 1 else splits
