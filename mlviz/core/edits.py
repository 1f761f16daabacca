"""Corrections and additions to a dataset's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlviz.core import limits
from mlviz.core.dataset import Dataset


@dataclass(frozen=True)
class Edit:
    node: int
    labels: tuple[str, ...] | None
    """The node's new labels, which may be new names, or None to make it unknown."""


def edited(data: Dataset, edits: Sequence[Edit]) -> Dataset:
    """Apply edits in order. To undo one, apply the list without it."""
    if not edits:
        return data
    names = list(dict.fromkeys([*data.label_names, *(name for edit in edits for name in edit.labels or ())]))
    limits.check_size(nodes=data.n_nodes, labels=len(names))
    labels, known = np.pad(data.labels, ((0, 0), (0, len(names) - data.n_labels))), data.known.copy()
    for edit in edits:
        labels[edit.node] = [name in (edit.labels or ()) for name in names]
        known[edit.node] = edit.labels is not None
    return data.with_labels(labels, known, names)
