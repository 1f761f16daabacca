"""A project's file: its transactions, and its history, of which only the new steps are read each time."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.projects.database import Database, NoRoom, decoding, draft_in, transaction
from mlviz.projects.history import UNDO, UPDATE, History, HistoryStep, in_force
from mlviz.projects.steps import data_prefixes
from mlviz.projects.stored_data import read_data, replace_data

FULL = (
    "The space for projects is full, so nothing was saved. Download and delete a project on the Data page, "
    "or ask whoever runs this server to free the disk or raise MLVIZ_PROJECTS_MB."
)


class ProjectFile:
    """`called` names it in messages, and `room` gives the bytes by which it may grow, if there is a limit."""

    def __init__(self, path: str | os.PathLike[str], called: str, room: Callable[[], int | None]) -> None:
        self.path = Path(path).expanduser().resolve()
        self.called, self._room = called or os.fspath(path), room
        self._history: History | None = None
        self._revision: str | None = None
        self._checksum: int | None = None  # of the last step of `_history`
        self.prefix = ""  # of the parts that hold the present data
        self._lock = threading.Lock()

    def create(self, data: Dataset, **parts: Any) -> None:
        """`parts` are stored as JSON beside the data."""
        with draft_in(self.path.parent, self.called) as draft:
            if self.path.exists():
                raise DataError(f"{self.called} exists already. Open it with Project.open, or choose another name.")
            with self._transaction(draft, creating=True) as database:
                replace_data(database, data)
                for name, value in parts.items():
                    database.write_json(name, value)
                revision = database.read_json("data/revision")
            try:
                self.path.hardlink_to(draft)  # unlike renaming, this cannot replace a file made meanwhile
            except FileExistsError:
                raise DataError(f"{self.called} exists already.") from None
            except OSError:  # a file system without links
                draft.rename(self.path)
        self._history, self._revision = History.of(data), revision

    def to_bytes(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:  # SQLite cannot copy over 2 GB into memory
            with self._transaction(self.path) as database:
                database.copy_to(Path(folder, "copy"))
            return Path(folder, "copy").read_bytes()

    def caught_up(self, database: Database) -> History:
        with self._lock:
            name, history = str(database.read_json("name")), self._history
            # The steps in memory count only if the file still has them: an earlier copy may have been put back.
            is_same_log = history and database.step_checksum(len(history.steps)) == self._checksum
            held = history.steps if history and is_same_log else ()
            steps = [HistoryStep.from_json(*stored) for stored in database.steps_after(len(held))]
            is_same_data = is_same_log and not any(step.kind in (UPDATE, UNDO) for step in steps)
            prefix = self.prefix if is_same_data else data_prefixes(in_force((*held, *steps)))[-1]
            revision = database.under(prefix).read_json("data/revision")
            if history is None or revision != self._revision:
                history = History.of(read_data(database.under(prefix), name), (*held, *steps))
            else:
                if name != history.given.name:
                    history = replace(history, given=replace(history.given, name=name))
                history = (history if is_same_log else history.until(0)).extended(steps)
            self._history, self._revision, self.prefix = history, revision, prefix
            self._checksum = database.step_checksum(len(history.steps))
            return history

    def part(self, name: str, convert: Callable[[Any], Any]) -> Any:
        with self.reading() as database:
            return convert(database.read_json(name))

    def store(self, name: str, value: Any) -> None:
        with self.writing() as (database, _):
            database.write_json(name, value)

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self._transaction(self.path) as database, decoding(self.called):
            yield database

    @contextmanager
    def writing(self) -> Iterator[tuple[Database, History]]:
        with self._transaction(self.path, writing=True) as database:
            with decoding(self.called):
                history = self.caught_up(database)
            yield database, history

    @contextmanager
    def _transaction(self, path: Path, writing: bool = False, creating: bool = False) -> Iterator[Database]:
        room = self._room() if writing or creating else None
        try:
            with transaction(path, self.called, writing=writing, creating=creating, room=room) as database:
                yield database
        except NoRoom as error:
            if room is None:
                raise
            raise NoRoom(FULL) from error
