"""The columns that a dataset came with, and which of them Explore lists."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlviz.core import progress
from mlviz.core.arrays import Bools
from mlviz.core.columns import is_vector
from mlviz.core.dataset import Dataset
from mlviz.explore.columns import FEATURES, Column, Values, column_of, fold_all
from mlviz.io.reading import matching

NODE_KIND = "node kind"
MOST_FEATURE_CELLS = 20_000_000
MOST_FEATURES = 2000
MANY_FEATURES = 50  # more than these are charted as one list, if they are mostly zero
MOST_FILLED = 0.2


@dataclass(frozen=True, eq=False)
class Names:
    """The nodes' names and ids, to search and sort by."""

    shown: pa.Array
    ids: pa.Array

    @classmethod
    def of(cls, data: Dataset) -> "Names":
        ids = pa.array(data.node_ids, pa.large_string())
        return cls(pa.array(data.node_names, pa.large_string()) if data.node_names else ids, ids)

    @cached_property
    def folded(self) -> pa.Array:
        return fold_all(self.shown)

    @cached_property
    def folded_ids(self) -> pa.Array:
        return self.folded if self.shown is self.ids else fold_all(self.ids)

    def equal_to(self, term: str) -> Bools:
        """The nodes whose whole name or id is a folded `term`."""
        return np.asarray(pc.or_(pc.equal(self.folded, term), pc.equal(self.folded_ids, term)))

    def node_of(self, node_id: str) -> int | None:
        node = pc.index(self.ids, node_id).as_py()
        return node if node >= 0 else None


@dataclass(frozen=True, eq=False)
class GivenColumns:
    all: list[Column]
    """Each can be filtered on, and is in the download."""
    listed: list[Column]
    """Those that get a chart. One list stands for the `merged` ones, and ignored columns are left out."""
    merged: list[Column]
    """Features such as words, which get a chart of their own only when they are asked for."""

    @classmethod
    def of(cls, data: Dataset, taken: tuple[str, ...]) -> "GivenColumns":
        """A column whose name is `taken` gets "(as read)" after it."""
        rows = _with_node_kinds(data, _features_as_rows(data) if data.rows is None else data.rows)
        by_name = {
            str(name): column_of(as_read(str(name), taken), cells, name in data.text_columns)
            for name, cells in progress.tracked(rows.items(), rows.shape[1], "Indexing the columns")
            if not is_vector(cells)
        }
        features = _feature_list(data, name=FEATURES if FEATURES not in by_name else f"{FEATURES} of all columns")
        merged = set(features.values.to_pylist()) if features else set()
        unlisted = merged | _ignored(data)
        listed = [column for name, column in by_name.items() if name not in unlisted]
        return cls(
            all=list(by_name.values()),
            listed=[*listed, features] if features else listed,
            merged=[column for name, column in by_name.items() if name in merged],
        )


def as_read(name: str, taken: tuple[str, ...]) -> str:
    return f"{name} (as read)" if name in taken else name


def _with_node_kinds(data: Dataset, rows: pd.DataFrame) -> pd.DataFrame:
    if data.node_kinds is None or any(cells.tolist() == list(data.node_kinds) for _, cells in rows.items()):
        return rows
    kinds = pd.DataFrame({NODE_KIND: data.node_kinds}, rows.index if len(rows) else None)
    return pd.concat([kinds, rows], axis=1)


def _features_as_rows(data: Dataset) -> pd.DataFrame:
    """For data that came as a matrix: as many of its first features as fit."""
    count = min(data.n_column_features, MOST_FEATURES, MOST_FEATURE_CELLS // max(data.n_nodes, 1))
    if data.features is None or not count:
        return pd.DataFrame()
    names = [data.feature_name(each) for each in range(count)]
    return pd.DataFrame(data.features[:, :count].toarray("F"), columns=names)


def _feature_list(data: Dataset, name: str) -> Values | None:
    """The features that each node has, where many columns are mostly zero, as the counts of words are."""
    names = np.array([data.feature_name(each) for each in range(data.n_column_features)], object)
    is_column = np.ones(len(names), bool) if data.rows is None else pd.Index(names).isin(data.rows.columns)
    if data.features is None or is_column.sum() <= MANY_FEATURES:
        return None
    members = data.features[:, np.flatnonzero(is_column)]
    n_filled = np.bincount(members.indices, minlength=members.shape[1])
    if n_filled.mean() > MOST_FILLED * data.n_nodes or (members.data < 0).any():
        return None
    # A measurement among them, such as a length, keeps its own chart.
    n_others = np.bincount(members.indices[members.data != 1], minlength=members.shape[1])
    kept = np.flatnonzero(n_others <= data.n_nodes / 2)
    return Values.of(name, FEATURES, names[is_column][kept].tolist(), members[:, kept])


def _ignored(data: Dataset) -> set[str]:
    """The further columns of a file of labels are never features. They count as ignored only if that was asked for."""
    asked = data.reading.get("ignore_columns") or ()
    patterns = [asked] if isinstance(asked, str) else asked
    ignored: set[str] = set()
    used: set[str] = set()
    for role, file in data.schema.files.items():
        names = file.having("ignored")
        if role == "labels":
            names = [name for pattern in patterns for name in matching(pattern, names, ())]
        ignored.update(names)
        used.update(file.having("feature"), file.having("text"))
    return ignored - used - set(data.text_columns)
