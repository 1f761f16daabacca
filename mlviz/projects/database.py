"""The SQLite file under a project: named parts, and a log that only grows. docs/projects.md describes the format."""

import errno
import json
import os
import secrets
import sqlite3
import threading
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from mlviz.core.errors import DataError
from mlviz.core.version import ask_for_upgrade

APPLICATION_ID = int.from_bytes(b"mlvz")
VERSION = 3
TABLES = (
    "CREATE TABLE parts (name TEXT NOT NULL, piece INTEGER NOT NULL, content BLOB NOT NULL, crc32 INTEGER NOT NULL, "
    "PRIMARY KEY (name, piece))",
    "CREATE TABLE steps (number INTEGER PRIMARY KEY, content BLOB NOT NULL, crc32 INTEGER NOT NULL)",
)
PAGE_BYTES = 4096
PIECE_BYTES = 2**26  # SQLite holds at most 1 GB in a cell
WAIT_SECONDS = 30  # for another writer
DRAFT = ".mlviz-draft"
SEAL = "seal"
FIRST_SEALED_VERSION = 3  # earlier releases would change a file and leave its seal as it was

_recovering = threading.Lock()


class Damaged(ValueError):
    """What the file holds is not what mlviz wrote."""


class NoRoom(DataError):
    """The disk, or the space allowed for projects, is full."""


class Store(ABC):
    """Named parts: those of a project, or of a model's file."""

    @abstractmethod
    def read(self, name: str) -> bytearray:
        """Raises `Damaged` if the part is missing or has changed."""

    @abstractmethod
    def write(self, name: str, content: bytes | memoryview) -> None: ...

    def read_json(self, name: str) -> Any:
        return json.loads(self.read(name))

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, _encoded(value))


class Database(Store):
    """One transaction. The names of the parts that it reads and writes start with `prefix`."""

    def __init__(self, connection: sqlite3.Connection, prefix: str = "") -> None:
        self.connection, self.prefix = connection, prefix

    def under(self, prefix: str) -> "Database":
        return Database(self.connection, prefix)

    def number(self, pragma: str) -> int:
        return self.connection.execute(f"PRAGMA {pragma}").fetchone()[0]

    def read(self, name: str) -> bytearray:
        name, content, n_pieces = self.prefix + name, bytearray(), 0
        for piece in self.connection.execute("SELECT content, crc32 FROM parts WHERE name = ? ORDER BY piece", [name]):
            content += _verified(*piece)
            n_pieces += 1
        if not n_pieces:
            raise Damaged(f"the part {name} is missing")
        return content

    def write(self, name: str, content: bytes | memoryview) -> None:
        name = self.prefix + name
        self.connection.execute("DELETE FROM parts WHERE name = ?", [name])
        for number, start in enumerate(range(0, max(len(content), 1), PIECE_BYTES)):
            piece = content[start : start + PIECE_BYTES]
            self.connection.execute("INSERT INTO parts VALUES (?, ?, ?, ?)", [name, number, piece, zlib.crc32(piece)])

    def delete_under(self, prefix: str) -> None:
        self.connection.execute("DELETE FROM parts WHERE name GLOB ?", [f"{self.prefix}{prefix}*"])

    def size_under(self, prefix: str) -> int:
        query = "SELECT total(length(content)) FROM parts WHERE name GLOB ?"
        return int(self.connection.execute(query, [f"{self.prefix}{prefix}*"]).fetchone()[0])

    def step_checksum(self, number: int) -> int | None:
        return self.connection.execute("SELECT max(crc32) FROM steps WHERE number = ?", [number]).fetchone()[0]

    def steps_after(self, last: int) -> Iterator[tuple[int, Any]]:
        rows = self.connection.execute("SELECT * FROM steps WHERE number > ? ORDER BY number", [last])
        for expected, (number, content, checksum) in enumerate(rows, last + 1):
            if number != expected:
                raise Damaged(f"step {expected} is missing")
            yield number, json.loads(_verified(content, checksum))

    def add_step(self, step: Any) -> int:
        if self.number("user_version") < VERSION:  # all of an earlier version is valid in this one
            self.connection.execute(f"PRAGMA user_version = {VERSION}")
        content = _encoded(step)
        added = self.connection.execute("INSERT INTO steps VALUES (NULL, ?, ?)", [content, zlib.crc32(content)])
        return added.lastrowid or 0

    def copy_to(self, path: Path) -> None:
        with closing(sqlite3.connect(path)) as copy:
            self.connection.backup(copy)

    def check_pages(self) -> None:
        if self.connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
            raise Damaged("its pages do not fit together")

    def seal(self) -> None:
        """Note which rows belong together, so that a half-written file can be told from a whole one."""
        if self.number("user_version") >= FIRST_SEALED_VERSION:
            self.write_json(SEAL, self._summary())

    def check_whole(self) -> None:
        """Raise unless the file is exactly as some transaction left it."""
        self.check_pages()
        for row in self.connection.execute("SELECT content, crc32 FROM parts"):
            _verified(*row)
        for _ in self.steps_after(0):
            pass
        if self.size_under(SEAL) and self.read_json(SEAL) != self._summary():
            raise Damaged("it holds only a part of a change")

    def _summary(self) -> list[int]:
        parts = self.connection.execute("SELECT count(*), sum(crc32) FROM parts WHERE name != ?", [SEAL])
        last_step = self.connection.execute("SELECT max(number) FROM steps")
        return [*parts.fetchone(), *last_step.fetchone()]


