"""A table with named and typed columns, whose rows remember where in the file they stand."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core import limits
from mlviz.core.arrays import Bools, Floats
from mlviz.core.columns import TYPES
from mlviz.io.options import NONE
from mlviz.io.reading import SAMPLE_ROWS, Reading, listing, matching
from mlviz.io.tables import column_types, layouts, replay
from mlviz.io.tables.cells import (
    ERROR,
    TEXT,
    as_text,
    has_any,
    has_only_digits,
    is_missing,
    mask,
    row_numbers,
    share_among,
    whole_numbers,
)
from mlviz.io.tables.text_table import TextTable

_LONG_TEXT = 100


@dataclass(kw_only=True)
class SourceTable(TextTable):
    """The part of a table that follows the options of its `reading`, and raises questions and refusals there."""

    reading: Reading
    width: int | None = None
    """How many columns a row should have. Only lists of labels may run on past it."""
    places: list[int] = field(default_factory=list)
    """Each column's number in the file, in which empty columns count too."""
    short: pd.Index = field(default_factory=lambda: pd.Index([]))
    """The lines that lack cells."""
    lines: pd.Index | None = None
    """In a table of one column, the lines below the header, blank ones included."""
    known_rows: Bools | None = None
    """The rows whose labels count even if there are none, where the file says which."""
    statuses: pd.DataFrame | None = None
    """What a hand-over file says of each row's review."""
    _written: dict[str, pd.Series] = field(default_factory=dict, init=False)
    """The columns of whole numbers that the file spells another way."""

    def __post_init__(self) -> None:
        self._check_cell_sizes()
        sample = self.cells.head(SAMPLE_ROWS)
        self.reading.sample = sample.astype(TEXT) if any(map(self.is_bulky, self.cells)) else sample
        ignored = set(self.pick("ignore_columns"))
        self.columns = [column for column in self.cells if column not in ignored]
        if not self.columns:
            raise self.reading.refusal("every column is left out.")
        if schema := self.reading.schema:
            self.types |= replay.replayed_types(self, schema)
        self.types |= {column: kind for kind in TYPES[::-1] for column in self.pick(f"{kind}_columns")}
        self.declared, self.reading.table = set(self.types), self
        for column in self.columns:
            if not self.is_bulky(column):
                self._tidy(column)
        if self.errors and self.reading.given("error_cells") == "skip":
            self.set_cells(self.cells.drop(pd.concat(self.errors.values()).index))
        self.reading.layout = layouts.implied_options(self, self.reading.name) | self.reading.layout
        self.reading.replayed = replay.replayed_options(self, schema) if schema else {}

    def _tidy(self, column: str) -> None:
        """Empty a spreadsheet's errors, and spell whole numbers plainly."""
        cells = self[column]
        if has_any(cells, "#:") and (is_error := mask(cells.str.fullmatch(ERROR))).any():
            self.errors[column] = cells[is_error]
            cells = cells.mask(is_error, "")
            self.set_column(column, cells)
        if self.types.get(column, "number") == "number" and (whole := whole_numbers(cells)) is not cells:
            self._written[column] = cells
            self.set_column(column, whole)

    def _check_cell_sizes(self) -> None:
        most = limits.LIMITS[limits.CELL]
        self._stored = dict(self.cells.items())
        for column, cells in self._stored.items():
            if (cells.cat.categories if self.is_bulky(column) else cells.array).nbytes > most:
                sizes = cells.str.len()
                subject = f"{self.reading.name}, {self.unit} {sizes.idxmax()}, in the column {column[:60]!r},"
                limits.check(limits.CELL, sizes.max(), subject)

    @classmethod
    def from_frame(cls, reading: Reading, frame: pd.DataFrame) -> "SourceTable":
        """An index that is more than a row count becomes the first column."""
        rows, index = pd.RangeIndex(1, len(frame) + 1), None
        if any(frame.index.names) or frame.index.dtype.kind not in "iu":
            frame = frame.reset_index(allow_duplicates=True, names=[name or "id" for name in frame.index.names])
        else:
            index = pd.Series(frame.index.to_numpy(), rows)
        frame = frame.set_axis(rows)
        if frame.empty:
            raise reading.refusal("the table has no rows.")
        has_header = not isinstance(frame.columns, pd.RangeIndex)
        with reading.checking_values():
            names = distinct_names(as_text(frame.columns).tolist() if has_header else [""] * frame.shape[1])
            cells = {name: _text(column) for name, (_, column) in zip(names, frame.items(), strict=True)}
        types = _declared_types(frame.set_axis(names, axis=1), cells)
        filled = without_blank_rows(reading, pd.DataFrame(cells))
        return cls(reading=reading, cells=filled, has_header=has_header, index=index, types=types)

    def __getitem__(self, column: str) -> pd.Series:
        if self.is_bulky(column):
            codes, texts = self.cells[column].cat.codes, self.cells[column].cat.categories
            size = texts.str.len().to_numpy()[codes].sum()
            limits.check("bytes after decompression", size, f"{self.reading.name}, in the column {column!r},")
            return self.cells[column].astype(TEXT)
        return self.stored(column)

    def only(self, rows: Bools) -> "SourceTable":
        """The same columns with some of the rows."""
        table = copy.copy(self)
        table.set_cells(self.cells[rows])
        table._flags = {}
        return table

    @property
    def overflow(self) -> list[str]:
        return self.cells.columns[self.width :].tolist() if self.width else []

    def pick(self, option: str) -> list[str]:
        return self.reading.pick(option, self.cells.columns.tolist(), self.places)

    def choose_column(self, option: str, guess: str | None, optional: bool = False) -> Any:
        """The column that the user chose for `option`, or else `guess`. None stands for no column."""
        column = self.reading.choose_among(option, guess or NONE, self.cells.columns.tolist(), optional, self.places)
        return column if column in self.cells else None

    def choose_labels(self, guess: list[str]) -> list[str]:
        return choose_label_columns(self.reading, guess, self.cells.columns.tolist(), self.places)

    def refuse_rows(self, wrong: Bools, column: str, cause: str, choices: dict[str, Any] | None = None) -> None:
        """Refuse the first wrong row, if there is one. `{cell}` and `{column}` in `cause` are filled in."""
        if wrong.any():
            row, more = int(wrong.argmax()), int(wrong.sum()) - 1
            cause = cause.format(cell=listing([self[column].iloc[row]]), column=listing([column]))
            others = f" The same holds for {more:,} more." if more else ""
            raise self.reading.refusal(cause + others, f"{self.unit} {self.cells.index[row]}", choices)

    def check_widths(self, but: str | None = None) -> None:
        """Ask about rows with too few cells, and refuse those with too many."""
        if len(self.short):
            more = f" So do {len(self.short) - 1:,} more." * (len(self.short) > 1)
            self.reading.ask(
                f"the row lacks a cell, so it may be cut off or shifted.{more} The last cells are taken as empty.",
                {"They are empty": {"short_rows": "fill"}, "Leave out such rows": {"short_rows": "skip"}},
                f"line {self.short[0]}",
            )
            self.reading.choose("short_rows", "fill")
        for column in self.overflow:
            if column != but:
                cause = "one cell too many, {cell}. Put quotes around a cell that contains the separator."
                self.refuse_rows(mask(self[column] != ""), column, cause)

    def check_errors(self, *columns: str) -> None:
        check_errors(self.reading, self, columns)

    def spell_like(self, column: str, others: pd.Series) -> None:
        """The ids 250.0 and 401.0 are codes after all, if the others have them beside 401.1."""
        written = self._written.get(column)
        if written is not None and share_among(written, others) > share_among(self[column], others):
            self.set_column(column, self._written.pop(column))

    def ids(self, column: str) -> pd.Series:
        self.check_errors(column)
        if column in self.pick("category_columns"):
            self.reading.layout["match_ids"] = "exact"
        self.refuse_rows(mask(self[column] == ""), column, "no id in the column {column}.")
        return self[column]

    def row_ids(self) -> pd.Series:
        """For a table without a column of ids: a DataFrame's index, or else the rows' numbers from 1."""
        if self.index is None:
            return row_numbers(len(self.cells))
        ids = as_text(self.index[self.cells.index]).reset_index(drop=True)
        if not ids.is_unique:
            raise self.reading.refusal("the index repeats, so it cannot name the rows. Reset it, or add ids.")
        return ids

    def values(self, column: str, kind: str | None = None) -> pd.Series:
        """The column, parsed into its own type or into `kind`. A cell that is no such value is refused."""
        kind = kind or self.type(column)
        cells = self.stored(column) if kind == "category" else self[column]
        if column in self._written:  # with a decimal comma, 1.000 is a thousand
            cells = self._written[column].loc[cells.index]
        values = column_types.parse(cells, kind, self._spelling(column, cells, kind))
        if kind in ("number", "date") and (is_na := np.asarray(values.array.isna())).any():
            wrong = is_na & ~is_missing(cells)
            is_declared = column in self.declared and column not in self.reading.replayed.get("features", ())
            is_guess = column in self.types and not is_declared and not self.reading.roles.get(column)
            ways = {"It holds categories": "category_columns", "Leave it out": "ignore_columns"}
            choices = {answer: {option: (column,)} for answer, option in ways.items() if is_guess}
            self.refuse_rows(wrong, column, f"{{cell}} in the column {{column}} is not a {kind}.", choices)
        if values.dtype.kind == "f":
            self.refuse_rows(np.isinf(values.to_numpy()), column, "{cell} in the column {column} is too large.")
        self.parsed[column] = values
        return values

    def numbers(self, column: str) -> Floats:
        """With NaN where a value is missing."""
        return column_types.floats(self.values(column, "number"))

    def _spelling(self, column: str, cells: pd.Series, kind: str) -> str | None:
        """Where the cells leave it open, it is that of an earlier file."""
        spelling = None
        if kind == "number" and not has_only_digits(cells):
            spelling = self._decimal
        elif kind == "date":
            spelling = self._date_layout(column)
        elif kind == "list":
            spelling = column_types.list_mark(cells, self._earlier_spelling(column))
        if spelling:
            self.spellings[column] = spelling
        return spelling

    def _earlier_spelling(self, column: str) -> str | None:
        return self.reading.schema.spelling(column) if self.reading.schema else None

    def _date_layout(self, column: str) -> str | None:
        layouts = column_types.date_formats(self[column])
        if len(layouts) < 2:
            return next(iter(layouts), None)
        if (earlier := self._earlier_spelling(column)) in layouts and self.reading.given("day_first") is None:
            return earlier
        choices = {"The day comes first": {"day_first": True}, "The month comes first": {"day_first": False}}
        self.reading.ask(f"dates such as {self[column].max()!r} in {column!r} are read with the day first.", choices)
        return layouts[0 if self.reading.choose("day_first", True) else -1]

    def _earlier_decimal(self) -> str | None:
        """An earlier file's decimal mark, unless a number here has a point that cannot stand between thousands."""
        earlier = {each.name: each.spelling for each in self.reading.schema.columns} if self.reading.schema else {}
        with_comma = [name for name, spelling in earlier.items() if spelling == "comma" and name in self.cells]
        if with_comma:
            has_point = any(column_types.has_decimal_point(self[name]) for name in with_comma)
            return "point" if has_point else "comma"
        return "point" if "point" in earlier.values() else None

    @cached_property
    def _decimal(self) -> str:
        """One mark for the whole table, told by the first column of numbers that leaves no doubt."""
        with_commas = [c for c in self.columns if not self.is_bulky(c) and has_any(self[c], ",")]
        marks = {c: column_types.decimal_mark(self[c]) for c in with_commas if self.type(c) == "number"}
        doubtful = [column for column, mark in marks.items() if mark == "either"]
        shown = next((mark for mark in marks.values() if mark in ("point", "comma")), None)
        guess = shown or self._earlier_decimal() or (None if doubtful else "point")
        if not (decimal := self.reading.choose("decimal", guess)):
            choices = {"A decimal comma": {"decimal": "comma"}, "Thousands": {"decimal": "point"}}
            has_comma = mask(self[doubtful[0]].str.contains(","))
            self.refuse_rows(has_comma, doubtful[0], "{cell} may have a decimal or a thousands comma.", choices)
        return decimal


