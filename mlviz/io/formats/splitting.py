"""Text into rows of cells. DuckDB proposes how, and Arrow or the `csv` module splits it."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlviz.core import limits
from mlviz.core.arrays import Bools, Ints

NO_SEPARATOR = "\0"
"""Decoded text has none of these, so it leaves each row whole."""
_COMMENT = r"^[ \t]*((#+|%+|//)( |$)|```\w*$|\"?sep=.\"?[,;\t]*$)"
_CELLS = pa.large_list(pa.large_string())
_ROWS_AT_ONCE = 10_000


class Dialect(NamedTuple):
    separator: str
    quote: str | None = None
    escape: str | None = None


class SplitError(Exception):
    """The row that starts on `line` does not follow the dialect."""

    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(frozen=True)
class Rows:
    cells: pa.LargeListArray
    lines: Ints
    """The line on which each row starts, counted from 1."""
    is_comment: Bools
    """Whether it starts like a comment. A mark with no space after it may start a hashtag."""
    is_blank: Bools

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def widths(self) -> Ints:
        return np.diff(self.cells.offsets)

    @property
    def filled_widths(self) -> Ints:
        """Those of the rows that are neither blank nor comments."""
        return self.widths[~(self.is_comment | self.is_blank)]

    @property
    def usual_width(self) -> int:
        return int(np.bincount(self.filled_widths, minlength=1).argmax())

    @property
    def regularity(self) -> float:
        """The share of rows that have the usual number of cells. It is 0 if that number is 1."""
        width = self.usual_width
        return float(np.mean(self.filled_widths == width)) if width > 1 else 0

    def without(self, dropped: Bools) -> "Rows":
        if not dropped.any():
            return self
        kept = ~dropped
        return Rows(self.cells.filter(kept), self.lines[kept], self.is_comment[kept], self.is_blank[kept])

    def column(self, place: int) -> pd.Series:
        """Indexed by line, and empty where a row is too short."""
        return next(self.columns([place]))

    def columns(self, places: Iterable[int]) -> Iterator[pd.Series]:
        """Each as from `column`."""
        starts = np.asarray(self.cells.offsets)[:-1]
        widths = self.widths
        index = pd.Index(self.lines)
        for place in places:
            is_short = widths <= place
            if is_short.any():
                cells = self.cells.values.take(pa.array(starts + place, mask=is_short)).fill_null("")
            else:
                cells = self.cells.values.take(starts + place)
            yield pd.Series(pd.arrays.ArrowStringArray(cells), index, copy=False)


def split_rows(text: str, dialect: Dialect, strict: bool = True) -> Rows:
    """A space as the separator stands for any run of spaces and tabs.

    Raises:
        SplitError: If a quoted cell is too long or, with `strict`, does not end in its quote.
    """
    lines = pc.split_pattern(pa.array([text.removesuffix("\n")], pa.large_string()), "\n").flatten()
    trimmed = pc.ascii_trim_whitespace(lines)
    starts: Ints = np.arange(len(lines))
    has_quotes = dialect.quote is not None and dialect.quote in text
    if has_quotes and _has_plain_quotes(lines, dialect):
        cells = pc.split_pattern(pc.replace_substring(lines, dialect.quote, ""), dialect.separator)
    elif has_quotes:
        cells, starts = _split_quoted(trimmed if dialect.separator == " " else lines, dialect, strict)
        trimmed = trimmed.take(starts)
    elif dialect.separator == " ":
        cells = pc.ascii_split_whitespace(trimmed)
    else:
        cells = pc.split_pattern(lines, dialect.separator)
    is_blank = np.asarray(pc.binary_length(trimmed)) == 0
    is_comment = np.zeros(len(starts), bool)
    if any(mark in text for mark in ("#", "%", "//", "```", "sep=")):
        is_comment = np.asarray(pc.match_substring_regex(trimmed, _COMMENT))
    return Rows(cells.cast(_CELLS), starts + 1, is_comment, is_blank)


def _has_plain_quotes(lines: pa.Array, dialect: Dialect) -> bool:
    """Whether quotes only stand around cells that need none, as R writes them. Arrow then splits far faster."""
    separator, quote = f"\\x{ord(dialect.separator):02x}", dialect.quote
    content = f"[^{separator}{quote}]*"
    cell = f"({quote}{content}{quote}|{content})"
    if dialect.separator == " " or dialect.escape:
        return False
    return pc.all(pc.match_substring_regex(lines, f"^{cell}({separator}{cell})*$")).as_py()


def _split_quoted(lines: pa.Array, dialect: Dialect, strict: bool) -> tuple[pa.Array, Ints]:
    """The rows, and the position of each one's first line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LIMITS[limits.CELL]))
    blocks = (lines[start : start + _ROWS_AT_ONCE].to_pylist() for start in range(0, len(lines), _ROWS_AT_ONCE))
    reader = csv.reader(
        (line + "\n" for block in blocks for line in block),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=True,
        strict=strict,
    )
    starts = [0]
    batches = []
    while True:
        rows = []
        try:
            for row in islice(reader, _ROWS_AT_ONCE):
                rows.append(row)
                starts.append(reader.line_num)
        except csv.Error as error:
            cause = "a quote is not closed where its cell ends."
            if "field limit" in str(error):
                cause = f"a cell is too long; the limit is {limits.LIMITS[limits.CELL]:,} characters."
            raise SplitError(cause, starts[-1] + 1) from error
        batches.append(pa.array(rows, _CELLS))
        if len(rows) < _ROWS_AT_ONCE:
            return pa.concat_arrays(batches), np.array(starts[:-1])


def sniff(sample: str) -> list[Dialect]:
    """DuckDB's dialects for rows that are equally long, and for rows that may lack cells. It does not try spaces."""
    import duckdb

    query = "SELECT Delimiter, Quote, Escape, len(Columns) FROM sniff_csv(?, all_varchar = true, null_padding = ?)"
    dialects = []
    with TemporaryDirectory() as folder, _database().cursor() as cursor:
        path = Path(folder, "sample.csv")
        path.write_bytes(sample.encode())
        for is_padded in (False, True):
            try:
                separator, quote, escape, width = cursor.execute(query, [str(path), is_padded]).fetchone()
            except duckdb.InvalidInputException:  # no dialect fits
                continue
            if width > 1:
                dialects.append(
                    Dialect(separator, quote if len(quote) == 1 else None, "\\" if escape == "\\" else None)
                )
    return dialects


@cache
def _database() -> Any:
    import duckdb

    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
