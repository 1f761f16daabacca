"""GraphML, GEXF and GML files, and networkx graphs."""

import io
import warnings
from typing import Any

import numpy as np
import pandas as pd
from defusedxml import ElementTree
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Bools, Floats
from mlviz.io import headers
from mlviz.io.cells import as_text, text_of
from mlviz.io.files import File, decode
from mlviz.io.labels import is_caption, named_label_columns, read_labels
from mlviz.io.links import read_weights
from mlviz.io.options import NONE
from mlviz.io.parts import Labels, Links, Parts
from mlviz.io.reading import Reading, listing
from mlviz.io.table import Table, choose_label_columns

GRAPH_FORMATS = {"graphml": "GraphML", "gexf": "GEXF", "gml": "GML"}


def load_graph(reading: Reading, file: File) -> Any:
    import networkx as nx

    with reading.parsing(GRAPH_FORMATS[file.format]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about ports and untyped keys, which do not matter here
        if file.format == "gml":
            # Many files repeat links without declaring a multigraph, which the parser would refuse.
            graph = nx.parse_gml(decode(reading, file).replace("[", "[ multigraph 1 ", 1), label=None)
            captions = {node: text_of(caption) for node, caption in graph.nodes(data="label")}
            distinct = all(captions.values()) and len(set(captions.values())) == len(graph)
            return nx.relabel_nodes(graph, captions) if distinct else graph
        # Entities are declared before the first element, and defusedxml refuses them there.
        next(ElementTree.iterparse(io.BytesIO(file.content), events=["start"]))
        return (nx.read_graphml if file.format == "graphml" else nx.read_gexf)(io.BytesIO(file.content))


def read_graph(reading: Reading, graph: Any, with_labels: bool) -> Parts:
    limits.check_size(len(graph), graph.number_of_edges(), subject=reading.name)
    ids = as_text(graph)
    if ids.empty:
        raise reading.refusal("the graph has no nodes.")
    if len(clashes := ids[ids.duplicated() | (ids == "")]):
        raise reading.refusal(f"each node needs an id of its own, and {listing(clashes, 1)} is none.")
    parts = Parts(links=_links(reading, graph, ids))
    defaults = graph.graph.get("node_default", {})
    records = [defaults | {name: _listed(value) for name, value in data.items()} for data in graph.nodes.values()]
    attributes = pd.DataFrame(records, dtype=object).drop(columns="viz", errors="ignore").rename(columns=str)
    table = Table.from_frame(reading, attributes.set_axis(pd.Index(ids, name="id")))
    table.unit = "node"
    columns = table.columns[1:]
    caption = next((c for c in columns if c.lower() in ("label", "name") and is_caption(table[c])), None)
    if with_labels and columns:
        chosen = choose_label_columns(reading, _guess_labels(table, [c for c in columns if c != caption]), columns)
        parts.labels = read_labels(table, ids, chosen) if chosen else None
        if parts.labels and "known" in columns and "known" not in chosen and table.is_flags("known"):
            _forget_predictions(parts.labels, table.flags("known") == 0)
        caption = None if caption in chosen else caption
    if caption and table[caption].tolist() != ids.tolist():
        parts.node_names = dict(zip(ids, table[caption], strict=True))
    return parts


def _forget_predictions(labels: Labels, predicted: Bools) -> None:
    """An exported graph has labels for every node, and marks those that were given."""
    labels.reading.count(predicted.sum(), "node", "marked as not known taken as unknown")
    labels.values[predicted], labels.known[predicted] = False, False


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _guess_labels(table: Table, columns: list[str]) -> list[str]:
    flagged = [column for column in columns if table.is_flags(column)]
    usual = headers.named(columns, {"club", "value", "gt"})
    return named_label_columns(table, columns) or flagged or usual[:1]


def _links(reading: Reading, graph: Any, ids: pd.Series) -> Links:
    edges = list(graph.edges(data=True))
    position = {node: position for position, node in enumerate(graph)}
    ends = np.array([(position[first], position[second]) for first, second, _ in edges], int).reshape(-1, 2)
    names = sorted({name for *_, data in edges for name in data if isinstance(name, str)})
    usual = [name for word in ("weight", "value") for name in names if name.lower() == word]
    name = reading.choose_among("weight_column", (*usual, NONE)[0], names, optional=True)
    weights: Floats = np.ones(len(edges))
    if name in names:
        default = graph.graph.get("edge_default", {}).get(name)
        cells = as_text(data.get(name, default) for *_, data in edges).to_frame(name)
        cells.index = [f"{first} – {second}" for first, second, _ in edges]
        weights = read_weights(Table(reading, cells, unit="link"), name)
    return Links(reading, ids, sparse.coo_array((weights, tuple(ends.T)), shape=(len(ids), len(ids))))
