"""JSON and JSON Lines: rows, each node's labels or features, graphs, and Label Studio's tasks.

https://jsonlines.org, https://js.cytoscape.org/#notation/elements-json,
https://app.vosviewer.com/docs/file-types/json-file-type and https://labelstud.io/guide/export
"""

import json
import re
from typing import Any

import pandas as pd

from mlviz.core import limits
from mlviz.core.columns import is_vector
from mlviz.io.files import File, decode
from mlviz.io.options import NONE
from mlviz.io.parts import Graph
from mlviz.io.reading import Reading, listing
from mlviz.io.tables import headers
from mlviz.io.tables.cells import as_text, text_of
from mlviz.io.tables.column_types import parse

_AS_WRITTEN: dict[str, Any] = {"parse_int": str, "parse_float": str}
_ALL = "*"
_KNOWN_HEADERS = headers.TEXTS | headers.IDS | headers.LABELS | headers.SOURCES
_CYTOSCAPE_STATE = ("SUID", "shared_name", "shared_interaction", "selected")


def read_json(reading: Reading, file: File) -> pd.DataFrame | Graph:
    text = decode(reading, file)
    reading.show_lines(text)
    with reading.parsing("JSON"):
        is_named_lines = re.search(r"(?i)\.(jsonl|ndjson)$", file.name) and not re.match(r"\s*\[\s*\{", text)
        if is_named_lines or re.match(r"\s*\{.*\}[ \t]*\n\s*\{", text):
            lines = enumerate(text.split("\n"), 1)
            return _rows(reading, [_record(reading, line, number) for number, line in lines if line.strip()])
        content = json.loads(text, **_AS_WRITTEN)
        if isinstance(content, list):
            return _cytoscape(content) if _are_elements(content) else _rows(reading, content)
        if (graph := _graph(reading, content)) is not None:
            return graph
        if (rows := _rows_inside(reading, content)) is not None:
            return rows
        if not reading.prefix:
            raise reading.refusal("this JSON object holds no list of rows, and no nodes and links.")
        # A node that is named twice keeps both of its lists.
        frame = label_lists(reading, json.loads(text, object_pairs_hook=tuple, **_AS_WRITTEN))
    return frame if reading.prefix == "label_" else _as_features(frame)


def _record(reading: Reading, line: str, number: int) -> Any:
    try:
        return json.loads(line, **_AS_WRITTEN)
    except json.JSONDecodeError as error:
        raise reading.refusal(f"this is not a whole JSON value ({error.msg}).", f"line {number}") from error


def _rows(reading: Reading, records: list[Any]) -> pd.DataFrame:
    if records and all(isinstance(each, dict) and "data" in each and "annotations" in each for each in records):
        records = _label_studio(reading, records)
    records = [_lifted(record) if isinstance(record, dict) else record for record in records]
    names = {name for record in records if isinstance(record, dict) for name in record}
    limits.check("cells", len(records) * len(names), reading.name)
    return pd.DataFrame(records, dtype=object)


def _lifted(record: dict[str, Any]) -> dict[str, Any]:
    """The fields of an inner object that holds the text, as in `{"id": 1, "fields": {"summary": "…"}}`."""
    for key, inner in record.items():
        has_text = isinstance(inner, dict) and any(name.lower() in headers.TEXTS - {"title"} for name in inner)
        if has_text and not headers.named([key], headers.LABELS | headers.TEXT_LABELS):
            outer = {name: value for name, value in record.items() if name != key}
            return outer | {f"{key} {name}" if name in outer else name: value for name, value in inner.items()}
    return record


def _rows_inside(reading: Reading, content: dict[str, Any]) -> pd.DataFrame | None:
    """Rows under a key, or a table as pandas writes it."""
    if {"columns", "data"} <= content.keys() and all(isinstance(name, str) for name in content["columns"]):
        return pd.DataFrame(content["data"], columns=content["columns"], dtype=object)
    lists = _lists_of_rows(content)
    # In a label file, `{"ada": [{"name": "art"}], …}` has such a list for each node.
    if lists and (not reading.prefix or len(lists) == 1 or reading.given("json_key")):
        keys = sorted(lists, key=lambda key: -len(lists[key]))
        if len(keys) > 1:
            choices = {repr(key): {"json_key": key} for key in keys[:8]} | {"All of them": {"json_key": _ALL}}
            reading.ask(f"{listing(keys)} each hold rows, and {keys[0]!r} is read.", choices)
            keys.append(_ALL)
        key = reading.choose_among("json_key", keys[0], keys)
        return _rows(reading, lists[key] if key in lists else [row for rows in lists.values() for row in rows])
    if reading.prefix or not content or not all(isinstance(each, dict | list) for each in content.values()):
        return None
    if len(content) < 1000 and headers.named(content, _KNOWN_HEADERS):
        return pd.DataFrame(content, dtype=object).reset_index(drop=True)
    if all(isinstance(each, dict) for each in content.values()):
        return _rows(reading, [{"id": key} | record for key, record in content.items()])
    return None


def _lists_of_rows(content: dict[str, Any], path: str = "") -> dict[str, list[Any]]:
    """By key, or by two keys with a point between them."""
    lists = {}
    for key, value in content.items():
        if isinstance(value, list) and value and all(isinstance(row, dict | list) for row in value):
            if not headers.named([key], headers.LABELS):
                lists[path + key] = value
        elif isinstance(value, dict) and not path and len(content) < 20:
            lists |= _lists_of_rows(value, f"{key}.")
    return lists


