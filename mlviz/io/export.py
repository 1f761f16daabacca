"""Files to take away: CSV for spreadsheets and for `read`, GraphML and GEXF for Gephi."""

import io
import os
import re
import secrets
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from mlviz.core.arrays import Ints
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.graph.links import degrees, link_ends, slot_rows
from mlviz.io.cells import FORMULA, NUMBER, TEXT, mask

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def table_csv(frame: pd.DataFrame) -> bytes:
    """The table without its index, as UTF-8. Text that a spreadsheet would run gets a leading apostrophe."""
    columns = [_escaped(column) if column.dtype.kind not in "biuf" else column for _, column in frame.items()]
    names = _escaped(pd.Series([str(name) for name in frame.columns], dtype=TEXT)).tolist()
    output = io.BytesIO()
    pyarrow.csv.write_csv(pa.table([pa.array(column) for column in columns], names), output)
    content = output.getvalue()
    # Without the mark, Excel takes UTF-8 for the system's own code page.
    return content if content.isascii() else "\ufeff".encode() + content


def _escaped(column: pd.Series) -> pd.Series:
    text = column.astype(TEXT)
    risky = mask(text.str.match(FORMULA)) & ~mask(text.str.fullmatch(NUMBER))
    return text.mask(risky, "'" + text) if risky.any() else text


def labels_csv(dataset: Dataset) -> bytes:
    """A row for each node and a 0/1 column for each label. An unknown node's cells are empty."""
    # A lone column of 0 and 1 could be taken for two classes.
    array = pd.arrays.BooleanArray if dataset.n_labels == 1 else pd.arrays.IntegerArray
    values = dataset.labels.astype(bool if dataset.n_labels == 1 else np.int8, order="F")
    columns = [pd.array(dataset.node_ids, TEXT), *(array(column, ~dataset.known) for column in values.T)]
    id_name = "node"
    while id_name in dataset.label_names:
        id_name += "_"
    return table_csv(pd.DataFrame(dict(enumerate(columns))).set_axis([id_name, *dataset.label_names], axis=1))


def links_csv(dataset: Dataset) -> bytes:
    """A row for each link. A node without links is listed as linked to itself with weight 0."""
    first, second, weights = _links(dataset)
    alone = np.flatnonzero(degrees(dataset.adjacency) == 0)
    ids = pd.array(dataset.node_ids, TEXT)
    columns = {
        "source": ids.take(np.append(first, alone)),
        "target": ids.take(np.append(second, alone)),
        "weight": np.append(weights, np.zeros(len(alone))),
    }
    return table_csv(pd.DataFrame(columns))


def _links(dataset: Dataset) -> tuple[Ints, Ints, np.ndarray]:
    if (graph := dataset.adjacency) is None:
        raise DataError(f"{dataset.name} is a feature table, and has no links to write.")
    return *link_ends(graph), graph.data[slot_rows(graph) < graph.indices]


def graph_file(
    dataset: Dataset, format: str, node_table: pd.DataFrame | None = None, link_clusters: Ints | None = None
) -> bytes:
    """The network as `graphml` or `gexf`.

    `node_table` has a row of attributes for each node, and `link_clusters` a number for each link in the
    order of `mlviz.graph.links.link_ends`.
    """
    import networkx as nx

    writers = {"graphml": nx.write_graphml, "gexf": _write_gexf}
    if format not in writers:
        raise DataError(f"A graph file is graphml or gexf, not {format!r}.")
    first, second, weights = _links(dataset)
    table = pd.DataFrame(index=range(dataset.n_nodes)) if node_table is None else node_table
    if len(table) != dataset.n_nodes or (link_clusters is not None and len(link_clusters) != len(first)):
        raise DataError("A graph file needs one table row for each node and one cluster for each link.")
    ids = [_plain(node) for node in dataset.node_ids]
    # Both formats, and networkx, keep these names for themselves.
    reserved = ("id", "label", "pid", "start", "end", "viz", "parents", "spells", "slices")
    names = [_plain(f"{name}_" if name in reserved else str(name)) for name in table.columns]
    graph = nx.Graph()
    for node, caption, (_, *row) in zip(ids, dataset.names, table.itertuples(name=None), strict=True):
        values = {name: _plain(value) for name, value in zip(names, row, strict=True) if pd.isna(value) is not True}
        graph.add_nodes_from([(node, {"label": _plain(caption)} | values)])
    for link, (one, other, weight) in enumerate(zip(first, second, weights.tolist(), strict=True)):
        cluster = {} if link_clusters is None else {"cluster": int(link_clusters[link])}
        graph.add_edge(ids[one], ids[other], weight=weight, **cluster)
    output = io.BytesIO()
    writers[format](graph, output)
    return output.getvalue()


def _write_gexf(graph: Any, output: io.BytesIO) -> None:
    from networkx.readwrite.gexf import GEXFWriter

    writer = GEXFWriter(graph)
    writer.graph_element.attrib.pop("name", None)  # the schema has no such attribute
    writer.write(output)


def _plain(value: Any) -> Any:
    """A value of a type that both formats have, without the characters that XML forbids."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, int | float):
        return value
    text = "|".join(map(str, value)) if pd.api.types.is_list_like(value) else str(value)
    return _NOT_XML.sub("\ufffd", text)


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Write the file whole, or leave what was there."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    if not target.parent.is_dir():
        raise DataError(f"Cannot write {path}: there is no folder {target.parent}.")
    draft = target.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device must not be replaced
            Path(path).write_bytes(content)
            return
        try:
            draft.write_bytes(content)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}.") from error
