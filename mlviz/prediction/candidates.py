"""Who else belongs on a list: the nodes not known to have or lack a label, ranked, each with its evidence."""

import itertools
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.display import node_columns
from mlviz.core.edits import Editor
from mlviz.core.errors import DataError, Notice
from mlviz.core.parameters import SEED, Value
from mlviz.core.wording import counted, listed
from mlviz.evaluation.settings import Settings, as_settings
from mlviz.io.node_lists import find_node, find_nodes
from mlviz.methods import running
from mlviz.methods.blend import Blend
from mlviz.methods.blend.lists import only_of_members
from mlviz.methods.blend.search_words import without_search_words
from mlviz.methods.explanation import Evidence
from mlviz.methods.own_evidence import node_text
from mlviz.prediction.predict import for_predicting, predict_with

PARTS = 5  # of the members, of which one is hidden at a time
ENOUGH_HIDDEN = 20
FIRST = 50
MOST_NAMED = 4


@dataclass(frozen=True)
class Reason:
    """One kind of evidence for one candidate."""

    title: str
    weight: float
    """What it adds to the logit of the score. It speaks against the candidate if negative."""
    names: Sequence[str]
    """The members, words, columns or labels behind it, the weightiest first."""
    count: int
    """How many there are in all."""

    @property
    def detail(self) -> str:
        more = f" and {self.count - len(self.names):,} more" * (self.count > len(self.names))
        return ", ".join(self.names) + more if self.names else "none"


@dataclass(frozen=True)
class Recovery:
    """How good a list is. `str` says it in a sentence."""

    hidden: int
    found: int
    """How many of the hidden members came back among the `first` candidates."""
    first: int
    by_chance: float
    rounds: int

    def __str__(self) -> str:
        if not self.hidden:
            return "With one member, none can be hidden to see how good the list is."
        rounds = f" of their round, over {self.rounds} rounds" if self.rounds > 1 else ""
        return (
            f"Of {counted(self.hidden, 'hidden member')}, {self.found:,} came back in the first {self.first}{rounds}. "
            f"A random order would bring back {self.by_chance:.1f}."
        )


