"""A part of a graph, laid out for drawing."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr
from mlviz.graph.layout import layout
from mlviz.graph.links import from_links, link_ends


@dataclass(frozen=True)
class Subgraph:
    nodes: Ints
    """Their numbers in the whole graph, ascending."""
    adjacency: Sparse
    positions: Floats
    is_upright: bool = True
    """False if the positions mean nothing, so that the picture may be turned to fit."""

    @classmethod
    def of(cls, graph: Sparse, nodes: Ints | None = None, coordinates: Floats | None = None) -> "Subgraph":
        nodes = np.arange(graph.shape[0]) if nodes is None else np.unique(nodes)
        adjacency = as_csr(graph[nodes][:, nodes])
        if coordinates is None:
            return cls(nodes, adjacency, layout(adjacency), is_upright=False)
        return cls(nodes, adjacency, layout(adjacency, coordinates[nodes]))

    @property
    def links(self) -> tuple[Ints, Ints]:
        """Each link's ends, as places in `nodes`."""
        return link_ends(self.adjacency)

    @property
    def spacing(self) -> float:
        """How close nodes come to each other, leaving out the closest few."""
        gaps, _ = KDTree(self.positions).query(self.positions, k=[2])
        return float(np.quantile(np.minimum(gaps, 0.4), 0.2)) if len(gaps) else 0.4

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
