"""A dataset's labels as parts of a project, and the way in which versions 1 and 2 stored them."""

from typing import Any

import numpy as np

from mlviz.core import limits
from mlviz.core.arrays import Bools
from mlviz.core.labels import BulkLabels, Labels, Origin
from mlviz.projects.database import Damaged, Store, texts

ABOUT = "data/answers/about"


def write_labels(store: Store, labels: Labels) -> None:
    about = {
        "names": list(map(str, labels.names)),
        "lists": np.flatnonzero(labels.is_list).tolist(),
        "in_bulk": [[int(node), accepted.labels, accepted.confidence] for node, accepted in labels.in_bulk.items()],
    }
    store.write_json(ABOUT, about)
    store.write("data/answers/yes", np.packbits(labels.yes).tobytes())
    store.write("data/answers/said_by", labels.said_by.tobytes())


def read_labels(store: Store, about_data: dict[str, Any]) -> Labels:
    """`about_data` is the part `data/about`."""
    if "label_names" in about_data:
        return _from_version_2(store, about_data)
    about = store.read_json(ABOUT)
    names = texts(about["names"])
    n_nodes = len(about_data["node_ids"])
    limits.check_size(n_nodes, labels=len(names), subject="it")
    yes = read_flags(store, "answers/yes", (n_nodes, len(names)))
    said_by = np.frombuffer(store.read("data/answers/said_by"), np.uint8).reshape(n_nodes, -1)
    in_bulk = {
        int(node): BulkLabels(tuple(texts(accepted)), float(confidence))
        for node, accepted, confidence in about["in_bulk"]
    }
    fits_nodes = said_by.shape[1] in {1, len(names) or 1} and all(0 <= node < n_nodes for node in in_bulk)
    if not fits_nodes or said_by.max() > max(Origin) or (yes & (said_by == Origin.NOBODY)).any():
        raise Damaged("its labels do not fit its nodes")
    return Labels(names, yes, said_by, np.isin(np.arange(len(names)), about["lists"]), in_bulk)


def read_flags(store: Store, part: str, shape: tuple[int, ...]) -> Bools:
    """An array that `np.packbits` has packed."""
    packed = np.frombuffer(store.read(f"data/{part}"), np.uint8)
    return np.unpackbits(packed)[: np.prod(shape)].view(bool).reshape(shape)


def _from_version_2(store: Store, about: dict[str, Any]) -> Labels:
    """It has masks over the nodes, the pairs that are a no unless those follow from the rest, and statuses by id."""
    names, ids = texts(about["label_names"]), about["node_ids"]
    limits.check_size(len(ids), labels=len(names), subject="it")
    yes = read_flags(store, "labels", (len(ids), len(names)))
    known = read_flags(store, "known", (len(ids),))
    is_incomplete = bool(about.get("incomplete"))
    if "negatives" in about["shapes"]:
        labels = Labels.given(names, yes, read_flags(store, "negatives", yes.shape))
    elif is_incomplete:
        labels = Labels.lists(names, yes)
    else:
        labels = Labels.complete(names, yes, known)

    origin = np.full(len(ids), Origin.GIVEN, np.uint8)
    in_bulk = {}
    statuses = about.get("statuses", {})
    for node, node_id in enumerate(ids if statuses else ()):
        if node_id in statuses:
            status, accepted, confidence = statuses[node_id]
            origin[node] = Origin[str(status).upper()]
            if accepted is not None:
                in_bulk[node] = BulkLabels(tuple(texts(accepted)), float(confidence))
    if "marked" in about["shapes"]:
        origin[read_flags(store, "marked", (len(ids),))] = Origin.MARKED
    is_list = labels.is_list | np.isin(names, texts(about.get("list_labels", []))) | is_incomplete
    return Labels(names, labels.yes, (labels.said_by > 0) * origin[:, None], is_list, in_bulk)
