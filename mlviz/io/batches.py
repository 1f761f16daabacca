"""A table that may not fit in memory, as smaller files that are read like any other."""

import bz2
import gzip
import lzma
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Any, cast

from mlviz.core import limits
from mlviz.core.errors import DataError
from mlviz.io.files import File, Upload, file_name
from mlviz.io.formats import format_of
from mlviz.io.reading import Reading

BYTES_PER_BATCH = 2**21
CELLS_PER_BATCH = 500_000
MOST_LINES_IN_A_CELL = 10_000  # after so many, an open quote is taken for a stray one
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_LINE_NUMBER = re.compile(r"(?:(?<=, line )|(?<=, row ))\d+(?=:)")
_SETTLED = "separator", "header", "header_rows", "skip_lines", "day_first"


@dataclass
class Batch:
    item: Any
    """For a reader."""
    done: float = 1.0
    """The share of the input that ends with it, or 0 if the input's size is not known."""
    lines_before: int = 0
    """Those of the file that are left out between the header and its first row."""

    @contextmanager
    def numbering_lines_as_in_file(self) -> Iterator[None]:
        """A refusal inside names a line by its number in the file, and not in this batch."""
        try:
            yield
        except DataError as error:
            message = _LINE_NUMBER.sub(lambda line: str(int(line[0]) + self.lines_before), str(error), count=1)
            error.args = (message,)
            raise


class Batches:
    """CSV and the like, JSON Lines and Parquet come in parts. Any other input is one batch.

    After reading the first batch, call `follow` with its reading, which says where the rows begin.
    """

    def __init__(self, source: Any) -> None:
        self.source = source
        self.options: dict[str, Any] = {}
        """What the first batch has settled for the others."""
        self._n_header_lines = 0

    def follow(self, reading: Reading) -> None:
        if reading.table and reading.table.unit == "line" and not self.options:
            self._n_header_lines = int(reading.table.cells.index[0]) - 1 if "separator" in reading.settings else 0
            self.options = {name: reading.settings[name].value for name in _SETTLED if name in reading.settings}

    def __iter__(self) -> Iterator[Batch]:
        source = self.source
        path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
        if path and path.is_file() and path.stat().st_size > BYTES_PER_BATCH / 8:
            yield from self._of_file(path)
        elif path and path.is_fifo():
            with path.open("rb") as pipe:
                yield from self._of_stream(path.name, pipe, None)
        elif isinstance(source, BufferedIOBase):
            yield from self._of_stream(file_name(source), cast(IO[bytes], source), None)
        else:
            yield Batch(source)

    def _of_file(self, path: Path) -> Iterator[Batch]:
        with ExitStack() as opened:
            file = opened.enter_context(path.open("rb"))
            if file.peek(4).startswith(b"PAR1"):
                yield from _of_parquet(path)
            elif opener := _OPENERS.get(path.suffix.lower()):
                try:
                    yield from self._of_stream(path.stem, opened.enter_context(opener(file)), file)
                except (OSError, EOFError, lzma.LZMAError) as error:
                    raise DataError(f"{path.name}: cannot be unpacked ({error}).") from error
            elif _has_a_row_a_line(path.name, file.peek(20_000)):
                yield from self._of_stream(path.name, file, file)
            else:
                yield Batch(path)

    def _of_stream(self, name: str, stream: IO[bytes], file: IO[bytes] | None) -> Iterator[Batch]:
        """`file` is what the stream is read from, if it is on a disk."""
        first = _whole_rows(name, stream)
        if not _has_a_row_a_line(name, first):
            rest = stream.read(limits.LIMITS["bytes"])
            yield Batch(Upload(name, first + rest))
            return
        block, header, n_lines = first, b"", 0
        while True:
            done = file.tell() / os.fstat(file.fileno()).st_size if file else 0.0
            yield Batch(Upload(name, header + block), done, n_lines - header.count(b"\n"))
            header = b"".join(line + b"\n" for line in first.split(b"\n", self._n_header_lines)[:-1])
            n_lines += block.count(b"\n")
            if not (block := _whole_rows(name, stream)).strip():
                return


def _has_a_row_a_line(name: str, start: bytes) -> bool:
    is_text = format_of(File(name, start)) == "text" or name.lower().endswith((".jsonl", ".ndjson"))
    is_packed = start.startswith((b"PK", b"\x1f\x8b", b"BZh", b"\xfd7z"))
    return is_text and not is_packed and b"\0" not in start[:20_000]  # in UTF-16, a line ends in two bytes


def _whole_rows(name: str, stream: IO[bytes]) -> bytes:
    """The next lines, up to the end of one that leaves no quote open."""
    lines = [stream.read(BYTES_PER_BATCH), stream.readline(limits.LIMITS["bytes"] + 1)]
    limits.check("bytes", len(lines[1]), name)
    n_quotes = sum(line.count(b'"') for line in lines)
    while n_quotes % 2 and lines[-1] and len(lines) < MOST_LINES_IN_A_CELL:
        lines.append(stream.readline(limits.LIMITS[limits.CELL]))
        n_quotes += lines[-1].count(b'"')
    return b"".join(lines)


def _of_parquet(path: Path) -> Iterator[Batch]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            n_rows, done = file.metadata.num_rows, 0
            for rows in file.iter_batches(CELLS_PER_BATCH // file.metadata.num_columns + 1):
                content = pa.BufferOutputStream()
                parquet.write_table(pa.table(rows), content, compression="none")
                yield Batch(Upload(path.name, content.getvalue().to_pybytes()), (done + rows.num_rows) / n_rows, done)
                done += rows.num_rows
    except pa.ArrowException as error:
        raise DataError(f"{path.name}: cannot be read as Parquet ({error}).") from error
