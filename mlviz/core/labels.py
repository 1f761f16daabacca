"""What is known of the labels: yes, no or not known for each node and label, and who said so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlviz.core.arrays import Bools, Ints, digest
from mlviz.core.hierarchy import Pairs, raise_children, raise_parents

Origins: TypeAlias = NDArray[np.uint8]

ENOUGH_FOR_CLASSES = 20  # a few nodes may have one label each by chance


class Origin(IntEnum):
    """Who gave an answer. Where a node's answers have several origins, the highest stands for the node."""

    NOBODY = 0
    GIVEN = 1
    """The data."""
    ACCEPTED = 2
    """A person, who agreed with the prediction."""
    CORRECTED = 3
    """A person, who did not, or who saw none."""
    MARKED = 4
    """A person, for a whole selection at once. Methods learn from such nodes, and are never scored on them."""


class BulkLabels(NamedTuple):
    """A node's prediction that was accepted unseen. It is handed over, but it is no answer."""

    labels: tuple[str, ...]
    confidence: float


@dataclass(frozen=True, eq=False, repr=False)
class Labels:
    """An answer, or none, for each node and label. It never changes; its methods give changed copies.

    A label is either a *list*, of which only some members are known, or *ordinary*.

    >>> labels = Labels.given(["red", "round"], yes=np.array([[True, False]]), no=np.array([[False, False]]))
    >>> labels.is_answered.tolist(), labels.is_list.tolist()
    ([[True, False]], [True, True])
    """

    names: list[str]
    yes: Bools
    """Nodes × labels."""
    said_by: Origins
    """Nodes × labels, or a single column where each node's answers are alike, as in complete data."""
    is_list: Bools
    in_bulk: Mapping[int, BulkLabels] = field(default_factory=dict)
    """By position."""

    def __post_init__(self) -> None:
        first = self.said_by[:, :1]
        if self.said_by.shape[1] > 1 and (self.said_by == first).all():
            object.__setattr__(self, "said_by", first.copy())

    @classmethod
    def complete(cls, names: list[str], yes: Bools, known: Bools) -> "Labels":
        """A known node lacks every label that it does not have, and nothing is known of the others."""
        rows = known[:, None]
        return cls(names, yes & rows, rows.astype(np.uint8), np.zeros(len(names), bool))

    @classmethod
    def lists(cls, names: list[str], yes: Bools) -> "Labels":
        """Some members of each label, and no node that lacks one."""
        return cls.given(names, yes, np.zeros_like(yes))

    @classmethod
    def given(cls, names: list[str], yes: Bools, no: Bools) -> "Labels":
        """A pair in neither array is not known. If there are gaps, a label that no node lacks is a list."""
        is_answered = yes | no
        has_answers = np.any(is_answered, axis=1)
        has_gaps = (is_answered != has_answers[:, None]).any() or not no.any()
        said_by = is_answered if names else has_answers[:, None]
        return cls(names, yes, said_by.astype(np.uint8), has_gaps & ~np.any(no, axis=0))

    @property
    def n_nodes(self) -> int:
        return len(self.yes)

    @property
    def origins(self) -> Origins:
        """`said_by` for every node and label. Read-only."""
        return np.broadcast_to(self.said_by, self.yes.shape)

    @cached_property
    def is_answered(self) -> Bools:
        """Nodes × labels: the pairs that are a yes or a no. Read-only."""
        return np.broadcast_to(self.said_by > 0, self.yes.shape)

    @property
    def no(self) -> Bools:
        """Nodes × labels."""
        return self.is_answered & ~self.yes

    @property
    def are_all_lists(self) -> bool:
        return bool(self.names and self.is_list.all())

    @cached_property
    def has_gaps(self) -> bool:
        """Whether some node has an answer for one label and none for another."""
        is_answered = self.said_by > 0
        return bool((is_answered != is_answered[:, :1]).any())

    @property
    def is_complete(self) -> bool:
        """Whether each node has an answer for all labels or for none, and no label is a list."""
        return not (self.has_gaps or self.is_list.any())

    @cached_property
    def origin(self) -> Origins:
        """For each node, who gave it its labels. A person's no to a list changes none of them."""
        highest = self.said_by.max(axis=1)
        if not self.is_list.any():
            return highest
        is_telling = self.yes | ~self.is_list | (self.origins == Origin.MARKED)
        telling = self.origins.max(axis=1, where=is_telling, initial=0)
        return np.where(telling > 0, telling, highest)

    @cached_property
    def marked(self) -> Bools:
        """The nodes that got or lost a label with a whole selection."""
        return self.origin == Origin.MARKED

    @cached_property
    def settled(self) -> Bools:
        """The nodes that are not left to label: each ordinary label has an answer.

        Where there are only lists, those are the members that the data names, and the nodes with every answer.
        """
        if not self.are_all_lists:
            return np.all(self._ordinary_said_by, axis=1)
        is_listed = (self.yes & (self.origins == Origin.GIVEN)).any(axis=1)
        return is_listed | self.is_answered.all(axis=1)

    @cached_property
    def known(self) -> Bools:
        """The nodes that have labels given, which may be none. A person's no to one label does not make it so."""
        if self.is_complete:
            return self.settled
        known = self.settled | self.marked | self.yes.any(axis=1)
        if not self.are_all_lists:
            known |= (self._ordinary_said_by == Origin.GIVEN).any(axis=1)
        return known

    @cached_property
    def has_ordinary_answer(self) -> Bools:
        """The nodes with a yes or a no for some label that is no list."""
        return np.any(self._ordinary_said_by, axis=1) & (not self.are_all_lists)

    @property
    def _ordinary_said_by(self) -> Origins:
        return self.origins[:, ~self.is_list] if self.is_list.any() else self.said_by

    @cached_property
    def are_classes(self) -> bool:
        """Whether every settled node has exactly one label, and no node has two."""
        if len(self.names) < 2 or self.is_list.any() or not self.settled.any():
            return False
        counts = self.yes[self.known].sum(axis=1)
        return bool(counts.max() == 1 and counts[self.settled[self.known]].all())

    @cached_property
    def is_open(self) -> Bools:
        """Nodes × labels: the pairs that are left to predict. Among classes, one yes settles the others."""
        is_open = np.broadcast_to(self.said_by == Origin.NOBODY, self.yes.shape)
        ordinary = np.flatnonzero(~self.is_list)
        if self.has_gaps and len(ordinary):
            is_open = is_open.copy()
            is_open[:, ordinary] = ~self.of_labels(ordinary).with_other_classes_refused().is_answered
        return is_open

    @cached_property
    def is_sampled(self) -> Bools:
        """Nodes × labels: the answers that tell how common a label is. Read-only.

        A person who gives one label picks the nodes that have it, so such answers count only if there are no others.
        """
        if not self.has_gaps:
            return self.is_answered
        is_fair = self.is_answered & (self.settled[:, None] | (self.origins == Origin.GIVEN))
        return np.where(is_fair.any(axis=0), is_fair, self.is_answered)

    @cached_property
    def counts(self) -> tuple[Ints, Ints]:
        """For each label, how many of its `is_sampled` answers are a yes, and how many there are."""
        if self.has_gaps:
            return (self.yes & self.is_sampled).sum(axis=0), self.is_sampled.sum(axis=0)
        has_answers = self.said_by[:, 0] > 0
        return self.yes[has_answers].sum(axis=0), np.full(len(self.names), has_answers.sum())

    @cached_property
    def digest(self) -> str:
        """Identifies all of it."""
        return digest(repr(self.names), self.yes, self.said_by, self.is_list, repr(sorted(self.in_bulk.items())))

    def names_of(self, node: int) -> tuple[str, ...]:
        """The labels that a node is known to have."""
        return tuple(self.names[label] for label in np.flatnonzero(self.yes[node]))

    def revealing(self, nodes: Bools) -> "Labels":
        """The answers of these nodes and of no others, and nothing that was accepted in bulk."""
        rows = nodes[:, None]
        return Labels(self.names, self.yes & rows, self.said_by * rows, self.is_list)

    def hiding(self, nodes: Ints, labels: Ints) -> "Labels":
        """Without the answers of these nodes for these labels."""
        yes = self.yes.copy()
        said_by = self.origins.copy()
        yes[np.ix_(nodes, labels)] = False
        said_by[np.ix_(nodes, labels)] = Origin.NOBODY
        return replace(self, yes=yes, said_by=said_by)

    def of_nodes(self, places: Ints) -> "Labels":
        """For other nodes, each given by its position here. Nothing is known of one at −1."""
        is_old = (places >= 0)[:, None]
        in_bulk = {}
        if self.in_bulk:
            in_bulk = {new: self.in_bulk[old] for new, old in enumerate(places.tolist()) if old in self.in_bulk}
        return replace(self, yes=self.yes[places] & is_old, said_by=self.said_by[places] * is_old, in_bulk=in_bulk)

    def of_labels(self, columns: Ints) -> "Labels":
        """Only these labels, in this order."""
        said_by = self.said_by
        if said_by.shape[1] > 1:
            said_by = said_by[:, columns] if len(columns) else np.zeros((self.n_nodes, 1), np.uint8)
        names = [self.names[column] for column in columns]
        return replace(self, names=names, yes=self.yes[:, columns], said_by=said_by, is_list=self.is_list[columns])

    def with_more(self, names: Sequence[str]) -> "Labels":
        """With further labels at the end, which settled nodes lack. Beside lists alone, they are lists too."""
        if not names:
            return self
        lacking = self._ordinary_said_by.min(axis=1) if not self.are_all_lists else np.zeros(self.n_nodes, np.uint8)
        said_by = np.hstack([self.origins, np.repeat(lacking[:, None], len(names), axis=1)])
        yes = np.pad(self.yes, ((0, 0), (0, len(names))))
        is_list = np.append(self.is_list, [self.are_all_lists] * len(names))
        return Labels([*self.names, *names], yes, said_by, is_list, self.in_bulk)

    def as_lists(self) -> "Labels":
        """Every label as a list. In complete labels, a label that was merely not given is then not known."""
        is_unsaid = ~self.yes & ~self.is_list & (self.origins == Origin.GIVEN) & (not self.has_gaps)
        said_by = self.origins * ~is_unsaid if self.names else self.said_by
        return replace(self, said_by=said_by, is_list=np.ones_like(self.is_list))

    def with_other_classes_refused(self) -> "Labels":
        """If enough nodes show that the labels are classes, a node that has one lacks the others."""
        if not (self.has_gaps and self.are_classes and self.settled.sum() >= ENOUGH_FOR_CLASSES):
            return self
        implied = self.origin * self.yes.any(axis=1)
        return replace(self, said_by=np.where(self.is_answered, self.origins, implied[:, None]))

    def following(self, parents: Pairs) -> "Labels":
        """With what the parents imply: a yes holds for the ancestors, and a no for the descendants."""
        if not parents:
            return self
        yes = raise_parents(self.yes, parents)
        if self.said_by.shape[1] == 1:
            return replace(self, yes=yes)
        from_yes = raise_parents(self.origins * self.yes, parents)
        from_no = raise_children(self.origins * ~yes, parents)
        is_own = self.is_answered & (yes == self.yes)
        return replace(self, yes=yes, said_by=np.where(is_own, self.origins, np.where(yes, from_yes, from_no)))
