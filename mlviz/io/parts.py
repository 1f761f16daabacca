"""What the readers find in a file. Each part has its own ids, by which the parts are then joined."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.arrays import Bools, Sparse
from mlviz.io.reading import Reading
from mlviz.io.tables.cells import as_text


@dataclass
class Links:
    reading: Reading
    ids: pd.Series
    entries: sparse.coo_array
    """As the file lists them: with directions, repeats and self-loops."""
    is_matrix: bool = False
    """A matrix holds each link in both directions as a matter of course."""


@dataclass
class Labels:
    reading: Reading
    ids: pd.Series
    names: list[str]
    values: Bools
    known: Bools
    columns: tuple[str, ...] = ()
    """The named columns that they were read from."""


@dataclass
class Features:
    reading: Reading
    ids: pd.Series
    names: list[str]
    values: Sparse
    columns: list[str]
    """The column that each feature was made from."""

    @classmethod
    def none(cls, reading: Reading, ids: pd.Series) -> "Features":
        """For a table that has only its text to go by."""
        return cls(reading, ids, [], sparse.csr_array((len(ids), 0)), [])


@dataclass
class Rows:
    """A node table's own cells, other than ids and labels."""

    reading: Reading
    ids: pd.Series
    cells: pd.DataFrame


@dataclass
class Parts:
    links: Links | None = None
    labels: Labels | None = None
    features: Features | None = None
    rows: list[Rows] = field(default_factory=list)
    aliases: pd.Series | None = None
    """Another name for each of `ids`, which a label or attribute file may use instead."""
    numbered: bool = False
    """The ids are row numbers, so an id that is not among them is a sign of counting differently."""

    @property
    def ids(self) -> pd.Series:
        part: Any = self.links or self.features
        return part.ids

    @property
    def keys(self) -> pd.Series:
        """Whatever another file may call the nodes."""
        return self.ids if self.aliases is None else pd.concat([self.ids, self.aliases], ignore_index=True)


def row_numbers(count: int, first: int = 1) -> pd.Series:
    return as_text(pd.Series(np.arange(first, first + count)))
