"""Blend for new nodes. A *student* learns to give a node, from itself and its links alone, what Blend would give it.

Blend's own sources describe a node by the whole network, and would have to be fitted again for each new one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from math import ceil
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import expit

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, as_csr
from mlviz.core.dataset import Dataset
from mlviz.core.draws import uniform_by_name
from mlviz.core.more_nodes import part_of
from mlviz.core.parallel import one_blas_thread
from mlviz.core.parameters import SEED, Setup
from mlviz.methods.blend import trees
from mlviz.methods.blend.descriptions import describe
from mlviz.methods.blend.explanation import evidence_sheet
from mlviz.methods.blend.folds import MOST_HELD_OUT, MOST_HELD_OUT_PAIRS, known_and_folds
from mlviz.methods.blend.source import largest
from mlviz.methods.blend.stacking import Stack
from mlviz.methods.blend.student_signals import FEATURES, LANDMARKS, LINKS, TEXTS, Signal, Signals
from mlviz.methods.blend.student_views import MOST_COLUMNS, Relations, View, Views
from mlviz.methods.explanation import Evidence, Explanation
from mlviz.methods.inputs import has_meaning
from mlviz.methods.new_nodes import Learned, NewNodes, Scorer
from mlviz.methods.own_evidence import own_evidence

Teacher: TypeAlias = Callable[[Setup], Floats]

FOLDS = 6
ENOUGH_LEFT_OUT = 500
TRUST_IN_TREES = 1.4
CELLS_PER_CHUNK = 2**17  # nodes × labels
MOST_TEXTS_PER_CHUNK = 256  # each is compared with all old ones
STACK = "stack_"


def learn_student(setup: Setup, beliefs: Floats, teacher: Teacher) -> Learned:
    """Some nodes are taken out of the data and come back as new ones, which shows how far to trust each signal."""
    data, relations = setup.data, Relations(setup.data)
    is_reached = beliefs.any(axis=1) | data.known
    folds = list(_folds(data, is_reached, setup[SEED]))
    with_trees = _needs_trees(setup, relations)
    tried = []
    for index, nodes in enumerate(folds):
        with progress.part("Trying some nodes as new ones", index, len(folds) + 1):
            others = np.setdiff1d(np.arange(data.n_nodes), nodes)
            without = setup.on(part_of(data, others, data.name))
            without_beliefs = teacher(without)
            with one_blas_thread():
                signals = Signals.learn(without, without_beliefs, relations, with_trees)
                tried.append(_Heard.of(signals, NewNodes.within(data, nodes, others)))
    with progress.part("Learning to label new nodes", len(folds), len(folds) + 1), one_blas_thread():
        signals = Signals.learn(setup, beliefs, relations, with_trees)
        first = _Heard.of(signals, NewNodes.within(data, np.arange(1), np.arange(data.n_nodes)))
        stack = Stack(signals.means.clip(1e-4, 1 - 1e-4), first.trust, len(signals.training))
        stack.fit(
            np.concatenate([first.values[:, :0], *(each.values for each in tried)], axis=1),
            np.concatenate([[], *(each.log_degrees for each in tried)]),
            np.concatenate([beliefs[:0], *(beliefs[nodes] for nodes in folds)]),
        )
    return signals.learned | {STACK + name: array for name, array in stack.as_arrays().items()}


def _needs_trees(setup: Setup, relations: Relations) -> bool:
    """Where Blend has them, and where it counts links by relation."""
    data = setup.data
    if len(relations) > 1:
        return data.n_labels <= trees.MOST_LABELS
    known, _ = known_and_folds(data, setup[SEED])
    return trees.suits(data, describe(setup), known) and (data.is_network or data.n_column_features <= MOST_COLUMNS)


def _folds(data: Dataset, is_reached: Bools, seed: int) -> Iterator[Ints]:
    """As few as are enough, since Blend is fitted again for each. One member of every label always stays."""
    order = np.argsort(uniform_by_name(data.node_ids, seed + 1))
    first_members = order[data.labels[order].argmax(axis=0)]
    order = order[is_reached[order] & ~np.isin(order, first_members)]
    size = min(ceil(len(order) / FOLDS), MOST_HELD_OUT, ceil(MOST_HELD_OUT_PAIRS / data.n_labels))
    for start in range(0, min(len(order), ENOUGH_LEFT_OUT), max(size, 1)):
        yield np.sort(order[start : start + size])


class _Heard(NamedTuple):
    """What the stack is given about some new nodes."""

    values: Floats
    """Signals × nodes × labels. That of the trees is last."""
    trust: Floats
    log_degrees: Floats
    view: View

    @classmethod
    def of(cls, signals: Signals, new: NewNodes) -> "_Heard":
        view = signals.views.of(new)
        found = [(each.values, each.trust) for each in signals.sums(new, view)]
        if forest := signals.forest:
            found.append((forest.predict(signals.views.tree_inputs(view)[0]), TRUST_IN_TREES))
        values, trust = map(np.array, zip(*found, strict=True))
        log_degrees = np.log1p(view.link_counts.sum(axis=1)) - signals.views.usual_log_degree
        return cls(values, trust, log_degrees, view)


class Student(Scorer):
    def __init__(self, setup: Setup, learned: Learned) -> None:
        super().__init__(setup, learned)
        self.signals = Signals(Views(setup, Relations(setup.data)), learned)
        self.stack = Stack.from_arrays({name.removeprefix(STACK): array for name, array in learned.items()})
        self.nodes_per_call = CELLS_PER_CHUNK // setup.data.n_labels + 1
        if has_meaning(setup.data):
            self.nodes_per_call = min(self.nodes_per_call, MOST_TEXTS_PER_CHUNK)

    def scores(self, new: NewNodes) -> Floats:
        return self._probabilities(_Heard.of(self.signals, new))

    def _probabilities(self, heard: _Heard) -> Floats:
        logits = self.stack.final_logits(*self.stack.own_logits(heard.values, heard.log_degrees))
        return expit(logits) * heard.view.is_reached[:, None]

    def explain(self, new: NewNodes) -> Explanation:
        heard = _Heard.of(self.signals, new)
        (probabilities,) = self._probabilities(heard)
        start, gains, together = self.stack.gains(heard.values[:, 0], heard.log_degrees[0])
        by_feature: dict[int, Floats] = defaultdict(lambda: np.zeros(len(start)))
        evidence = []
        for signal, gain in zip(self.signals.sums(new, heard.view), gains, strict=False):
            row = as_csr(signal.rows)
            terms = gain * row.data[:, None] * signal.weights[row.indices]
            if signal.about == FEATURES:
                by_feature.update(zip(row.indices.tolist(), terms, strict=True))
            else:
                evidence += self._other_nodes(signal, row.indices, terms)
        if forest := self.signals.forest:
            (inputs,), groups = self.signals.views.tree_inputs(heard.view)
            parts, n_own = gains[-1] * forest.parts(inputs), self.signals.views.n_own_columns
            for feature in np.flatnonzero(parts[:n_own].any(axis=1)).tolist():
                by_feature[feature] += parts[feature]
            evidence += [Evidence("pattern", name, part) for name, part in zip(groups, parts[n_own:], strict=True)]
        if by_feature:
            evidence += own_evidence(new.data, 0, np.array(list(by_feature)), np.array(list(by_feature.values())))
        evidence = _merged(evidence)
        return Explanation(probabilities, [evidence_sheet(evidence, start, probabilities, together)], None, evidence)

    def _other_nodes(self, signal: Signal, columns: Ints, terms: Floats) -> list[Evidence]:
        """The weightiest of them. Their names are left to the caller, who also knows the new ones."""
        if signal.about == LANDMARKS:
            return [Evidence("pattern", "what the text means", terms.sum(axis=0))]
        top = largest(np.abs(terms).max(axis=1, initial=0))
        if signal.about == TEXTS:
            kind, nodes = "similar text", self.signals.training[columns[top]]
        else:
            kind, nodes = "neighbor", columns[top] % self.setup.data.n_nodes if signal.about == LINKS else columns[top]
        return [Evidence(kind, "", parts, node) for node, parts in zip(nodes.tolist(), terms[top], strict=True)]


def _merged(evidence: list[Evidence]) -> list[Evidence]:
    """One piece for each node and pattern."""
    found: dict[tuple[str, str, int | None], Evidence] = {}
    for each in evidence:
        key = each.kind, each.name, each.node
        found[key] = replace(each, parts=each.parts + found[key].parts) if key in found else each
    return [each for each in found.values() if each.parts.any()]
