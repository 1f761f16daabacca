"""What a newer version of the data would change in a project."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlviz.core.arrays import Ints
from mlviz.core.dataset import Dataset
from mlviz.core.wording import counted, listed
from mlviz.graph.links import link_ends
from mlviz.projects.history import History, having, labels_of, same_labels


@dataclass(frozen=True)
class Conflict:
    """An edited node to which the new version gives other labels than both the old one and the edit."""

    node: str
    edit: tuple[str, ...] | None
    new: tuple[str, ...] | None


@dataclass(frozen=True)
class Changes:
    """Lists of node ids, and counts. `str` gives a line for each."""

    added: list[str]
    removed: list[str]
    relabeled: list[str]
    """Nodes of both versions whose given labels differ."""
    links_added: int
    links_removed: int
    features_added: list[str]
    features_removed: list[str]
    kept: list[str]
    """Edited nodes that the new version has."""
    set_aside: list[str]
    """Edited nodes that it lacks. Their edits count again if they come back."""
    conflicts: list[Conflict]

    def __str__(self) -> str:
        def line(names: list[str], noun: str, what: str) -> str:
            return f"{counted(len(names), noun)} {what}" + (f": {listed(names, 5)}" if names else "")

        lines = [line(self.added, "node", "added"), line(self.removed, "node", "removed")]
        if self.links_added or self.links_removed:
            lines.append(f"{counted(self.links_added, 'link')} added, {self.links_removed:,} removed")
        optional = [
            (self.features_added, "feature", "added"),
            (self.features_removed, "feature", "removed"),
            (self.relabeled, "node", "with other given labels"),
            (self.set_aside, "edit", "of a removed node, set aside until it comes back"),
        ]
        lines += [line(*each) for each in optional if each[0]]
        in_conflict = [conflict.node for conflict in self.conflicts]
        return "\n".join([*lines, f"{counted(len(self.kept), 'edit')} kept", line(in_conflict, "edit", "in conflict")])


def changes(history: History, new: Dataset) -> Changes:
    old = history.given
    old_ids, new_ids = np.array(old.node_ids, object), np.array(new.node_ids, object)
    was_at = np.array([history.positions.get(node, -1) for node in new.node_ids], np.int64)
    shared = np.flatnonzero(was_at >= 0)
    is_at = np.full(old.n_nodes, -1)
    is_at[was_at[shared]] = shared

    differs = old.known[was_at[shared]] != new.known[shared]
    for name in {*old.label_names, *new.label_names}:
        differs |= having(old, name)[was_at[shared]] != having(new, name)[shared]
    if not (old.is_complete and new.is_complete):
        _, in_old, in_new = np.intersect1d(old.label_names, new.label_names, return_indices=True)
        differs |= (old.lacks[np.ix_(was_at[shared], in_old)] != new.lacks[np.ix_(shared, in_new)]).any(axis=1)
    relabeled = set(shared[differs].tolist())
    conflicts = [
        Conflict(verdict.node, verdict.labels, labels_of(new, is_at[node]))
        for node, verdict in history.decided.items()
        if is_at[node] in relabeled and not same_labels(verdict.labels, labels_of(new, is_at[node]))
    ]
    edited = np.array(list({**history.decided, **history.in_bulk}), int)
    n_same_links = int(pd.Index(_link_codes(new, was_at, old.n_nodes)).isin(_link_codes(old)).sum())
    old_features, new_features = _columns(old), _columns(new)
    return Changes(
        added=new_ids[was_at < 0].tolist(),
        removed=old_ids[is_at < 0].tolist(),
        relabeled=new_ids[shared[differs]].tolist(),
        links_added=new.n_links - n_same_links,
        links_removed=old.n_links - n_same_links,
        features_added=new_features.difference(old_features).tolist(),
        features_removed=old_features.difference(new_features).tolist(),
        kept=old_ids[edited[is_at[edited] >= 0]].tolist(),
        set_aside=old_ids[edited[is_at[edited] < 0]].tolist(),
        conflicts=conflicts,
    )


def _columns(data: Dataset) -> pd.Index:
    """The features' names, with each text column in place of its n-grams."""
    return pd.Index([*(data.feature_names or [])[: data.n_features - data.n_text_features], *data.text_columns])


def _link_codes(data: Dataset, numbers: Ints | None = None, n_numbers: int = 0) -> Ints:
    """A number for each link, from its ends' positions or `numbers`. It is negative if an end's number is."""
    if data.adjacency is None:
        return np.zeros(0, np.int64)
    ends = np.array(link_ends(data.adjacency), np.int64)
    low, high = np.sort(ends if numbers is None else numbers[ends], axis=0)
    return low * (n_numbers or data.n_nodes) + high
