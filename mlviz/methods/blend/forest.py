"""Extra trees in a form that a model's file can hold: about two bytes for each split.

Inputs are cut into at most 256 bins, and the nodes' values are the means of the training rows that pass them.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints
from mlviz.core.parallel import imap, kernel, map_ranges
from mlviz.methods.blend.trees import EXTRA_TREES
from mlviz.methods.new_nodes import Learned

N_TREES = 80
N_BINS = 256
LEAF = -1
ROWS_PER_TASK = 4096


def learn_forest(rows: Floats, targets: Floats, seed: int) -> Learned:
    """What `Forest.of` needs beside the same rows and targets."""
    binned = _binned(rows, _edges(rows)).astype(np.float32)

    def grow(number: int) -> tuple[Ints, Floats]:
        tree = DecisionTreeRegressor(**EXTRA_TREES, random_state=np.random.default_rng([seed, number]).integers(2**31))
        grown = tree.fit(binned, targets).tree_
        return grown.feature.clip(LEAF), grown.threshold[grown.feature >= 0]

    trees = list(progress.tracked(imap(grow, range(N_TREES)), N_TREES, "Growing trees"))
    return {
        "tree_inputs": np.concatenate([inputs for inputs, _ in trees]).astype(np.int16),
        "tree_bins": np.concatenate([bins for _, bins in trees]).astype(np.uint8),
    }


@dataclass(frozen=True)
class Forest:
    """The trees follow each other, each with a split before its lower and then its upper branch."""

    edges: list[Floats]
    roots: Ints
    inputs: Ints
    """What each split asks about, or `LEAF`."""
    bins: Ints
    """The highest bin that goes to the lower branch."""
    uppers: Ints
    """Where the upper branch starts."""
    values: Floats

    @classmethod
    def of(cls, rows: Floats, targets: Floats, learned: Learned) -> "Forest":
        """Raises `ValueError` if the arrays are no trees on these rows."""
        inputs = learned["tree_inputs"].astype(np.int32).ravel()
        is_split = inputs != LEAF
        n_finished = np.cumsum(np.where(is_split, -1, 1))
        if inputs.min() < LEAF or inputs.max() >= rows.shape[1] or n_finished[-1] <= n_finished[:-1].max(initial=0):
            raise ValueError("the trees are incomplete")
        bins = np.zeros(len(inputs), np.uint8)
        bins[is_split] = learned["tree_bins"]
        roots, uppers = _branches(inputs)
        edges = _edges(rows)
        values = _means(roots, inputs, bins, uppers, _binned(rows, edges), targets.astype(np.float32))
        return cls(edges, roots, inputs, bins, uppers, values)

    def predict(self, rows: Floats) -> Floats:
        binned = _binned(rows, self.edges)
        trees = self.roots, self.inputs, self.bins, self.uppers, self.values
        parts = map_ranges(lambda start, stop: _summed(*trees, binned[start:stop]), len(rows), ROWS_PER_TASK)
        return np.concatenate(parts) / len(self.roots)

    def parts(self, row: Floats) -> Floats:
        """Inputs × labels: each split on the row's paths changes the value, which counts for its input."""
        (binned,) = _binned(row[None], self.edges)
        parts = np.zeros((len(row), self.values.shape[1]))
        for place in self.roots.tolist():
            while (asked := self.inputs[place]) != LEAF:
                following = place + 1 if binned[asked] <= self.bins[place] else self.uppers[place]
                parts[asked] += self.values[following] - self.values[place]
                place = following
        return parts / len(self.roots)


def _edges(rows: Floats) -> list[Floats]:
    """For each input: halfway between its values, if they are few, and otherwise between some of them."""
    edges = []
    for column in np.sort(rows.astype(np.float32), axis=0).T.astype(float):
        values = np.unique(column)
        if len(values) > N_BINS:
            values = np.unique(column[np.arange(N_BINS) * (len(column) - 1) // (N_BINS - 1)])
        edges.append(values[:-1] / 2 + values[1:] / 2)
    return edges


def _binned(rows: Floats, edges: list[Floats]) -> Ints:
    binned = np.empty(rows.shape, np.uint8)
    for place, own in enumerate(edges):
        binned[:, place] = own.searchsorted(rows[:, place])
    return binned


@kernel
def _branches(inputs: Ints) -> tuple[Ints, Ints]:
    """After a leaf comes the upper branch of the last split that lacks one, or else the next tree."""
    uppers = np.zeros(len(inputs), np.int32)
    roots = [0]
    waiting = [0][:0]
    for place in range(len(inputs) - 1):
        if inputs[place] != LEAF:
            waiting.append(place)
        elif waiting:
            uppers[waiting.pop()] = place + 1
        else:
            roots.append(place + 1)
    return np.array(roots), uppers


@kernel
def _means(roots: Ints, inputs: Ints, bins: Ints, uppers: Ints, rows: Ints, targets: Floats) -> Floats:
    sums = np.zeros((len(inputs), targets.shape[1]), np.float32)
    counts = np.zeros(len(inputs), np.float32)
    for root in roots:
        for row in range(len(rows)):
            place = root
            while inputs[place] != LEAF:
                place = place + 1 if rows[row, inputs[place]] <= bins[place] else uppers[place]
            sums[place] += targets[row]
            counts[place] += 1
    for place in range(len(inputs) - 1, -1, -1):
        if inputs[place] != LEAF:
            sums[place] = sums[place + 1] + sums[uppers[place]]
            counts[place] = counts[place + 1] + counts[uppers[place]]
    return sums / np.maximum(counts, np.float32(1)).reshape(-1, 1)


@kernel
def _summed(roots: Ints, inputs: Ints, bins: Ints, uppers: Ints, values: Floats, rows: Ints) -> Floats:
    sums = np.zeros((len(rows), values.shape[1]))
    for root in roots:
        for row in range(len(rows)):
            place = root
            while inputs[place] != LEAF:
                place = place + 1 if rows[row, inputs[place]] <= bins[place] else uppers[place]
            for label in range(values.shape[1]):
                sums[row, label] += values[place, label]
    return sums
