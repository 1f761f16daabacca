"""The source for tables and for unlike neighbors: two forests, each of which fits all labels at once.

Beside the forests on all known nodes, smaller ones leave out some of the folds each, and judge the nodes in those.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.dataset import Dataset
from mlviz.core.parallel import imap
from mlviz.graph.links import degrees
from mlviz.methods.blend.descriptions import Descriptions
from mlviz.methods.blend.source import ATTRIBUTES, Known, Source, Trace

EXTRA_TREES = {"splitter": "random", "min_samples_leaf": 2, "max_features": 0.5}
RANDOM_FOREST = {"splitter": "best", "min_samples_leaf": 4, "max_features": 0.25}
FORESTS = EXTRA_TREES, RANDOM_FOREST
N_TREES = 100, 40
SHARE_FOR_FOLDS = 0.6  # as many trees again, over all folds
SHARE_LEFT_OUT = 0.3  # of the folds, by each of those
MOST_COLUMNS, N_TOPICS = 128, 32
MOST_LABELS = 32
MOST_WORK = 6_000_000  # rows × inputs × labels for one tree
MOST_NUMBERS = 160_000  # that one tree stores: for each row, about one for each label and eight more
FEWEST_KNOWN = 30
ALIKE = 0.15  # linked nodes whose labels correlate this much are served as well by votes


@dataclass(frozen=True)
class Inputs:
    """What the trees see of each node, apart from its neighbors' labels."""

    values: Floats
    n_own: int
    """The first so many are the dataset's first features."""
    groups: list[str]
    """What each of the others is about."""


def suits(data: Dataset, descriptions: Descriptions, known: Known) -> bool:
    """Trees cost more than any other source, so they run only where they were found to help."""
    if len(known.nodes) < FEWEST_KNOWN or data.n_labels > MOST_LABELS or not data.n_column_features:
        return False
    return not data.is_network or _label_correlation(descriptions.walk, known) < ALIKE


def _label_correlation(walk: Sparse, known: Known) -> float:
    """Between linked known nodes. With few such links, it leans toward 1."""
    links, beliefs = walk[known.nodes][:, known.nodes].sign(), known.deviations(known.commonest)
    variance = max(np.square(beliefs).sum() / len(beliefs), 1e-9)
    return float(((beliefs * (links @ beliefs)).sum() / variance + 5) / (links.nnz + 5))


def describe(data: Dataset, descriptions: Descriptions) -> Inputs:
    attributes, walk = descriptions.attributes, descriptions.walk
    assert attributes and data.features is not None
    n_own = data.n_column_features if data.n_column_features <= MOST_COLUMNS else 0
    own = data.features[:, :n_own].toarray()
    others: dict[str, Floats] = {}
    if not n_own:
        others["its attributes as a whole"] = _leading(attributes.topics.values)
    if data.is_network:
        links = walk.sign()
        counts = np.log1p(np.column_stack([degrees(walk), np.diff(attributes.rows.indptr)]))
        others["its numbers of links and attributes"] = counts
        near = walk @ np.hstack([own, *others.values()])
        others["its neighbors' attributes and links"] = near
        others["attributes and links two steps away"] = walk @ near
        most = [(links * column).max(axis=1).toarray() for column in counts.T]
        least = [(links * (column.max() + 1 - column)).max(axis=1).toarray() for column in counts.T]
        others["its neighbors' largest and smallest numbers of links"] = np.column_stack([*most, *least])
    limit = np.finfo(np.float32).max
    values = np.hstack([own.clip(-limit, limit), *others.values()], dtype=np.float32)
    return Inputs(values, n_own, [name for name, block in others.items() for _ in range(block.shape[1])])


def _leading(topics: Floats) -> Floats:
    """Their principal components."""
    _, directions = np.linalg.eigh(topics.T @ topics)
    return topics @ directions[:, -N_TOPICS:]


