"""CSV, TSV, whitespace-separated text, and one text a line. Comments are rows, which are dropped after splitting."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from mlviz.core import limits
from mlviz.core.wording import counted
from mlviz.io.files import File, decode
from mlviz.io.formats.splitting import NO_SEPARATOR, Dialect, Rows, SplitError, sniff, split_rows
from mlviz.io.options import NONE, QUOTES, SEPARATORS
from mlviz.io.reading import Reading
from mlviz.io.tables import headers
from mlviz.io.tables.cells import as_text, clean, holds_prose, mask, share_among
from mlviz.io.tables.grids import table_in
from mlviz.io.tables.table import SourceTable

SAMPLE_LINES = 500
SAMPLE_SIZE = 200_000
REGULAR = 0.9
"""A separator fits if it gives this share of the rows equally many cells."""
_NAMES = {mark: name for name, mark in SEPARATORS.items()}


def read_delimited(reading: Reading, file: File) -> SourceTable:
    _check_size(reading, file.content)
    text = decode(reading, file)
    reading.show_lines(text)
    sample = _sample(text)
    proposals = sniff(sample) if _has_rival_dialects(sample) else []
    separator = _choose_separator(reading, sample, proposals)
    rows = _split(reading, text, separator, [each for each in proposals if each.separator == separator])
    rows = _without_comments(reading, rows, separator)
    if rows.is_blank.all():
        raise reading.refusal("the file has no rows.")
    widths = pd.Series(rows.widths, rows.lines)
    limits.check("columns", widths.max(), reading.name)
    limits.check("cells", (len(rows) - 1) * widths.max(), reading.name)
    columns = list(rows.columns(range(widths.max())))
    del rows
    if not text.isascii() or any(mark in text for mark in {" ", "\t", "'", '"'} - {separator}):
        columns = list(map(clean, columns))
    grid = pd.DataFrame(dict(enumerate(columns)), copy=False)
    del columns
    is_cut_off = separator != " " and text.endswith(separator) and f"{separator}\n" not in text
    if is_cut_off:
        widths.iloc[-1] -= 1
    return table_in(reading, grid, widths)


def _sample(text: str) -> str:
    """The first whole lines."""
    lines = text[:SAMPLE_SIZE].split("\n", SAMPLE_LINES)
    is_whole = len(text) <= SAMPLE_SIZE and len(lines) <= SAMPLE_LINES
    return "\n".join(lines if is_whole or len(lines) == 1 else lines[:-1])


def _has_rival_dialects(sample: str) -> bool:
    """Most files have one mark and no quotes. They are spared DuckDB, which is slow to start and on wide rows."""
    return any(quote in sample for quote in "\"'") or sum(mark in sample for mark in "\t;,|") > 1


def _choose_separator(reading: Reading, sample: str, proposals: list[Dialect]) -> str:
    guess = reading.given("separator")
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(\n|$)', sample):  # as Excel understands it
        guess = guess or _NAMES.get(declared[1], declared[1])
    name = reading.choose("separator", guess or _fitting_separator(reading, sample, proposals))
    separator = NO_SEPARATOR if name == NONE else SEPARATORS.get(name, name)
    if len(separator.encode()) != 1 or separator in "\"'\n\r":
        raise reading.refusal(f"the separator must be one character, {NONE}, or one of {', '.join(SEPARATORS)}.")
    return separator


def _fitting_separator(reading: Reading, sample: str, proposals: list[Dialect]) -> str:
    """The first proposal that splits the rows alike. Cells seldom hold a tab, so that goes before DuckDB's."""
    marks = dict.fromkeys(["\t", *(each.separator for each in proposals), ";", ",", "|"])
    splits = {_NAMES[mark]: _best_split(sample, mark, proposals) for mark in marks if mark in sample and mark in _NAMES}
    fitting = [name for name, rows in splits.items() if rows.regularity >= REGULAR]
    is_punctuation = fitting == ["comma"] and sample.count(",") == sample.count(", ") and '"' not in sample
    if fitting and not (is_punctuation and holds_prose(splits["comma"].column(0))):
        return _ask_among_equals(reading, {name: splits[name] for name in fitting})
    if _is_one_text_a_line(reading, sample, splits):
        return NONE
    splits["space"] = split_rows(sample, Dialect(" ", '"'), strict=False)

    def rows_split(name: str) -> float:
        # Spaces also stand in names and titles, so they count less than half.
        return np.count_nonzero(splits[name].filled_widths > 1) / (2.1 if name == "space" else 1)

    best = max(splits, key=rows_split)
    return best if rows_split(best) else "comma"


