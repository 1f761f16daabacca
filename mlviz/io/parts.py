"""What the readers find in a file. Each part has its own ids, by which the parts are then joined."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.arrays import Bools, Sparse
from mlviz.io.cells import as_text
from mlviz.io.reading import Reading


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


@dataclass
class Parts:
    links: Links | None = None
    labels: Labels | None = None
    features: Features | None = None
    node_names: dict[str, str] | None = None
    numbered: bool = False
    """The ids are row numbers, so an id that is not among them is a sign of counting differently."""

    @property
    def ids(self) -> pd.Series:
        part: Any = self.links or self.features
        return part.ids


def row_numbers(count: int, first: int = 1) -> pd.Series:
    return as_text(pd.Series(np.arange(first, first + count)))
