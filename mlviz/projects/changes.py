"""What a newer version of the data would change in a project."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.arrays import Bools, Ints
from mlviz.core.columns import cell_texts, column_type
from mlviz.core.dataset import Dataset
from mlviz.core.links import UNTYPED
from mlviz.core.wording import counted, listed
from mlviz.projects.history import History, having, labels_of, same_labels


@dataclass(frozen=True)
class Conflict:
    """An edited node to which the new version gives other labels than both the old one and the edit."""

    node: str
    edit: tuple[str, ...] | None
    new: tuple[str, ...] | None


@dataclass(frozen=True)
class Changes:
    """Lists of node ids or names, and counts. `str` gives a line for each."""

    added: list[str]
    removed: list[str]
    relabeled: list[str]
    """Nodes of both versions whose given labels differ."""
    known_before: int
    known_after: int
    """How many nodes have their labels given."""
    labels_added: list[str]
    labels_removed: list[str]
    links_added: int
    links_removed: int
    """A link whose type or direction has changed counts as one of each."""
    weights_changed: int
    features_added: list[str]
    features_removed: list[str]
    """The node table's columns, or where there is none, the features."""
    cells_changed: dict[str, int]
    """By column or feature, among the nodes of both versions."""
    other: list[str]
    """A line for each further change, such as of a column's type."""
    kept: list[str]
    """Edited nodes that the new version has."""
    overwritten: list[str]
    """Nodes that were accepted in bulk, and now get their labels from the new version."""
    set_aside: list[str]
    """Edited nodes that it lacks. Their edits count again if they come back."""
    conflicts: list[Conflict]
    great_loss: str
    """If most of the data would go, which part, as in "removes 90 of 100 links". The files may be additions."""

    def settled(self, edits_win: bool) -> "Changes":
        """Once a side is chosen: an edit that loses its conflict is not kept."""
        return self if edits_win else self.without_edits([conflict.node for conflict in self.conflicts])

    def without_edits(self, nodes: list[str]) -> "Changes":
        """Once the edits of these nodes are dropped."""
        dropped = set(nodes)
        return replace(self, kept=[node for node in self.kept if node not in dropped])

    def __str__(self) -> str:
        def line(names: list[str], noun: str, what: str, is_shown: bool = False) -> str:
            text = f"{counted(len(names), noun)} {what}"
            return f"{text}: {listed(names, 5)}" if names else text * is_shown

        n_cells, columns = sum(self.cells_changed.values()), list(self.cells_changed)
        lines = [
            line(self.added, "node", "added", True),
            line(self.removed, "node", "removed", True),
            f"{counted(self.links_added, 'link')} added, {self.links_removed:,} removed"
            * bool(self.links_added or self.links_removed),
            f"{counted(self.weights_changed, 'link weight')} changed" * bool(self.weights_changed),
            line(self.features_added, "column", "added"),
            line(self.features_removed, "column", "removed"),
            f"{counted(n_cells, 'cell')} changed, in {listed(columns, 5)}" * bool(n_cells),
            line(self.labels_added, "label", "added"),
            line(self.labels_removed, "label", "removed"),
            line(self.relabeled, "node", "with other given labels"),
            f"{counted(self.known_after, 'node')} with given labels, where there were {self.known_before:,}"
            * (self.known_after != self.known_before),
            *self.other,
            line(self.overwritten, "node", "accepted in bulk, and now overwritten by given labels"),
            line(self.set_aside, "edit", "of a removed node, set aside until it comes back"),
            f"{counted(len(self.kept), 'edit')} kept",
            line([conflict.node for conflict in self.conflicts], "edit", "in conflict", True),
        ]
        return "\n".join(filter(None, lines))