def _best_split(sample: str, separator: str, proposals: list[Dialect]) -> Rows:
    dialects = [Dialect(separator, '"'), *(each for each in proposals if each.separator == separator)]
    dialects += [Dialect(separator)] if separator == "\t" else []
    return max((split_rows(sample, each, strict=False) for each in dialects), key=lambda rows: rows.regularity)


def _ask_among_equals(reading: Reading, splits: dict[str, Rows]) -> str:
    """`ada;1,5` may have two cells in two ways."""
    best, rows = next(iter(splits.items()))
    equals = [
        name
        for name in SEPARATORS
        if name in splits and splits[name].regularity == 1 and splits[name].usual_width == rows.usual_width
    ]
    if best == "tab" or len(equals) < 2:
        return best
    choices = {f"Split at {name}s": {"separator": name} for name in equals}
    reading.ask(f"{equals[0]}s and {equals[1]}s both split every row. It is split at {equals[0]}s.", choices)
    return equals[0]


def _is_one_text_a_line(reading: Reading, sample: str, splits: dict[str, Rows]) -> bool:
    """Whether the spaces and commas are those of prose, or of the names of labels."""
    rows = split_rows(sample, Dialect(NO_SEPARATOR))
    lines = clean(rows.without(rows.is_blank | rows.is_comment).column(0))
    if lines.empty:
        return False
    if reading.node_ids is not None:
        return not splits and _are_whole_names(lines, reading.node_ids)
    if headers.word(lines.iloc[0]) in headers.TEXTS and re.fullmatch(r'"?\w+"?', lines.iloc[0]):
        return True
    if any(_starts_with_names(each) for each in splits.values()):
        return False
    if kind := reading.given("kind") or (reading.schema and reading.schema.options.get("kind")):
        return kind == "texts"
    if not holds_prose(lines):
        return False
    choices = {"One text": {"kind": "texts"}}
    choices |= {f"Cells between {name}s": {"separator": name} for name in (*splits, "space")}
    reading.ask(
        "what is each line? It is read as one text.", choices | {"A node and its neighbors": {"kind": "neighbors"}}
    )
    return True


def _are_whole_names(lines: pd.Series, node_ids: pd.Series) -> bool:
    """Whether the lines of a label file are ids with spaces, or such labels for nodes that go by their numbers."""
    words = as_text(" ".join(lines).replace('"', "").split())
    if len(words) == len(lines) or share_among(words, node_ids) > 0.1:
        return False
    are_labels = node_ids.str.isdecimal().all() and not lines.is_unique and words.str.contains(r"[^\d.eE+-]").any()
    return bool(are_labels) or share_among(lines, node_ids) > 0.5


def _starts_with_names(rows: Rows) -> bool:
    """Whether most rows are split, and the first into cells as short as the names of columns."""
    first = rows.without(rows.is_blank | rows.is_comment).cells[0].as_py()
    are_names = len(first) > 1 and all(len(cell.split()) <= 3 and cell.isascii() for cell in first)
    return are_names and bool(np.mean(rows.filled_widths > 1) > 0.5)


def _split(reading: Reading, text: str, separator: str, proposals: list[Dialect]) -> Rows:
    """With quotes as CSV has them if they fit, and else as part of the text."""
    if given := reading.given("quote"):
        quote = QUOTES.get(reading.choose("quote", given))
        found = _first_that_fits(text, [Dialect(separator, quote), Dialect(separator, quote, "\\")])
        if isinstance(found, SplitError):
            raise reading.refusal(str(found), f"line {found.line}")
        return found
    if any(each.quote == "'" for each in proposals):
        with suppress(SplitError):
            rows = split_rows(text, Dialect(separator, "'"))
            if _is_row_a_line(rows, text) and rows.regularity == 1 and not re.search(r'(?m)^"', text):
                reading.choose("quote", "single")
                return rows
    if '"' not in text:
        return split_rows(text, Dialect(separator))
    dialects = [Dialect(separator, '"'), *(each for each in proposals if each.quote == '"' and each.escape)]
    quoted = _first_that_fits(text, dialects)
    if isinstance(quoted, Rows) and _is_row_a_line(quoted, text):
        reading.choose("quote", "double")
        return quoted
    return _with_doubtful_quotes(reading, text, separator, quoted)


