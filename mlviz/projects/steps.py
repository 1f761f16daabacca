"""Adding a step to a project's log: what is checked first, and which version of the data then counts."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from mlviz.core import limits
from mlviz.core.errors import DataError
from mlviz.core.wording import check_text
from mlviz.projects.database import Database
from mlviz.projects.history import UNDO, UPDATE, History, HistoryStep, current_action

LONGEST_NAME = 200
EARLIER_DATA_BYTES = 100 * 10**6  # kept for undoing updates; the last one can be undone whatever its size


class NewerDecision(DataError):
    """A node was edited, or its edit undone, after the one who now edits it last saw it."""


def add_step(database: Database, kind: str, by: str, **content: Any) -> int:
    time = datetime.now(UTC).isoformat(timespec="microseconds")
    return database.add_step({"time": time, "kind": kind, "by": by, "action": current_action.get(), **content})


def take_back(database: Database, history: History, step: HistoryStep, about: HistoryStep, by: str) -> None:
    """`step` is the edit or update `about`, or else the undo of that."""
    if about.kind == UPDATE:
        if history.last_update and history.last_update.number > about.number:
            raise DataError("The data has been updated again since. Undo the later update first.")
        before = [each for each in history.standing if each is not about]
        if not database.size_under(data_prefixes(before if step is about else [about])[-1] + "data/"):
            raise DataError("That version of the data is no longer kept in the project.")
        database.write_json("trained", None)
    add_step(database, UNDO, by, undoes=step.number)


def data_prefixes(steps: Sequence[HistoryStep]) -> list[str]:
    """Each update stores its data beside the earlier versions, under a prefix. The last one in force counts."""
    return ["", *(f"update {step.number}/" for step in steps if step.kind == UPDATE)]


def drop_oldest_data(database: Database, history: History, present: str) -> None:
    size = 0
    for prefix in reversed(data_prefixes(history.steps)):
        size += database.size_under(f"{prefix}data/")
        if size > EARLIER_DATA_BYTES and prefix != present:
            database.delete_under(f"{prefix}data/")


def check_nodes(history: History, nodes: Sequence[str], seen: History | None) -> None:
    if (stray := next((node for node in nodes if node not in history.positions), None)) is not None:
        raise DataError(f"{history.given.name} has no node with the id {stray!r}.")
    if seen is not None and seen is not history:
        changed = history.changed_since(seen)
        for node in nodes:
            if node in changed:
                raise NewerDecision(f"{history.given.names[history.positions[node]]} has been edited meanwhile.")


def stored_names(history: History, typed: Iterable[str]) -> dict[str, str]:
    """What to store for each name. A new one loses the spaces around it."""
    existing = set(history.label_names)
    names = {name: name if name in existing else name.strip() for name in typed}
    if not all(0 < len(name) <= LONGEST_NAME for name in set(names.values()) - existing):
        raise DataError(f"A new label's name needs 1 to {LONGEST_NAME} characters.")
    check_text(names)
    limits.check_size(history.given.n_nodes, labels=len(existing.union(names.values())))
    return names
