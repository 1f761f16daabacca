"""CSV, TSV and whitespace-separated text, split into cells by Arrow."""

import csv
import io
import re
from collections import Counter
from itertools import islice, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mlviz.core import limits
from mlviz.io.files import File, decode
from mlviz.io.options import SEPARATORS
from mlviz.io.reading import Reading
from mlviz.io.tables.cells import TEXT, clean
from mlviz.io.tables.grids import table_in
from mlviz.io.tables.table import SourceTable

# A mark with no space after it may start a hashtag, and a lone quote may close a cell.
_COMMENT = r'(?m)^[ \t]*((#+|%+|//)( [^"\n]*("[^"\n]*"[^"\n]*)*)?|```\w*)$'
_ODD_QUOTES = r'(?m)^[^"\n]*"([^"\n]*"[^"\n]*")*[^"\n]*$'


def read_delimited(reading: Reading, file: File) -> SourceTable:
    _check_size(reading, file.content)
    grid, widths = _read_grid(reading, decode(reading, file))
    return table_in(reading, grid, widths)


def _check_size(reading: Reading, content: bytes) -> None:
    """Count the rows in the bytes, before they become text and cells."""
    lines = _first_lines_of(content[:2_000_000].decode("latin-1").replace("\r", "\n"))
    if not lines:
        return
    name = reading.given("separator") if reading.given("separator") in SEPARATORS else _guess(lines)
    width, n_rows = _usual_width(lines, SEPARATORS[name]), content.count(b"\n") + 1
    if n_rows > limits.LIMITS["links"] or n_rows * width > limits.LIMITS["cells"]:
        n_rows = _count_rows(content) - any(map(str.isalpha, lines[0]))
        limits.check("cells", n_rows * width, reading.name)
        if not reading.prefix:
            limits.check("links", n_rows, reading.name)


def _count_rows(content: bytes) -> int:
    """The lines that are not blank, a comment, or inside quotes."""
    n_rows, is_quoted, step = int(content[:1] not in b"\r\n#%"), False, 1 << 22
    for start in range(0, len(content), step):
        block = np.frombuffer(content[start : start + step + 1], np.uint8)
        starts = block[:-1] == ord("\n")
        for mark in b"\r\n#%":
            starts &= block[1:] != mark
        if (quotes := block[:-1] == ord('"')).any() or is_quoted:
            inside = np.logical_xor.accumulate(quotes) ^ is_quoted
            starts, is_quoted = starts & ~inside, bool(inside[-1:].any())
        n_rows += int(np.count_nonzero(starts))
    return n_rows


def _first_lines_of(text: str) -> list[str]:
    return [line[:100_000] for line in islice(filter(str.strip, io.StringIO(text[:2_000_000])), 200)]


def _usual_width(lines: list[str], separator: str) -> int:
    return Counter(_widths(lines, separator)).most_common(1)[0][0]


def _read_grid(reading: Reading, text: str) -> tuple[pd.DataFrame, pd.Series]:
    """The cells, and how many each row has, by line number."""
    reading.show_lines(text)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*$', text[:40].partition("\n")[0]):
        text = text[declared.end() :]
    whole = text
    if any(mark in text for mark in ("#", "%", "//", "```")):
        reading.count(pc.count_substring_regex(text, _COMMENT).as_py(), "comment line", "skipped")
        text = _replace(text, _COMMENT, "")
    if not (lines := _first_lines_of(text)):
        raise reading.refusal("the file has no rows.")
    marks = {mark: name for name, mark in SEPARATORS.items()}
    name = reading.choose("separator", marks.get(declared[1], declared[1]) if declared else _guess(lines))
    separator = SEPARATORS.get(name, name)
    if len(separator.encode()) != 1 or separator in '"\n\r':
        raise reading.refusal(f"the separator must be one character or one of {', '.join(SEPARATORS)}.")
    with reading.parsing("a table"):
        grid, widths = _parse(reading, _tidy(text, separator), separator, _usual_width(lines, separator))
    if separator != " " and text.endswith(separator) and f"{separator}\n" not in text:  # cut off after a separator
        widths.iloc[-1] -= 1
    if grid.shape[1] == 1 and len(whole) > len(text):  # here a blank line stands for a node, but a comment does not
        grid = grid.drop(
            [n for n, line in enumerate(whole.split("\n"), 1) if re.match(_COMMENT, line)], errors="ignore"
        )
    return grid, widths


