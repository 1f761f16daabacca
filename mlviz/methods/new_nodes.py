"""Nodes that were not there when a method learned, and what a method needs to score them without learning again."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr
from mlviz.core.dataset import Dataset
from mlviz.core.links import Links
from mlviz.core.more_nodes import part_of
from mlviz.core.parameters import Setup
from mlviz.io.exports.network_columns import links_of
from mlviz.methods.explanation import Explanation

Learned: TypeAlias = Mapping[str, np.ndarray]
"""Arrays of numbers by name. A model's file holds them beside the data."""


@dataclass(frozen=True)
class NewLinks:
    """An entry for each end that a link has at a new node."""

    node: Ints
    other: Ints
    """The position of an old node. New ones follow the last of those."""
    type: Ints
    weight: Floats
    is_incoming: Bools
    """False for all links if they have no direction."""

    @classmethod
    def of(cls, links: Links, as_new: Ints, as_other: Ints) -> "NewLinks":
        """The two arrays give each of the links' nodes its position in that role, or −1."""
        both_ways = cls(
            as_new[np.concatenate([links.source, links.target])],
            as_other[np.concatenate([links.target, links.source])],
            np.tile(links.type, 2),
            np.tile(links.weight, 2),
            np.repeat([False, links.directed], len(links)),
        )
        return both_ways.where((both_ways.node >= 0) & (both_ways.other >= 0))

    @classmethod
    def none(cls) -> "NewLinks":
        places = np.zeros(0, int)
        return cls(places, places, places, np.zeros(0), np.zeros(0, bool))

    def where(self, kept: Bools) -> "NewLinks":
        return NewLinks(**{name: column[kept] for name, column in vars(self).items()})


@dataclass(frozen=True)
class NewNodes:
    """What a `Scorer` is asked about. The *old* nodes are those of the dataset that it learned from."""

    data: Dataset
    """Their ids, cells, features and meaning. The features are the same as the old nodes'."""
    n_old: int
    links: NewLinks
    so_far: Floats | None = None
    """If links among new nodes count: the scores, in the round before, of the new nodes that `links` leads to."""

    @classmethod
    def within(cls, data: Dataset, nodes: Ints, old: Ints) -> "NewNodes":
        """Some ascending nodes of a dataset, as they look to a method that has learned from the `old` ones."""
        links = NewLinks.none()
        if data.is_network:
            links = NewLinks.of(links_of(data), _places(nodes, data.n_nodes), _places(old, data.n_nodes))
        return cls(part_of(data, nodes, data.name), len(old), links)

    def __len__(self) -> int:
        return self.data.n_nodes

    def between(self, start: int, stop: int) -> "NewNodes":
        """A run of them."""
        if (start, stop) == (0, len(self)):
            return self
        links = self.links.where((self.links.node >= start) & (self.links.node < stop))
        data = part_of(self.data, np.arange(start, stop), self.data.name)
        return replace(self, data=data, links=replace(links, node=links.node - start))

    @property
    def features(self) -> Sparse:
        """New nodes × features, with no columns if there are none."""
        return as_csr((len(self), 0)) if self.data.features is None else self.data.features

    def matrix(self, values: Floats | Bools) -> Sparse:
        """New nodes × the nodes that they hear, with the sum of `values` over each pair's links."""
        shape = len(self), self.n_old + (0 if self.so_far is None else len(self.so_far))
        return as_csr(sparse.coo_array((values, (self.links.node, self.links.other)), shape))

    def adjacency(self, type_weights: Floats | None = None, direction: str = "both") -> Sparse:
        """`matrix` as in a merged network: types add up, the heavier direction counts, and negative links go."""
        links = self.links
        weights = links.weight.clip(0) * (1 if type_weights is None else type_weights[links.type])
        outgoing = self.matrix(weights * ~links.is_incoming)
        if direction == "outgoing" or (direction == "both" and not links.is_incoming.any()):
            return outgoing
        incoming = self.matrix(weights * links.is_incoming)
        return incoming if direction == "incoming" else as_csr(outgoing.maximum(incoming))

    def heard(self, of_old: Floats) -> Floats:
        """Scores for the columns of `matrix`, given those of the old nodes."""
        return of_old if self.so_far is None else np.vstack([of_old, self.so_far])

    def to_old(self) -> "NewNodes":
        """Without the links among themselves."""
        return replace(self, links=self.links.where(self.links.other < self.n_old), so_far=None)


class Scorer(ABC):
    """A method after it has learned. A node's scores must not depend on the other new nodes."""

    nodes_per_call = 10_000
    """So many at most are given to `scores` at once."""

    def __init__(self, setup: Setup, learned: Learned) -> None:
        self.setup = setup
        self.learned = learned

    @abstractmethod
    def scores(self, new: NewNodes) -> Floats:
        """New nodes × labels, none of them negative. A row of zeros is unreached."""

    def explain(self, new: NewNodes) -> Explanation | None:
        """Why a single new node got its scores. Other nodes are given as columns of `new.matrix`."""
        return None


def coarse(values: Floats, bits: int = 6) -> Floats:
    """In half precision with so many binary digits, which a model's file can compress. Tiny values stay above 0."""
    fractions, exponents = np.frexp(values)
    rounded = np.ldexp(np.round(fractions * 2**bits), exponents - bits)
    return np.where(values > 0, np.maximum(rounded, np.finfo(np.float16).smallest_subnormal), rounded).astype(
        np.float16
    )


def _places(nodes: Ints, n_nodes: int) -> Ints:
    places = np.full(n_nodes, -1)
    places[nodes] = np.arange(len(nodes))
    return places
