"""What a format finds in a file, and the parts of a dataset. Each part has its own ids, by which they are joined."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.arrays import Bools, Sparse
from mlviz.core.dataset import Dataset
from mlviz.core.schema import Encoding
from mlviz.io.reading import Reading
from mlviz.io.tables.table import SourceTable


@dataclass
class Graph:
    nodes: dict[Any, dict[str, Any]] = field(default_factory=dict)
    links: list[tuple[Any, Any, dict[str, Any]]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """Where each link stands, if the format tells."""
    is_directed: list[bool] | bool | None = None
    """For each link or for all, if the format says."""
    is_named_by_label: bool = False
    """In GML and Pajek the ids only count the nodes, so distinct captions take their place."""

    @classmethod
    def of(cls, graph: Any) -> "Graph":
        """From networkx."""
        for_nodes, for_links = (graph.graph.get(f"{owner}_default", {}) for owner in ("node", "edge"))
        nodes = {node: for_nodes | data for node, data in graph.nodes(data=True)}
        links = [(first, second, for_links | data) for first, second, data in graph.edges(data=True)]
        return cls(nodes, links, is_directed=graph.is_directed())

    def link(self, first: str, second: str, attributes: dict[str, Any], is_directed: bool, place: int = 0) -> None:
        """Undirected links between the same nodes add up, whichever end is named first."""
        if not isinstance(self.is_directed, list):
            self.is_directed = []
        self.is_directed.append(bool(is_directed))
        self.links.append((first, second, attributes) if is_directed or first < second else (second, first, attributes))
        self.lines += [place] if place else []


@dataclass
class Variables:
    """Matrices that have names."""

    shapes: dict[str, tuple[int, ...]]
    load: Callable[[list[str]], dict[str, Any]]
    """Gets those that are needed."""
    others: list[str]
    """The names of what is no matrix."""
    first_id: int

    @classmethod
    def of(cls, arrays: dict[str, Any]) -> "Variables":
        """As Python's tools have them, with nodes from 0."""
        arrays = {name: np.asarray(a) if isinstance(a, int) else a for name, a in arrays.items()}
        shapes = {name: array.shape for name, array in arrays.items() if hasattr(array, "dtype")}
        return cls(shapes, lambda _: arrays, [name for name in arrays if name not in shapes], 0)


@dataclass
class ListedLinks:
    reading: Reading
    ids: pd.Series
    entries: sparse.coo_array
    """As the file lists them: with directions, repeats and self-loops."""
    is_matrix: bool = False
    """A matrix holds each link in both directions as a matter of course."""
    columns: tuple[str, ...] = ()
    """The columns with the two ends."""
    types: pd.Categorical | None = None
    is_directed: Bools | bool | None = None
    """For each entry or for all, if the file says."""
    evidence_ids: pd.Series = field(default_factory=lambda: pd.Series([], dtype=str))
    """The nodes that the user has said to be of a kind without labels."""


@dataclass
class LabelPart:
    reading: Reading
    ids: pd.Series
    names: list[str]
    values: Bools
    known: Bools
    columns: tuple[str, ...] = ()
    """The columns of `table` that they were read from."""
    table: SourceTable | None = None
    negatives: Bools | None = None
    """As in `Dataset`."""

    @classmethod
    def none(cls, reading: Reading, ids: pd.Series) -> "LabelPart":
        return cls(reading, ids, [], np.zeros((len(ids), 0), bool), np.zeros(len(ids), bool))

    def with_negatives(self, negatives: Bools) -> "LabelPart":
        """Keep the zeros apart from the cells that a known node leaves empty, if there are any."""
        reading, is_open = self.reading, self.known[:, None] & ~self.values & ~negatives
        if is_open.any():
            row, label = np.unravel_index(is_open.argmax(), is_open.shape)
            cause = f"the node {self.ids.iloc[row]!r} has neither 0 nor 1 in {self.names[label]!r}."
            choices = {"It means not known": {"empty_labels": "unknown"}, "It means no": {"empty_labels": "no"}}
            if reading.given("incomplete") is None:
                reading.ask(f"{cause} That is read as not known.", choices)
            is_said_complete = reading.given("incomplete") is False
            if reading.choose("empty_labels", "no" if is_said_complete else "unknown") == "unknown":
                self.negatives = negatives & ~self.values
            reading.count(
                is_open.sum(), "empty cell", f"in filled rows taken as {0 if self.negatives is None else 'not known'}"
            )
        return self

    def with_zero_rows(self, default: str) -> "LabelPart":
        empty = self.known & ~self.values.any(axis=1)
        if empty.any():
            meaning = self.reading.choose("zero_rows", default)
            self.reading.count(empty.sum(), "row", f"without labels taken as {meaning}")
            self.known &= ~empty | (meaning == "known")
        return self


@dataclass
class Features:
    reading: Reading
    ids: pd.Series
    names: list[str]
    values: Sparse
    columns: list[str]
    """The column that each feature was made from."""
    encodings: dict[str, Encoding] = field(default_factory=dict)
    """By column. Features that came as a matrix have none."""

    @classmethod
    def none(cls, reading: Reading, ids: pd.Series) -> "Features":
        """For a table that has only its text to go by."""
        return cls(reading, ids, [], sparse.csr_array((len(ids), 0)), [])

    def beside(self, other: "Features", column: str) -> "Features":
        """With the features of `other`, which has the same rows, as one more column."""
        names = [*self.names, *(f"{column} {name}" for name in other.names)]
        values = sparse.hstack([self.values, other.values], format="csr")
        return replace(self, names=names, values=values, columns=[*self.columns, *[column] * len(other.names)])


@dataclass
class NodeColumns:
    """A node table's own cells, other than ids and labels."""

    reading: Reading
    ids: pd.Series
    cells: pd.DataFrame


@dataclass
class Parts:
    links: ListedLinks | None = None
    labels: LabelPart | None = None
    features: Features | None = None
    rows: list[NodeColumns] = field(default_factory=list)
    aliases: pd.Series | None = None
    """Another name for each of `ids`, which a label or attribute file may use instead."""
    numbered: bool = False
    """The ids are row numbers, so an id that is not among them is a sign of counting differently."""
    name: str = ""
    base: Dataset | None = None
    """The dataset that the source was. The other parts then replace its labels or features."""
    record: dict[str, Any] = field(default_factory=dict)
    """The names of the files, and the options that were given."""
    earlier_ids: pd.Series | None = None
    """Those of the project that the parts are added to. A label or attribute file may be about these nodes too."""

    @property
    def ids(self) -> pd.Series:
        part: Any = self.links or self.features
        return part.ids

    @property
    def keys(self) -> pd.Series:
        """Whatever another file may call the nodes."""
        others = [ids for ids in (self.aliases, self.earlier_ids) if ids is not None]
        return pd.concat([self.ids, *others], ignore_index=True) if others else self.ids

    def label_headings(self, reading: Reading) -> tuple[str, ...]:
        """The names of the columns that hold the labels, or did before an update."""
        named = self.labels.columns if self.labels and self.labels.table and self.labels.table.has_header else ()
        return tuple(dict.fromkeys((*reading.label_headings, *named)))