def _encoded(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


def _verified(content: bytes, checksum: int) -> bytes:
    if zlib.crc32(content) != checksum:
        raise Damaged("a checksum does not match")
    return content


@contextmanager
def transaction(
    path: Path, name: str, *, writing: bool = False, creating: bool = False, room: int | None = None
) -> Iterator[Database]:
    """All of the changes are on disk afterward, or none. Messages call the file `name`; it may grow by `room` bytes.

    Each transaction has its own connection, so any thread may start one.
    """
    try:
        _drop_needless_journal(path, name)
        with _connected(path, "mode=rwc" if creating else "mode=rw") as connection:
            database = Database(connection)
            # Without fullfsync, macOS returns while a change is still in the drive's cache.
            connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
            if creating:
                connection.executescript(f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = FULL")
            connection.execute("BEGIN IMMEDIATE" if writing or creating else "BEGIN")
            if creating:
                for statement in (f"PRAGMA application_id = {APPLICATION_ID}", f"PRAGMA user_version = {VERSION}"):
                    connection.execute(statement)
                for table in TABLES:
                    connection.execute(table)
            _check_format(database, name)
            if room is not None:
                _limit_growth(database, room, creating)
            yield database
            if connection.total_changes:
                database.seal()
            connection.execute("COMMIT")
    except sqlite3.Error as error:
        raise _refusal(error, path, name, writing or creating) from error
    except UnicodeDecodeError as error:  # SQLite's own message quotes the damaged schema
        raise damaged(name, "its tables cannot be read") from error


@contextmanager
def _connected(path: Path, options: str) -> Iterator[sqlite3.Connection]:
    address = f"{file_uri(path)}?{options}"
    with closing(sqlite3.connect(address, timeout=WAIT_SECONDS, isolation_level=None, uri=True)) as connection:
        connection.execute("PRAGMA trusted_schema = OFF")
        yield connection


def _drop_needless_journal(path: Path, name: str) -> None:
    """Keep the journal of a killed writer from being replayed into a file that is whole.

    SQLite replays it into whatever file has the name, which ruins a backup that was put there since. Only a
    half-written file needs it.
    """
    journal = Path(f"{path}-journal")
    if not os.path.lexists(journal):
        return
    with _recovering:
        # The check takes a while, in which another program may have taken over the file.
        if _awaits_replay(path) and _is_whole(path, name) and _awaits_replay(path):
            try:
                journal.unlink(missing_ok=True)
            except OSError as error:
                cause = "its folder is read-only, and holds the journal of an interrupted edit"
                raise DataError(f"Cannot open {name}: {cause}.") from error


def _awaits_replay(path: Path) -> bool:
    """Whether the journal's writer is gone. A read-only connection finds that out, and cannot replay it."""
    try:
        with _connected(path, "mode=ro") as connection:
            connection.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_READONLY_ROLLBACK
    return False


def _is_whole(path: Path, name: str) -> bool:
    """Whether the file is a whole project without its journal, which an immutable connection ignores."""
    try:
        with _connected(path, "mode=ro&immutable=1") as connection:
            database = Database(connection)
            _check_format(database, name)
            database.check_whole()
    except (sqlite3.Error, DataError, ValueError, TypeError):
        return False
    return True


def file_uri(path: PurePath) -> str:
    r"""SQLite refuses a host's name after `file://`, so a network path keeps its own two slashes after those.

    >>> from pathlib import PureWindowsPath
    >>> file_uri(PureWindowsPath(r"\\server\share\my work.mlviz")), file_uri(PureWindowsPath(r"C:\#1.mlviz"))
    ('file:////server/share/my%20work.mlviz', 'file:///C:/%231.mlviz')
    """
    text = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{text}" if text.startswith("/") else f"file:///{text}"


@contextmanager
def draft_in(folder: Path, name: str) -> Iterator[Path]:
    """A hidden file that becomes the project `name`, or is removed. Those of killed processes are removed first."""
    for left in folder.glob(f".*{DRAFT}"):
        with suppress(sqlite3.Error, OSError), _locked(Path(f"{left}-lock")):
            pass
    draft = folder / f".{secrets.token_hex(8)}{DRAFT}"
    try:
        (lock := Path(f"{draft}-lock")).touch()
    except OSError as error:
        causes = dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "its folder is read-only")
        causes[errno.ENOENT] = f"there is no folder {folder}"
        raise DataError(f"Cannot write {name}: {causes.get(error.errno or 0, error.strerror)}.") from error
    with _locked(lock):
        yield draft


@contextmanager
def _locked(lock: Path) -> Iterator[None]:
    """Hold a draft's lock, which the system releases if the process dies. Afterward, remove the draft's files."""
    with closing(sqlite3.connect(lock, timeout=0, isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        try:
            yield
        finally:
            connection.close()
            for ending in ("", "-journal", "-lock"):
                with suppress(OSError):
                    lock.with_suffix(DRAFT + ending).unlink()


def _limit_growth(database: Database, room: int, creating: bool) -> None:
    pages = database.number("page_count")
    most = (0 if creating else pages) + max(room, 0) // database.number("page_size")
    if most < pages:
        raise NoRoom("There is no room for a new project.")
    database.connection.execute(f"PRAGMA max_page_count = {most}")


def _check_format(database: Database, name: str) -> None:
    if database.number("application_id") != APPLICATION_ID:
        raise DataError(f"{name} is not an mlviz project.")
    if (version := database.number("user_version")) > VERSION:
        raise DataError(ask_for_upgrade(name, version))
    # A trigger or a view would be somebody else's code.
    schema = database.connection.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY name")
    if version < 1 or tuple(sql for (sql,) in schema) != TABLES:
        raise damaged(name, "its tables are not those of a project")


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Take content of the wrong form for damage."""
    try:
        yield
    except (Damaged, DataError) as error:
        raise damaged(name, str(error).rstrip(".")) from error
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise damaged(name, "a part has the wrong form") from error


def damaged(name: str, cause: str) -> DataError:
    return DataError(f"{name} is damaged: {cause}. It was left as it is; open an earlier copy.")


def _refusal(error: sqlite3.Error, path: Path, name: str, writing: bool) -> DataError:
    match getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return DataError(f"{name} is not an mlviz project.")
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_ERROR:
            return damaged(name, str(error))
        case sqlite3.SQLITE_FULL:
            return NoRoom(f"The disk is full, so nothing was saved to {name}. Free some space and try again.")
        case sqlite3.SQLITE_IOERR if writing:
            return DataError(f"The disk failed or is full, so {name} is as it was. Free some space and try again.")
        case sqlite3.SQLITE_BUSY:
            return DataError(f"Another program has kept {name} locked for {WAIT_SECONDS} seconds. Try again.")
        case sqlite3.SQLITE_READONLY:
            return DataError(f"{name} or its folder is read-only, so nothing was saved.")
        case sqlite3.SQLITE_CANTOPEN:
            return DataError(f"Cannot open {name}: {_why_unopened(path)}.")
    return DataError(f"Cannot use {name} now: {error}. It was left as it is.")


def _why_unopened(path: Path) -> str:
    try:
        path.stat()
    except OSError as error:
        return "no such file" if isinstance(error, FileNotFoundError) else str(error.strerror).lower()
    return "it is a folder" if path.is_dir() else "permission denied, or its folder is read-only"


def texts(value: Any) -> list[str]:
    """A stored list of names, checked."""
    if not isinstance(value, list) or not set(map(type, value)) <= {str}:
        raise Damaged("a list of names holds something else")
    return value
