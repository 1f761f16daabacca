"""Twins: nodes with identical features. A test node with a twin in training can be right by memory alone."""

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools, Ints
from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Setup
from mlviz.evaluation.splits import Split

LEAST_DISTINCT = 0.1  # of a network's rows; fewer are categories, and the links tell their nodes apart


def twin_groups(data: Dataset) -> Ints:
    """A number for each node, which it shares with its twins."""
    return _groups(Setup(data))


@cached_on(labels=False)
def _groups(setup: Setup) -> Ints:
    data, features = setup.data, setup.data.features
    if features is None:
        return np.arange(data.n_nodes)
    cells = pd.util.hash_array(pd.util.hash_array(features.data) + features.indices.astype(np.uint64))
    sums = np.concatenate([np.zeros(1, np.uint64), cells.cumsum()])[features.indptr]
    # Empty rows say nothing about each other.
    groups, distinct = pd.factorize(
        np.where(np.diff(features.indptr), np.diff(sums), np.arange(data.n_nodes, dtype="u8"))
    )
    return np.arange(data.n_nodes) if data.is_network and len(distinct) < LEAST_DISTINCT * data.n_nodes else groups


def has_twin(data: Dataset, nodes: Ints | Bools, among: Ints | Bools) -> Bools:
    """For each of `nodes`, whether it has a twin `among` others."""
    groups = twin_groups(data)
    return np.isin(groups[nodes], groups[among])


def with_twin_share(data: Dataset, splits: list[Split], share: float) -> list[Split]:
    """Keep twins together in a plain cross-validation, until only `share` of the test nodes have one in training."""
    nodes = np.concatenate([split.test for split in splits])
    folds = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    is_twin = np.concatenate([has_twin(data, split.test, split.train) for split in splits])
    _, groups = np.unique(twin_groups(data)[nodes], return_inverse=True)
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