def check_errors(reading: Reading, table: TextTable, columns: Iterable[str]) -> None:
    """A spreadsheet's error is no empty cell. Only #N/A, which stands for a missing value, is read on as one."""
    for column, cells in ((column, table.errors[column]) for column in columns if column in table.errors):
        role, others = reading.roles.get(column), cells[~cells.isin(["#N/A", "#NV"])]
        choices = {
            "Take such cells as empty": {"error_cells": "empty"},
            "Leave out such rows": {"error_cells": "skip"},
        }
        shown = others if len(others) else cells
        cause = f"{shown.iloc[0]!r} in the column {column!r} is a spreadsheet's error. Correct it, or say what to do."
        place = f"{table.unit} {shown.index[0]}"
        if reading.ask(cause, choices, place) and (len(others) or role not in ("label", "feature", "text")):
            raise reading.refusal(cause, place)
        fate = "taken as empty" if reading.choose("error_cells", "empty") == "empty" else "left out with the row"
        reading.count(len(cells), "error cell", f"in {column!r} {fate}")


def choose_label_columns(reading: Reading, guess: list[str], names: list[str], places: Sequence[int] = ()) -> list[str]:
    """The columns that the user chose by name, number or pattern, or else `guess`."""
    known, chosen = set(names), []
    for pattern in reading.choose("label_columns", tuple(guess), names):
        if pattern in known:
            chosen.append(pattern)
        elif pattern.lower() != NONE:
            chosen += matching(pattern, names, places) or [reading.find("label_columns", pattern, names)]
    reading.settle("label_columns", tuple(dict.fromkeys(chosen)))
    reading.assign("label", *chosen)
    return list(dict.fromkeys(chosen))


