"""Who else belongs on a list: the nodes not known to have or lack a label, ranked, each with its evidence."""

import itertools
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.display import node_columns
from mlviz.core.edits import Answer, edited
from mlviz.core.errors import DataError, Notice
from mlviz.core.parameters import SEED, Value
from mlviz.core.wording import counted, listed
from mlviz.evaluation.settings import Settings, as_settings
from mlviz.io.node_lists import find_node, find_nodes
from mlviz.methods import inputs
from mlviz.methods.blend import Blend
from mlviz.methods.own_evidence import own_evidence
from mlviz.prediction import membership as model

PARTS = 5  # of the members, of which one is hidden at a time
ENOUGH_HIDDEN = 20
FIRST = 50
MOST_NAMED = 4
TITLES = {
    model.LINKS: "Links to members",
    model.TYPES: "Type, direction and sign of its links",
    model.NEIGHBORS: "Shared neighbors",
    model.PLACE: "Place in the network",
    model.ATTRIBUTES: "Own attributes",
    model.LABELS: "Other labels",
}
TABLE_TITLES = TITLES | {model.LINKS: "Members among its nearest rows", model.PLACE: "Group of similar rows"}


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
        rounds = f", summed over {self.rounds} rounds" * (self.rounds > 1)
        return (
            f"Of {counted(self.hidden, 'hidden member')}, {self.found:,} came back in the first {self.first}{rounds}. "
            f"A random order would bring back {self.by_chance:.1f}."
        )


class CandidateList:
    """What `mlviz.candidates` makes its table from, with the same arguments. It also gives evidence and a check.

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
        self.setup = as_settings(settings, values, [Blend()]).setup(self.data, Blend())
        # Other labels would mislead if the nodes that it learns from have them, and the candidates do not.
        nodes = _ranked(self.data, self.label, np.zeros(data.n_nodes))
        self._with_labels = bool(self.data.is_list[self.label] or 2 * self.data.known[nodes].sum() > len(nodes))
        self._fitted = model.membership(self.setup, self.label, self._with_labels)
        self.scores = self._fitted.scores
        self.nodes = _ranked(self.data, self.label, self.scores)
        """The candidates' positions, best first."""

    @property
    def title(self) -> str:
        return self.data.titles[self.label]

    @property
    def _titles(self) -> dict[str, str]:
        return TITLES if self.data.is_network else TABLE_TITLES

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
        parts = np.array([each[nodes] for each in self._fitted.parts.values()])
        titles = np.array([self._titles[kind] for kind in self._fitted.parts], object)
        return np.where(parts.max(axis=0) > 0, titles[parts.argmax(axis=0)], "")

    def reasons(self, node: Any) -> list[Reason]:
        """The evidence on a node, given by id, name or position, from most for it to most against it."""
        place, found = find_node(self.data, node), []
        for kind, parts in self._fitted.parts.items():
            names, weights = self._terms(kind, place)
            order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0)]
            count = len(order) if kind in (model.LINKS, model.NEIGHBORS) else min(len(order), MOST_NAMED)
            found.append(Reason(self._titles[kind], float(parts[place]), [names[i] for i in order[:MOST_NAMED]], count))
        return sorted(found, key=lambda reason: -reason.weight)

    def _terms(self, kind: str, node: int) -> tuple[Sequence[str], Floats]:
        data, answers = self.data, self._fitted.answers
        if kind == model.ATTRIBUTES:
            own = inputs.comparable_attributes(self.setup)[[node]]
            evidence = own_evidence(data, node, own.indices, (own.data * self._by_attribute[own.indices])[:, None])
            return [each.name for each in evidence], np.array([each.parts[0] for each in evidence])
        if kind == model.LABELS:
            others = model.other_labels(self.setup, self.label)
            return data.titles, others[[node]].toarray()[0] * (answers @ others) / (others.sum(axis=0) + 1)
        weights = sum(each.row(node) for each in model.likenesses(self.setup) if each.kind == kind)
        return [data.names[member] for member in self.members], np.asarray(weights)[self.members]

    @cached_property
    def _by_attribute(self) -> Floats:
        return self._fitted.answers @ inputs.comparable_attributes(self.setup)

    def recovery(self) -> Recovery:
        """Hide a fifth of the members and rank again from the rest, in rounds until enough have been hidden."""
        data, label = self.data, self.label
        members = np.random.default_rng(self.setup[SEED]).permutation(self.members)
        columns = model.only_of_members(self.setup, label)
        hidden, found, by_chance, rounds, first = 0, 0, 0.0, 0, FIRST
        for part in np.array_split(members, min(PARTS, len(members))) if len(members) > 1 else ():
            if hidden >= ENOUGH_HIDDEN:
                break
            progress.report("Hiding members to check the list", hidden / min(ENOUGH_HIDDEN, len(members)))
            labels = data.labels.copy()
            labels[np.ix_(part, columns)] = False
            rest = data.with_labels(labels, data.known, negatives=data.lacks)
            scores = model.membership(self.setup.on(rest), label, self._with_labels).scores
            ranked = _ranked(rest, label, scores, with_no=not data.is_list[label])
            first = first if rounds else min(FIRST, max(len(ranked) // 5, 1))
            hidden, found, rounds = hidden + len(part), found + np.isin(ranked[:first], part).sum(), rounds + 1
            by_chance += len(part) * first / len(ranked)
        return Recovery(hidden, int(found), first, by_chance, rounds)


def _ranked(data: Dataset, label: int, scores: Floats, with_no: bool = False) -> Ints:
    """The nodes not known to have the label, best first. Those known to lack it are left out, unless `with_no`."""
    nodes = np.flatnonzero(data.is_predicted & ~data.labels[:, label] & (with_no | ~data.lacks_label(label)))
    return nodes[np.argsort(-scores[nodes], kind="stable")]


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
    name = name_for_list(data)
    return edited(data, [Answer(int(node), name, True) for node in found.nodes]), data.n_labels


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
