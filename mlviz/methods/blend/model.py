"""Fits Blend to a setup, once."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from math import ceil

import numpy as np
from scipy.special import expit

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.parallel import imap, map_ranges, one_blas_thread
from mlviz.core.parameters import SEED, Setup
from mlviz.graph.links import degrees
from mlviz.methods.blend.choice import make_sources
from mlviz.methods.blend.descriptions import PARAMETERS, Descriptions, describe
from mlviz.methods.blend.folds import fair_pairs, known_and_folds
from mlviz.methods.blend.known_copies import KnownCopies
from mlviz.methods.blend.source import Known, Source
from mlviz.methods.blend.stacking import Stack
from mlviz.methods.copies import copy_groups

CELLS_PER_BLOCK = 2**22  # of labels that are read together
PAIRS_PER_CHUNK = 2**14


@dataclass(frozen=True)
class Model:
    sources: list[Source]
    stack: Stack
    copies: KnownCopies
    log_degrees: Floats
    is_joined: Bools
    """Whether a path leads from the node to a known one."""
    probabilities: Floats
    """Nodes × labels, with zeros for a node that no evidence reaches."""


@dataclass(frozen=True)
class HeldOut:
    """Known nodes as the sources see them while their labels are hidden."""

    descriptions: Descriptions
    known: Known
    sources: list[Source]
    nodes: Ints
    signals: Floats
    """Signals × those nodes × labels."""
    labels: Bools
    is_answered: Bools
    is_fair: Bools
    """The pairs that the stack may learn from."""
    log_degrees: Floats
    """Of all nodes."""

    def stack(self, signals: Floats) -> Stack:
        """Fitted to these signals."""
        trust = np.array([trust for source in self.sources for trust in source.trust])
        stack = Stack(self.known.frequencies, trust, len(self.known.nodes))
        rows = self.is_fair.any(axis=1)
        return stack.fit(signals[:, rows], self.log_degrees[self.nodes[rows]], self.labels[rows], self.is_fair[rows])


def hold_out(setup: Setup) -> HeldOut:
    """Make the sources, and gather what they say of known nodes that they have not seen."""
    data = setup.data
    with progress.part("Describing the nodes", 0, 2):
        descriptions = describe(setup)
    with progress.part("Gathering evidence", 1, 2):
        known, folds = known_and_folds(data, setup[SEED])
        sources = make_sources(data, descriptions, known, folds, setup[SEED])
        nodes, signals, is_reached = held_out_signals(data, descriptions, sources, known, folds)
    log_degrees = np.log1p(degrees(descriptions.walk), dtype=np.float32)
    log_degrees -= log_degrees[data.is_predicted].mean()
    is_fair = fair_pairs(data, known, folds) & is_reached[:, None]
    return HeldOut(
        descriptions,
        known,
        sources,
        nodes,
        signals,
        data.labels[nodes],
        data.answers.is_answered[nodes],
        is_fair,
        log_degrees,
    )


@cached_on(*PARAMETERS)
def fit_model(setup: Setup) -> Model:
    data = setup.data
    with one_blas_thread():
        with progress.part("Gathering evidence", 0, 2):
            held_out = hold_out(setup)
        with progress.part("Weighing the evidence", 2, 4):
            stack = held_out.stack(held_out.signals)
            copies = KnownCopies.of(copy_groups(data), held_out.known, stack.error_)
        descriptions, sources = held_out.descriptions, held_out.sources
        is_joined = _is_joined(descriptions, held_out.known.nodes)
        with progress.part("Predicting", 3, 4):
            probabilities = _predict(data, sources, stack, held_out.log_degrees, is_joined)
    with_copies = copies.nodes()
    probabilities[with_copies] = copies.applied(with_copies, probabilities[with_copies])
    probabilities[~(is_joined | _has_attributes(descriptions))] = 0
    for source in sources:
        source.trim()
    return Model(sources, stack, copies, held_out.log_degrees, is_joined, probabilities)


def held_out_signals(
    data: Dataset, descriptions: Descriptions, sources: list[Source], known: Known, folds: list[Bools]
) -> tuple[Ints, Floats, Bools]:
    """Known nodes, their signals as found without their own labels, and whether any evidence reached each."""
    nodes = np.concatenate([known.nodes[:0], *(known.nodes[fold] for fold in folds)])
    is_joined = np.concatenate(
        [np.zeros(0, bool), *(_is_joined(descriptions, known.nodes[~fold])[known.nodes[fold]] for fold in folds)]
    )
    signals = np.zeros((sum(len(source.trust) for source in sources), len(nodes), data.n_labels), np.float32)
    outputs = dict(zip(sources, np.split(signals, np.cumsum([len(source.trust) for source in sources])), strict=False))
    starts = np.cumsum([0, *(fold.sum() for fold in folds)])
    tasks = list(product(range(len(folds)), _label_blocks(data), sources))
    results = imap(lambda task: task[2].held_out(folds[task[0]], task[1]), tasks)
    for (fold, labels, source), found in zip(
        tasks, progress.tracked(results, len(tasks), "Gathering evidence"), strict=True
    ):
        rows = slice(starts[fold], starts[fold + 1])
        outputs[source][:, rows, labels] = audible(source, found, is_joined[rows])
    return nodes, signals, is_joined | _has_attributes(descriptions)[nodes]


def _predict(data: Dataset, sources: list[Source], stack: Stack, log_degrees: Floats, is_joined: Bools) -> Floats:
    """Labels go in blocks and then nodes in chunks, so that the signals of all pairs are never held at once."""
    first, extra = np.empty(data.labels.shape, np.float32), np.empty(data.labels.shape, np.float32)
    blocks = _label_blocks(data)

    def learned_signals(source: Source, labels: slice) -> Floats:
        source.learn(labels)
        return audible(source, source.signals(labels), is_joined)

    def read(labels: slice) -> None:
        found = list(imap(partial(learned_signals, labels=labels), sources))

        def weigh(start: int, stop: int) -> None:
            signals, pairs = np.concatenate([each[:, start:stop] for each in found]), (slice(start, stop), labels)
            first[pairs], extra[pairs] = stack.own_logits(signals, log_degrees[start:stop], labels)

        map_ranges(weigh, data.n_nodes, PAIRS_PER_CHUNK // found[0].shape[2] + 1, "Predicting")

    def finish(start: int, stop: int) -> None:
        first[start:stop] = expit(stack.final_logits(first[start:stop], extra[start:stop]))

    for index, labels in enumerate(blocks):
        with progress.part("Predicting", index, len(blocks) + 1):
            read(labels)
    with progress.part("Predicting", len(blocks), len(blocks) + 1):
        map_ranges(finish, data.n_nodes, 16 * PAIRS_PER_CHUNK // data.n_labels + 1, "Predicting")
    return first


def _label_blocks(data: Dataset) -> list[slice]:
    size = max(CELLS_PER_BLOCK // max(data.n_nodes, data.n_features), 16)
    size = ceil(data.n_labels / ceil(data.n_labels / size))
    return [slice(start, start + size) for start in range(0, data.n_labels, size)]


def audible(source: Source, signals: Floats, is_joined: Bools) -> Floats:
    """The signals, with zeros where the source has nothing to say."""
    return signals * is_joined[:, None] if source.needs_known_component else signals


def _is_joined(descriptions: Descriptions, known: Ints) -> Bools:
    return np.isin(descriptions.components, descriptions.components[known])


def _has_attributes(descriptions: Descriptions) -> Bools:
    """Whether the node has any, or one that a path leads to. Counts of links by relation are attributes, even if 0."""
    if descriptions.groups or not descriptions.attributes:
        return np.full(len(descriptions.components), bool(descriptions.groups))
    return _is_joined(descriptions, np.flatnonzero(np.diff(descriptions.attributes.rows.indptr)))
