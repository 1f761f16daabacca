"""Network cross-validation (Neville, Gallagher and Eliassi-Rad, 2009)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import SEED, Parameter, Parameters, Setup, steps

LABELED = Parameter(
    "labeled",
    "Labeled fraction",
    0.1,
    "The share of labeled nodes that methods may see; the rest are hidden. 1 means all but the test nodes.",
    low=1e-6,
    high=1,
    stops=(0.01, 0.02, 0.03, *steps(0.05, 0.3, 0.05), *steps(0.4, 1, 0.1)),
    suited_default=lambda setup: 0.1 if setup.data.is_network else 1.0,
)
FOLDS = Parameter(
    "folds",
    "Folds",
    10,
    "How many disjoint test sets to average over; 1 is a single split that tests on the hidden nodes.",
    low=1,
    high=1000,
    stops=(1, 2, 3, 5, 10, 20),
)
SPLIT_PARAMETERS: Parameters = (LABELED, FOLDS, SEED)

MOST_TRAIN_PERCENT = 90  # in a single split
MOST_TEST_NODES = 20_000  # in a single split; more would cost time and barely move a metric
CHECKED_SHARES = np.array([0.01, 0.02, 0.05, *steps(0.1, 0.9, 0.1), 0.95, 0.98])
MOST_LOG_RATIO = 25  # a fair shuffle passes it about once in 10¹¹ times, for one label and share
MOST_CHECKED_NODES = 20_000
MOST_STREAMS = 5


@dataclass(frozen=True)
class Split:
    train: Bools
    """A mask over all nodes: whose labels a method may see."""
    test: Ints
    """The nodes to score, in ascending order."""


def cap_warning(setup: Setup) -> str | None:
    """A warning, if the test nodes leave fewer nodes to train on than the fraction asks for."""
    most = MOST_TRAIN_PERCENT / 100 if setup[FOLDS] == 1 else 1 - 1 / setup[FOLDS]
    if most + 1e-9 < setup[LABELED] < 1:
        return f"The test nodes leave only {most:.0%} to train on, so larger labeled fractions give the same result."
    return None


def make_splits(setup: Setup) -> list[Split]:
    """Cut the labeled nodes into disjoint test folds, and draw each fold's training set from the others.

    Splits depend on no label's value, but for `fair_stream`. With one seed, a larger fraction's training set contains
    a smaller's.
    Marked nodes are in every training set, and in no test set. With incomplete lists, all nodes are split.
    """
    data = setup.data
    rng = _generator(setup[SEED], fair_stream(setup))
    nodes = rng.permutation(np.flatnonzero(data.scorable))
    if len(nodes) < 2 or not data.n_labels:
        raise DataError(
            "Measuring a method needs at least two labeled nodes, one to learn from and one to test on. "
            f"This dataset has {len(nodes) if data.n_labels else 0}.{note_on_marks(data)}"
        )
    if not data.incomplete:
        return _cut(setup, nodes, rng)
    # Members are few, so every fold gets its share of them.
    is_member = data.labels[nodes].any(axis=1)
    if is_member.sum() < 2:
        raise DataError("Measuring a method on a list needs at least two members, one to learn from and one to find.")
    splits = _cut(setup, nodes[is_member], rng)
    if np.count_nonzero(~is_member) < max(len(splits), 2):
        return splits
    others = _cut(setup.replacing(folds=len(splits)), nodes[~is_member], rng)
    # A method is told nothing of a node outside the lists, unless it has a no.
    has_no = data.lacks.any(axis=1)
    return [
        Split(a.train | (b.train & has_no), np.union1d(a.test, b.test)) for a, b in zip(splits, others, strict=True)
    ]


def note_on_marks(data: Dataset) -> str:
    """A sentence to follow a count of labeled nodes that leaves out the marked ones, if there are any."""
    return " Labels that were given to a whole selection do not count." if data.answers.marked.any() else ""


def fair_stream(setup: Setup) -> int:
    """Which of the seed's streams of random numbers shuffles the nodes: nearly always the first.

    Data is often made with `default_rng(0)` too. The same shuffle then puts all nodes of one label first, so a
    stream is passed over if its label shares are beyond any chance.
    """
    data = setup.data
    scorable = np.flatnonzero(data.scorable)
    for stream in range(MOST_STREAMS):
        nodes = _generator(setup[SEED], stream).permutation(scorable)
        sample = nodes[:: len(nodes) // MOST_CHECKED_NODES + 1]
        if not _is_beyond_chance(data.labels[sample]):
            return stream
    return 0


def _generator(seed: int, stream: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream,) if stream else ()))


def _is_beyond_chance(labels: Bools) -> bool:
    """Whether some label's share among the first rows differs from that among the rest, by a likelihood-ratio test."""
    n_rows = len(labels)
    cuts = np.unique((n_rows * CHECKED_SHARES).astype(int))
    cuts = cuts[cuts > 0]
    if not (len(cuts) and labels.size):
        return False
    running = np.cumsum([part.sum(axis=0) for part in np.split(labels, cuts)], axis=0)
    before, total = running[:-1], running[-1]
    sizes = cuts[:, None]
    apart = _log_likelihood(before, sizes) + _log_likelihood(total - before, n_rows - sizes)
    return bool((apart - _log_likelihood(total, n_rows)).max() > MOST_LOG_RATIO)


def _log_likelihood(count: Ints, size: Ints | int) -> Floats:
    """Of `count` rows with a label among `size`, at their own share."""
    return xlogy(count, count / size) + xlogy(size - count, 1 - count / size)


def _cut(setup: Setup, nodes: Ints, rng: np.random.Generator) -> list[Split]:
    data, n_train = setup.data, max(1, round(setup[LABELED] * len(nodes)))

    def split(train: Ints, test: Ints) -> Split:
        mask = data.known & ~data.scorable
        mask[train] = True
        return Split(mask, np.sort(test))

    if setup[FOLDS] == 1:
        n_train = min(n_train, len(nodes) * MOST_TRAIN_PERCENT // 100)
        return [split(nodes[:n_train], nodes[n_train:][-MOST_TEST_NODES:])]
    folds = np.array_split(nodes, min(setup[FOLDS], len(nodes)))
    pools = (np.concatenate(folds[:index] + folds[index + 1 :]) for index in range(len(folds)))
    return [split(rng.permutation(pool)[:n_train], test) for pool, test in zip(pools, folds, strict=True)]
