"""JSON, and JSON Lines: https://jsonlines.org"""

import json
import re
from typing import Any

import pandas as pd

from mlviz.core import limits
from mlviz.core.columns import is_vector
from mlviz.io.files import File, decode
from mlviz.io.parts import Graph
from mlviz.io.reading import Reading
from mlviz.io.tables.cells import as_text, text_of
from mlviz.io.tables.column_types import parse

_AS_WRITTEN: dict[str, Any] = {"parse_int": str, "parse_float": str}


def read_json(reading: Reading, file: File) -> pd.DataFrame:
    """Objects in an array, or one on each line, are rows. A single object lists each node's labels or features."""
    text = decode(reading, file)
    reading.show_lines(text)
    with reading.parsing("JSON"):
        if re.search(r"(?i)\.(jsonl|ndjson)$", file.name) or re.match(r"\s*\{.*\}[ \t]*\n\s*\{", text):
            lines = enumerate(text.split("\n"), 1)
            return _frame(reading, [_record(reading, line, number) for number, line in lines if line.strip()])
        if re.match(r"\s*\[", text):
            return _frame(reading, json.loads(text, **_AS_WRITTEN))
        pairs = json.loads(text, object_pairs_hook=tuple, **_AS_WRITTEN)
        if not reading.prefix:
            raise reading.refusal("a JSON object of links needs nodes and links or edges, as networkx writes them.")
        frame = label_lists(reading, pairs)
    if reading.prefix == "label_":
        return frame
    lists = frame["labels"].head(1000)
    is_set = lists.map(lambda items: len(set(items)) == len(items) and "".join(map(str, items)).isdecimal()).all()
    if not is_set and is_vector(parse(as_text(lists), "list")):
        return frame.set_axis(["node", "feature"], axis=1)
    return frame.explode("labels", ignore_index=True).set_axis(["node", "feature"], axis=1)


def read_node_link(reading: Reading, file: File) -> Graph:
    """As networkx's `node_link_data` and D3 have a graph. In D3's, nodes without an id go by their place."""
    with reading.parsing("a JSON graph"):
        content, graph = json.loads(decode(reading, file)), Graph()
        graph.nodes = {text_of(node.pop("id", place)): node for place, node in enumerate(content["nodes"])}
        for link in content.get("links") or content["edges"]:
            graph.link(text_of(link.pop("source")), text_of(link.pop("target")), link, content.get("directed", False))
    return graph


def _record(reading: Reading, line: str, number: int) -> Any:
    try:
        return json.loads(line, **_AS_WRITTEN)
    except json.JSONDecodeError as error:
        raise reading.refusal(f"this is not a whole JSON value ({error.msg}).", f"line {number}") from error


def _frame(reading: Reading, records: list[Any]) -> pd.DataFrame:
    names = {name for record in records if isinstance(record, dict) for name in record}
    limits.check("cells", len(records) * len(names), reading.name)
    return pd.DataFrame(records)


def label_lists(reading: Reading, pairs: Any) -> pd.DataFrame:
    """A table of (node, labels) pairs, in which each node has one label or a list of them."""
    rows = []
    for node, labels in pairs:
        items = list(labels) if pd.api.types.is_list_like(labels) else [labels]
        if isinstance(labels, dict) or not all(map(pd.api.types.is_scalar, items)):
            raise reading.refusal(f"the node {node!r} needs a list of label names.")
        rows.append((node, items))
    return pd.DataFrame(rows, columns=["node", "labels"], dtype=object)
