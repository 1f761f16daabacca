"""Which known nodes a prediction goes back to, and by which way."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.graph.link_similarity import link_weights

MOST_STEPS = 10


@dataclass(frozen=True)
class Origins:
    nodes: Ints
    """Known nodes, the most influential first."""
    shares: Floats
    """Of the random walks from the node that meet a known node, the share that meets this one first."""
    paths: list[list[int]]
    """For each, a shortest way there from the node that passes no other known node."""


def origins(graph: Sparse, known: Bools, node: int, count: int = 12) -> Origins:
    """Follow the links backward, as the votes came. For wvRN, the shares are how its scores divide up."""
    onward = ~known
    onward[node] = True
    weights = link_weights(graph)
    weights.data = weights.data * np.repeat(onward, np.diff(graph.indptr))
    weights = weights.copy()
    weights.eliminate_zeros()

    walking, arrived = np.zeros(len(known)), np.zeros(len(known))
    walking[node] = 1
    for _ in range(MOST_STEPS):
        walking = walking @ weights
        arrived += walking * ~onward
    met = np.flatnonzero(arrived)
    nodes = met[np.argsort(-arrived[met], kind="stable")[:count]]

    _, previous = breadth_first_order(weights, node)
    paths = [[int(origin)] for origin in nodes]
    for path in paths:
        while path[0] != node:
            path.insert(0, int(previous[path[0]]))
    return Origins(nodes, arrived[nodes] / (arrived.sum() or 1), paths)
