"""GML, through networkx."""

import re

from mlviz.io.files import File, decode
from mlviz.io.parts import Graph
from mlviz.io.reading import Reading

# The grammar wants a point in a real number, but igraph and others write 1e-05, which would be read as 1.
_WITHOUT_POINT = re.compile(r'("[^"]*")|(?<![\w.])(\d+)(?=[eE][-+]?\d)')


def read_gml(reading: Reading, file: File) -> Graph:
    import networkx as nx

    text = _WITHOUT_POINT.sub(lambda found: found[1] or f"{found[2]}.0", decode(reading, file))
    with reading.parsing("GML"):
        # Many files repeat links without declaring a multigraph, which the parser would refuse.
        graph = Graph.of(nx.parse_gml(text.replace("[", "[ multigraph 1 ", 1), label=None))
    graph.is_named_by_label = True
    return graph