def changes(history: History, new: Dataset) -> Changes:
    old = history.given
    old_ids, new_ids = np.array(old.node_ids, object), np.array(new.node_ids, object)
    was_at = np.array([history.positions.get(node, -1) for node in new.node_ids], np.int64)
    # The nodes of both versions, by their positions in each.
    after = np.flatnonzero(was_at >= 0)
    before = was_at[after]
    is_at = np.full(old.n_nodes, -1)
    is_at[before] = after

    is_relabeled = np.zeros(old.n_nodes, bool)
    is_relabeled[before] = _relabeled(old, new, before, after)
    by_label = history.edited_by_label()
    in_conflict = _in_conflict(history, by_label, new, is_at, is_relabeled)
    overwritten = [node for node in history.in_bulk if is_at[node] >= 0 and new.answers.settled[is_at[node]]]
    by_node = [*history.decided, *history.in_bulk, *sorted(set().union(*by_label.values()))]
    edited = pd.unique(np.array(by_node, int))
    old_columns, new_columns = _columns(old), _columns(new)
    links_added, links_removed, weights_changed = _link_changes(old, new, was_at)
    cells_changed = {name: int(count) for name, count in _cell_changes(old, new, before, after) if count}
    return Changes(
        added=new_ids[was_at < 0].tolist(),
        removed=old_ids[is_at < 0].tolist(),
        relabeled=old_ids[is_relabeled].tolist(),
        known_before=int(old.known.sum()),
        known_after=int(new.known.sum()),
        labels_added=_lacking(new.label_names, old.label_names),
        labels_removed=_lacking(old.label_names, new.label_names),
        links_added=links_added,
        links_removed=links_removed,
        weights_changed=weights_changed,
        features_added=_lacking(new_columns, old_columns),
        features_removed=_lacking(old_columns, new_columns),
        cells_changed=cells_changed,
        other=list(_other_changes(old, new, before, after)),
        kept=old_ids[edited[(is_at[edited] >= 0) & ~np.isin(edited, overwritten)]].tolist(),
        overwritten=old_ids[overwritten].tolist(),
        set_aside=old_ids[edited[is_at[edited] < 0]].tolist(),
        conflicts=[Conflict(old_ids[at], labels_of(history.data, at), labels_of(new, is_at[at])) for at in in_conflict],
        great_loss=_great_loss(old, new, is_at, links_removed, cells_changed),
    )


def _great_loss(old: Dataset, new: Dataset, is_at: Ints, links_removed: int, cells_changed: dict[str, int]) -> str:
    def lost(had: Bools, has: Bools) -> tuple[int, int]:
        is_kept = has[is_at] & (is_at >= 0)
        return int((had & ~is_kept).sum()), int(had.sum())

    noun = "node" if old.is_network else "row"
    losses = {
        "removes {} of {} links": (links_removed, len(old.links) if old.links else old.n_links),
        f"removes {{}} of {{}} {noun}s": (int((is_at < 0).sum()), old.n_nodes),
        f"removes the given labels of {{}} of {{}} {noun}s": lost(old.known, new.known),
        f"removes the attributes of {{}} of {{}} {noun}s": lost(_has_attributes(old), _has_attributes(new)),
    }
    for words, (n_lost, n_before) in losses.items():
        if n_lost > n_before / 2:
            return words.format(f"{n_lost:,}", f"{n_before:,}")
    # Rows without ids go by their numbers, so other rows take their places and none is missing.
    n_shared = np.count_nonzero(is_at >= 0)
    n_rewritten = sum(count > n_shared / 4 for count in cells_changed.values())
    if not old.is_network and n_rewritten > len(_columns(old)) / 2:
        return f"overwrites {counted(n_shared, 'row')} with other cells"
    return ""


def _has_attributes(data: Dataset) -> Bools:
    if data.rows is not None:
        return data.rows.notna().any(axis=1).to_numpy()
    return np.zeros(data.n_nodes, bool) if data.features is None else np.diff(data.features.indptr) > 0


