"""All that can be charted of a dataset's nodes: their own columns, labels, links, regions and predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from mlviz.core.arrays import Bools, Ints, Sparse
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.links import Links
from mlviz.core.wording import listed
from mlviz.explore.columns import UNKNOWN, Column, Numbers, Values, alphabetical
from mlviz.explore.given_columns import NODE_KIND, GivenColumns, Names
from mlviz.explore.link_columns import COMPONENT, LINKS, PAGERANK, linked_pairs, network_columns, of_types
from mlviz.graph.links import degrees
from mlviz.graph.subgraph import Subgraph
from mlviz.prediction.predict import Prediction
from mlviz.prediction.review import Review

NAME = "node"
LABELS = "labels"
ORIGIN = "labeled by"
REGION = "map region"
REGION_LEVELS = REGION, f"{REGION} 2", f"{REGION} 3", f"{REGION} 4"
PREDICTION = "prediction"
CONFIDENCE = "prediction confidence"
STATUS = "prediction status"
PREDICTED = PREDICTION, CONFIDENCE, STATUS
DERIVED = NAME, LABELS, ORIGIN, LINKS, COMPONENT, *PREDICTED, *REGION_LEVELS
NO_LABEL = "(no label)"
NO_REGION = "(no region)"


@dataclass(frozen=True, eq=False)
class NodeTable:
    data: Dataset
    graph: Sparse | None
    """The linked pairs, or once they are found, the links between the rows of a table that resemble each other."""
    columns: Mapping[str, Column]
    """Those that are listed."""
    names: Names
    given: GivenColumns
    prediction: Prediction | None = None
    """The one that is among the columns."""
    drawn: Subgraph | None = None
    """The map, once it is laid out."""
    regions: Sequence[Values] = ()
    """The map's regions on each level, the largest first."""
    renamed: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """The present name of each region that had another, by its column and that name."""
    link_types: tuple[str, ...] = ()
    """If there are any, the graph and the columns that are made from links have only these."""
    _with_all_links: "NodeTable | None" = None
    _by_link_types: dict[tuple[str, ...], "NodeTable"] = field(default_factory=dict, init=False)
    _orders: dict[tuple[str, bool], Ints] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, data: Dataset, graph: Sparse | None, review: Review | None = None) -> "NodeTable":
        """`graph` links the similar rows of a table. A network has its own links."""
        unlabeled = data.without_labels()
        names, given = _given(unlabeled)
        of_links: list[Numbers] = []
        if data.is_network:
            graph, of_links = _network(unlabeled, ())
        elif graph is not None:
            of_links = [Numbers(LINKS, degrees(graph).astype(float))]
        columns = [*_predicted_columns(review), *_label_columns(data), *given.listed, *of_links]
        by_name = {column.name: column for column in columns}
        return cls(data, graph, by_name, names, given, review.prediction if review else None)

    def on_map(self, drawn: Subgraph, levels: Sequence[tuple[Ints, Sequence[str]]]) -> "NodeTable":
        """Each level has every node's region, or −1, and the regions' names."""
        regions = []
        for title, (codes, names) in zip(REGION_LEVELS, levels, strict=False):
            inside = np.flatnonzero(codes >= 0).astype(np.int32)
            cells = np.ones(len(inside), bool), (inside, codes[inside].astype(np.int32))
            members = sparse.coo_array(cells, shape=(len(codes), len(names)))
            regions.append(Values.of(title, "category", list(names), members, blank=NO_REGION))
        columns = {**self.columns, **{top.name: top for top in regions[:1]}}
        return replace(self, columns=columns, drawn=drawn, regions=regions)

    def with_link_types(self, types: tuple[str, ...]) -> "NodeTable":
        """As if the network had links of these types alone, or with none, of all. The map stays."""
        whole = self._with_all_links or self
        if not types:
            return whole
        if table := whole._by_link_types.get(types):
            return table
        graph, of_links = _network(self.data.without_labels(), types)
        columns = {**whole.columns, **{column.name: column for column in of_links}}
        table = replace(whole, graph=graph, columns=columns, link_types=types, _with_all_links=whole)
        whole._by_link_types.clear()
        whole._by_link_types[types] = table
        return table

    @cached_property
    def links(self) -> Links | None:
        """The rows of the data's table of links that count here."""
        return None if self.data.links is None else of_types(self.data.links, self.link_types)

    def find(self, name: str) -> Column | None:
        """A column by its name, whether it is listed or not."""
        unlisted = (column for column in (*self.regions, *self.given.all) if column.name == name)
        return self.columns.get(name) or next(unlisted, None)

    def column(self, name: str) -> Column:
        if not (column := self.find(name)):
            raise DataError(f"There is no column {name!r}. Choose one of {listed(list(self.columns), 12)}.")
        return column

    def ordered(self, selected: Bools, by: str, is_falling: bool) -> Ints:
        """The selected nodes by a column or by name. Empty cells come last."""
        if (by, is_falling) not in self._orders:
            column = self.find(by)
            keys = column.sort_keys if column else alphabetical(self.names.shown)
            self._orders[by, is_falling] = np.argsort(-keys if is_falling else keys, kind="stable").astype(np.int32)
        order = self._orders[by, is_falling]
        return order[selected[order]]

    def frame(self, nodes: Ints) -> pd.DataFrame:
        """Rows to download: the data's own cells, and then all that Explore has worked out."""
        rows = self.data.table(nodes)
        missing = [each for each in self.given.all if self.data.rows is None or each.name == NODE_KIND]
        own = {each.name + "_" * (each.name in rows): _cells_to_save(each, nodes) for each in missing}
        found = [self.columns.get(name) for name in (ORIGIN, *PREDICTED, LINKS, PAGERANK)]
        added = [each for each in (*found, *self.regions) if each and each not in self.given.all]
        derived = {each.name: _cells_to_save(each, nodes) for each in added}
        rows = rows.join(pd.DataFrame(own))
        return rows.rename(columns={name: f"{name} (as read)" for name in derived}).assign(**derived)