class CandidateList:
    """What `mlviz.candidates` makes its table from, with the same arguments. It also gives evidence and a check.

    The scores are Blend's, as `mlviz.predict` gives them and `mlviz.evaluate` measures them.

    >>> import mlviz
    >>> found = CandidateList(mlviz.load("karate"), ["5", "6", "7", "11"])
    >>> {reason.title: sorted(reason.names) for reason in found.reasons("17")}["Links to members"]
    ['6', '7']
    """

    def __init__(
        self, data: Dataset, label: Any = None, settings: Settings | Mapping[str, Value] | None = None, **values: Value
    ) -> None:
        require_dataset(data)
        self.data, self.label = _with_label(data, label)
        self.members = np.flatnonzero(self.data.labels[:, self.label])
        if not len(self.members):
            raise DataError(f"No node is known to have {self.title!r}, so there is nothing to go by.")
        method = Blend()
        given = for_predicting(as_settings(settings, values, [method]))
        self.setup = given.setup(self.data.revealing(self.data.is_predicted), method)
        self._fitted = running.fitted(method, self.setup)
        if self.data.is_list[self.label]:  # one list is far quicker to rank than all
            self.scores = self._fitted.label_scores(np.arange(data.n_nodes), self.label)
        else:
            self.scores = predict_with(self.data, method, given).scores[:, self.label]
        is_open = self.data.is_predicted & ~self.data.answers.is_answered[:, self.label]
        self.nodes = _best_first(np.flatnonzero(is_open), self.scores[is_open])
        """The candidates' positions, best first."""

    @property
    def title(self) -> str:
        return self.data.titles[self.label]

    def table(self, explained: int = 0) -> pd.DataFrame:
        """A row for each candidate, with its strongest kind of evidence, or for the first `explained`, details."""
        evidence = self.strongest(self.nodes)
        for place, node in enumerate(self.nodes[:explained]):
            reasons = (each for each in self.reasons(node) if each.weight > 0 and each.names)
            evidence[place] = "; ".join(f"{each.title}: {each.detail}" for each in reasons)
        called = node_columns(self.data, self.nodes)
        return pd.DataFrame({"node": called["node"], "score": self.scores[self.nodes], **called, "evidence": evidence})

    def strongest(self, nodes: Ints) -> np.ndarray:
        """For each position, the kind of evidence that speaks most for it, if any does."""
        if not len(nodes):
            return np.zeros(0, object)
        sources = self._fitted.sources(self.label)
        parts = np.array([each[nodes] for each in sources.values()])
        titles = np.array(list(sources), object)
        return np.where(parts.max(axis=0) > 0, titles[parts.argmax(axis=0)], "")

    def reasons(self, node: Any) -> list[Reason]:
        """The evidence on a node, given by id, name or position, from most for it to most against it."""
        place = find_node(self.data, node)
        evidence = self._fitted.evidence_by_source(place, self.label)
        found = []
        for title, parts in self._fitted.sources(self.label).items():
            if parts[place]:
                names = self._names_for(evidence.get(title, ()))
                found.append(Reason(title, float(parts[place]), names[:MOST_NAMED], len(names)))
        return sorted(found, key=lambda reason: -reason.weight)

    def _names_for(self, evidence: Sequence[Evidence]) -> list[str]:
        """What speaks most for the label: the node's own words or columns, or else linked members, or else any."""
        is_member = self.data.labels[:, self.label]
        helping = [
            each
            for each in sorted(evidence, key=lambda each: -each.parts[0])
            if each.parts[0] > 0 and (not each.kind.startswith("known") or is_member[each.node])
        ]
        own = [each for each in helping if each.node is None]
        near = [each for each in helping if each.kind in ("known neighbor", "known similar row")]
        named = own[:MOST_NAMED] or near or helping[:MOST_NAMED]
        return list(dict.fromkeys(map(self._called, named)))

    def _called(self, evidence: Evidence) -> str:
        """A similar text is quoted, since its id says nothing."""
        text = "" if evidence.node is None or self.data.is_network else node_text(self.data, evidence.node)
        return f"“{text}”" if text else evidence.name

    def recovery(self) -> Recovery:
        """Hide a fifth of the members and rank again from the rest, in rounds until enough have been hidden."""
        n_members = len(self.members)
        n_parts = min(PARTS, n_members)
        rng = np.random.default_rng(self.setup[SEED])
        members = np.array_split(rng.permutation(self.members), n_parts)
        others = np.array_split(rng.permutation(np.flatnonzero(self.data.lacks_label(self.label))), n_parts)
        hidden = found = rounds = 0
        by_chance, first = 0.0, FIRST
        while n_members > 1 and rounds < n_parts and hidden < ENOUGH_HIDDEN:
            progress.report("Hiding members to check the list", hidden / min(ENOUGH_HIDDEN, n_members))
            ranked = self._ranked_without(members[rounds], others[rounds])
            if not rounds:
                first = min(FIRST, max(len(ranked) // 5, 1))
            hidden += len(members[rounds])
            found += np.isin(ranked[:first], members[rounds]).sum()
            by_chance += len(members[rounds]) * first / len(ranked)
            rounds += 1
        return Recovery(hidden, int(found), first, by_chance, rounds)

    def _ranked_without(self, members: Ints, others: Ints) -> Ints:
        """Hidden members among all open nodes of a list, and otherwise among `others`, which are hidden with them."""
        label = self.label
        # A hidden member that still held its search word would come back for that alone.
        data = without_search_words(self.setup).data if self.data.is_list[label] else self.setup.data
        if data.is_list[label]:
            rest = data.answers.hiding(members, np.flatnonzero(only_of_members(self.setup, label)))
            nodes = np.flatnonzero(data.is_predicted & ~rest.is_answered[:, label])
        else:
            nodes = np.union1d(members, others)
            rest = data.answers.hiding(nodes, np.arange(data.n_labels))
        fitted = running.fitted(self._fitted.method, self.setup.on(data.with_answers(rest)))
        return _best_first(nodes, fitted.label_scores(nodes, label))


def _best_first(nodes: Ints, scores: Floats) -> Ints:
    return nodes[np.argsort(-scores, kind="stable")]


def _with_label(data: Dataset, label: Any) -> tuple[Dataset, int]:
    """The data and the label's column. A list of nodes becomes a new label."""
    if label is None:
        if data.n_labels != 1:
            raise DataError(f"The data has {counted(data.n_labels, 'label')}. Name one, or give a list of nodes.")
        return data, 0
    if isinstance(label, int | np.integer):
        label = str(label)
    if isinstance(label, str):
        for names in data.label_names, data.titles:
            if label in names:
                return data, names.index(label)
        if "\n" not in label and not Path(label[:255]).is_file():
            near = get_close_matches(label, list(dict.fromkeys(data.label_names + data.titles)), cutoff=0)
            raise DataError(f"No label or file is called {label!r}." + f" The nearest are {listed(near)}." * bool(near))
    found = find_nodes(data, label)
    if found.problems:
        warnings.warn(found.problems, Notice, stacklevel=4)
    editor = Editor(data)
    editor.answer(found.nodes, name_for_list(data), True)
    return data.with_answers(editor.finished()), data.n_labels


def name_for_list(data: Dataset) -> str:
    return next(name for number in itertools.count(1) if (name := f"list {number}") not in data.label_names)


def candidates(
    data: Dataset, label: Any = None, settings: Settings | Mapping[str, Value] | None = None, **values: Value
) -> pd.DataFrame:
    """Rank every node that is not known to have or lack a label, known nodes included.

    Args:
        data: Any dataset. With a list of nodes, it needs no labels.
        label: A label's name or title; or a list of ids or names, as a sequence, a file or lines of text. A `Notice`
            names those that were not found. It may be left out if the data has one label.
        settings: Parameter values, as for `mlviz.Blend`.
        **values: More of them, as keywords.

    Returns:
        A row for each candidate, best first: `node`, `score`, `name` if nodes have names, and its strongest `evidence`.

    >>> import mlviz
    >>> candidates(mlviz.load("karate"), ["5", "6", "7", "11"]).loc[0, "node"]
    '17'
    """
    found = CandidateList(data, label, settings, **values)
    if not len(found.nodes):
        note = f"Every node is known to have or lack {found.title!r}."
        warnings.warn(f"{note} If the lists are incomplete, load them with incomplete=True.", Notice, stacklevel=2)
    return found.table()
