"""GraphML: http://graphml.graphdrawing.org/specification.html. Nested graphs are flattened."""

from typing import Any

from mlviz.io.files import File
from mlviz.io.formats.xml_files import parse, typed
from mlviz.io.reading import Reading
from mlviz.io.roles.graphs import Graph


def read_graphml(reading: Reading, file: File) -> Graph:
    root, graph = parse(reading, file, "GraphML"), Graph()
    if root.find(".//hyperedge") is not None:
        raise reading.refusal("hyperedges are not read. List their members in a table, and set kind to memberships.")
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
                graph.link(edge.get("source", ""), edge.get("target", ""), attributes(edge), is_directed)
    return graph
