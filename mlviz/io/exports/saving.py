"""Putting a result on disk without losing what was there."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from mlviz.core.errors import DataError

_ANY_WRITER = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a path that `write_whole` would fail on, before the work is done."""
    target = _real(path)
    try:
        if not target.parent.is_dir():
            raise DataError(f"Cannot write {path}: there is no folder {target.parent}.")
        if target.is_dir():
            raise DataError(f"Cannot write {path}: it is a folder.")
        # Renaming over a file ignores its permissions, and so does an administrator.
        if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & _ANY_WRITER):
            raise DataError(f"Cannot write {path}: it is read-only.")
        if not _is_stream(path):
            # Not with `tempfile`: on Windows before Python 3.13, it retries a forbidden folder for hours.
            probe = _draft_beside(target)
            probe.touch(exist_ok=False)
            probe.unlink()
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}.") from error


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Write the file whole, or leave what was there."""
    with writing_whole(path) as file:
        file.write(content)


@contextmanager
def writing_whole(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """`write_whole`, for content that comes in parts."""
    check_writable(path)
    target = _real(path)
    draft = _draft_beside(target)
    try:
        if _is_stream(path):
            with Path(path).open("wb") as stream:
                yield stream
            return
        try:
            with draft.open("wb") as file:
                yield file
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}.") from error


def _draft_beside(target: Path) -> Path:
    return target.parent / f".{secrets.token_hex(8)}.tmp"


def _real(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


def _is_stream(path: str | os.PathLike[str]) -> bool:
    """A pipe or a device is written to, not replaced."""
    return Path(path).exists() and not Path(path).is_file()
