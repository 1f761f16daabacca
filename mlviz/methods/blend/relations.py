"""A network's links by *relation*, which is one type, direction and sign. Nothing here depends on labels.

A *group* is one node's neighbors by one relation, such as an author's papers. Members of a group are compared through
the group's sum, so time and memory grow with the links and not with the pairs.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from sklearn.preprocessing import normalize

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr
from mlviz.core.dataset import Dataset
from mlviz.core.links import UNTYPED, Links
from mlviz.graph.links import degrees, neighbors, with_slot_values
from mlviz.methods.scaling import tf_idf

MOST_COUNTED = 64  # relations, the commonest first
MOST_COUNTED_AROUND = 16


@dataclass(frozen=True)
class Relation:
    type: str
    direction: str
    """outgoing, incoming, or empty."""
    sign: int

    def phrase(self, other: str) -> str:
        """As in "depends on libgtk", or "gimp depends on it"."""
        verb = self.type if self.type != UNTYPED else "links to" if self.direction else "linked with"
        return (f"{other} {verb} it" if self.direction == "incoming" else f"{verb} {other}") + self._remark()

    def reversed(self) -> "Relation":
        """The same link, seen from its other end."""
        return replace(self, direction={"outgoing": "incoming", "incoming": "outgoing"}.get(self.direction, ""))

    def __str__(self) -> str:
        return self.type + self._remark(self.direction)

    def _remark(self, *words: str) -> str:
        text = ", ".join(filter(None, [*words, "negative" * (self.sign < 0)]))
        return text and f" ({text})"


@dataclass(frozen=True)
class Groups:
    relations: list[Relation]
    members: Sparse
    """Groups × nodes: the sizes of the links' weights, which are 1 on average in each relation."""
    owner: Ints
    relation: Ints
    is_predicted: Bools

    @classmethod
    def of(cls, data: Dataset) -> "Groups":
        links = data.links or Links.of_matrix(data.adjacency)
        owners, others = np.r_[links.source, links.target], np.r_[links.target, links.source]
        shape = len(links.type_names), 2, 2
        parts = np.tile(links.type, 2), np.repeat([0, links.directed], len(links)), np.tile(links.weight < 0, 2)
        codes = np.ravel_multi_index(parts, shape)
        counts = np.bincount(codes)
        by_size = np.argsort(-counts, kind="stable")
        keys, groups = np.unique(np.argsort(by_size)[codes] * data.n_nodes + owners, return_inverse=True)
        sizes = np.tile(abs(links.weight), 2)
        sizes *= counts[codes] / np.bincount(codes, sizes)[codes]
        members = as_csr(sparse.coo_array((sizes, (groups, others)), (len(keys), data.n_nodes))).astype(np.float32)
        directions = ("outgoing", "incoming") if links.directed else ("",)
        found = zip(*np.unravel_index(by_size[: np.count_nonzero(counts)], shape), strict=True)
        relations = [
            Relation(links.type_names[code], directions[way], -1 if minus else 1) for code, way, minus in found
        ]
        return cls(relations, members, keys % data.n_nodes, keys // data.n_nodes, data.is_predicted)

    def by_owner(self, values: Floats) -> Sparse:
        """Nodes × groups, with each group's value in its owner's row."""
        places = self.owner, np.arange(len(self.owner))
        return as_csr(sparse.coo_array((values, places), self.members.shape[::-1])).astype(np.float32)

    @property
    def signs(self) -> Floats:
        return np.array([each.sign for each in self.relations], float)

    @property
    def n_counted(self) -> int:
        return min(len(self.relations), MOST_COUNTED)

    @cached_property
    def memberships(self) -> Sparse:
        """Nodes × groups, with rows of unit length in which large groups weigh less."""
        return tf_idf(as_csr(self.members.T)).astype(np.float32)

    @cached_property
    def predicted(self) -> Sparse:
        """`members`, of the kinds that have labels."""
        return as_csr(self.members @ sparse.diags_array(self.is_predicted * 1.0)).astype(np.float32)

    @cached_property
    def squares(self) -> Sparse:
        return self.predicted.power(2)

    @cached_property
    def shares(self) -> Floats:
        """In a group of k, each other member weighs 1 / (k − 1)."""
        others = degrees(self.predicted) - 1
        return (others > 0) / np.maximum(others, 1)

    def paths(self, to_owner: Floats, to_members: Floats) -> LinearOperator:
        """Nodes × nodes: a group's members reach its owner and each other, with these weights for each group."""
        places, to_members = self._places, (to_members * self.shares).astype(np.float32)
        weights = np.where(places.data < 0, to_owner[places.indices], places.data * to_members[places.indices])
        onward = with_slot_values(places, weights.astype(np.float32))
        returns = sparse.diags_array(self.squares.T @ to_members, format="csr")
        return aslinearoperator(onward) @ aslinearoperator(self.predicted) - aslinearoperator(returns)

    @cached_property
    def _places(self) -> Sparse:
        """Nodes × groups: a member's weight, and −1 for the owner, of the kinds that have labels."""
        return self.predicted.T.tocsr() - self.by_owner(self.is_predicted[self.owner] * 1.0)

    @cached_property
    def walks(self) -> list[Sparse]:
        """For each direction, the signed mean over a node's neighbors."""
        signs = {
            direction: self.signs * [each.direction == direction for each in self.relations]
            for direction in sorted({each.direction for each in self.relations})
        }
        return [normalize(self.by_owner(each[self.relation]) @ self.members, "l1") for each in signs.values()]

    @cached_property
    def counts_by_hop(self) -> list[Floats]:
        """Each node's links by relation, in logarithms: their count, whether it has any, and their mean and largest
        weight. Then its neighbors' mean counts in each direction, and the means of those."""
        sizes, shape = degrees(self.members), (len(self.is_predicted), self.n_counted)
        columns = [sizes, sizes > 0]
        if (self.members.data != 1).any():
            columns += [self.members.sum(axis=1) / sizes, self.members.max(axis=1).toarray()]
        own, kept = np.zeros((shape[0], len(columns), shape[1]), np.float32), self.relation < MOST_COUNTED
        own[self.owner[kept], :, self.relation[kept]] = np.log1p(np.column_stack(columns)[kept])
        own -= own[self.is_predicted].mean(axis=0)
        near = [walk @ own[:, 0, :MOST_COUNTED_AROUND] for walk in self.walks]
        return [own.reshape(len(own), -1), np.hstack(near), np.hstack([walk @ x for walk in self.walks for x in near])]

    def tally(self, node: int) -> dict[int, str]:
        """For each counted relation, how many such links a node has."""
        own = np.flatnonzero(self.owner == node)
        counts = np.bincount(self.relation[own], degrees(self.members)[own], len(self.relations))
        return {place: f"{counts[place]:,.0f} × {self.relations[place]}" for place in range(self.n_counted)}

    def shared(self, node: int, others: list[int], names: list[str], only: Relation | None = None) -> dict[int, str]:
        """For those of `others` that are in a group with the node, the smallest one: "p6, also written by ada"."""
        members, found = self.members, {}
        own = members[:, [node]].nonzero()[0]
        for group in own[np.argsort(-degrees(members)[own], kind="stable")].tolist():
            relation = self.relations[self.relation[group]].reversed()
            if only in (None, relation):
                for other in np.intersect1d(neighbors(members, group), others).tolist():
                    found[other] = f"{names[other]}, also {relation.phrase(names[self.owner[group]])}"
        return found

    def phrases(self, node: int, names: list[str], only: Relation | None = None) -> dict[int, str]:
        """For each of a node's neighbors, by any relation or by `only` one, how the two are linked."""
        found: dict[int, list[str]] = {}
        for group in np.flatnonzero(self.owner == node).tolist():
            relation = self.relations[self.relation[group]]
            if only in (None, relation):
                for other in neighbors(self.members, group).tolist():
                    found.setdefault(other, []).append(relation.phrase(names[other]))
        return {other: "; ".join(each) for other, each in found.items()}