class Trees(Source):
    title = ATTRIBUTES
    needs_known_component = False

    def __init__(
        self, inputs: Inputs, walk: Sparse | None, known: Known, folds: list[Bools], trust: float, seed: int
    ) -> None:
        """With `walk`, the trees also see the known neighbors' labels."""
        self.inputs, self.walk, self.known = inputs, walk, known
        self.trust = (trust / len(FORESTS),) * len(FORESTS)
        self.values = self._values(np.ones(len(known.nodes), bool))
        self.forests = [
            self._grown(kind, self.values, slice(None), N_TREES[kind], seed) for kind in range(len(FORESTS))
        ]
        self._held_out = self._judged(folds, seed)

    @property
    def hidden_bytes(self) -> int:
        """For the cache, which cannot look inside the trees."""
        n_splits = sum(tree.tree_.node_count for trees in self.forests for tree in trees)
        return 8 * n_splits * (self.known.labels.shape[1] + 8)

    def _judged(self, folds: list[Bools], seed: int) -> Floats:
        """Forests × known nodes × labels: the mean of the trees that never saw the node."""
        sums = np.zeros((len(FORESTS), *self.known.labels.shape), np.float32)
        counts = np.zeros((len(FORESTS), len(self.known.nodes), 1))
        n_left_out = ceil(SHARE_LEFT_OUT * len(folds))
        for first in progress.tracked(range(len(folds)), len(folds), "Growing trees"):
            is_left_out = np.any([folds[(first + step) % len(folds)] for step in range(n_left_out)], axis=0)
            values = self._values(~is_left_out)
            for kind, n_trees in enumerate(N_TREES):
                trees = self._grown(
                    kind, values, ~is_left_out, ceil(SHARE_FOR_FOLDS * n_trees / len(folds)), seed + first
                )
                sums[kind, is_left_out] += _summed(trees, values[self.known.nodes[is_left_out]])
                counts[kind, is_left_out] += len(trees)
        return sums / counts.clip(1)

    def _grown(
        self, kind: int, values: Floats, training: Bools | slice, n_trees: int, seed: int
    ) -> list[DecisionTreeRegressor]:
        rows, targets = values[self.known.nodes[training]], self.known.deviations(slice(None))[training]
        n_labels = targets.shape[1]
        most_rows = min(MOST_WORK // (rows.shape[1] * (n_labels + 4)), MOST_NUMBERS // (n_labels + 8))

        def grow(number: int) -> DecisionTreeRegressor:
            rng = np.random.default_rng([seed, kind, number])
            # Extra trees differ by their random cuts, and a random forest's by their samples.
            has_all_rows = FORESTS[kind] is EXTRA_TREES and len(rows) <= most_rows
            sample = np.arange(len(rows)) if has_all_rows else rng.integers(len(rows), size=min(len(rows), most_rows))
            tree = DecisionTreeRegressor(**FORESTS[kind], random_state=rng.integers(2**31))
            return tree.fit(rows[sample], targets[sample], check_input=False)

        return list(imap(grow, range(n_trees)))

    def _values(self, is_training: Bools) -> Floats:
        if self.walk is None:
            return self.inputs.values
        is_known = np.zeros((self.walk.shape[0], 1), np.float32)
        is_known[self.known.nodes[is_training]] = 1
        votes = self.walk @ self.known.beliefs(is_training, len(is_known))
        return np.hstack([self.inputs.values, votes / (self.walk @ is_known + 0.05)], dtype=np.float32)

    def held_out(self, fold: Bools, labels: slice) -> Floats:
        return self._held_out[:, fold, labels]

    def signals(self, labels: slice) -> Floats:
        return np.stack([_summed(trees, self.values)[:, labels] / len(trees) for trees in self.forests])

    def traces(self, node: int) -> list[Trace]:
        """Each split on a node's path changes the tree's value, which counts for the input that it asks about."""
        row, n_own, traces = self.values[[node]], self.inputs.n_own, []
        groups = np.array(
            [*self.inputs.groups, *["its neighbors' labels"] * (row.shape[1] - self.inputs.values.shape[1])]
        )
        for trees in self.forests:
            parts = np.zeros((row.shape[1], self.known.labels.shape[1]))
            for tree in trees:
                path: Ints = tree.tree_.decision_path(row).indices
                np.add.at(parts, tree.tree_.feature[path[:-1]], np.diff(tree.tree_.value[path, :, 0], axis=0))
            parts /= len(trees)
            used = np.flatnonzero(parts[:n_own].any(axis=1))
            named = {str(group): parts[n_own:][groups == group].sum(axis=0) for group in dict.fromkeys(groups)}
            traces.append(Trace(_summed(trees, row)[0] / len(trees), features=[(used, parts[used])], named=named))
        return traces


def _summed(trees: list[DecisionTreeRegressor], values: Floats) -> Floats:
    total = np.zeros((len(values), trees[0].n_outputs_), np.float32)
    for tree in trees:
        progress.checkpoint()
        total += tree.tree_.value[tree.tree_.apply(values), :, 0]
    return total