def _declared_types(frame: pd.DataFrame, cells: dict[str, pd.Series]) -> dict[str, str]:
    """Beside columns of numbers, digits that are stored as text are codes."""
    has_numbers, types = any(dtype.kind in "iuf" for dtype in frame.dtypes), {}
    for name, column in frame.items():
        is_category = isinstance(column.dtype, pd.CategoricalDtype) and name not in frame.attrs.get("texts", ())
        if column.dtype.kind in "iufM":
            types[name] = "date" if column.dtype.kind == "M" else "number"
        elif is_category and not column_types.holds_sentences(cells[name].rename(name)):
            types[name] = "category"
        elif has_numbers and isinstance(column.iloc[0], str) and cells[name].str.fullmatch(r"\d*").all():
            types[name] = column_types.category_or_text(cells[name])
    return types


def _text(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return as_text(column)
    codes, texts = as_text([*column.cat.categories, ""]).factorize()
    cells = pd.Series(pd.Categorical.from_codes(codes[column.cat.codes], texts), column.index)
    return cells if texts.str.len().max() > _LONG_TEXT else cells.astype(TEXT)


def distinct_names(names: list[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name or f"column {position}"
        while name in distinct:
            name = f"{name} ({position})"
        distinct[name] = None
    return list(distinct)


def rows_equal_to(grid: pd.DataFrame, row: list[str]) -> pd.Index:
    """The index of the rows that have exactly these cells."""
    places = np.flatnonzero(mask(grid.iloc[:, 0] == row[0]))
    for place, cell in enumerate(row[1:], 1):
        if not len(places):
            break
        places = places[mask(grid.iloc[:, place].take(places) == cell)]
    return grid.index[places]


def without_blank_rows(reading: Reading, grid: pd.DataFrame) -> pd.DataFrame:
    blank = rows_equal_to(grid, [""] * grid.shape[1])
    if len(blank) == len(grid):
        raise reading.refusal("the file has no rows of data.")
    if blank.empty:
        return grid
    if blank[-1] == grid.index[len(blank) - 1]:  # a slice copies nothing
        return grid.iloc[len(blank) :]
    return grid.drop(blank)
