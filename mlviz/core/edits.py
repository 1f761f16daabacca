"""Corrections and additions to a dataset's labels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from mlviz.core import limits
from mlviz.core.arrays import Bools, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.hierarchy import parent_pairs, raise_children, raise_parents


@dataclass(frozen=True)
class Edit:
    """All labels of one node."""

    node: int
    labels: tuple[str, ...] | None
    """The node's new labels, which may be new names, or None to make it unknown."""


@dataclass(frozen=True)
class Answer:
    """A yes or a no for one label of one node. Its other labels stay, but for those that the parents imply."""

    node: int
    label: str
    """It may be a new name, which is then not known of the other nodes."""
    has: bool


@dataclass(frozen=True, eq=False)
class Mark:
    """One label given to a whole selection, or taken from it. A node is `marked` for as long as that changes it."""

    nodes: Ints
    label: str
    has: bool


def edited(
    data: Dataset, edits: Sequence[Edit | Answer | Mark], lists: Collection[str] = (), from_mark: bool = False
) -> Dataset:
    """Apply edits in order. To undo one, apply the list without it.

    A known node lacks a new label, unless that is one of `lists` or only answers name it.
    `from_mark` says that the labeling began with a selection, whichever edit is applied first.
    """
    if not edits:
        return data
    named = (edit.labels or () if isinstance(edit, Edit) else (edit.label,) for edit in edits)
    names = list(dict.fromkeys([*data.label_names, *(name for each in named for name in each)]))
    limits.check_size(nodes=data.n_nodes, labels=len(names))
    padding, pairs = ((0, 0), (0, len(names) - data.n_labels)), parent_pairs(names, data.label_parents)
    labels, lacks, known = np.pad(data.labels, padding), np.pad(data.lacks, padding), data.known.copy()
    typed = {name for edit in edits if isinstance(edit, Edit) for name in edit.labels or ()}
    typed |= {edit.label for edit in edits if isinstance(edit, Mark)}
    new_lists = [name for name in names[data.n_labels :] if name in lists or name not in typed]
    is_one_list = len(names) == 1 and not any(isinstance(edit, Edit) and edit.labels == () for edit in edits)
    # Labels that start from selections name some members each. Taken as classes, they would go to every node.
    starts_lists = new_lists == names or is_one_list or from_mark or isinstance(edits[0], Mark)
    incomplete = data.incomplete or (not data.known.any() and starts_lists)
    if not incomplete:
        lacks[:, data.n_labels :] = known[:, None] & ~np.isin(names[data.n_labels :], new_lists)
    marked, by_mark = data.known & ~data.scorable, np.zeros(labels.shape, bool)
    whole = data.fully_known.copy()

    @cache
    def implied_by(label: str, has: bool) -> Bools:
        return (raise_parents if has else raise_children)(np.array([names]) == label, pairs)[0]

    for edit in edits:
        if isinstance(edit, Edit):
            node = edit.node
            whole[node] = edit.labels is not None
            known[node], marked[node], by_mark[node] = edit.labels is not None, False, False
            labels[node] = raise_parents(np.array([[name in (edit.labels or ()) for name in names]], bool), pairs)
            lacks[node] = ~labels[node] & known[node]
            continue
        implied = implied_by(edit.label, edit.has)
        if isinstance(edit, Mark):
            cells = np.ix_(edit.nodes, np.flatnonzero(implied))
            by_mark[cells] ^= labels[cells] != edit.has
            labels[cells] = edit.has
            lacks[cells] |= by_mark[cells] & (not edit.has)
        else:
            node = edit.node
            labels[node, implied], lacks[node, implied], by_mark[node, implied] = edit.has, not edit.has, False
            known[node] |= edit.has or (lacks[node].all() and not incomplete)
    marked |= by_mark.any(axis=1)
    lacks[marked & ~known] |= not incomplete
    # Methods would take the labels that nobody was asked about as a no.
    partly = ~(whole | marked | incomplete | (labels | lacks).all(axis=1)) & labels[whole | marked].any()
    others = {
        "marked": marked,
        "partly_known": partly,
        "incomplete": incomplete,
        "list_labels": [*data.list_labels, *new_lists],
    }
    return data.with_labels(labels, known | marked, names, lacks, **others)
