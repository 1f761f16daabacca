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
from mlviz.core.edits import Editor
from mlviz.core.labels import BulkLabels, Labels
from mlviz.core.wording import counted
from mlviz.projects.database import Damaged, texts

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

    def as_bulk(self) -> BulkLabels:
        return BulkLabels(self.labels or (), self.confidence or 0.0)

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
    added: tuple[str, ...] = ()
    """The ids of the nodes that an update brought."""
    spared: tuple[str, ...] = ()
    """The lists that an update's data lacks. Their answers stay where it drops a node's other edits."""
    undoes: int = 0
    action: str = ""

    @cached_property
    def node_set(self) -> frozenset[str]:
        return frozenset(self.nodes)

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
            added=tuple(texts(stored.get("added", []))),
            spared=tuple(texts(stored.get("spared", []))),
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
    """The last verdict that a person gave on all labels of a node."""
    editor: Editor | None = field(default=None, repr=False)
    """Holds the labels after these steps, if any is in force. Further steps go to a copy."""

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
        blank = History(self.given, self.positions, steps)
        return blank._after(blank.standing) if blank.standing else blank

    def _after(self, steps: Iterable[HistoryStep]) -> "History":
        decided = dict(self.decided)
        editor = self.editor.copy() if self.editor else Editor(self.given)
        for step in steps:
            verdicts = {self.positions[each.node]: each for each in step.verdicts if each.node in self.positions}
            if step.kind in (LABEL, SPOT_CHECK):
                decided |= verdicts
                for node, verdict in verdicts.items():
                    if verdict.labels is None:
                        editor.forget(node)
                    else:
                        editor.label(node, verdict.labels, verdict.predicted, is_blind=step.kind == SPOT_CHECK)
            elif step.kind == BULK:
                editor.accept_in_bulk({node: verdict.as_bulk() for node, verdict in verdicts.items()})
            elif nodes := self.nodes_of(step):
                if step.kind == ANSWER:
                    editor.answer(np.array(nodes), step.label, step.has)
                elif step.kind == MARK:
                    editor.mark(np.array(nodes), step.label, step.has)
                else:
                    editor.withdraw(np.array(nodes), step.spared)
                    for node in nodes:
                        decided.pop(node, None)
        return replace(self, decided=decided, editor=editor)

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

    @property
    def last_addition(self) -> HistoryStep | None:
        """The last update that brought nodes."""
        return next((step for step in reversed(self.standing) if step.added), None)

    @cached_property
    def is_new(self) -> Bools:
        """Which nodes came with `last_addition`, and are of a kind that has labels."""
        added = self.last_addition.added if self.last_addition else ()
        is_new = np.zeros(self.given.n_nodes, bool)
        is_new[[self.positions[node] for node in added if node in self.positions]] = True
        return is_new & self.given.is_predicted

    def last_step_on(self, node: str) -> HistoryStep | None:
        return next((step for step in reversed(self.standing) if node in step.node_set), None)

    def changed_since(self, seen: "History") -> set[str]:
        """The ids of the nodes whose last step is another one than in `seen`."""
        then = {(step.number, step.time): step for step in seen.standing}
        now = {(step.number, step.time): step for step in self.standing}
        steps = then | now
        touched = {node for key in then.keys() ^ now.keys() for node in steps[key].nodes}
        last_then, last_now = seen._last_steps(touched), self._last_steps(touched)
        return {node for node in touched if last_then.get(node) != last_now.get(node)}

    def _last_steps(self, nodes: set[str]) -> dict[str, tuple[int, datetime]]:
        return {node: (step.number, step.time) for step in self.standing for node in step.node_set & nodes}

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
    def answers(self) -> Labels:
        """The given labels with every edit, and what was accepted in bulk."""
        return self.editor.finished() if self.editor else self.given.answers

    @cached_property
    def data(self) -> Dataset:
        """The given data with `answers`."""
        return self.given.with_answers(self.answers) if self.editor else self.given

    @cached_property
    def as_lists(self) -> Dataset:
        """`data`, if the given labels are taken as incomplete lists."""
        given = self.given.with_answers(self.given.answers.as_lists())
        return History(given, self.positions)._replayed(self.steps).data

    @property
    def label_names(self) -> list[str]:
        return self.answers.names

    @property
    def in_bulk(self) -> Mapping[int, BulkLabels]:
        """Predictions accepted unseen. These nodes stay unknown."""
        return self.answers.in_bulk

    @property
    def known(self) -> Bools:
        """The nodes that are not left to label."""
        return self.answers.settled

    def known_labels(self, node: int) -> tuple[str, ...] | None:
        """None for a node that is left to label."""
        return self.answers.names_of(node) if self.known[node] else None

    def accepted_in_bulk(self, node: int) -> tuple[str, ...]:
        """The node's labels that were accepted in bulk, and have had no answer since."""
        answers = self.answers
        names = answers.in_bulk[node].labels
        if not answers.origin[node]:
            return names
        closed = {answers.names[label] for label in np.flatnonzero(~answers.is_open[node])}
        return tuple(name for name in names if name not in closed)

    def edited_by_label(self) -> dict[str, set[int]]:
        """For each label, the nodes with an answer or a mark for it that no later step has replaced."""
        found: dict[str, set[int]] = {}
        for step in self.standing:
            nodes = self.nodes_of(step)
            if step.kind in (ANSWER, MARK):
                found.setdefault(step.label, set()).update(nodes)
            elif step.kind != BULK:
                for label in found.keys() - step.spared:
                    found[label].difference_update(nodes)
        return found

    def changed_by_mark(self, nodes: Ints, label: str, has: bool) -> Ints:
        """Those of `nodes` that lack the label if it is to be given, and else those that have it."""
        return nodes[(having(self.data, label)[nodes] != has) & self.given.is_predicted[nodes]]


def having(data: Dataset, label: str) -> Bools:
    return data.labels[:, data.label_names.index(label)] if label in data.label_names else np.zeros(data.n_nodes, bool)


def labels_of(data: Dataset, node: int) -> tuple[str, ...] | None:
    return data.answers.names_of(node) if data.known[node] else None


def same_labels(first: Sequence[str] | None, second: Sequence[str] | None) -> bool:
    return first is second if first is None or second is None else set(first) == set(second)
