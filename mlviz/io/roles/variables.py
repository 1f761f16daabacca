"""Links, labels and features from matrices that have names: in MATLAB and NumPy files, or in a dict."""

from typing import Any

import numpy as np
import pandas as pd

from mlviz.core import limits
from mlviz.io.options import NONE
from mlviz.io.parts import NodeColumns, Parts, Variables
from mlviz.io.reading import Reading, listing
from mlviz.io.roles.matrices import (
    edge_links,
    is_edge_list,
    matrix_entries,
    matrix_features,
    matrix_labels,
    matrix_links,
)
from mlviz.io.tables import headers
from mlviz.io.tables.cells import as_text, row_numbers

_EDGE_LISTS = ("edge_index", "edges")
_USUAL = {
    "network_variable": ("network", "graph", "adjacency", "adj", "adj_matrix", "a", "w"),
    "label_variable": ("group", "label", "labels", "y", "target", "targets", "gnd", "node_labels", "node_label"),
    "feature_variable": (
        "features",
        "attributes",
        "x",
        "data",
        "fea",
        "attr",
        "attr_matrix",
        "node_features",
        "node_feat",
    ),
}
_EXTRAS = ("edge_weight", "node_names", "class_names", "attr_names", "num_nodes")


def read_variables(reading: Reading, found: Variables) -> Parts:
    shapes, others, first_id, with_labels = found.shapes, found.others, found.first_id, reading.with_labels
    reading.sample = pd.DataFrame(
        {"variable": list(shapes), "shape": [" × ".join(map(str, s)) for s in shapes.values()]}
    )
    extras = [name for name in _EXTRAS if name in shapes and (not first_id or name == "edge_weight")]
    chosen = {option: _choose(reading, option, shapes, first_id) for option in _USUAL}
    unused = [name for name in shapes if name not in (*chosen.values(), *extras)]
    reading.count(len(unused + others), "variable", f"not used: {listing(unused + others, 6)}")
    variables = found.load([name for name in {*chosen.values(), *extras} if name in shapes])
    network, labels, features = (variables.get(name) for name in chosen.values())
    weights, node_names, class_names, feature_names, n_nodes = (variables[n] if n in extras else None for n in _EXTRAS)
    unused = [name for name in unused if shapes[name] and not headers.SPLITS.fullmatch(name)]
    if network is None and features is None:
        choices = {f"{name!r} holds the features": {"feature_variable": name} for name in unused[:8]}
        raise reading.refusal(f"which of {listing(shapes, 12)} holds the links or the features?", "", choices)

    parts = Parts(numbered=True)
    is_pairs = chosen["network_variable"] in _EDGE_LISTS or is_edge_list(network)
    if network is not None and is_pairs:
        # MATLAB counts from 1 and has no vectors, but Python's tools write such files too.
        labels = labels.T if labels is not None and labels.ndim == 2 and labels.shape[0] == 1 else labels
        first_id = int(first_id and bool(network.size) and network.min() > 0)
        sizes = [matrix.shape[0] for matrix in (labels, features) if matrix is not None and matrix.ndim]
        with reading.parsing("a number of nodes"):
            sizes += [] if n_nodes is None else [int(n_nodes.item())]
        parts.links = edge_links(reading, network, max(sizes, default=0), weights, first_id)
    elif network is not None:
        entries = matrix_entries(reading, network)
        parts.links = matrix_links(reading, entries, row_numbers(entries.shape[0], first_id))
    ids = parts.ids if parts.links else row_numbers(matrix_entries(reading, features).shape[0], first_id)
    if features is not None:
        parts.features = matrix_features(reading, features, ids, _names(feature_names))
    if with_labels and labels is not None:
        parts.labels = matrix_labels(
            reading, labels, ids, first_id, _names(class_names), has_classes=is_pairs or not first_id
        )
    elif with_labels and (fitting := [name for name in unused if len(ids) in shapes[name]]):
        choices = {"None": {"label_variable": NONE}} | {name: {"label_variable": name} for name in fitting[:8]}
        reading.ask("which variable holds the labels? None is assumed.", choices)
    for name in (name for name in unused if len(shapes[name]) == 2 and min(shapes[name]) > 1):
        is_links = shapes[name] == (len(ids), len(ids)) or (2 in shapes[name] and len(ids) not in shapes[name])
        option, what = ("network_variable", "links") if is_links else ("feature_variable", "features")
        if chosen[option] == NONE and not reading.given(option) and (is_links or len(ids) in shapes[name]):
            reading.unused[name] = {f"{name!r} holds the {what}": {option: name}}
    if (names := _names(node_names)) and len(names) == len(ids):
        parts.aliases = as_text(names)
        parts.rows.append(NodeColumns(reading, ids, parts.aliases.to_frame("name")))
        reading.assign("name", "name")
    return parts


def _choose(reading: Reading, option: str, shapes: dict[str, tuple[int, ...]], first_id: int) -> str:
    guesses = [name for word in _USUAL[option] for name in shapes if name.lower() == word]
    if option == "network_variable":
        squares = [name for name, shape in shapes.items() if len(shape) == 2 and shape[0] == shape[1] > 1]
        guesses = [n for n in _EDGE_LISTS if n in shapes and not first_id] + [n for n in guesses if n in squares]
        if not guesses and len(squares) > 1:
            choices = {name: {option: name} for name in squares[:8]}
            reading.ask(f"several matrices are square, and {squares[0]!r} is read as the links.", choices)
        guesses += squares + [name for name in _EDGE_LISTS if 2 in shapes.get(name, ())]
    name = reading.choose_among(option, (*guesses, NONE)[0], list(shapes), optional=True)
    if name in shapes and name not in _EDGE_LISTS:
        limits.check("nodes", max(shapes[name], default=0), reading.name)
    return name


def _names(array: Any) -> list[str] | None:
    return None if array is None else as_text(np.ravel(array)).tolist()
