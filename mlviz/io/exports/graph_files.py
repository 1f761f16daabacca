"""GraphML and GEXF for Gephi. Arrow joins whole columns into lines, so no tree of elements is built.

http://graphml.graphdrawing.org/specification.html and https://gexf.net/schema.html
"""

import io
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlviz.core.arrays import Ints
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.links import UNTYPED, Links
from mlviz.graph.links import link_ends
from mlviz.io.exports.network_columns import links_of, node_attributes
from mlviz.io.tables.cells import TEXT

CELLS_AT_ONCE = 200_000
_NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_RESERVED = ("id", "label", "pid", "start", "end", "viz", "parents", "spells", "slices", "timeset")
"""Names that the formats, Gephi or networkx keep for themselves."""
_DRAWING = ("size", "color", "r", "g", "b", "x", "y", "z", "xpos", "ypos", "zpos", "nodelabel")
"""Gephi takes node columns with these names, in any letter case, for how to draw the node."""
_KIND = {"gexf": "kind", "graphml": "label"}
"""The XML attribute of a link from which Gephi takes its type."""
_GEXF = "http://www.gexf.net/1.2draft"

Columns = dict[str, pa.Array]
Field = tuple[str, pa.Array, str]
"""A column, with the text before and after each value. Where a value is missing, all three are left out."""


def graph_file(
    dataset: Dataset, format: str, node_table: pd.DataFrame | None = None, link_clusters: Ints | None = None
) -> bytes:
    """The network as `graphml` or `gexf`, with its nodes' names, attributes and, if it has them, positions.

    `node_table` has a row of further attributes for each node, and `link_clusters` a number for each link in the
    order of `mlviz.graph.links.link_ends`.
    """
    writers = {"graphml": _graphml, "gexf": _gexf}
    if format not in writers:
        raise DataError(f"A graph file is graphml or gexf, not {format!r}.")
    given = links_of(dataset)
    table = pd.DataFrame(index=range(dataset.n_nodes)) if node_table is None else node_table
    if len(table) != dataset.n_nodes or (link_clusters is not None and len(link_clusters) != dataset.n_links):
        raise DataError("A graph file needs one table row for each node and one cluster for each link.")
    ids, places = pa.array(dataset.node_ids, pa.large_string()), _places(dataset)
    nodes = {"label": pa.array(dataset.names)}
    for name, cells in [*table.items(), *node_attributes(dataset)]:
        is_taken = str(name).strip().lower() in (*_RESERVED, *_DRAWING)
        nodes.setdefault(f"{name}_" if is_taken else str(name), _array(cells))
    links = {"weight": pa.array(given.weight)}
    is_typed = given.type_names != (UNTYPED,) or given.is_signed
    if is_typed:
        links["relation"] = pa.array(given.type_names).take(given.type)  # to Gephi, Type is the direction
    if link_clusters is not None:
        pairs = given.places_among(*link_ends(dataset.adjacency))
        links["cluster"] = pa.array(link_clusters).take(pa.array(pairs, mask=given.weight < 0))
    ends = [(' source="', ids.take(given.source), '"'), (' target="', ids.take(given.target), '"')]
    if is_typed:
        ends.append((f' {_KIND[format]}="', _kinds(given), '"'))
    output = io.BytesIO()
    output.write(b'<?xml version="1.0" encoding="utf-8"?>\n')
    for text in writers[format](ids, places, nodes, ends, links, "directed" if given.directed else "undirected"):
        output.write(text.encode() + b"\n")
    return output.getvalue()


def _kinds(links: Links) -> pa.Array:
    """Gephi adds up the links of one kind between two nodes, so a negative link beside a positive one has its own."""
    negative = links.weight < 0
    has_both_signs = np.isin(links.type, np.intersect1d(links.type[negative], links.type[~negative]))
    names = [*links.type_names, *(f"{name} (negative)" for name in links.type_names)]
    return pa.array(names).take(links.type + len(links.type_names) * (negative & has_both_signs))