def _with_doubtful_quotes(reading: Reading, text: str, separator: str, quoted: Rows | SplitError) -> Rows:
    """A cell may have several lines, or a stray quote may have swallowed some rows."""
    literal = split_rows(text, Dialect(separator))
    choices = {"They are part of the text": {"quote": NONE}, "They enclose cells": {"quote": "double"}}
    if isinstance(quoted, Rows):
        n_lines = np.diff(quoted.lines, append=len(literal) + 1)
        is_joined = np.repeat(n_lines > 1, n_lines)
        if separator == NO_SEPARATOR:
            literal_fits = not reading.name.lower().endswith(".csv")
        else:
            are_whole_rows = (literal.widths[is_joined & ~literal.is_blank] == literal.usual_width).all()
            literal_fits = are_whole_rows and literal.regularity >= (REGULAR if separator == "\t" else 1)
        if literal_fits:
            cause = f"quotes would join {counted(len(literal), 'line')} into {counted(len(quoted), 'row')}."
            reading.ask(f"{cause} They are read as part of the text.", choices, f"line {is_joined.argmax() + 1}")
        reading.choose("quote", NONE if literal_fits else "double")
        return literal if literal_fits else quoted
    if separator == NO_SEPARATOR or (separator == "\t" and literal.regularity >= REGULAR):  # as TSV is defined
        reading.choose("quote", NONE)
        return literal
    with suppress(SplitError):
        lenient = split_rows(text + "\n\n", Dialect(separator, '"'), strict=False)
        if _is_row_a_line(lenient, text + "\n\n"):  # text follows a closing quote, but no row is lost
            reading.choose("quote", "double")
            return lenient.without(lenient.lines > len(literal))
    del choices["They enclose cells"]
    raise reading.refusal(str(quoted), f"line {quoted.line}", choices if "quote" in str(quoted) else None)


def _first_that_fits(text: str, dialects: list[Dialect]) -> Rows | SplitError:
    errors = []
    for dialect in dialects:
        try:
            return split_rows(text, dialect)
        except SplitError as error:
            errors.append(error)
    return errors[0]


def _is_row_a_line(rows: Rows, text: str) -> bool:
    return len(rows) == text.removesuffix("\n").count("\n") + 1


def _without_comments(reading: Reading, rows: Rows, separator: str) -> Rows:
    """Among texts, a row that has all its cells is data, whatever it starts with."""
    width = rows.usual_width
    is_comment = rows.is_comment.copy()
    if width > 1 and (is_alone := rows.widths == 1).any():  # as in `#nodes=4`
        is_comment |= is_alone & mask(rows.column(0).str.startswith("#"))
    if is_comment.any() and separator != " " and holds_prose(rows.without(is_comment | rows.is_blank).column(0)):
        is_below_first = np.logical_or.accumulate(~(is_comment | rows.is_blank))
        has_words = mask(rows.column(0).str.contains(" "))
        is_comment &= ~(is_below_first & has_words & (rows.widths == width))
    reading.count(is_comment.sum(), "comment line", "skipped")
    return rows.without(is_comment)


def _check_size(reading: Reading, content: bytes) -> None:
    """Count the rows in the bytes, before they become text and cells."""
    if len(content) <= min(limits.LIMITS["links"], limits.LIMITS["cells"]):
        return
    sample = _sample(content[: SAMPLE_SIZE + 1].decode("latin-1").replace("\r", "\n").replace("\0", ""))
    separators = [each.separator for each in sniff(sample)] or [" "]
    rows = split_rows(sample, Dialect(separators[0], '"'), strict=False)
    most_rows = content.count(b"\n") + 1
    if most_rows > limits.LIMITS["links"] or most_rows * rows.usual_width > limits.LIMITS["cells"]:
        has_header = any(map(str.isalpha, sample.partition("\n")[0]))
        n_rows = _count_rows(content) - has_header
        limits.check("cells", n_rows * rows.usual_width, reading.name)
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