def _cells_to_save(column: Column, nodes: Ints) -> Sequence[str] | np.ndarray:
    return column.numbers[nodes] if isinstance(column, Numbers) else column.cells(nodes)


@cached
def _given(data: Dataset) -> tuple[Names, GivenColumns]:
    return Names.of(data), GivenColumns.of(data, DERIVED)


@cached
def _network(data: Dataset, types: tuple[str, ...]) -> tuple[Sparse, list[Numbers]]:
    """The linked pairs, and the columns that are made from them. A PageRank that came with the data stays."""
    links = None if data.links is None else of_types(data.links, types)
    graph = linked_pairs(links) if links is not None and types else data.ties
    assert graph is not None
    own = set() if data.rows is None else {PAGERANK} & set(data.rows.columns)
    return graph, [column for column in network_columns(graph, links) if column.name not in own]


def _label_column(name: str, data: Dataset, labels: Bools, known: Bools) -> Values:
    members = sparse.hstack([sparse.csr_array(labels), sparse.csr_array((known & ~labels.any(axis=1))[:, None])])
    counts = data.labels[~data.answers.marked].sum(axis=0)
    column = Values.of(name, "list", [*data.titles, NO_LABEL], members, blank=UNKNOWN)
    return replace(column, color_order=np.argsort(-counts, kind="stable"))


def _label_columns(data: Dataset) -> list[Column]:
    # A node with some noes and no yes is not known to have no label.
    columns: list[Column] = [_label_column(LABELS, data, data.labels, data.answers.settled)] if data.n_labels else []
    marked = data.answers.marked
    if marked.any():
        members = np.column_stack([marked, data.known & ~marked])
        columns.append(Values.of(ORIGIN, "category", ["a selection", "the data or the desk"], members, blank=UNKNOWN))
    return columns


def _predicted_columns(review: Review | None) -> list[Column]:
    """Known nodes have their own labels here, and no confidence."""
    if not (review and review.prediction):
        return []
    data = review.history.data
    labels = np.column_stack([review.having(name) for name in data.label_names])
    return [
        _label_column(PREDICTION, data, labels, review.known | review.prediction.reached),
        Numbers(CONFIDENCE, np.where(data.unknown, review.confidence.round(3), np.nan)),
        Values.of_items(STATUS, "category", pa.array(review.statuses, mask=~data.is_predicted)),
    ]
