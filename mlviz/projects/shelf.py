"""The dashboard's folder of projects. Each is reached by a random key, and each browser has a list of its own."""

import json
import os
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import platformdirs

from mlviz.core.arrays import digest
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Value
from mlviz.io import write_whole
from mlviz.projects.database import NoRoom, draft_in
from mlviz.projects.project import SUFFIX, Project
from mlviz.projects.project_file import FULL

DEFAULT_MEGABYTES = 5000
FOR_NEW_PROJECTS = 0.9  # of the space; the rest lets edits go on when no new project fits
MOST_PINS = 200
SERVED_VARIABLE = "MLVIZ_SERVED"  # the key that `mlviz serve FILE` opens at the bare address
CALLED = "The project"  # a message must not give away the server's folders

# Tabs on one project share its data in memory.
_open: WeakValueDictionary[Path, Project] = WeakValueDictionary()


@dataclass(frozen=True)
class Shelf:
    folder: Path
    capacity: int
    """In bytes."""

    @classmethod
    def usual(cls) -> "Shelf":
        folder = os.environ.get("MLVIZ_PROJECTS") or platformdirs.user_data_path("mlviz", False) / "projects"
        megabytes = os.environ.get("MLVIZ_PROJECTS_MB") or str(DEFAULT_MEGABYTES)
        if not re.fullmatch(r"\d+(\.\d+)?", megabytes):
            raise DataError(f"MLVIZ_PROJECTS_MB must be a number of megabytes, not {megabytes!r}.")
        return cls(Path(folder).expanduser().resolve(), int(float(megabytes) * 1e6))

    def add(
        self,
        data: Dataset,
        reading: Mapping[str, Any] | None = None,
        method: str | None = None,
        values: Mapping[str, Value] | None = None,
    ) -> str:
        """Start a project, and return its key."""
        key = self._new_key()
        Project(self._file(key), CALLED, self._room_for_new).fill(data, reading, method, values)
        return key

    def add_copy(self, content: bytes, file_name: str) -> str:
        """Take in a project's file, under a new key."""
        key = self._new_key()
        if len(content) > self._room_for_new():
            raise NoRoom(FULL)
        with draft_in(self.folder, "the project") as draft:
            with _disk_errors(), draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            Project(draft, file_name).checked()
            draft.rename(self._file(key))
        return key

    def link(self, path: Path) -> str:
        """The key to a project that stays where it is. It is the same every time."""
        path = Project.open(path).path
        if path.parent == self.folder and is_key(path.stem):
            return path.stem
        if not (key := self.recall(str(path))):
            key = self._new_key()
            write_whole(self._file(key).with_suffix(".link"), os.fsencode(path))
            self.note(str(path), key)
        return key

    def add_once(self, data: Dataset, reading: Mapping[str, Any]) -> str:
        """Like `add`, but the same data leads back to the project that it started."""
        if not (key := self.recall(data.digest)):
            self.note(data.digest, key := self.add(data, reading))
        return key

    def require(self, key: str) -> None:
        if not self.has(key):
            raise DataError("No project has this address. It was deleted, or the address is incomplete.")

    def open(self, key: str) -> Project:
        self.require(key)
        path = self.path(key)
        if (project := _open.get(path)) is None:
            room = self._room if self.owns(key) else lambda: None
            project = _open[path] = Project(path, CALLED, room).checked()
        return project

    def has(self, key: str) -> bool:
        return is_key(key) and self.path(key).is_file()

    def owns(self, key: str) -> bool:
        """Whether the file is in this folder, and not linked from elsewhere."""
        return self._file(key).exists()

    def path(self, key: str) -> Path:
        link = self._file(key).with_suffix(".link")
        return Path(os.fsdecode(link.read_bytes())) if link.exists() else self._file(key)

    def delete(self, key: str) -> None:
        """A linked project loses its address, and its file stays."""
        if self.has(key):
            _open.pop(self.path(key), None)
            with _disk_errors():
                for path in self.folder.glob(f"{key}.*"):
                    path.unlink()

    def all_keys(self) -> list[str]:
        """Every project's, the last changed first. This is for the owner of the folder, not for a page."""
        keys = filter(self.has, {path.stem for path in self.folder.glob("*.*")})
        return sorted(keys, key=lambda key: -self.path(key).stat().st_mtime)

    def enlist(self, browser: str, key: str) -> None:
        with suppress(OSError):  # listed already, or it opens all the same
            self._list(browser).mkdir(parents=True, exist_ok=True)
            (self._list(browser) / key).touch(exist_ok=False)

    def listed_for(self, browser: str) -> dict[str, str]:
        """The names of the projects that a browser has made or opened, by key, in the order that it met them."""
        entries = sorted(self._list(browser).glob("*"), key=lambda path: path.stat().st_mtime_ns)
        return {path.name: self.name(path.name) for path in entries if self.has(path.name)}

    def pins(self, browser: str) -> list[dict[str, Any]]:
        """The runs that a browser has pinned outside a project."""
        try:
            return json.loads(self._list(browser).with_suffix(".pins").read_bytes())
        except (OSError, ValueError):
            return []

    def save_pins(self, browser: str, pins: list[dict[str, Any]]) -> None:
        if len(pins) > MOST_PINS:
            raise DataError(f"At most {MOST_PINS} runs can be pinned outside a project. Unpin some first.")
        with _disk_errors():
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            self._list(browser).parent.mkdir(exist_ok=True)
        write_whole(self._list(browser).with_suffix(".pins"), json.dumps(pins).encode())

    def name(self, key: str) -> str:
        try:
            return Project(self.path(key)).name
        except DataError:
            return "unreadable"

    @property
    def used(self) -> int:
        sizes = 0
        for path in self.folder.glob("[!.]*.*"):  # a hidden file is a draft
            with suppress(FileNotFoundError):  # a journal lasts for a moment
                sizes += path.stat().st_size
        return sizes

    def _room(self) -> int:
        return self.capacity - self.used

    def _room_for_new(self) -> int:
        return int(FOR_NEW_PROJECTS * self.capacity) - self.used

    def _new_key(self) -> str:
        with _disk_errors():
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
        return secrets.token_hex(16)

    def _file(self, key: str) -> Path:
        return self.folder / f"{key}{SUFFIX}"

    def _list(self, browser: str) -> Path:
        return self.folder / "browsers" / digest(browser)

    def recall(self, source: str) -> str | None:
        """The key that was noted for `source`, while that project exists."""
        note = self.folder / "served" / digest(source)
        return key if note.exists() and self.has(key := note.read_text("ascii")) else None

    def note(self, source: str, key: str) -> None:
        with _disk_errors():
            (self.folder / "served").mkdir(exist_ok=True)
        write_whole(self.folder / "served" / digest(source), key.encode())


def is_key(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{32}", text))


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"Cannot write to the folder of projects: {error.strerror}.") from error
