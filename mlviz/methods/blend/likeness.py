"""Blend's descriptions as weights between nodes, from which a node's own answer can be taken out exactly."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from sklearn.preprocessing import normalize

from mlviz.core import progress
from mlviz.core.arrays import Floats, Matrix, Sparse
from mlviz.core.cache import cached_on
from mlviz.core.parallel import one_blas_thread
from mlviz.core.parameters import Setup
from mlviz.graph.links import balanced
from mlviz.methods import inputs
from mlviz.methods.blend.descriptions import PARAMETERS, describe
from mlviz.methods.blend.relations import Groups, Relation
from mlviz.methods.blend.ridge import PENALTY
from mlviz.methods.blend.source import ATTRIBUTES, LINKS, MEANING, NEIGHBORS, PLACE

MOST_RELATIONS = 16


@dataclass(frozen=True)
class Likeness:
    """Nodes × nodes weights `left @ right`, which are never multiplied out."""

    title: str
    left: Matrix
    right: Matrix
    is_ridge: bool = False
    relation: Relation | None = None
    """If it follows only one, which may speak for a label or against it."""

    @cached_property
    def _diagonal(self) -> Floats:
        if self.is_ridge:
            return np.einsum("ij,ji->i", self.left, self.right)
        return np.asarray(self.left.multiply(self.right.T).sum(axis=1)).ravel()

    def of_others(self, answers: Floats) -> Floats:
        """For each node, the weighted sum of the other nodes' answers."""
        sums = self.left @ (self.right @ answers) - self._diagonal * answers
        # A ridge regression that never saw the node predicts this (Allen, 1974).
        return sums / (1 - self._diagonal) if self.is_ridge else sums

    def row(self, node: int) -> Floats:
        """The weights of that sum for one node."""
        weights = self.left[[node]] @ self.right
        weights = np.ravel(weights.toarray() if sparse.issparse(weights) else weights)
        weights[node] = 0
        return weights / (1 - self._diagonal[node]) if self.is_ridge else weights


@cached_on(*PARAMETERS, labels=False)
def likenesses(setup: Setup) -> list[Likeness]:
    with progress.part("Describing the nodes", 0, 1), one_blas_thread():
        described = describe(setup)
        walks = described.walk, balanced_links(setup)
        itself = sparse.eye_array(setup.data.n_nodes, dtype=np.float32, format="csr")
        found = [Likeness(LINKS, walk, itself) for walk in walks]
        found += [Likeness(NEIGHBORS, walk, walk) for walk in walks]
        for rows in described.place:
            found.append(Likeness(NEIGHBORS, rows, rows.T) if sparse.issparse(rows) else ridge(PLACE, rows))
        if attributes := described.attributes:
            found.append(Likeness(ATTRIBUTES, attributes.rows, attributes.rows.T))
            found += [ridge(ATTRIBUTES, attributes.topics.values), ridge(PLACE, attributes.smoothed)]
        if meaning := described.meaning:
            found += [ridge(MEANING, rows) for rows in meaning.rows]
        if described.groups and setup.data.links:
            for relation, walk in _by_relation(described.groups):
                title = f"Links: {relation}"
                found.append(Likeness(title, walk, itself, relation=relation))
                found.append(Likeness(title, walk, normalize(walk.T, "l1"), relation=relation))
    return found


@cached_on(*PARAMETERS, labels=False)
def balanced_links(setup: Setup) -> Sparse:
    return balanced(inputs.counting_graph(setup)).astype(np.float32)


def _by_relation(groups: Groups) -> Iterator[tuple[Relation, Sparse]]:
    """For the commonest relations: the mean over a node's neighbors by it."""
    for place, relation in enumerate(groups.relations[:MOST_RELATIONS]):
        neighbors = groups.by_owner((groups.relation == place).astype(float)) @ groups.members
        yield relation, normalize(neighbors, "l1")


def ridge(title: str, rows: Floats) -> Likeness:
    """The hat matrix of a ridge regression on these rows."""
    progress.checkpoint()
    rows = rows - rows.mean(axis=0)
    factor = linalg.cholesky(rows.T @ rows + PENALTY * np.eye(rows.shape[1]))
    whitened = rows @ linalg.inv(factor).astype(np.float32)
    return Likeness(title, whitened, whitened.T, is_ridge=True)
