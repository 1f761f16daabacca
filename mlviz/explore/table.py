"""All that can be charted of a dataset's nodes: their own columns, labels, links, regions and predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mlviz.core import progress
from mlviz.core.arrays import Bools, Ints, Sparse
from mlviz.core.cache import cached
from mlviz.core.columns import is_vector
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.wording import listed
from mlviz.explore.columns import UNKNOWN, Column, Numbers, Values, alphabetical, column_of, fold_all
from mlviz.graph.links import degrees
from mlviz.graph.profile import components
from mlviz.graph.subgraph import Subgraph
from mlviz.prediction.predict import Prediction
from mlviz.prediction.review import Review

NAME, LABELS, ORIGIN, LINKS, COMPONENT, REGION = "node", "labels", "labeled by", "links", "component size", "map region"
PREDICTED = PREDICTION, CONFIDENCE, STATUS = "prediction", "prediction confidence", "prediction status"
NO_LABEL = "(no label)"
NO_REGION = "(no region)"
MOST_FEATURE_CELLS = 20_000_000
MOST_FEATURES = 2000


@dataclass(frozen=True, eq=False)
class NodeTable:
    data: Dataset
    graph: Sparse | None
    """The data's links, or once they are found, those between the rows of a table that resemble each other."""
    columns: Mapping[str, Column]
    names: "Names"
    prediction: Prediction | None = None
    """The one that is among the columns."""
    drawn: Subgraph | None = None
    """The map, once it is laid out."""
    regions: Sequence[Values] = ()
    """The map's regions on each level, the largest first."""
    _orders: dict[tuple[str, bool], Ints] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, data: Dataset, graph: Sparse | None, review: Review | None = None) -> "NodeTable":
        names, columns = _unlabeled_columns(data.without_labels())
        if graph is not None and not data.is_network:
            columns = [*columns, Numbers(LINKS, degrees(graph).astype(float))]
        by_name = {column.name: column for column in [*_predicted_columns(review), *_label_columns(data), *columns]}
        return cls(data, graph, by_name, names, review.prediction if review else None)

    def on_map(self, drawn: Subgraph, levels: Sequence[tuple[Ints, Sequence[str]]]) -> "NodeTable":
        """Each level has every node's region, or −1, and the regions' names."""
        regions = []
        for depth, (codes, names) in enumerate(levels):
            inside = np.flatnonzero(codes >= 0).astype(np.int32)
            cells = np.ones(len(inside), bool), (inside, codes[inside].astype(np.int32))
            members = sparse.coo_array(cells, shape=(len(codes), len(names)))
            title = f"{REGION} {depth + 1}" if depth else REGION
            regions.append(Values.of(title, "category", list(names), members, blank=NO_REGION))
        columns = {**self.columns, **{top.name: top for top in regions[:1]}}
        return replace(self, columns=columns, drawn=drawn, regions=regions)

    def find(self, name: str) -> Column | None:
        return self.columns.get(name) or next((level for level in self.regions if level.name == name), None)

    def column(self, name: str) -> Column:
        if not (column := self.find(name)):
            raise DataError(f"There is no column {name!r}. Choose one of {listed(list(self.columns), 12)}.")
        return column

    @cached_property
    def own_columns(self) -> list[Column]:
        """Those that the data came with."""
        return [column for name, column in self.columns.items() if not is_derived(name)]

    def ordered(self, selected: Bools, by: str, is_falling: bool) -> Ints:
        """The selected nodes by a column or by name. Empty cells come last."""
        if (by, is_falling) not in self._orders:
            keys = self.columns[by].sort_keys if by in self.columns else alphabetical(self.names.shown)
            self._orders[by, is_falling] = np.argsort(-keys if is_falling else keys, kind="stable").astype(np.int32)
        order = self._orders[by, is_falling]
        return order[selected[order]]

    def frame(self, nodes: Ints) -> pd.DataFrame:
        """Rows to download, with the predictions if there are any."""
        predicted = {name: self.columns[name].cells(nodes) for name in (ORIGIN, *PREDICTED) if name in self.columns}
        rows = self.data.table(nodes)
        if self.data.rows is None:
            own = self.own_columns
            rows = rows.join(
                pd.DataFrame({each.name + "_" * (each.name in rows): each.sort_keys[nodes] for each in own})
            )
        return rows.rename(columns={name: f"{name} (as read)" for name in predicted}).assign(**predicted)


@dataclass(frozen=True, eq=False)
class Names:
    """The nodes' names and ids, to search and sort by."""

    shown: pa.Array
    ids: pa.Array

    @cached_property
    def _folded(self) -> list[pa.Array]:
        return [fold_all(texts) for texts in ([self.ids] if self.shown is self.ids else [self.shown, self.ids])]

    def containing(self, term: str) -> Bools:
        """Where nodes have names, an id counts only if it is typed whole."""
        return np.asarray(pc.match_substring(self._folded[0], term)) | self.equal_to(term)

    def equal_to(self, term: str) -> Bools:
        return np.any([np.asarray(pc.equal(texts, term)) for texts in self._folded], axis=0)

    def node_of(self, node_id: str) -> int | None:
        node = pc.index(self.ids, node_id).as_py()
        return node if node >= 0 else None


def is_derived(name: str) -> bool:
    return name in (NAME, LABELS, ORIGIN, LINKS, COMPONENT, *PREDICTED) or name.startswith(REGION)


@cached
def _unlabeled_columns(data: Dataset) -> tuple[Names, list[Column]]:
    """The names and the columns that do not depend on labels."""
    ids = pa.array(data.node_ids, pa.large_string())
    names = Names(pa.array(data.node_names, pa.large_string()) if data.node_names else ids, ids)
    rows = _features_as_rows(data) if data.rows is None else data.rows
    if data.node_kinds is not None and not any(cells.tolist() == list(data.node_kinds) for _, cells in rows.items()):
        rows = pd.concat(
            [pd.DataFrame({"node kind": data.node_kinds}, rows.index if len(rows) else None), rows], axis=1
        )
    columns = [
        column_of(f"{name} (as read)" if is_derived(str(name)) else str(name), cells, name in data.text_columns)
        for name, cells in progress.tracked(rows.items(), rows.shape[1], "Indexing the columns")
        if not is_vector(cells)
    ]
    if data.adjacency is not None:
        columns.append(Numbers(LINKS, degrees(data.adjacency).astype(float)))
        if (component := components(data.adjacency)).any():
            columns.append(Numbers(COMPONENT, np.bincount(component)[component].astype(float)))
    return names, columns


def _features_as_rows(data: Dataset) -> pd.DataFrame:
    """For data that came as a matrix: as many of its first features as fit."""
    count = min(data.n_column_features, MOST_FEATURES, MOST_FEATURE_CELLS // max(data.n_nodes, 1))
    if data.features is None or not count:
        return pd.DataFrame()
    return pd.DataFrame(
        data.features[:, :count].toarray("F"), columns=[data.feature_name(each) for each in range(count)]
    )


def _label_column(name: str, data: Dataset, labels: Bools, known: Bools) -> Values:
    members = sparse.hstack([sparse.csr_array(labels), sparse.csr_array((known & ~labels.any(axis=1))[:, None])])
    counts = data.labels[~data.answers.marked].sum(axis=0)
    column = Values.of(name, "list", [*data.titles, NO_LABEL], members, blank=UNKNOWN)
    return replace(column, color_order=np.argsort(-counts, kind="stable"))


def _label_columns(data: Dataset) -> list[Column]:
    columns: list[Column] = [_label_column(LABELS, data, data.labels, data.known)] if data.n_labels else []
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
