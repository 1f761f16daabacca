"""A part of a graph, laid out for drawing."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr, digest
from mlviz.graph.layout import layout, on_map
from mlviz.graph.links import from_links, link_ends


@dataclass(frozen=True)
class Subgraph:
    nodes: Ints
    """Their numbers in the whole graph, ascending."""
    adjacency: Sparse
    positions: Floats
    is_upright: bool = True
    """False if the positions mean nothing, so that the picture may be turned to fit."""
    is_on_map: bool = False

    @classmethod
    def of(cls, graph: Sparse, nodes: Ints | None = None, coordinates: Floats | None = None) -> "Subgraph":
        nodes = np.arange(graph.shape[0]) if nodes is None else np.unique(nodes)
        adjacency = as_csr(graph[nodes][:, nodes])
        if coordinates is None:
            return cls(nodes, adjacency, layout(adjacency), is_upright=False)
        return cls(nodes, adjacency, layout(adjacency, coordinates[nodes]))

    @classmethod
    def on_earth(cls, graph: Sparse, nodes: Ints, degrees: Floats) -> "Subgraph":
        """With every node exactly at its longitude and latitude."""
        return cls(nodes, as_csr(graph[nodes][:, nodes]), on_map(degrees[nodes]), is_on_map=True)

    @cached_property
    def cache_key(self) -> str:
        return digest(self.nodes, self.adjacency, self.positions)

    @property
    def links(self) -> tuple[Ints, Ints]:
        """Each link's ends, as places in `nodes`."""
        return link_ends(self.adjacency)

    @property
    def spacing(self) -> float:
        """How close nodes come to each other, leaving out the closest few."""
        gaps, _ = KDTree(self.positions).query(self.positions[:: 1 + len(self.nodes) // 5000], k=[2])
        return float(np.quantile(np.clip(gaps, 1e-5, 0.4), 0.2)) if len(gaps) else 0.4

    def keeping_links(self, kept: Bools) -> "Subgraph":
        first, second = self.links
        return replace(self, adjacency=from_links(first[kept], second[kept], len(self.nodes)))

    def place(self, node: int | None) -> int | None:
        """Where a node of the whole graph is in `nodes`, if it is drawn."""
        places = np.flatnonzero(self.nodes == node)
        return int(places[0]) if len(places) else None

    def link_numbers(self, graph: Sparse) -> Ints:
        """Each drawn link's place among the whole graph's links."""
        n_nodes = np.int64(graph.shape[0])
        (all_first, all_second), (first, second) = link_ends(graph), self.links
        return np.searchsorted(all_first * n_nodes + all_second, self.nodes[first] * n_nodes + self.nodes[second])