def _label_studio(reading: Reading, tasks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A row for each annotation that was not skipped. A model's predictions are no labels."""
    rows = []
    questions: dict[str, None] = {}
    for number, task in enumerate(tasks, 1):
        annotations = [each for each in task["annotations"] if not each.get("was_cancelled")]
        for annotation in annotations or [{}]:
            answers = _answers(annotation.get("result", ()))
            questions |= dict.fromkeys(answers)
            own = {"id": task.get("id", number), "annotator": annotation.get("completed_by")}
            rows.append({f"data {name}" if name in own else name: cell for name, cell in task["data"].items()})
            rows[-1] = own | rows[-1] | answers
    names = list(questions)
    if len(names) > 1:
        choices = {repr(name): {"label_columns": (name,)} for name in names} | {"All": {"label_columns": tuple(names)}}
        reading.ask(f"which answers are the labels? {names[0]!r} is assumed.", choices)
    reading.layout |= {"kind": "table", "id_column": "id", "label_columns": tuple(names[:1]) or (NONE,)}
    reading.layout["bookkeeping"] = ("annotator", *names)
    return rows


def _answers(results: list[dict[str, Any]]) -> dict[str, list[str]]:
    """The labels that were chosen, by the name of the control. Of a taxonomy's path, the last step counts."""
    answers: dict[str, list[str]] = {}
    for result in results:
        chosen = result.get("value", {}).get(result.get("type"))
        if isinstance(chosen, list):
            names = [each[-1] if isinstance(each, list) else each for each in chosen]
            answers.setdefault(result["from_name"], []).extend(names)
    return answers


def _graph(reading: Reading, content: dict[str, Any]) -> Graph | None:
    if "elements" in content:
        elements = content["elements"]
        if isinstance(elements, dict) and "nodes" in elements:
            return _cytoscape([*elements["nodes"], *elements.get("edges", ())])
        return _cytoscape(elements) if _are_elements(elements) else None
    if isinstance(content.get("network"), dict) and "items" in content["network"]:
        return _vosviewer(reading, content["network"])
    nodes = content.get("nodes")
    links = content.get("links") or content.get("edges", content.get("links"))
    if not (isinstance(nodes, list) and isinstance(links, list) and all(isinstance(node, dict) for node in nodes)):
        return None
    if _are_elements([*nodes, *links]):
        return _cytoscape([*nodes, *links])
    return _node_link(nodes, links, content.get("directed", False))


def _node_link(nodes: list[dict[str, Any]], links: list[dict[str, Any]], is_directed: bool = False) -> Graph:
    """As networkx's `node_link_data` and D3 have a graph. In D3's, nodes without an id go by their place."""
    graph = Graph(nodes={text_of(node.pop("id", place)): node for place, node in enumerate(nodes)})
    for link in links:
        graph.link(text_of(link.pop("source")), text_of(link.pop("target")), link, is_directed)
    return graph


def _are_elements(items: Any) -> bool:
    """Whether they are Cytoscape's nodes and links in one list."""
    fields: list[Any] = [
        each.get("data") if isinstance(each, dict) and "annotations" not in each else None for each in items
    ]
    return all(isinstance(each, dict) for each in fields) and any({"source", "target"} <= set(each) for each in fields)


def _cytoscape(elements: list[dict[str, Any]]) -> Graph:
    nodes: list[dict[str, Any]] = []
    links: list[dict[str, Any]] = []
    for element in elements:
        fields = {name: value for name, value in element["data"].items() if name not in _CYTOSCAPE_STATE}
        if "source" in fields and "target" in fields:
            links.append({name: value for name, value in fields.items() if name not in ("id", "name")})
        else:
            nodes.append(fields)
    return _node_link(nodes, links)


def _vosviewer(reading: Reading, network: dict[str, Any]) -> Graph:
    nodes = []
    for item in network["items"]:
        numbers = {f"{group} {name}": n for group in ("weights", "scores") for name, n in item.pop(group, {}).items()}
        nodes.append(item | numbers)
    links = [
        {"source": link["source_id"], "target": link["target_id"], "weight": link.get("strength", 1)}
        for link in network.get("links", ())
    ]
    if any("cluster" in node for node in nodes):
        reading.layout["label_columns"] = ("cluster",)
    return _node_link(nodes, links)


def _as_features(frame: pd.DataFrame) -> pd.DataFrame:
    """Each node's list is a vector, or else names the features that the node has."""
    lists = frame["labels"].head(1000)
    is_set = lists.map(lambda items: len(set(items)) == len(items) and "".join(map(str, items)).isdecimal()).all()
    if not is_set and is_vector(parse(as_text(lists), "list")):
        return frame.set_axis(["node", "feature"], axis=1)
    return frame.explode("labels", ignore_index=True).set_axis(["node", "feature"], axis=1)


def label_lists(reading: Reading, pairs: Any) -> pd.DataFrame:
    """A table of (node, labels) pairs, in which each node has one label or a list of them."""
    rows = []
    for node, labels in pairs:
        items = list(labels) if pd.api.types.is_list_like(labels) else [labels]
        if isinstance(labels, dict) or not all(map(pd.api.types.is_scalar, items)):
            raise reading.refusal(f"the node {node!r} needs a list of label names.")
        rows.append((node, items))
    return pd.DataFrame(rows, columns=["node", "labels"], dtype=object)
