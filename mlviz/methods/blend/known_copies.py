"""The last step: a node with known copies moves toward their labels, as far as known copies agree with each other.

The stack never sees a copy of a node that it judges, so its probabilities hold for nodes that have none.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Floats, Ints
from mlviz.methods.blend.source import Known

USUAL_AGREEMENT, COPIES_OF_PRIOR = 0.5, 3
MOST_AGREEMENT = 0.98


@dataclass(frozen=True)
class KnownCopies:
    groups: Ints
    """For each node, as from `copy_groups`."""
    known: Known
    agreement: float
    """The share of what the stack gets wrong about a node that its copies get right."""

    @classmethod
    def of(cls, groups: Ints, known: Known, held_out_error: float) -> "KnownCopies":
        """`held_out_error` is the mean squared error of the stack's probabilities."""
        shared = np.flatnonzero(np.bincount(groups[known.nodes]) > 1)
        sums, counts = _sums(groups, known, shared)
        scatter = (sums - sums**2 / counts.clip(1)).sum()
        n_spare = (counts - 1).clip(0).sum()
        measured = 1 - scatter / max(n_spare * held_out_error, 1e-9)
        n_copies = n_spare / known.labels.shape[1]
        agreement = (n_copies * measured + COPIES_OF_PRIOR * USUAL_AGREEMENT) / (n_copies + COPIES_OF_PRIOR)
        return cls(groups, known, float(np.clip(agreement, 0, MOST_AGREEMENT)))

    def nodes(self) -> Ints:
        """Those that have a copy, and whose group has a known node."""
        has_copy = np.bincount(self.groups)[self.groups] > 1
        return np.flatnonzero(has_copy & np.isin(self.groups, self.groups[self.known.nodes]))

    def applied(self, nodes: Ints, probabilities: Floats) -> Floats:
        """The probabilities of these nodes, after their copies have spoken."""
        distinct, places = np.unique(self.groups[nodes], return_inverse=True)
        sums, counts = (each[places] for each in _sums(self.groups, self.known, distinct))
        return probabilities + self._weight(counts) * (sums - counts * probabilities)

    def parts(self, node: int, probabilities: Floats) -> tuple[Ints, Floats]:
        """A node's known copies, and what each adds to its `probabilities` from the stack."""
        rows = np.flatnonzero(self.groups[self.known.nodes] == self.groups[node])
        is_answered = self.known.is_answered[rows]
        changes = (self.known.labels[rows] - probabilities) * is_answered
        return self.known.nodes[rows], self._weight(is_answered.sum(axis=0)) * changes

    def _weight(self, counts: np.ndarray) -> Floats:
        """Of each of so many copies, as in a model with random effects."""
        return self.agreement / (1 + (counts - 1) * self.agreement)


def _sums(groups: Ints, known: Known, wanted: Ints) -> tuple[Floats, Floats]:
    """For each of the ascending `wanted` groups and each label: how many known nodes have it, and have an answer."""
    rows = np.flatnonzero(np.isin(groups[known.nodes], wanted))
    places = np.searchsorted(wanted, groups[known.nodes[rows]])
    gather = sparse.csr_array(
        (np.ones(len(rows), np.float32), (places, np.arange(len(rows)))), (len(wanted), len(rows))
    )
    sums = gather @ known.labels[rows]
    return sums, np.broadcast_to(gather @ known.is_answered[rows], sums.shape)
