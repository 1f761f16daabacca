"""Formats in which a line starts with one thing and lists others: adjacency lists, SIF, SNAP's groups and GMT.

SIF: https://manual.cytoscape.org/en/stable/Supported_Network_File_Formats.html
"""

import io
from collections.abc import Iterator

import pandas as pd

from mlviz.core import limits
from mlviz.io.files import File, decode
from mlviz.io.options import NONE, SEPARATORS
from mlviz.io.reading import Reading
from mlviz.io.roles.graphs import Graph


def split_lines(
    reading: Reading, file: File, comment: str = "# ", separator: str = ""
) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells. In a file with tabs, a space is part of a name."""
    text = decode(reading, file)
    reading.show_lines(text)
    name = separator or reading.choose("separator", "tab" if "\t" in text else "space" if " " in text else "comma")
    mark = SEPARATORS.get(name, name)
    if not separator:
        limits.check("links", text.count(mark) - 2 * text.count("\n") - text.count(mark * 2) * 2, reading.name)
    for number, line in enumerate(io.StringIO(text), 1):
        if line.strip(f"{mark} \t\n") and not line.startswith(comment):
            yield number, line.split() if mark == " " else [cell.strip() for cell in line.split(mark)]


def read_adjacency_list(reading: Reading, file: File) -> Graph:
    """A node and its neighbors."""
    graph = Graph()
    comment = "#" if file.format == "adjacency list" else "# "
    for _, cells in split_lines(reading, file, comment):
        node, *neighbors = filter(None, cells)
        graph.nodes[node := node.removesuffix(":")] = {}  # as in `ada: bo, cy`
        graph.links += ((node, other.removesuffix(","), {}) for other in neighbors)
    return graph


def read_sif(reading: Reading, file: File) -> Graph:
    """A node, a type of link and its targets. A link that is repeated with the same type counts once."""
    graph, links = Graph(), dict[tuple[str, str, str], None]()
    for number, cells in split_lines(reading, file):
        node, *rest = filter(None, cells)
        if len(rest) == 1:
            raise reading.refusal("expected a node, a type of link and one or more nodes.", f"line {number}")
        graph.nodes[node] = {}
        links |= dict.fromkeys((node, other, rest[0]) for other in rest[1:])
    graph.links = [(node, other, {}) for node, other, _ in links]
    return graph


def read_members(reading: Reading, file: File) -> pd.DataFrame:
    """A label and its members. GMT has a description between them, and SNAP's communities have no names."""
    lines = split_lines(reading, file, separator="\t" if file.format == "gmt" else "")
    is_named = file.format != "communities" and reading.given("label_layout") != "groups"
    rows = []
    for number, cells in lines:
        if file.format == "gmt" and len(cells) < 2:
            raise reading.refusal("expected a name, a description and genes, between tabs.", f"line {number}")
        label = cells[0].removesuffix(":") if is_named else str(number)
        rows += [(member, label) for member in cells[is_named + (file.format == "gmt") :] if member]
    reading.layout = {"label_layout": "members", "list_separator": NONE, "id_column": "node"}
    return pd.DataFrame(rows, columns=["node", "label"])
