"""A project as programs use it."""

import os
import re
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from mlviz.core import limits
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Value
from mlviz.projects.changes import Changes, changes
from mlviz.projects.database import Database, NoRoom, decoding, transaction
from mlviz.projects.history import LABEL, UNDO, WITHDRAW, History, Step, Verdict
from mlviz.projects.stored_data import read_data, with_tuples, write_data

SUFFIX = ".mlviz"
LONGEST_NAME = 200
FULL = (
    "The space for projects is full, so nothing was saved. Download and delete a project on the Data page, "
    "or ask whoever runs this server to free the disk or raise MLVIZ_PROJECTS_MB."
)


def is_project(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == SUFFIX


def names_project(reading: Mapping[str, Any]) -> bool:
    """Whether these arguments of `mlviz.load` are a project's file and nothing else."""
    return len(reading) == 1 and is_project(reading.get("source"))


def file_name_for(name: str) -> str:
    """
    >>> file_name_for("Q3: tags / topics")
    'Q3-tags-topics.mlviz'
    """
    return ("-".join(re.findall(r"\w+", name))[:60] or "project") + SUFFIX


class Project:
    """A dataset with every edit, the settings and the pinned runs, in one file.

    A change is on disk when its call returns. Any number of threads and processes may have the file open, and each
    sees the others' changes. Make one with `create` or `open`.

    Raises:
        DataError: If the file is damaged, foreign or newer, or the disk is full. The file stays as it was.

    >>> import mlviz, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     project = Project.create(f"{folder}/work.mlviz", mlviz.load("karate"))
    ...     step = project.label("9", ["undecided"])
    ...     mlviz.load(f"{folder}/work.mlviz")
    <Dataset karate: 34 nodes, 78 links, 3 labels>
    """

    def __init__(
        self, path: str | os.PathLike[str], called: str = "", room: Callable[[], int | None] = lambda: None
    ) -> None:
        self.path = Path(path).expanduser().resolve()
        self._called, self._room = called or os.fspath(path), room
        self._history: History | None = None
        self._revision, self._lock = None, threading.Lock()

    def __repr__(self) -> str:
        return f"<Project {self._called}>"

    @classmethod
    def create(cls, path: str | os.PathLike[str], data: Dataset, reading: Mapping[str, Any] | None = None) -> "Project":
        """Start a project.

        Args:
            path: A file that does not exist yet, ending in `.mlviz`.
            data: What `mlviz.load` gave.
            reading: The arguments that it was given, as a record.
        """
        if not is_project(path):
            raise DataError(f"A project's file name ends in {SUFFIX}, and {path} does not.")
        project = cls(path)
        project.fill(data, reading)
        return project

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Project":
        """Open the project in the file `path`, and check all of it."""
        return cls(path).checked()

    def fill(
        self,
        data: Dataset,
        reading: Mapping[str, Any] | None,
        method: str | None = None,
        values: Mapping[str, Value] | None = None,
    ) -> None:
        """Write the file for the first time. It appears whole or not at all."""
        require_dataset(data)
        if self.path.exists():
            raise DataError(f"{self._called} exists already. Open it with Project.open, or choose another name.")
        if not self.path.parent.is_dir():
            raise DataError(f"Cannot write {self._called}: there is no folder {self.path.parent}.")
        draft = self.path.with_name(f".{secrets.token_hex(8)}.tmp")
        try:
            with self._transaction(draft, creating=True) as database:
                write_data(database, data)
                database.write_json("name", data.name)
                database.write_json("reading", _plain(reading))
                database.write_json("settings", {"method": method, "values": dict(values or {})})
                database.write_json("pins", [])
                database.write_json("trained", None)
                revision = database.read_json("data/revision")
            try:
                self.path.hardlink_to(draft)  # unlike renaming, this cannot replace a file made meanwhile
            except FileExistsError:
                raise DataError(f"{self._called} exists already.") from None
            except OSError:  # a file system without links
                draft.rename(self.path)
        finally:
            with suppress(OSError):
                draft.unlink()
        self._history, self._revision = History.of(data), revision

    def checked(self) -> "Project":
        with self._reading() as database:
            database.check_pages()
        _ = self.history, self.reading, self.settings, self.pins, self.trained
        return self

    @property
    def history(self) -> History:
        """The given data and all steps, as they are on disk now."""
        with self._reading() as database:
            return self._caught_up(database)

    @property
    def data(self) -> Dataset:
        """The data with every edit. Nodes that were accepted in bulk stay unknown."""
        return self.history.data

    def edits(self) -> pd.DataFrame:
        """A row for each edit in force, oldest first: its step, time, kind, node and labels."""
        rows = [
            (step.number, step.time, step.kind, verdict.node, verdict.labels)
            for step in self.history.standing
            for verdict in step.verdicts
        ]
        return pd.DataFrame(rows, columns=["step", "time", "kind", "node", "labels"])

    def label(self, node: str | int, labels: str | Iterable[str] | None) -> int:
        """Give a node its true labels, and return the number of that step.

        Args:
            node: Its id.
            labels: Names, which may be new. An empty list means known to have none, and None means unknown.
        """
        names = None if labels is None else [labels] if isinstance(labels, str) else list(map(str, labels))
        return self.record(LABEL, [Verdict(str(node), None if names is None else tuple(names))])

    def record(self, kind: str, verdicts: Sequence[Verdict]) -> int:
        """Add the verdicts as one step, and return its number."""
        with self._writing() as (database, history):
            if stray := next((each for each in verdicts if each.node not in history.positions), None):
                raise DataError(f"{history.given.name} has no node with the id {stray.node!r}.")
            names = set(history.label_names)
            verdicts = [each if names.issuperset(each.labels or ()) else _trimmed(each, names) for each in verdicts]
            names.update(name for each in verdicts for name in each.labels or ())
            limits.check_size(history.given.n_nodes, labels=len(names))
            return _add_step(database, kind, verdicts=[each.as_json() for each in verdicts])

    def undo(self, step: int | None = None) -> Step | None:
        """Take back the last step in force, or the one numbered `step`. Return it, or None if there is none."""
        with self._writing() as (database, history):
            found = next((each for each in reversed(history.standing) if step in (None, each.number)), None)
            if found:
                _add_step(database, UNDO, undoes=found.number)
            return found

    def compare(self, data: Dataset) -> Changes:
        """What `replace_data` would add, remove and find in conflict, given the same `data`."""
        require_dataset(data)
        return changes(self.history, data)

    def replace_data(
        self, data: Dataset, reading: Mapping[str, Any] | None = None, *, edits_win: bool = True
    ) -> Changes:
        """Go on with a newer version of the data, and keep the edits by id.

        Args:
            data: The new version.
            reading: As for `create`.
            edits_win: Whether an edit stands where the new version gives its node other labels.
        """
        require_dataset(data)
        with self._writing() as (database, history):
            write_data(database, data)
            found = changes(history, data)
            database.write_json("reading", _plain(reading))
            database.write_json("trained", None)
            if found.conflicts and not edits_win:
                _add_step(database, WITHDRAW, verdicts=[Verdict(each.node, None).as_json() for each in found.conflicts])
        return found

    @property
    def name(self) -> str:
        return self._part("name", str)

    def rename(self, name: str) -> None:
        """Change what the project and its data are called. The file keeps its name."""
        if not 0 < len(name.strip()) <= LONGEST_NAME:
            raise DataError(f"A project's name needs 1 to {LONGEST_NAME} characters.")
        self._store("name", name.strip())

    @property
    def reading(self) -> dict[str, Any]:
        """The arguments of `mlviz.load` that gave the data, where they were recorded."""
        return self._part("reading", with_tuples)

    @property
    def settings(self) -> tuple[str | None, dict[str, Value]]:
        """The name of the method that predicts, if one was chosen, and the parameter values."""
        return self._part("settings", lambda part: (part["method"] and str(part["method"]), dict(part["values"])))

    def save_settings(self, method: str | None, values: Mapping[str, Value]) -> None:
        self._store("settings", {"method": method, "values": dict(values)})

    @property
    def trained(self) -> int | None:
        """The last step that the predictions under review have learned from, once a review has begun."""
        return self._part("trained", lambda number: None if number is None else max(int(number), 0))

    def save_trained(self, step: int) -> None:
        self._store("trained", step)

    @property
    def pins(self) -> list[dict[str, Any]]:
        """The pinned runs, as the Tune page describes them."""
        return self._part("pins", lambda pins: list(map(dict, pins)))

    def pin(self, run: Mapping[str, Any]) -> None:
        with self._writing() as (database, _):
            database.write_json("pins", [*database.read_json("pins"), dict(run)])

    def unpin(self, run: Mapping[str, Any]) -> None:
        with self._writing() as (database, _):
            if run in (pins := database.read_json("pins")):
                pins.remove(run)
                database.write_json("pins", pins)

    def to_bytes(self) -> bytes:
        """A copy of the file, whole even while others write to it."""
        with self._transaction(self.path) as database:
            return database.connection.serialize()

    def _caught_up(self, database: Database) -> History:
        with self._lock:
            name, revision = str(database.read_json("name")), database.read_json("data/revision")
            history = self._history
            if history is None or revision != self._revision:
                history = History.of(read_data(database, name))
            elif name != history.given.name:
                history = replace(history, given=replace(history.given, name=name))
            steps = [Step.from_json(*stored) for stored in database.steps_after(len(history.steps))]
            self._history, self._revision = history.extended(steps), revision
            return self._history

    def _part(self, name: str, convert: Callable[[Any], Any]) -> Any:
        with self._reading() as database:
            return convert(database.read_json(name))

    def _store(self, name: str, value: Any) -> None:
        with self._writing() as (database, _):
            database.write_json(name, value)

    @contextmanager
    def _reading(self) -> Iterator[Database]:
        with self._transaction(self.path) as database, decoding(self._called):
            yield database

    @contextmanager
    def _writing(self) -> Iterator[tuple[Database, History]]:
        with self._transaction(self.path, writing=True) as database:
            with decoding(self._called):
                history = self._caught_up(database)
            yield database, history

    @contextmanager
    def _transaction(self, path: Path, writing: bool = False, creating: bool = False) -> Iterator[Database]:
        room = self._room() if writing or creating else None
        try:
            with transaction(path, self._called, writing=writing, creating=creating, room=room) as database:
                yield database
        except NoRoom as error:
            if room is None:
                raise
            raise NoRoom(FULL) from error


def _add_step(database: Database, kind: str, **content: Any) -> int:
    return database.add_step({"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "kind": kind, **content})


def _trimmed(verdict: Verdict, existing: set[str]) -> Verdict:
    names = tuple(dict.fromkeys(name if name in existing else name.strip() for name in verdict.labels or ()))
    if not all(0 < len(name) <= LONGEST_NAME for name in names if name not in existing):
        raise DataError(f"A new label's name needs 1 to {LONGEST_NAME} characters.")
    return replace(verdict, labels=names)


def _plain(reading: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: os.fspath(each) if isinstance(each, os.PathLike) else each for name, each in (reading or {}).items()}