def _replace(text: str, pattern: str, replacement: str) -> str:
    return pc.replace_substring_regex(text, pattern, replacement).as_py()


def _widths(lines: list[str], separator: str) -> list[int]:
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    return [len(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in lines]


def _guess(lines: list[str]) -> str:
    """The separator that splits the most lines, and most alike. Ties go to the earlier one."""
    lines = [re.sub(r" \{('.*)?\}$", "", line) for line in lines]

    def score(name: str) -> float:
        widths = Counter(width for width in _widths(lines, SEPARATORS[name]) if width > 1)
        # Spaces occur in names and titles, so they win only where no other mark comes close.
        return (widths.total() + max(widths.values(), default=0)) / (2.1 if name == "space" else 1)

    best = max(SEPARATORS, key=score)
    return best if score(best) else "comma"


def _tidy(text: str, separator: str) -> str:
    """Remove the padding that the parser would take for cells, or that hides an opening quote."""
    if separator == " ":
        if "}\n" in text or text.endswith("}"):  # networkx ends each line with a dict of attributes
            no_weight = " 1" if "'weight': " in text else ""
            text = _replace(text, r"(?m) \{.*'weight': ([^,}]+).*\}$", r" \1")
            text = _replace(text, r"(?m) \{('.*)?\}$", no_weight)
        if "  " in text or "\t" in text:
            text = _replace(text, r"[ \t]+", " ")
        text = text.replace("\n ", "\n").replace(" \n", "\n").strip(" ")
    elif f'{separator} "' in text:
        text = _replace(text, rf'(\x{ord(separator):02x}) +("[^"\n]+")', r"\1\2")
    return text if text.endswith("\n") else text + "\n"


def _parse(reading: Reading, text: str, separator: str, width: int) -> tuple[pd.DataFrame, pd.Series]:
    """Arrow parses the rows of the usual width, and sets the others aside for the `csv` module."""
    limits.check("columns", width, reading.name)
    limits.check("cells", (text.count("\n") - 1) * width, reading.name)
    spans_lines = '"' in text and pc.match_substring_regex(text, _ODD_QUOTES).as_py()
    first_lines = _first_lines(reading, text, separator) if spans_lines else None
    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    even = pyarrow.csv.read_csv(
        pa.BufferReader(text.encode()),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 23),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    grid = even.to_pandas(types_mapper=lambda _: TEXT).set_axis(range(width), axis=1)
    grid.index = pd.RangeIndex(1, len(grid) + 1)
    del even
    widths = np.full(len(grid), width, np.int32)
    if uneven:
        n_rows = len(grid) + len(uneven)
        grid.index = np.delete(np.arange(n_rows + 1), [0, *uneven])
        grid = pd.concat([grid, _parse_uneven(reading, uneven, separator, n_rows)]).sort_index()
        widths, grid = grid.notna().to_numpy().sum(axis=1), grid.fillna("")
    if first_lines:
        grid.index = first_lines
    if spans_lines or not text.isascii() or any(mark in text for mark in {" ", "\t", "'"} - {separator}):
        for column in grid:
            grid[column] = clean(grid[column])
    return grid, pd.Series(widths, grid.index)


def _parse_uneven(reading: Reading, lines: dict[int, str], separator: str, n_rows: int) -> pd.DataFrame:
    # Here a hash mark starts a comment even with no space after it, as in `#nodes=4`.
    kept = {number: line for number, line in lines.items() if line[0] != "#" or separator in line}
    reading.count(len(lines) - len(kept), "comment line", "skipped")
    rows = list(csv.reader(kept.values(), delimiter=separator))
    width = max(map(len, rows), default=0)
    limits.check("columns", width, reading.name)
    limits.check("cells", width * n_rows, reading.name)
    grid = pd.DataFrame(dict(enumerate(zip_longest(*rows))), list(kept), dtype=TEXT)
    return grid.reindex(list(lines))


def _first_lines(reading: Reading, text: str, separator: str) -> list[int]:
    """The line on which each row starts. Arrow would let an open quote swallow the rest of the file."""
    rows, starts = csv.reader(io.StringIO(text), delimiter=separator, strict=True), [1]
    try:
        for _ in rows:
            starts.append(rows.line_num + 1)
    except csv.Error as error:
        raise reading.refusal("a quote is not closed where its cell ends.", f"line {starts[-1]}") from error
    return starts[:-1]