def _graphml(
    ids: pa.Array, places: Columns, nodes: Columns, ends: list[Field], links: Columns, way: str
) -> Iterator[str]:
    def data(owner: str, columns: Columns) -> list[Field]:
        return [(f'<data key="{owner}{key}">', cells, "</data>") for key, cells in enumerate(columns.values())]

    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, columns in ("node", nodes | places), ("edge", links):
        for key, name, kind in _declared(columns):
            yield f'<key id="{owner[0]}{key}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
    yield f'<graph edgedefault="{way}">'
    yield from _lines(('<node id="', ids, '">'), *data("n", nodes | places), "</node>")
    yield from _lines("<edge", *ends, ">", *data("e", links), "</edge>")
    yield "</graph></graphml>"


def _gexf(ids: pa.Array, places: Columns, nodes: Columns, ends: list[Field], links: Columns, way: str) -> Iterator[str]:
    def values(columns: Columns) -> list[Field | str]:
        fields = [(f'<attvalue for="{key}" value="', cells, '"/>') for key, cells in enumerate(columns.values())]
        return ["<attvalues>", *fields, "</attvalues>"] if fields else []

    captions, weights = nodes.pop("label"), links.pop("weight")
    yield f'<gexf xmlns="{_GEXF}" xmlns:viz="{_GEXF}/viz" version="1.2">'
    yield f'<graph defaultedgetype="{way}" mode="static">'
    for owner, columns in ("node", nodes), ("edge", links):
        declared = (f'<attribute id="{key}" title="{name}" type="{kind}"/>' for key, name, kind in _declared(columns))
        yield f'<attributes class="{owner}" mode="static">{"".join(declared)}</attributes>' if columns else ""
    position = [('<viz:position x="', places["x"], '"'), (' y="', places["y"], '" z="0"/>')] if places else []
    yield "<nodes>"
    yield from _lines(('<node id="', ids, '"'), (' label="', captions, '">'), *values(nodes), *position, "</node>")
    yield "</nodes><edges>"
    number = '<edge id="', pa.array(np.arange(len(weights))), '"'
    yield from _lines(number, *ends, (' weight="', weights, '">'), *values(links), "</edge>")
    yield "</edges></graph></gexf>"


def _lines(*pieces: Field | str) -> Iterator[str]:
    """A line for each row of the fields, in blocks."""
    n_rows = next(len(piece[1]) for piece in pieces if not isinstance(piece, str))
    step = CELLS_AT_ONCE // len(pieces) + 1
    for start in range(0, n_rows, step):
        parts = [
            piece
            if isinstance(piece, str)
            else pc.binary_join_element_wise(piece[0], _text(piece[1][start : start + step]), piece[2], "")
            for piece in pieces
        ]
        yield "\n".join(pc.binary_join_element_wise(*parts, "", null_handling="replace").to_pylist())


def _declared(columns: Columns) -> Iterator[tuple[int, str, str]]:
    """Each column's number, name and type."""
    types = {"boolean": pa.types.is_boolean, "long": pa.types.is_integer, "double": pa.types.is_floating}
    for key, (name, cells) in enumerate(columns.items()):
        kind = next((kind for kind, fits in types.items() if fits(cells.type)), "string")
        yield key, _text(pa.array([name]))[0].as_py(), kind


def _text(values: pa.Array) -> pa.Array:
    text = values.cast(pa.string())
    if pa.types.is_primitive(values.type):
        return text
    for mark, entity in _ENTITIES.items():
        text = pc.replace_substring(text, mark, entity)
    return pc.replace_substring_regex(text, _NOT_XML, "\ufffd")


def _array(cells: pd.Series) -> pa.Array:
    """Values of one type that both formats have."""
    if pd.api.types.infer_dtype(cells) not in ("boolean", "integer", "floating", "mixed-integer-float", "string"):
        cells = cells.map(lambda cell: "|".join(map(str, cell)) if pd.api.types.is_list_like(cell) else cell)
        cells = cells.astype(TEXT)
    return pa.array(cells)


def _places(dataset: Dataset) -> Columns:
    """Gephi draws a node about 10 units wide, so each gets a square of 50 on average."""
    if dataset.coordinates is None:
        return {}
    centered = dataset.coordinates - dataset.coordinates.mean(axis=0)
    scaled = centered * 50 * np.sqrt(dataset.n_nodes) / (np.ptp(centered, axis=0).max() or 1)
    return {axis: pa.array(values.round(2)) for axis, values in zip("xy", scaled.T, strict=True)}
