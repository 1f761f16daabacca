"""Changing a dataset's labels, one decision after another. Each changes only what was decided."""

import copy
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from mlviz.core import limits
from mlviz.core.arrays import Bools, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.hierarchy import parent_pairs, raise_children, raise_parents
from mlviz.core.labels import BulkLabels, Labels, Origin

UNMARKED = 255  # in place of an earlier origin, where no mark has replaced one


class Editor:
    """A working copy of a dataset's labels. An edit costs as much as the answers that it changes.

    >>> import mlviz
    >>> editor = Editor(mlviz.load("karate"))
    >>> editor.answer(np.array([0]), "founder", True)
    >>> editor.finished().names_of(0)
    ('Mr. Hi', 'founder')
    """

    def __init__(self, data: Dataset) -> None:
        given = data.answers
        self._given = given
        self._parents = data.label_parents
        self._pairs = data.parent_pairs
        self._names = list(given.names)
        self._columns = {name: column for column, name in enumerate(given.names)}
        # These three may have spare columns, so that not every new label copies them.
        self._yes = given.yes.copy()
        self._said_by = given.origins.copy()
        self._is_list = given.is_list.copy()
        self._in_bulk = dict(given.in_bulk)
        self._given_in_full = given.origin * (given.settled & (not given.are_all_lists))
        self._labeled_by = self._given_in_full.copy()
        """For each node, who gave all its labels at once. Such a node lacks a label that is typed later."""
        self._before_marks: dict[int, np.ndarray] = {}
        """By label, the origin that each node's answer had before a mark changed it."""
        self._types_lists = given.are_all_lists
        self._is_blank = not given.known.any()

    def copy(self) -> "Editor":
        """Another editor that goes on from here."""
        other = copy.copy(self)
        for name in ("_names", "_columns", "_yes", "_said_by", "_is_list", "_in_bulk", "_labeled_by", "_before_marks"):
            setattr(other, name, getattr(self, name).copy())
        return other

    def label(
        self, node: int, names: Sequence[str], predicted: Collection[str] | None = None, is_blind: bool = False
    ) -> None:
        """Give a node all its labels, which may be new.

        Args:
            predicted: What the method said of it, if anything.
            is_blind: Whether its present labels were hidden. The person then could not know of the lists that it is on.
        """
        for name in names:
            if name not in self._columns:
                self._add_typed_label(name)
        n_labels = len(self._names)
        was_predicted = predicted is not None and set(names) in (set(predicted), {*predicted, *self._names_of(node)})
        yes = np.zeros(n_labels, bool)
        yes[[self._columns[name] for name in names]] = True
        kept = self._yes[node, :n_labels] & self._is_list[:n_labels] & ~yes & is_blind
        yes = raise_parents((yes | kept)[None], self._pairs)[0]
        origin = self._origin_of_verdict(node, yes, was_predicted)
        self._yes[node, :n_labels] = yes
        self._said_by[node, :n_labels][~kept] = origin
        self._labeled_by[node] = origin
        self._in_bulk.pop(node, None)
        self._is_blank = False

    def forget(self, node: int) -> None:
        """Make a node unknown."""
        self._yes[node] = False
        self._said_by[node] = self._labeled_by[node] = Origin.NOBODY
        self._in_bulk.pop(node, None)

    def answer(self, nodes: Ints, name: str, has: bool) -> None:
        """A person's yes or no to one label. A new label is a list, since nobody was asked about the other nodes."""
        given = self._given
        for column in self._implied_by(name, has):
            self._yes[nodes, column] = has
            self._said_by[nodes, column] = Origin.CORRECTED
            if column < len(given.names):
                origins = given.origins[nodes, column]
                repeats_data = (given.yes[nodes, column] == has) & (origins > 0) & (origins != Origin.MARKED)
                self._said_by[nodes[repeats_data], column] = origins[repeats_data]

    def mark(self, nodes: Ints, name: str, has: bool) -> None:
        """Give a label to a selection, or take it away. Where that reverses a mark, the earlier answer returns."""
        # Labels that start from selections name some members each. Taken as classes, they would go to every node.
        self._types_lists |= self._is_blank
        for column in self._implied_by(name, has):
            changed = nodes[self._yes[nodes, column] != has]
            origins = self._said_by[changed, column]
            before = self._before_marks.get(column)
            before = np.full(len(self._yes), UNMARKED, np.uint8) if before is None else before.copy()
            is_reversed = (origins == Origin.MARKED) & (before[changed] != UNMARKED)
            self._yes[changed, column] = has
            self._said_by[changed, column] = np.where(is_reversed, before[changed], Origin.MARKED)
            before[changed] = np.where(is_reversed, UNMARKED, origins)
            self._before_marks[column] = before

    def accept_in_bulk(self, predictions: Mapping[int, BulkLabels]) -> None:
        """Keep these predictions for the nodes that are left to label."""
        settled = self._as_labels().settled
        self._in_bulk |= {node: accepted for node, accepted in predictions.items() if not settled[node]}

    def withdraw(self, nodes: Ints, spared: Collection[str] = ()) -> None:
        """Drop the edits of these nodes, so that they have their given labels again. The `spared` labels stay."""
        columns = [self._columns[name] for name in spared if name in self._columns]
        kept = np.ix_(nodes, np.array(columns, int))
        kept_yes, kept_said_by = self._yes[kept], self._said_by[kept]
        n_given, n_labels = len(self._given.names), len(self._names)
        in_full = self._given_in_full[nodes]
        self._yes[nodes] = False
        self._yes[nodes, :n_given] = self._given.yes[nodes]
        self._said_by[nodes, :n_given] = self._given.origins[nodes]
        self._said_by[nodes, n_given:n_labels] = in_full[:, None] * ~self._is_list[n_given:n_labels]
        self._yes[kept], self._said_by[kept] = kept_yes, kept_said_by
        self._labeled_by[nodes] = in_full
        for node in nodes.tolist():
            self._in_bulk.pop(node, None)

    def finished(self) -> Labels:
        """The labels as they are now. A label that an edit added goes again once nothing is left of it."""
        labels = self._as_labels()
        n_given = len(self._given.names)
        is_used = np.ones(len(labels.names), bool)
        said = np.where(labels.is_list[n_given:], labels.is_answered[:, n_given:], labels.yes[:, n_given:])
        is_used[n_given:] = said.any(axis=0)
        if not is_used.all():
            labels = labels.of_labels(np.flatnonzero(is_used))
        is_list = labels.is_list.copy()
        if len(labels.names) == 1 and labels.yes.any() and not labels.no.any():
            is_list[0] = True
        in_bulk = {node: accepted for node, accepted in self._in_bulk.items() if not labels.settled[node]}
        return Labels(list(labels.names), labels.yes.copy(), labels.said_by.copy(), is_list, in_bulk)

    def _as_labels(self) -> Labels:
        """It shares the arrays, so it holds only until the next edit."""
        n_labels = len(self._names)
        said_by = self._said_by[:, :n_labels] if n_labels else self._labeled_by[:, None]
        return Labels(self._names, self._yes[:, :n_labels], said_by, self._is_list[:n_labels])

    def _names_of(self, node: int) -> list[str]:
        return [self._names[column] for column in np.flatnonzero(self._yes[node])]

    def _origin_of_verdict(self, node: int, yes: Bools, was_predicted: bool) -> int:
        given, n_given = self._given, len(self._given.names)
        is_confirmable = given.settled[node] and not given.marked[node]
        if is_confirmable and not yes[n_given:].any() and (yes[:n_given] == given.yes[node]).all():
            return int(given.origin[node])
        return Origin.ACCEPTED if was_predicted else Origin.CORRECTED

    def _implied_by(self, name: str, has: bool) -> Ints:
        """The label's column, with its ancestors' for a yes and its descendants' for a no."""
        if self._is_blank:
            self._is_list[:] = True  # single answers are all that is known of any label
            self._is_blank = False
        if name not in self._columns:
            self._add_label(name, is_list=True)
        if not self._pairs:
            return np.array([self._columns[name]])
        own = np.arange(len(self._names))[None] == self._columns[name]
        spread = raise_parents if has else raise_children
        return np.flatnonzero(spread(own, self._pairs))

    def _add_typed_label(self, name: str) -> None:
        column = self._add_label(name, is_list=self._types_lists)
        if not self._types_lists:
            self._said_by[:, column] = self._labeled_by

    def _add_label(self, name: str, is_list: bool) -> int:
        column = len(self._names)
        limits.check_size(nodes=len(self._yes), labels=column + 1)
        if column == self._yes.shape[1]:
            spare = (0, column // 4 + 4)
            self._yes = np.pad(self._yes, ((0, 0), spare))
            self._said_by = np.pad(self._said_by, ((0, 0), spare))
            self._is_list = np.pad(self._is_list, spare)
        self._names.append(name)
        self._columns[name] = column
        self._is_list[column] = is_list
        if self._parents:
            self._pairs = parent_pairs(self._names, self._parents)
        return column
