"""Fits Blend to a setup, once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import ceil

import numpy as np
import pandas as pd
from scipy.special import expit

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.draws import uniform_by_name
from mlviz.core.parallel import imap, map_ranges, one_blas_thread
from mlviz.core.parameters import SEED, Setup
from mlviz.graph.links import degrees
from mlviz.methods.blend import trees
from mlviz.methods.blend.descriptions import PARAMETERS, Descriptions, describe
from mlviz.methods.blend.known_copies import KnownCopies
from mlviz.methods.blend.meaning import meaning_sources
from mlviz.methods.blend.patterns import AttributePatterns
from mlviz.methods.blend.regressions import FarAttributes, NearAttributes, Place
from mlviz.methods.blend.source import Known, Source
from mlviz.methods.blend.stacking import Stack, smoothed_frequencies
from mlviz.methods.blend.typed import LinkPatterns, OwnLinks, TypedVotes
from mlviz.methods.blend.votes import Votes
from mlviz.methods.copies import copy_groups

FOLDS = 10
MOST_HELD_OUT = 2_500
MOST_HELD_OUT_PAIRS = 250_000
CELLS_PER_BLOCK = 2**22  # of labels that are read together
PAIRS_PER_CHUNK = 2**14
# The trust of these sources, and the part of their own that they leave the others.
TREES_TRUST, BESIDE_TREES = 1.4, 0.2
MEANING_TRUSTS, BESIDE_MEANING = (0.5, 1.2), 0.4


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
        stack, rows = Stack(self.known.frequencies, trust, len(self.known.nodes)), self.is_fair.any(axis=1)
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
    is_fair = _fair_pairs(data, known, folds) & is_reached[:, None]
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
        descriptions, sources, log_degrees = held_out.descriptions, held_out.sources, held_out.log_degrees
        is_joined = _is_joined(descriptions, held_out.known.nodes)
        with progress.part("Predicting", 3, 4):
            probabilities = _predict(data, sources, stack, log_degrees, is_joined)
    with_copies = copies.nodes()
    probabilities[with_copies] = copies.applied(with_copies, probabilities[with_copies])
    probabilities[~(is_joined | _has_attributes(descriptions))] = 0
    for source in sources:
        source.trim()
    return Model(sources, stack, copies, log_degrees, is_joined, probabilities)


def known_and_folds(data: Dataset, seed: int) -> tuple[Known, list[Bools]]:
    """A node's fold goes by its id, so that one more node, known or not, changes little. Copies share a fold."""
    answers = data.answers
    nodes = np.flatnonzero(answers.origin)
    own_draws = uniform_by_name([data.node_ids[node] for node in nodes], seed)
    nodes, own_draws = nodes[np.argsort(own_draws)], np.sort(own_draws)
    groups, distinct = pd.factorize(copy_groups(data)[nodes])
    # Small folds leave a held-out node nearly as many known nodes around it as an unknown one has.
    if len(distinct) > 2 * FOLDS:
        # The last digits of a group's lowest draw are as even as a single draw.
        _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
        draws = np.where(sizes > 1, own_draws[firsts] * 2**20 % 1, own_draws[firsts])[groups]
        order = np.argsort(draws, kind="stable")
        nodes, numbers = nodes[order], (draws[order] * FOLDS).astype(int)
    else:
        numbers = groups
    numbers[min(MOST_HELD_OUT, ceil(MOST_HELD_OUT_PAIRS / data.n_labels)) :] = -1
    folds = [numbers == number for number in np.unique(numbers[numbers >= 0])]
    is_answered = answers.is_answered[nodes] if answers.has_gaps else np.ones((len(nodes), 1), bool)
    known = Known(nodes, data.labels[nodes], smoothed_frequencies(data), is_answered)
    return known, [fold for fold in folds if not fold.all()]


def _fair_pairs(data: Dataset, known: Known, folds: list[Bools]) -> Bools:
    """Held-out nodes × labels: the pairs that the stack may learn from.

    If a fold takes a label's only members, no evidence can speak for it. Those nodes would teach the stack that the
    label without evidence is the right one, and the other nodes alone would teach it that a rare label is never right.
    """
    counted = [np.zeros((0, data.n_labels), bool)]
    for fold in folds:
        is_learnable, labels = known.labels[~fold].any(axis=0), known.labels[fold]
        has_a_chance = np.any(labels & is_learnable, axis=1) | ~np.any(labels, axis=1)
        counted.append(data.answers.is_sampled[known.nodes[fold]] & is_learnable & has_a_chance[:, None])
    pairs = np.concatenate(counted)
    labels = np.concatenate([known.labels[:0], *(known.labels[fold] for fold in folds)])
    return pairs & (pairs & labels).any(axis=0)


def make_sources(
    data: Dataset, descriptions: Descriptions, known: Known, folds: list[Bools], seed: int
) -> list[Source]:
    """Each with its trust. Those of the regressions add up to about 2, since their signals come shrunk."""
    attributes, walk, place = descriptions.attributes, descriptions.walk, descriptions.place
    is_network = data.is_network
    makers: list[Callable[[], Source]] = [partial(Votes, walk, known, 0.7)]
    makers += [partial(Place, (rows,), known, (0.6 if attributes else 2) / len(place)) for rows in place]
    if groups := descriptions.groups:
        makers.append(partial(TypedVotes, groups, known, 0.7 if groups.is_predicted.all() else 1.4))
        makers += [
            partial(OwnLinks, groups, known, 0.2 if attributes else 0.6),
            partial(LinkPatterns, groups, known, 0.2, seed),
        ]
    elif is_network:
        # Here a voter's voice is split among its links: one with few links says more about each neighbor.
        makers.append(partial(Votes, walk.T.tocsr(), known, 0))
    if attributes:
        makers.append(partial(NearAttributes, attributes.rows, None, known, 0.3 if is_network else 0.8))
        makers.append(partial(AttributePatterns, attributes, walk, known, 0.2 if is_network else 0.4, seed))
    if attributes and is_network:
        makers.append(partial(NearAttributes, attributes.rows, attributes.with_neighbors, known, 0.3))
        makers.append(partial(FarAttributes, attributes, known, 0.6))
    sources = list(imap(lambda make: make(), makers if len(known.nodes) else makers[:1]))
    if trees.suits(data, descriptions, known):
        _trust_less(sources, 1 if data.n_text_features else BESIDE_TREES)
        inputs, trust = trees.describe(data, descriptions), TREES_TRUST * (BESIDE_TREES if data.n_text_features else 1)
        sources.append(trees.Trees(inputs, walk if is_network else None, known, folds, trust, seed))
    if descriptions.meaning:
        # In a network, the links tell more than the texts.
        _trust_less(sources, 1 - BESIDE_MEANING / 2 if is_network else BESIDE_MEANING)
        sources += meaning_sources(data, descriptions.meaning, known, (0.4, 0.3) if is_network else MEANING_TRUSTS)
    return sources


def _trust_less(sources: list[Source], factor: float) -> None:
    for source in sources:
        source.trust = tuple(factor * each for each in source.trust)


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