def _relabeled(old: Dataset, new: Dataset, before: Ints, after: Ints) -> Bools:
    differs = old.known[before] != new.known[after]
    for name in {*old.label_names, *new.label_names}:
        is_changed = having(old, name)[before] != having(new, name)[after]
        if name not in old.label_names:  # a new parent that follows from its children changes no node's labels
            children = [child for child, parent in new.parent_pairs if new.label_names[parent] == name]
            is_changed &= ~new.labels[:, children][after].any(axis=1)
        differs |= is_changed
    if not (old.answers.is_complete and new.answers.is_complete):
        _, in_old, in_new = np.intersect1d(old.label_names, new.label_names, return_indices=True)
        differs |= (old.lacks[np.ix_(before, in_old)] != new.lacks[np.ix_(after, in_new)]).any(axis=1)
    return differs


def _in_conflict(
    history: History, by_label: dict[str, set[int]], new: Dataset, is_at: Ints, is_relabeled: Bools
) -> list[int]:
    """An edit of one label is in conflict only where the new version newly says the opposite of that label."""
    found = [node for node in history.decided if is_relabeled[node] and _disagree(history, node, new, is_at[node])]
    for label, edited in by_label.items():
        nodes = np.array(sorted(edited), int)
        nodes = nodes[is_relabeled[nodes]]
        before = _answers(history.given, label)[nodes]
        after = _answers(new, label)[is_at[nodes]]
        contradicts_edit = after * _answers(history.data, label)[nodes] < 0
        found += nodes[(after != before) & contradicts_edit].tolist()
    return list(dict.fromkeys(found))


def _disagree(history: History, node: int, new: Dataset, place: int) -> bool:
    """Whether the new version contradicts a verdict on all labels. A blank cell, or a list that it lacks, does not."""
    edited, given = history.known_labels(node), labels_of(new, place)
    if edited is None or given is None:
        return not same_labels(edited, given)
    answers = new.answers
    refused = set(compress(answers.names, answers.is_answered[place] & ~answers.yes[place]))
    if answers.settled[place] and not new.incomplete:
        refused |= set(compress(history.label_names, ~history.answers.is_list)) - set(answers.names)
    return not set(given) <= set(edited) or not refused.isdisjoint(edited)


def _answers(data: Dataset, label: str) -> Ints:
    """For each node, 1 if it has the label, -1 if it lacks it, and 0 if that is not known."""
    if label not in data.label_names:
        return np.zeros(data.n_nodes, int)
    return having(data, label).astype(int) - data.lacks_label(data.label_names.index(label))


def _link_changes(old: Dataset, new: Dataset, was_at: Ints) -> tuple[int, int, int]:
    """How many links are added, removed, and given another weight."""
    numbers = np.where(was_at < 0, old.n_nodes + np.arange(new.n_nodes), was_at)
    types = sorted({UNTYPED, *(name for data in (old, new) if data.links for name in data.links.type_names)})
    shape = len(types), old.n_nodes + new.n_nodes, old.n_nodes + new.n_nodes

    def weights(data: Dataset, numbers: Ints) -> pd.Series:
        if (links := data.links) is None:
            upper = sparse.triu(sparse.csr_array((0, 0)) if data.adjacency is None else data.adjacency)
            kinds, ends, values = types.index(UNTYPED), numbers[[upper.row, upper.col],], upper.data
        else:
            kinds = pd.Index(types).get_indexer(links.type_names)[links.type]
            ends, values = numbers[[links.source, links.target],], links.weight
        ends = ends if _is_directed(old) and _is_directed(new) else np.sort(ends, axis=0)
        keys = np.ravel_multi_index((kinds, *ends), shape)
        return pd.Series(values).groupby(keys, sort=False).sum()

    was, now = weights(old, np.arange(old.n_nodes)), weights(new, numbers)
    shared = was.reindex(now.index).dropna()
    n_changed = np.count_nonzero(~np.isclose(shared, now[shared.index], rtol=1e-12, atol=0))
    return len(now) - len(shared), len(was) - len(shared), int(n_changed)


def _is_directed(data: Dataset) -> bool:
    return data.links is not None and data.links.directed


def _columns(data: Dataset) -> list[str]:
    """Features that were not made from a node table are its columns."""
    if data.rows is not None:
        return list(map(str, data.rows.columns))
    return list(map(data.feature_name, range(data.n_column_features)))


