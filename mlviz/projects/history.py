"""The data as it was given, the steps taken since, and what they come to."""

from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from mlviz.core.arrays import Bools, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.edits import Answer, Edit, Mark, edited
from mlviz.core.wording import counted
from mlviz.projects.database import Damaged
from mlviz.projects.stored_data import texts

LABEL, SPOT_CHECK, BULK = "label", "spot check", "bulk"  # these give all labels of each node
ANSWER, MARK = "answer", "mark"  # these give or take one label: of one node that was seen, or of a selection
UPDATE, WITHDRAW = "update", "withdraw"  # these drop their nodes' edits; version 1 logged an update only as the second
UNDO = "undo"
KINDS = LABEL, SPOT_CHECK, BULK, ANSWER, MARK, UPDATE, WITHDRAW, UNDO

current_action: ContextVar[str] = ContextVar("action", default="")
"""The id of the browser's action that is being done. Each step stores it, so that no action is done twice."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """What was decided about one node. It goes by id and by name, so it outlives a new version of the data."""

    node: str
    labels: tuple[str, ...] | None
    """None makes the node unknown."""
    predicted: tuple[str, ...] | None = None
    """What the method said at the time, if anything."""
    confidence: float | None = None

    def as_json(self) -> dict[str, Any]:
        optional = {"predicted": self.predicted, "confidence": self.confidence}
        given = {name: value for name, value in optional.items() if value is not None}
        return {"node": self.node, "labels": self.labels} | given

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Verdict":
        labels, predicted, confidence = stored["labels"], stored.get("predicted"), stored.get("confidence")
        return cls(
            str(stored["node"]),
            None if labels is None else tuple(texts(labels)),
            None if predicted is None else tuple(texts(predicted)),
            None if confidence is None else float(confidence),
        )


@dataclass(frozen=True)
class HistoryStep:
    """One entry of the log. Any of them can be undone, an undo too."""

    number: int
    time: datetime
    kind: str
    by: str = ""
    """Stands for the browser that took the step. Empty for a program."""
    verdicts: tuple[Verdict, ...] = ()
    nodes: tuple[str, ...] = ()
    """The ids of all nodes that it is about."""
    label: str = ""
    has: bool = True
    """Whether an answer or a mark gives `label`, or takes it away."""
    starts_list: bool = False
    """Whether it is a yes for the first members of a new label, which the other nodes may have too."""
    report: str = ""
    """What an update changed."""
    undoes: int = 0
    action: str = ""

    @classmethod
    def from_json(cls, number: int, stored: dict[str, Any]) -> "HistoryStep":
        if stored["kind"] not in KINDS or not 0 <= (undoes := int(stored.get("undoes", 0))) < number:
            raise Damaged(f"step {number} is of no known kind")
        verdicts = tuple(map(Verdict.from_json, stored.get("verdicts", ())))
        return cls(
            number,
            datetime.fromisoformat(stored["time"]),
            verdicts=verdicts,
            nodes=(*texts(stored.get("nodes", [])), *(each.node for each in verdicts)),
            has=bool(stored.get("has", True)),
            starts_list=bool(stored.get("starts_list")),
            undoes=undoes,
            **{name: str(stored.get(name, "")) for name in ("kind", "by", "label", "report", "action")},
        )


def in_force(steps: Sequence[HistoryStep]) -> list[HistoryStep]:
    """The steps that are not undone, with the undos among them."""
    undone, found = set(), []
    for step in reversed(steps):
        if step.number not in undone:
            found.append(step)
            undone.add(step.undoes)
    return found[::-1]


@dataclass(frozen=True, eq=False)
class History:
    """A project at one moment. Its mappings go by a node's position, and leave out ids that the data lacks."""

    given: Dataset
    positions: Mapping[str, int] = field(repr=False)
    steps: tuple[HistoryStep, ...] = ()
    decided: Mapping[int, Verdict] = field(default_factory=dict)
    """The last verdict that a person gave on each node."""
    in_bulk: Mapping[int, Verdict] = field(default_factory=dict)
    """Predictions accepted unseen. These nodes stay unknown."""
    label_edits: tuple[Answer | Mark, ...] = ()
    """The edits of single labels that no later verdict has replaced, in order."""

    @classmethod
    def of(cls, given: Dataset, steps: Sequence[HistoryStep] = ()) -> "History":
        positions = {str(node): position for position, node in enumerate(given.node_ids)}
        return cls(given, positions)._replayed(tuple(steps))

    def extended(self, steps: Sequence[HistoryStep]) -> "History":
        if not steps:
            return self
        if any(step.kind == UNDO for step in steps):
            return self._replayed((*self.steps, *steps))
        return replace(self._after(steps), steps=(*self.steps, *steps))

    def until(self, number: int) -> "History":
        """As it was after that step."""
        return self if number >= len(self.steps) else self._replayed(self.steps[:number])

    def continues(self, earlier: "History") -> bool:
        """False once an older copy of the file has been put back, which lacks steps of `earlier`."""
        count = len(earlier.steps)
        return not count or self.steps[count - 1 : count] == earlier.steps[-1:]

    def _replayed(self, steps: tuple[HistoryStep, ...]) -> "History":
        in_bulk = {
            self.positions[node]: Verdict(node, labels, labels, confidence)
            for node, (_, labels, confidence) in self.given.statuses.items()
            if labels is not None and node in self.positions
        }
        blank = History(self.given, self.positions, steps, in_bulk=in_bulk)
        return blank._after(blank.standing)

    def _after(self, steps: Iterable[HistoryStep]) -> "History":
        decided, in_bulk, label_edits = dict(self.decided), dict(self.in_bulk), list(self.label_edits)
        for step in steps:
            nodes = self.nodes_of(step)
            verdicts = {self.positions[each.node]: each for each in step.verdicts if each.node in self.positions}
            if step.kind == BULK:
                known = History(self.given, self.positions, (), decided, {}, tuple(label_edits)).known
                in_bulk |= {node: verdict for node, verdict in verdicts.items() if not known[node]}
                continue
            for node in nodes:
                in_bulk.pop(node, None)
            if step.kind == ANSWER:
                label_edits += [Answer(node, step.label, step.has) for node in nodes]
            elif step.kind == MARK:
                label_edits += [Mark(np.array(nodes), step.label, step.has)] if nodes else []
            else:
                label_edits = _without(label_edits, nodes)
                for node in nodes:
                    decided.pop(node, None)
                decided |= verdicts if step.kind in (LABEL, SPOT_CHECK) else {}
        return replace(self, decided=decided, in_bulk=in_bulk, label_edits=tuple(label_edits))

    def nodes_of(self, step: HistoryStep) -> list[int]:
        return [self.positions[node] for node in step.nodes if node in self.positions]

    @cached_property
    def standing(self) -> list[HistoryStep]:
        """The edits and updates that are in force."""
        return [step for step in in_force(self.steps) if step.kind != UNDO]

    @property
    def n_edits(self) -> int:
        return sum(step.kind not in (UPDATE, WITHDRAW) for step in self.standing)

    @property
    def last_update(self) -> HistoryStep | None:
        return next((step for step in reversed(self.standing) if step.kind == UPDATE), None)

    def last_step_on(self, node: str) -> HistoryStep | None:
        return next((step for step in reversed(self.standing) if node in step.nodes), None)

    def to_undo(self, by: str) -> HistoryStep | None:
        """That browser's last edit. An update is undone only on purpose, by its number."""
        return next((step for step in reversed(self.standing) if step.by == by and step.kind != UPDATE), None)

    def to_redo(self, by: str) -> HistoryStep | None:
        """What that browser has last undone, unless it has made an edit since."""
        standing = {step.number for step in self.standing}
        for step in reversed(self.steps):
            if step.by == by:
                if step.kind != UNDO:
                    break
                undone = self.steps[step.undoes - 1]
                if undone.kind != UNDO and undone.number not in standing and not (by and undone.kind == UPDATE):
                    return undone
        return None

    def title(self, label: str) -> str:
        return self.given.label_titles.get(label, label)

    def describe(self, step: HistoryStep) -> str:
        """What a step is, to follow a verb such as "Undid"."""
        nodes = self.nodes_of(step) if len(step.nodes) == 1 else []
        whom = self.given.names[nodes[0]] if nodes else counted(len(step.nodes), "node")
        label = self.title(step.label)
        redone = step.undoes and self.steps[step.undoes - 1].undoes
        return {
            BULK: f"accepting {whom} in bulk",
            ANSWER: f"the list {label}, of {whom}"
            if step.starts_list
            else f"the {'yes' if step.has else 'no'} to {label} for {whom}",
            MARK: f"giving {label} to {whom}" if step.has else f"taking {label} from {whom}",
            UPDATE: "the update of the data",
            WITHDRAW: f"taking the new data's labels for {whom}",
            UNDO: f"restoring step {redone}" if redone else f"undoing step {step.undoes}",
        }.get(step.kind, f"the edit of {whom}")

    @cached_property
    def label_names(self) -> list[str]:
        typed = (name for verdict in self.decided.values() for name in verdict.labels or ())
        return list(dict.fromkeys([*self.given.label_names, *typed, *(edit.label for edit in self.label_edits)]))

    @cached_property
    def data(self) -> Dataset:
        """The given data with every edit that a person made."""
        edits = [*(Edit(node, each.labels) for node, each in self.decided.items()), *self.label_edits]
        first = next((step.kind for step in self.standing if step.kind not in (UPDATE, WITHDRAW)), None)
        return edited(self.given, edits, {step.label for step in self.standing if step.starts_list}, first == MARK)

    @cached_property
    def known(self) -> Bools:
        """`data.fully_known`. Like `known_labels`, it avoids making `data` anew for each key at the desk."""
        if self.label_edits:
            return self.data.fully_known
        known = self.given.fully_known.copy()
        known[list(self.decided)] = [each.labels is not None for each in self.decided.values()]
        return known

    def known_labels(self, node: int) -> tuple[str, ...] | None:
        """None for an unknown node."""
        if self.label_edits or self.given.label_parents:
            return labels_of(self.data, node) if self.known[node] else None
        return self.decided[node].labels if node in self.decided else labels_of(self.given, node)

    def changed_by_mark(self, nodes: Ints, label: str, has: bool) -> Ints:
        """Those of `nodes` that lack the label if it is to be given, and else those that have it."""
        return nodes[(having(self.data, label)[nodes] != has) & self.given.is_predicted[nodes]]


def _without(edits: list[Answer | Mark], nodes: list[int]) -> list[Answer | Mark]:
    gone, left = set(nodes), list[Answer | Mark]()
    for edit in edits:
        if isinstance(edit, Mark):
            edit = replace(edit, nodes=edit.nodes[~np.isin(edit.nodes, nodes)])
        if len(edit.nodes) if isinstance(edit, Mark) else edit.node not in gone:
            left.append(edit)
    return left


def having(data: Dataset, label: str) -> Bools:
    return data.labels[:, data.label_names.index(label)] if label in data.label_names else np.zeros(data.n_nodes, bool)


def labels_of(data: Dataset, node: int) -> tuple[str, ...] | None:
    return tuple(data.label_names[label] for label in np.flatnonzero(data.labels[node])) if data.known[node] else None


def same_labels(first: Sequence[str] | None, second: Sequence[str] | None) -> bool:
    return first is second if first is None or second is None else set(first) == set(second)
