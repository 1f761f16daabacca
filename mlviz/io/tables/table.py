"""A table of text with named columns, whose rows remember where in the file they stand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core import limits
from mlviz.core.arrays import Bools, Floats
from mlviz.io.options import NONE
from mlviz.io.parts import row_numbers
from mlviz.io.reading import SAMPLE_ROWS, Reading, listing, matching
from mlviz.io.tables import layouts
from mlviz.io.tables.cells import MISSING, NUMBER, TEXT, as_text, flags, mask

_LIKE_A_NUMBER = r"[-+−]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?"
_DOTTED = r"\d+(\.\d+){2,}"  # a date or an address, unless its dots group thousands
_LONG_TEXT = 100
_UNIT = "[%$€£¥]"
# How thousands are grouped, for each decimal mark.
_GROUPING = {"point": "[,' ]", "comma": "[.' ]"}
_GROUPED = {
    "point": r"[-+−]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?",
    "comma": r"[-+−]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?",
}


@dataclass
class Table:
    reading: Reading
    cells: pd.DataFrame
    has_header: bool = True
    width: int | None = None
    """How many columns a row should have. Only lists of labels may run on past it."""
    unit: str = "row"
    """What the index counts, for messages."""
    index: pd.Series | None = None
    """A DataFrame's unnamed whole-number index: the ids, if no column has them."""
    places: list[int] = field(default_factory=list)
    """Each column's number in the file, in which empty columns count too."""
    short: pd.Index = field(default_factory=lambda: pd.Index([]))
    """The lines that lack cells."""
    known_rows: Bools | None = None
    """The rows whose labels count even if there are none, where the file says which."""
    columns: list[str] = field(init=False)
    """Those that the user has not left out."""
    _flags: dict[str, Floats] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.reading.sample = self.cells.head(SAMPLE_ROWS).astype(TEXT)
        ignored = set(self.pick("ignore_columns"))
        self.columns = [column for column in self.cells if column not in ignored]
        if not self.columns:
            raise self.reading.refusal("every column is left out.")
        self.reading.layout = layouts.implied_options(self) | self.reading.layout

    @classmethod
    def from_frame(cls, reading: Reading, frame: pd.DataFrame) -> "Table":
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
        names = distinct_names(as_text(frame.columns).tolist() if has_header else [""] * frame.shape[1])
        cells = {name: _text(column) for name, (_, column) in zip(names, frame.items(), strict=True)}
        return cls(reading, without_blank_rows(reading, pd.DataFrame(cells)), has_header, index=index)

    def __getitem__(self, column: str) -> pd.Series:
        if self.is_bulky(column):
            codes, texts = self.cells[column].cat.codes, self.cells[column].cat.categories
            size = texts.str.len().to_numpy()[codes].sum()
            limits.check("bytes after decompression", size, f"{self.reading.name}, in the column {column!r},")
            return self.cells[column].astype(TEXT)
        return self.cells[column]

    def is_bulky(self, column: str) -> bool:
        """Long texts that repeat are held once each, until they are used."""
        return isinstance(self.cells[column].dtype, pd.CategoricalDtype)

    def head(self, column: str, rows: int = 1000) -> pd.Series:
        return self.cells[column].head(rows).astype(TEXT)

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

    def ids(self, column: str) -> pd.Series:
        self.refuse_rows(mask(self[column] == ""), column, "no id in the column {column}.")
        return self[column]

    def row_ids(self) -> pd.Series:
        """For a table without a column of ids: a DataFrame's index, or else the rows' numbers from 1."""
        if self.index is None:
            return row_numbers(len(self.cells))
        ids = as_text(self.index[self.cells.index]).reset_index(drop=True)
        if not ids.is_unique:
            raise self.reading.refusal("the index repeats, so it cannot name the rows. Call reset_index(drop=True).")
        return ids

    def is_missing(self, column: str) -> Bools:
        return mask(self.cells[column] == "" if self.is_bulky(column) else self[column].str.lower().isin(MISSING))

    def share_of_numbers(self, column: str) -> float:
        """How many of the column's values look like numbers, however they are punctuated."""
        if self.is_bulky(column):
            return 0
        values = self._without_unit(column)[0][~self.is_missing(column)]
        alike = values[mask(values.str.fullmatch(_LIKE_A_NUMBER))]
        dotted = alike[mask(alike.str.fullmatch(_DOTTED))]
        return (len(alike) - np.count_nonzero(~mask(dotted.str.fullmatch(_GROUPED["comma"])))) / max(len(values), 1)

    def _without_unit(self, column: str) -> tuple[pd.Series, float]:
        """The cells less their one currency or percent sign, and what to divide their numbers by."""
        cells = self[column]
        units = set(re.findall(_UNIT, "".join(cells[mask(cells.str.contains(_UNIT))].unique())))
        if len(units) != 1:
            return cells, 1
        return cells.str.replace(f" ?{_UNIT} ?", "", n=1, regex=True), 100 if units == {"%"} else 1

    def flags(self, column: str) -> Floats:
        if column not in self._flags:
            self._flags[column] = flags(self.cells[column])
        return self._flags[column]

    def share_of_flags(self, column: str) -> float:
        """How many of the column's values say yes or no. An empty column counts as all flags."""
        values = self.flags(column)
        given = np.count_nonzero(~np.isnan(values))
        return np.count_nonzero(values >= 0) / given if given else 1

    def is_flags(self, column: str) -> bool:
        return self.share_of_flags(column) == 1 and bool((self.cells[column] != "").any())

    def is_category(self, column: str) -> bool:
        """Whether the column holds words that recur."""
        filled = self.head(column)[mask(self.head(column) != "")]
        return not filled.is_unique and self.share_of_flags(column) < 1 and self.share_of_numbers(column) <= 0.5

    def has_fractions(self, column: str) -> bool:
        """Ids are seldom numbers like 0.5."""
        is_fraction = self.head(column, 200).str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")
        return bool(is_fraction.any()) and self.share_of_numbers(column) > 0.5

    def numbers(self, column: str) -> Floats:
        """The column's numbers, with NaN where a value is missing."""
        cells, divisor = self._without_unit(column)
        if not mask(cells.str.fullmatch("[0-9]+")).all():
            cells = cells.str.replace("−", "-")
            grouped = mask(cells.str.fullmatch(_GROUPED[self._decimal]))
            cells = cells.mask(grouped, cells[grouped].str.replace(_GROUPING[self._decimal], "", regex=True))
            cells = cells.str.replace(",", ".") if self._decimal == "comma" else cells
            missing = self.is_missing(column)
            wrong = ~(mask(cells.str.fullmatch(NUMBER)) | missing)
            self.refuse_rows(wrong, column, "{cell} in the column {column} is not a number.")
            cells = cells.mask(missing)
        values = cells.astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan) / divisor
        self.refuse_rows(np.isinf(values), column, "{cell} in the column {column} is too large.")
        return values

    @cached_property
    def _decimal(self) -> str:
        """A comma is the decimal mark if some number has one where no thousands separator can stand."""
        doubtful = None
        for column in self.columns:
            has_commas = not self.is_bulky(column) and self[column].str.contains(",", regex=False).any()
            if not has_commas or self.share_of_numbers(column) <= 0.5:
                continue
            cells, _ = self._without_unit(column)
            as_decimal = mask(cells.str.fullmatch(r"[-+−]?[\d.' ]*,\d+([eE][-+]?\d+)?"))
            as_grouping = mask(cells.str.fullmatch(_GROUPED["point"]))
            if (as_decimal != as_grouping)[mask(cells.str.contains(",", regex=False))].any():
                return self.reading.choose("decimal", "comma" if (as_decimal > as_grouping).any() else "point")
            doubtful = doubtful or (as_decimal, column)
        decimal = self.reading.choose("decimal", None if doubtful and doubtful[0].any() else "point")
        if doubtful and not decimal:
            option = self.reading.option_name("decimal")
            choices = {"A decimal comma": {"decimal": "comma"}, "Thousands": {"decimal": "point"}}
            self.refuse_rows(*doubtful, f"{{cell}} may have a decimal or a thousands comma. Set {option}.", choices)
        return decimal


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


def without_blank_rows(reading: Reading, grid: pd.DataFrame) -> pd.DataFrame:
    starts_blank = grid[mask(grid.iloc[:, 0] == "")]
    blank = starts_blank.index[(starts_blank == "").all(axis=1)]
    if len(blank) == len(grid):
        raise reading.refusal("the file has no rows of data.")
    if blank.empty or blank[-1] == grid.index[len(blank) - 1]:  # a slice copies nothing
        return grid.iloc[len(blank) :]
    return grid.drop(blank)
