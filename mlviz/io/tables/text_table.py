"""A table of text cells, and what the cells alone say about each column."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mlviz.core.arrays import Floats
from mlviz.core.columns import TEXT, flag, flags
from mlviz.io.tables import column_types
from mlviz.io.tables.cells import is_categorical, is_filled, is_missing, mask, text_array


@dataclass(kw_only=True)
class TextTable:
    """It knows no options and asks nothing. `SourceTable` adds those."""

    cells: pd.DataFrame
    has_header: bool = True
    unit: str = "row"
    """What the index counts, for messages."""
    index: pd.Series | None = None
    """A DataFrame's unnamed whole-number index: the ids, if no column has them."""
    types: dict[str, str] = field(default_factory=dict)
    """The source's, then the user's, and each other column's once it is needed."""
    declared: set[str] = field(init=False)
    """The columns whose type is not told from their cells."""
    columns: list[str] = field(init=False)
    """Those that the user has not left out."""
    parsed: dict[str, pd.Series] = field(default_factory=dict, init=False)
    spellings: dict[str, str] = field(default_factory=dict, init=False)
    """Of the parsed columns, as in `Column.spelling`."""
    errors: dict[str, pd.Series] = field(default_factory=dict, init=False)
    """The cells that a spreadsheet could not compute. They are empty in `cells`."""
    _flags: dict[str, Floats] = field(default_factory=dict, init=False)
    _stored: dict[str, pd.Series] = field(default_factory=dict, init=False)
    """The columns of `cells`, since pandas is slow to take one out. So change those only with `set_cells`."""

    def stored(self, column: str) -> pd.Series:
        """As `cells` has it, so a bulky column is a categorical."""
        if column not in self._stored:
            self._stored[column] = self.cells[column]
        return self._stored[column]

    def set_cells(self, cells: pd.DataFrame) -> None:
        self.cells = cells
        self._stored = {}

    def set_column(self, column: str, cells: pd.Series) -> None:
        self.cells[column] = cells
        self._stored.pop(column, None)

    def is_bulky(self, column: str) -> bool:
        """Long texts that repeat are held once each, until they are used."""
        return is_categorical(self.stored(column))

    def head(self, column: str, rows: int = 1000) -> pd.Series:
        return self.stored(column).head(rows).astype(TEXT)

    def first_cells(self, column: str, rows: int) -> list[str]:
        """For a quick look at every column."""
        cells = self.head(column, rows) if self.is_bulky(column) else self.stored(column)
        return text_array(cells)[:rows].to_pylist()

    def is_constant(self, column: str) -> bool:
        """Whether the column is empty, or has one value in every row of a table that is not tiny."""
        cells = self.stored(column)
        return bool(is_missing(cells).all() or (len(cells) >= 10 and cells.nunique() == 1))

    def share_of_numbers(self, column: str) -> float:
        return column_types.share_of_numbers(self.stored(column))

    def flags(self, column: str) -> Floats:
        if column not in self._flags:
            self._flags[column] = flags(self.stored(column))
        return self._flags[column]

    def share_of_flags(self, column: str) -> float:
        """How many of the column's values say yes or no. An empty column counts as all flags."""
        values = self.flags(column)
        given = np.count_nonzero(~np.isnan(values))
        return np.count_nonzero(values >= 0) / given if given else 1

    def is_flags(self, column: str) -> bool:
        if column not in self._flags and any(flag(cell) < 0 for cell in self.first_cells(column, 5)):
            return False
        return self.share_of_flags(column) == 1 and is_filled(self.stored(column))

    def may_be_classes(self, column: str) -> bool:
        """Whether it holds words that recur, or a few whole numbers that do."""
        cells = self.head(column)
        are_few = cells.nunique() <= min(20, len(cells) / 3) and cells.str.fullmatch(r"-?\d*").all()
        return bool(are_few) or self.is_category(column)

    def is_category(self, column: str) -> bool:
        """Whether the column holds words that recur."""
        filled = self.head(column)[mask(self.head(column) != "")]
        return not filled.is_unique and self.share_of_flags(column) < 1 and self.share_of_numbers(column) <= 0.5

    def has_fractions(self, column: str) -> bool:
        """Ids are seldom numbers like 0.5."""
        is_fraction = self.head(column, 200).str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")
        return bool(is_fraction.any()) and self.share_of_numbers(column) > 0.5

    def type(self, column: str) -> str:
        if column not in self.types:
            self.types[column] = column_types.guess_type(self.stored(column))
        return self.types[column]
