"""What each source says about each node, as *signals*: estimates of probability less label frequency."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.dataset import Dataset
from mlviz.core.parallel import imap
from mlviz.methods.blend.descriptions import Descriptions
from mlviz.methods.blend.ridge import ridge_signal

NEIGHBORS, PLACE, ATTRIBUTES = range(3)

STEPS = (1, 2, 8)
DOUBT = 0.2  # a node that gets this share of the usual weight of votes has its signal halved
FOLDS = 10
MOST_HELD_OUT = 2_500
MOST_HELD_OUT_PAIRS = 250_000


@dataclass(frozen=True)
class Evidence:
    signals: Floats
    """Signals × nodes × labels. Zero says nothing."""
    sources: Ints
    """Each signal's source."""
    held_out: Ints
    """Known nodes whose signals were found without their own labels, as those of unknown nodes are."""


class _Task(NamedTuple):
    read: Callable[[Ints, Bools, Ints | slice], Floats]
    into: Floats
    train: Ints
    rows: Ints | slice


def gather(data: Dataset, descriptions: Descriptions, frequencies: Floats, seed: int) -> Evidence:
    """Find every node's signals from the known labels, then each fold's again without the fold's labels."""
    place, attributes = descriptions.place, descriptions.attributes
    sources = np.repeat([NEIGHBORS, PLACE, ATTRIBUTES], [len(STEPS), len(place), len(attributes)])
    signals = np.zeros((len(sources), *data.labels.shape), np.float32)
    known = np.random.default_rng(seed).permutation(np.flatnonzero(data.known))
    if not len(known):
        return Evidence(signals, sources, known)

    most = min(MOST_HELD_OUT, ceil(MOST_HELD_OUT_PAIRS / data.n_labels))
    held_out = known[: most if len(known) > 1 else 0]
    # Small folds leave a held-out node nearly as many known nodes around it as an unknown one has.
    size = ceil(len(known) / FOLDS)
    folds = [held_out[start : start + size] for start in range(0, len(held_out), size)]
    rounds: list[tuple[Ints, Ints | slice]] = [(known, slice(None))]
    rounds += [(known[~np.isin(known, fold)], fold) for fold in folds]

    readers = [partial(_propagate, descriptions.walk, frequencies)]
    readers += [partial(ridge_signal, features) for features in (*place, *attributes)]
    outputs = np.split(signals, range(len(STEPS), len(signals)))
    tasks = [
        _Task(read, into, train, rows) for train, rows in rounds for read, into in zip(readers, outputs, strict=True)
    ]
    results = imap(lambda task: task.read(task.train, data.labels[task.train], task.rows), tasks)
    for task, found in zip(tasks, progress.tracked(results, len(tasks), "Gathering evidence"), strict=True):
        task.into[:, task.rows] = found
    return Evidence(signals, sources, held_out)


def _propagate(walk: Sparse, frequencies: Floats, train: Ints, labels: Bools, rows: Ints | slice) -> Floats:
    """wvRN's votes after each of `STEPS`, shrunk where little weight has arrived from known nodes."""
    clamped = np.column_stack([labels - frequencies, np.ones(len(train), np.float32)])
    votes = np.zeros((walk.shape[0], clamped.shape[1]), np.float32)
    signals = []
    for step in range(1, STEPS[-1] + 1):
        votes[train] = clamped
        votes = walk @ votes
        if step in STEPS:
            weights = votes[:, -1:]
            usual = max(np.median(weights[weights > 0]), 1e-12) if weights.any() else 1
            signals.append(votes[rows, :-1] / (weights[rows] + DOUBT * usual))
    return np.stack(signals)
