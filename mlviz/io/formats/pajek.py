"""Pajek's `.net`. networkx's reader misses a second section of links, the list sections and unlisted vertices."""

import re

from mlviz.core import limits
from mlviz.core.wording import counted
from mlviz.io.files import File, decode
from mlviz.io.parts import Graph
from mlviz.io.reading import Reading

_SECTIONS = ("*network", "*vertices", "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_WORD = re.compile(r'"([^"]*)"|(\S+)')


def read_pajek(reading: Reading, file: File) -> Graph:
    text = decode(reading, file)
    reading.show_lines(text)
    graph, section, row, first_mode = Graph(is_named_by_label=True), "", 0, 0
    for number, line in enumerate(text.split("\n"), 1):
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        if not words or line.lstrip().startswith("%"):
            continue
        place = f"line {number}"
        if words[0].startswith("*"):
            section, row = words[0].lower(), 0
            if section not in _SECTIONS or (section == "*vertices" and graph.nodes):
                raise reading.refusal(f"the section {words[0][:30]} is not read. Save one network as .net.", place)
            if section == "*vertices":
                if not re.fullmatch(r"\d{1,15}( \d{1,15})?", " ".join(words[1:])):
                    raise reading.refusal("expected the number of vertices.", place)
                limits.check("nodes", int(words[1]), reading.name)
                graph.nodes = {str(node): {} for node in range(1, int(words[1]) + 1)}
                first_mode = int(words[2]) if words[2:] else 0
            continue
        if section == "*vertices":
            nodes, links = words[:1], []
        elif section == "*matrix":
            row += 1
            if len(words) != len(graph.nodes) - first_mode:
                raise reading.refusal(
                    f"a row of the matrix needs {counted(len(graph.nodes) - first_mode, 'number')}.", place
                )
            cells = enumerate(words, first_mode + 1)
            nodes, links = [str(row)], [(str(other), {"weight": cell}) for other, cell in cells if cell.strip("0.")]
        elif section.endswith("list"):
            nodes, links = words, [(other, {}) for other in words[1:]]
        elif len(words) > 1:
            has_weight = words[2:] and not words[2].isalpha()  # a word there starts how to draw the link
            nodes, links = words[:2], [(words[1], {"weight": words[2] if has_weight else "1"})]
        else:
            raise reading.refusal("a link needs two vertices.", place)
        if strangers := [node for node in nodes if node not in graph.nodes]:
            raise reading.refusal(f"{strangers[0][:30]!r} is no vertex from 1 to {len(graph.nodes)}.", place)
        if section == "*vertices" and words[1:]:
            graph.nodes[words[0]] = {"label": words[1]}
        for other, attributes in links:
            graph.link(nodes[0], other, attributes, is_directed=section.startswith(("*arcs", "*matrix")), place=number)
    return graph
