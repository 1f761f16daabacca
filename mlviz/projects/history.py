"""The data as it was given, the steps taken since, and what they come to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from mlviz.core.dataset import Dataset
from mlviz.core.edits import Edit, edited
from mlviz.projects.database import Damaged
from mlviz.projects.stored_data import texts

KINDS = LABEL, SPOT_CHECK, BULK, WITHDRAW, UNDO = "label", "spot check", "bulk", "withdraw", "undo"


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
class Step:
    """One undoable entry of the log."""

    number: int
    time: datetime
    kind: str
    verdicts: tuple[Verdict, ...] = ()
    undoes: int = 0

    @classmethod
    def from_json(cls, number: int, stored: dict[str, Any]) -> "Step":
        if stored["kind"] not in KINDS:
            raise Damaged(f"step {number} is of no known kind")
        verdicts = tuple(map(Verdict.from_json, stored.get("verdicts", ())))
        time = datetime.fromisoformat(stored["time"])
        return cls(number, time, stored["kind"], verdicts, int(stored.get("undoes", 0)))


@dataclass(frozen=True, eq=False)
class History:
    """A project at one moment. Its mappings go by a node's position, and leave out ids that the data lacks."""

    given: Dataset
    positions: Mapping[str, int] = field(repr=False)
    steps: tuple[Step, ...] = ()
    decided: Mapping[int, Verdict] = field(default_factory=dict)
    """The last verdict that a person gave on each node."""
    in_bulk: Mapping[int, Verdict] = field(default_factory=dict)
    """Predictions accepted unseen. These nodes stay unknown."""

    @classmethod
    def of(cls, given: Dataset, steps: Sequence[Step] = ()) -> "History":
        return cls(given, {str(node): position for position, node in enumerate(given.node_ids)}).extended(steps)

    def extended(self, steps: Sequence[Step]) -> "History":
        if not steps:
            return self
        if any(step.kind == UNDO for step in steps):
            return self._replayed((*self.steps, *steps))
        return replace(self._after(steps), steps=(*self.steps, *steps))

    def until(self, number: int) -> "History":
        """As it was after that step."""
        return self if number >= len(self.steps) else self._replayed(self.steps[:number])

    def _replayed(self, steps: tuple[Step, ...]) -> "History":
        blank = History(self.given, self.positions, steps)
        return blank._after(blank.standing)

    def _after(self, steps: Iterable[Step]) -> "History":
        decided, in_bulk = dict(self.decided), dict(self.in_bulk)
        for step in steps:
            for verdict in step.verdicts:
                if (node := self.positions.get(verdict.node)) is None:
                    continue
                if step.kind == WITHDRAW:
                    decided.pop(node, None)
                    in_bulk.pop(node, None)
                elif step.kind != BULK:
                    decided[node] = verdict
                    in_bulk.pop(node, None)
                elif not (decided[node].labels is not None if node in decided else self.given.known[node]):
                    in_bulk[node] = verdict
        return replace(self, decided=decided, in_bulk=in_bulk)

    @cached_property
    def standing(self) -> list[Step]:
        """The steps that are in force."""
        undone = {step.undoes for step in self.steps}
        return [step for step in self.steps if step.kind != UNDO and step.number not in undone]

    @cached_property
    def label_names(self) -> list[str]:
        typed = (name for verdict in self.decided.values() for name in verdict.labels or ())
        return list(dict.fromkeys([*self.given.label_names, *typed]))

    @cached_property
    def data(self) -> Dataset:
        """The given data with every edit that a person made."""
        return edited(self.given, [Edit(node, verdict.labels) for node, verdict in self.decided.items()])

    def known_labels(self, node: int) -> tuple[str, ...] | None:
        """None for an unknown node."""
        return self.decided[node].labels if node in self.decided else labels_of(self.given, node)


def labels_of(data: Dataset, node: int) -> tuple[str, ...] | None:
    return tuple(data.label_names[label] for label in np.flatnonzero(data.labels[node])) if data.known[node] else None


def same_labels(first: Sequence[str] | None, second: Sequence[str] | None) -> bool:
    return first is second if first is None or second is None else set(first) == set(second)
