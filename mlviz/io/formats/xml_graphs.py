"""GraphML and GEXF. Nested graphs are flattened."""

import re
from typing import Any

import pandas as pd
from defusedxml import ElementTree

from mlviz.io.files import File
from mlviz.io.parts import Graph
from mlviz.io.reading import Reading


def read_graphml(reading: Reading, file: File) -> Graph:
    """http://graphml.graphdrawing.org/specification.html"""
    root, graph = parse(reading, file, "GraphML"), Graph()
    if root.find(".//hyperedge") is not None:
        raise reading.refusal("hyperedges are not read. List their members in a table, and read it as memberships.")
    keys = {key.get("id"): key for key in root.iter("key") if not key.get("yfiles.type")}
    defaults = {
        owner: [
            (name, text)
            for name, key in keys.items()
            if key.get("for", "all") in (owner, "all") and (text := key.findtext("default"))
        ]
        for owner in ("node", "edge")
    }

    def attributes(element: Any) -> dict[str, Any]:
        given = [(data.get("key"), data.text) for data in element.findall("data") if data.text]
        caption = element.findtext("data//NodeLabel")  # as yEd writes it
        return ({"label": caption} if caption else {}) | {
            keys[name].get("attr.name", name): typed(text, keys[name].get("attr.type"))
            for name, text in defaults[element.tag] + given
            if name in keys
        }

    with reading.parsing("GraphML"):
        first, *others = root.findall("graph") or [root]
        reading.count(len(others), "graph", "after the first not read")
        graph.nodes = {node.get("id", ""): attributes(node) for node in first.iter("node")}
        for part in first.iter("graph"):
            usual = str(part.get("edgedefault") == "directed").lower()
            for edge in part.findall("edge"):
                is_directed = edge.get("directed", usual) in ("true", "1")
                own = {"label": edge.get("label")} if "label" in edge.attrib else {}  # Gephi's type
                graph.link(edge.get("source", ""), edge.get("target", ""), own | attributes(edge), is_directed)
    return graph


def read_gexf(reading: Reading, file: File) -> Graph:
    """Versions 1.1 to 1.3: https://gexf.net/schema.html. A dynamic graph is read as all that it ever holds."""
    root, graph = parse(reading, file, "GEXF"), Graph()
    if (top := root.find("graph")) is None:
        raise reading.refusal("the file holds no graph.")
    declared = {
        owner: {each.get("id"): each for each in top.findall(f"attributes[@class='{owner}']/attribute")}
        for owner in ("node", "edge")
    }

    def attributes(element: Any, *own: str) -> dict[str, Any]:
        keys = declared[element.tag]
        values = [(name, key.findtext("default")) for name, key in keys.items()]
        given = sorted(element.findall("attvalues/attvalue"), key=_time)
        values += [(each.get("for") or each.get("id"), each.get("value")) for each in given]
        found = {name: element.get(name) for name in own if name in element.attrib}
        for name, text in values:
            if text is not None:  # Gephi gives a changing weight without declaring it
                key = keys[name].attrib if name in keys else {}
                found[key.get("title", name)] = typed(text, key.get("type"))
        return found

    if top.get("mode") == "dynamic":
        reading.note("times are dropped: every node and link counts, and an attribute has its latest value.")
    with reading.parsing("GEXF"):
        graph.nodes = {node.get("id", ""): attributes(node, "label") for node in top.iter("node")}
        for edge in top.iter("edge"):
            is_directed = edge.get("type", top.get("defaultedgetype")) == "directed"
            graph.link(
                edge.get("source", ""), edge.get("target", ""), attributes(edge, "weight", "kind", "label"), is_directed
            )
    return graph


def _time(value: Any) -> float:
    """When an attribute takes a value. Times are numbers or dates, and a value without a start comes first."""
    time = value.get("timestamp") or value.get("start") or value.get("startopen") or "-inf"
    return pd.Timestamp(time).timestamp() if re.match(r"\d{4}-\d", time) else float(time)


def parse(reading: Reading, file: File, format_name: str) -> Any:
    """The root element. Namespaces are dropped, since each version and program writes its own."""
    with reading.parsing(format_name):
        root = ElementTree.fromstring(file.content)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def typed(text: str, kind: str | None) -> Any:
    """So that the class 1.0 is the class 1, and the boolean 1 is true."""
    if kind == "boolean":
        return text.strip().lower() in ("true", "1")
    return float(text) if kind in ("float", "double") and text.strip() else text
