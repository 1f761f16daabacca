"""A relational classifier: how a node's scores follow from its neighbors'. Inference decides when it is asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.parallel import map_ranges
from mlviz.methods.explanation import Line, Sheet, Terms

WORK_PER_TASK = 600_000  # multiplications


class Voter(ABC):
    """`beliefs` is nodes × labels throughout, with a row of zeros for a node that has nothing to say yet."""

    normalizes = False
    """Whether relaxation scales each blend to sum to 1."""

    def __init__(self, weights: Sparse) -> None:
        self.weights = weights

    def at_step(self, beliefs: Floats, number: int) -> "Voter":
        """The voter of one step, for a classifier that learns from the beliefs before it."""
        return self

    @abstractmethod
    def vote(self, beliefs: Floats, rows: Ints) -> Floats:
        """Rows × labels."""

    @abstractmethod
    def sheets(self, beliefs: Floats, node: int) -> list[Sheet]:
        """The arithmetic of one node's vote."""

    def parts(self, beliefs: Floats, node: int) -> Floats | None:
        """One node's vote as neighbors × labels, where it is a sum over them."""
        return None

    def relax(self, known: Bools, before: Floats, after: Floats, beta: float) -> None:
        """Fill the unknown rows of `after` with β × the vote + (1 − β) × `before`."""
        rows = np.flatnonzero(~known)
        after[rows] = beta * self.vote(before, rows) + (1 - beta) * before[rows]

    def over_nodes(self, update: Callable[[int, int], None], n_labels: int) -> None:
        """Call `update(start, stop)` on threads, for ranges that cover all nodes."""
        n_nodes = self.weights.shape[0]
        work = max((self.weights.nnz + 4 * n_nodes) * n_labels, 1)
        map_ranges(update, n_nodes, max(n_nodes // 32, n_nodes * WORK_PER_TASK // work, 1))

    def neighbor_sheet(self, text: str, beliefs: Floats, node: int, total: str = "Sum V") -> Sheet:
        """Each neighbor's weighted beliefs, and their sum."""
        links = self.weights[[node]]
        heard = links.data[:, None] * beliefs[links.indices]
        terms = Terms("neighbors", heard, links.indices, notes=links.data)
        return Sheet(text, "Vote of", [terms, Line(total, heard.sum(axis=0), strong=True)], "weight w")
