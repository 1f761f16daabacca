"""The SQLite file under a project: named parts, and a log that only grows. docs/projects.md describes the format."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from mlviz.core.errors import DataError

APPLICATION_ID = int.from_bytes(b"mlvz")
VERSION = 2
TABLES = (
    "CREATE TABLE parts (name TEXT NOT NULL, piece INTEGER NOT NULL, content BLOB NOT NULL, crc32 INTEGER NOT NULL, "
    "PRIMARY KEY (name, piece))",
    "CREATE TABLE steps (number INTEGER PRIMARY KEY, content BLOB NOT NULL, crc32 INTEGER NOT NULL)",
)
PAGE_BYTES = 4096
PIECE_BYTES = 2**26  # SQLite holds at most 1 GB in a cell
WAIT_SECONDS = 30  # for another writer


class Damaged(ValueError):
    """What the file holds is not what mlviz wrote."""


class NoRoom(DataError):
    """The disk, or the space allowed for projects, is full."""


class Database:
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

    def read_json(self, name: str) -> Any:
        return json.loads(self.read(name))

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, _encoded(value))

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
        content = _encoded(step)
        added = self.connection.execute("INSERT INTO steps VALUES (NULL, ?, ?)", [content, zlib.crc32(content)])
        return added.lastrowid or 0

    def check_pages(self) -> None:
        if self.connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
            raise Damaged("its pages do not fit together")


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
    address = f"{path.as_uri()}?mode={'rwc' if creating else 'rw'}"
    try:
        with closing(sqlite3.connect(address, timeout=WAIT_SECONDS, isolation_level=None, uri=True)) as connection:
            database = Database(connection)
            connection.executescript("PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA")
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
            if writing and database.number("user_version") < VERSION:  # all of version 1 is valid in version 2
                connection.execute(f"PRAGMA user_version = {VERSION}")
            yield database
            connection.execute("COMMIT")
    except sqlite3.Error as error:
        raise _refusal(error, path, name) from error
    except UnicodeDecodeError as error:  # SQLite's own message quotes the damaged schema
        raise damaged(name, "its tables cannot be read") from error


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
        raise DataError(f"{name} has format version {version}, from a newer mlviz. Upgrade mlviz to open it.")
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


def _refusal(error: sqlite3.Error, path: Path, name: str) -> DataError:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return DataError(f"{name} is not an mlviz project.")
        case sqlite3.SQLITE_FULL:
            return NoRoom(f"The disk is full, so nothing was saved to {name}. Free some space and try again.")
        case sqlite3.SQLITE_IOERR:
            return DataError(f"The disk failed or is full, so {name} is as it was. Free some space and try again.")
        case sqlite3.SQLITE_BUSY:
            return DataError(f"Another program has kept {name} locked for {WAIT_SECONDS} seconds. Try again.")
        case sqlite3.SQLITE_READONLY:
            return DataError(f"{name} or its folder is read-only, so nothing was saved.")
        case sqlite3.SQLITE_CANTOPEN:
            return DataError(f"Cannot open {name}: {'permission denied' if path.is_file() else 'no such file'}.")
    return damaged(name, str(error))
