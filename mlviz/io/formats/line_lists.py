"""Formats that are read line by line: adjacency and edge lists, SIF, SNAP's groups, GMT, GAF and fastText.

SIF: https://manual.cytoscape.org/en/stable/Supported_Network_File_Formats.html
GAF: https://geneontology.org/docs/go-annotation-file-gaf-format-2.2/
"""

import io
import re
from collections.abc import Iterator

import pandas as pd

from mlviz.core import limits
from mlviz.io.files import File, decode
from mlviz.io.options import NONE, SEPARATORS
from mlviz.io.parts import Graph
from mlviz.io.reading import Reading

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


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
    comment = "# " if reading.given("kind") == "neighbors" else "#"
    for _, cells in split_lines(reading, file, comment):
        node, *neighbors = filter(None, cells)
        graph.nodes[node := node.removesuffix(":")] = {}  # as in `ada: bo, cy`
        graph.links += ((node, other.removesuffix(","), {}) for other in neighbors)
    return graph


def read_sif(reading: Reading, file: File) -> Graph:
    """A node, a type of link and its targets. A link that is repeated with the same type counts once.

    Links lead from the node to its targets, but for `pp`, which joins two proteins.
    """
    graph, links = Graph(), dict[tuple[str, str, str], None]()
    for number, cells in split_lines(reading, file):
        node, *rest = filter(None, cells)
        if len(rest) == 1:
            raise reading.refusal("expected a node, a type of link and one or more nodes.", f"line {number}")
        graph.nodes[node] = {}
        links |= dict.fromkeys((node, other, rest[0]) for other in rest[1:])
    graph.links = [(node, other, {"interaction": name}) for node, other, name in links]
    graph.is_directed = [name != "pp" for *_, name in links]
    return graph


def read_members(reading: Reading, file: File) -> pd.DataFrame:
    """A label and its members."""
    return _members(reading, ((cells[0].removesuffix(":"), cells[1:]) for _, cells in split_lines(reading, file)))


def read_groups(reading: Reading, file: File) -> pd.DataFrame:
    """The members of a label that has no name, as in SNAP's communities."""
    return _members(reading, ((str(number), cells) for number, cells in split_lines(reading, file)))


def read_gmt(reading: Reading, file: File) -> pd.DataFrame:
    """A label, its description and its members."""
    lines = list(split_lines(reading, file, separator="\t"))
    for number in (number for number, cells in lines if len(cells) < 2):
        raise reading.refusal("expected a name, a description and genes, between tabs.", f"line {number}")
    members = _members(reading, ((cells[0], cells[2:]) for _, cells in lines))
    reading.layout["lists_members"] = True
    return members


def _members(reading: Reading, lists: Iterator[tuple[str, list[str]]]) -> pd.DataFrame:
    if reading.prefix != "label_":
        raise reading.refusal("this file holds labels. Give it as labels, beside the links.")
    reading.layout = {"label_layout": "members", "list_separator": NONE, "id_column": "node", "repeated_rows": "all"}
    return pd.DataFrame([(node, label) for label, nodes in lists for node in nodes if node], columns=["node", "label"])


def read_gaf(reading: Reading, file: File) -> pd.DataFrame:
    """A gene is named by its id and by its symbol. The one that the network uses joins them. NOT is a 0."""
    rows = []
    for number, cells in split_lines(reading, file, comment="!", separator="\t"):
        if len(cells) < 15:  # as in version 1. The two that version 2 adds may be empty
            raise reading.refusal(f"an annotation has 17 cells between tabs, not {len(cells)}.", f"line {number}")
        _, gene, symbol, relation, term, _, evidence, *_ = cells
        rows.append((gene, symbol, "" if evidence == "ND" else term, int("NOT" not in relation.split("|"))))
    reading.count(sum(not row[2] for row in rows), "annotation", "with the evidence ND, no data, taken as unknown")
    reading.layout = {"label_columns": ("GO ID",), "list_separator": NONE, "lists_members": True}
    return pd.DataFrame(rows, columns=["DB Object ID", "DB Object Symbol", "GO ID", "value"])


def read_fasttext(reading: Reading, file: File) -> pd.DataFrame:
    """A text on each line, in which words such as `__label__sports` are its labels."""
    text = decode(reading, file)
    reading.show_lines(text)
    lines = [line for line in text.split("\n") if line.strip()]
    reading.layout |= {"kind": "texts", "id_column": NONE, "label_columns": ("labels",), "label_layout": "names"}
    texts = [_FASTTEXT_LABEL.sub("", line) for line in lines]
    return pd.DataFrame({"text": texts, "labels": [_FASTTEXT_LABEL.findall(line) for line in lines]})


def read_edge_list(reading: Reading, file: File) -> Graph:
    """As networkx writes it: two nodes, and then a dict of the link's attributes."""
    graph = Graph()
    for number, cells in split_lines(reading, file, comment="#", separator=" "):
        if len(cells) < 2:
            raise reading.refusal("expected two nodes.", f"line {number}")
        weight = re.search(r"'weight': (?:np\.\w+\()?([^,})]+)", " ".join(cells[2:]))
        graph.links.append((cells[0], cells[1], {"weight": weight[1]} if weight else {}))
        graph.lines.append(number)
    return graph
