"""Links, labels and names from a graph, whichever format it came in."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Bools
from mlviz.io.options import NONE
from mlviz.io.parts import Graph, LabelPart, ListedLinks, Parts
from mlviz.io.reading import Reading, listing
from mlviz.io.roles.features import read_features
from mlviz.io.roles.label_columns import says_nothing
from mlviz.io.roles.labels import ask_label_columns, is_caption, named_label_columns, read_labels
from mlviz.io.roles.links import choose_link_columns, described, read_weights
from mlviz.io.roles.node_columns import NODE_ROLES, open_columns, own_rows
from mlviz.io.tables import headers
from mlviz.io.tables.cells import as_text
from mlviz.io.tables.table import SourceTable

_VIEW_STATES = ("selected", "hidden", "visible", "fixed", "locked", "expanded", "known", "bipartite", "node_kind")
"""Yes-or-no attributes that programs keep for themselves."""


def read_graph(reading: Reading, graph: Graph) -> Parts:
    nodes: dict[Any, dict[str, Any]] = graph.nodes | {
        end: {} for link in graph.links for end in link[:2] if end not in graph.nodes
    }
    limits.check_size(len(nodes), len(graph.links), subject=reading.name)
    ids, aliases = as_text(nodes), None
    if ids.empty:
        raise reading.refusal("the graph has no nodes.")
    captions = as_text(data.get("label") for data in nodes.values())
    if graph.is_named_by_label and captions.is_unique and (captions != "").all():
        ids, aliases = captions, ids
    if len(clashes := ids[ids.duplicated() | (ids == "")]):
        raise reading.refusal(f"each node needs an id of its own, and {listing(clashes, 1)} is none.")
    sample = reading.sample
    parts = Parts(links=_links(reading, graph, list(nodes), ids), aliases=aliases)
    names = {name for data in nodes.values() for name in data} - {"viz"}
    limits.check("cells", len(nodes) * len(names), reading.name)
    if names:
        records = [{name: _listed(value) for name, value in data.items() if name in names} for data in nodes.values()]
        frame = pd.DataFrame(records, dtype=object).rename(columns=str).set_axis(pd.Index(ids, name="id"))
        of_format = dict(reading.layout)
        table = SourceTable.from_frame(reading, frame)
        reading.layout = of_format  # the layouts of tables do not hold for a graph
        _read_attributes(table, parts, is_gml=graph.is_named_by_label)
    else:
        reading.sample = sample if len(sample) else ids.head(20).to_frame("id")
    return parts


def _read_attributes(table: SourceTable, parts: Parts, is_gml: bool) -> None:
    reading, ids, id_column = table.reading, parts.ids, table.cells.columns[0]
    table.unit = "node"
    reading.possible_roles = NODE_ROLES[1:]
    reading.assign("id", id_column)
    columns = open_columns(table, id_column)
    caption = next((c for c in columns if c.lower() in ("label", "name") and is_caption(table[c])), None)
    if reading.with_labels:
        others = [column for column in columns if column != caption and column.lower() not in _VIEW_STATES]
        by_name = named_label_columns(table, others)
        flagged = [column for column in others if table.is_flags(column)]
        flagged = [] if says_nothing(table, flagged) else flagged
        # Newman's GML files call the class `value`. Elsewhere that is often a node's size.
        usual = headers.named(others, {"club", "gt", "value"} if is_gml else {"club", "gt"})[:1]
        values = headers.named(others, {"value"})[:1]
        chosen = table.choose_labels(by_name or flagged or usual or [c for c in values if table.is_category(c)])
        has_rivals = len(flagged) == 1 or any(map(table.is_category, others)) or any(map(table.may_be_classes, values))
        if not by_name and (flagged or not usual) and has_rivals:
            ask_label_columns(table, chosen, others)
        parts.labels = read_labels(table, ids, chosen) if chosen else None
        if parts.labels and "known" in columns and "known" not in chosen and table.is_flags("known"):
            _forget_predictions(parts.labels, table.flags("known") == 0)
    if kept := [column for column in table.pick("keep_columns") if column not in reading.roles]:
        parts.features = read_features(table, ids, kept)
    if caption and caption not in reading.roles:
        if table[caption].tolist() == ids.tolist():
            reading.assign("id", caption)
        else:
            reading.layout["name_column"] = caption
            parts.aliases = table[caption].reset_index(drop=True) if parts.aliases is None else parts.aliases
    parts.rows += own_rows(table, ids)


def _forget_predictions(labels: LabelPart, predicted: Bools) -> None:
    """An exported graph has labels for every node, and marks those that were given."""
    labels.reading.count(predicted.sum(), "node", "marked as not known taken as unknown")
    labels.values[predicted], labels.known[predicted] = False, False


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _links(reading: Reading, graph: Graph, nodes: list[Any], ids: pd.Series) -> ListedLinks:
    position = {node: position for position, node in enumerate(nodes)}
    ends = np.array([(position[first], position[second]) for first, second, _ in graph.links], int).reshape(-1, 2)
    names = sorted({name for *_, data in graph.links for name in data if isinstance(name, str)})
    is_directed = np.array(graph.is_directed, bool) if isinstance(graph.is_directed, list) else graph.is_directed
    entries = sparse.coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(len(ids), len(ids)))
    links = ListedLinks(reading, ids, entries, is_directed=is_directed)
    ignored = reading.pick("ignore_columns", names)
    if not (names := [name for name in names if name not in ignored]):
        for option in filter(reading.given, ("weight_column", "type_column")):
            reading.choose_among(option, NONE, [], optional=True)
        return links
    cells = pd.DataFrame({name: as_text(data.get(name) for *_, data in graph.links) for name in names})
    cells.index = graph.lines or [f"{first} – {second}" for first, second, _ in graph.links]
    # A reading of its own, since a node attribute may have a link attribute's name.
    table = SourceTable(reading=replace(reading, roles={}), cells=cells, unit="line" if graph.lines else "link")
    choose_link_columns(table, headers.LINK_TYPES | {"label"})
    usual = (name for word in ("weight", "value") for name in names if name.lower() == word)
    if weight := table.choose_column("weight_column", next(usual, None), optional=True):
        entries.data = read_weights(table, weight)
    unused = [name for name in names if name != weight and name not in table.reading.roles]
    reading.count(len(unused), "link attribute", f"not used: {listing(unused)}")
    return described(links, table)