def _cell_changes(old: Dataset, new: Dataset, before: Ints, after: Ints) -> Iterator[tuple[str, int]]:
    names, in_old, in_new = np.intersect1d(_columns(old), _columns(new), return_indices=True)
    if old.rows is None and new.rows is None and old.features is not None and new.features is not None:
        differs = old.features[before][:, in_old] != new.features[after][:, in_new]
        yield from zip(names.tolist(), differs.sum(axis=0), strict=True)
        return
    for name, was, now in zip(names.tolist(), in_old, in_new, strict=True):
        yield name, _count_changed(_cells(old, was), before, _cells(new, now), after)


def _cells(data: Dataset, column: int) -> pd.Series:
    if data.rows is None and data.features is not None:
        return pd.Series(data.features[:, [column]].toarray()[:, 0])
    assert data.rows is not None
    return data.rows.iloc[:, column]


def _count_changed(was: pd.Series, before: Ints, now: pd.Series, after: Ints) -> int:
    """Cells of two types are the same if they read the same."""
    if was.dtype != now.dtype or column_type(was) == "list":
        differs = np.asarray(cell_texts(was).array.take(before) != cell_texts(now).array.take(after), bool)
        return int(differs.sum())
    earlier = was.array.take(before)
    later = now.array.take(after)
    has_both = ~(earlier.isna() | later.isna())
    differs = np.asarray(earlier[has_both] != later[has_both], bool)
    return int(differs.sum() + np.count_nonzero(earlier.isna() != later.isna()))


def _other_changes(old: Dataset, new: Dataset, before: Ints, after: Ints) -> Iterator[str]:
    def by_node(data: Dataset) -> dict[str, np.ndarray]:
        blank = np.zeros(data.n_nodes, object)
        return {
            "with another name": np.array(data.names, object),
            "of another kind": blank if data.node_kinds is None else np.asarray(data.node_kinds.astype(str)),
            "at another position": blank if data.coordinates is None else data.coordinates @ np.array([1, 1j]),
        }

    def roles(data: Dataset) -> dict[str, str]:
        columns = {} if data.rows is None else data.rows
        return {name: "text" if name in data.text_columns else column_type(cells) for name, cells in columns.items()}

    for (what, was), now in zip(by_node(old).items(), by_node(new).values(), strict=True):
        if count := np.count_nonzero(was[before] != now[after]):
            yield f"{counted(count, 'node')} {what}"
    old_roles = roles(old)
    for name, role in roles(new).items():
        if old_roles.get(name, role) != role:
            yield f"The column {name!r} is read as {role}, and was {old_roles[name]}"
    old_types, new_types = (list(data.links.type_names) if data.links else [UNTYPED] for data in (old, new))
    for names, what in ((_lacking(new_types, old_types), "added"), (_lacking(old_types, new_types), "removed")):
        if names := _lacking(names, [UNTYPED]):
            yield f"{counted(len(names), 'link type')} {what}: {listed(names, 5)}"
    if _is_directed(old) != _is_directed(new):
        yield "The links are now directed" if _is_directed(new) else "The links are no longer directed"
    if new.meaning and (old.meaning and old.meaning.revision) != new.meaning.revision:
        yield new.meaning.why_not or f"The texts are now encoded by {new.meaning.model}"
    if old.incomplete != new.incomplete:
        yield f"The label lists are now taken as {'incomplete' if new.incomplete else 'complete'}"
    for field, what in (("label_titles", "another name to show"), ("label_parents", "other parents")):
        if changed := {name for name, _ in getattr(old, field).items() ^ getattr(new, field).items()}:
            yield f"{counted(len(changed), 'label')} with {what}"
    if old.evidence_kinds != new.evidence_kinds:
        yield f"The kinds of node that get no labels are now: {listed(new.evidence_kinds) or 'none'}"


def _lacking(names: list[str], others: list[str]) -> list[str]:
    present = set(others)
    return [name for name in names if name not in present]
