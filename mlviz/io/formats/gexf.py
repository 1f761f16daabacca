"""GEXF 1.1 to 1.3: https://gexf.net/schema.html. A dynamic graph is read as all that it ever holds."""

from typing import Any

from mlviz.io.files import File
from mlviz.io.formats.xml_files import parse, typed
from mlviz.io.reading import Reading
from mlviz.io.roles.graphs import Graph


def read_gexf(reading: Reading, file: File) -> Graph:
    root, graph = parse(reading, file, "GEXF"), Graph()
    if (top := root.find("graph")) is None:
        raise reading.refusal("the file holds no graph.")
    declared = {
        owner: {each.get("id"): each for each in top.findall(f"attributes[@class='{owner}']/attribute")}
        for owner in ("node", "edge")
    }

    def attributes(element: Any, own: str) -> dict[str, Any]:
        keys = declared[element.tag]
        values = [(name, key.findtext("default")) for name, key in keys.items()]
        values += [
            (each.get("for") or each.get("id"), each.get("value")) for each in element.findall("attvalues/attvalue")
        ]
        found = {own: element.get(own)} if own in element.attrib else {}
        for name, text in values:
            if text is not None:  # Gephi gives a changing weight without declaring it
                key = keys[name].attrib if name in keys else {}
                found[key.get("title", name)] = typed(text, key.get("type"))
        return found

    if top.get("mode") == "dynamic":
        reading.note("times are dropped: every node and link counts, and an attribute has its last value.")
    with reading.parsing("GEXF"):
        graph.nodes = {node.get("id", ""): attributes(node, "label") for node in top.iter("node")}
        for edge in top.iter("edge"):
            is_directed = edge.get("type", top.get("defaultedgetype")) == "directed"
            graph.link(edge.get("source", ""), edge.get("target", ""), attributes(edge, "weight"), is_directed)
    return graph
