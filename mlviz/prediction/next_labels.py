"""Which unknown nodes to label next."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from mlviz.arrays import Bools, Floats, Ints
from mlviz.methods import inputs
from mlviz.parameters import Setup


@dataclass(frozen=True)
class Suggestions:
    """Unknown nodes, the most useful first, with the reasons for each."""

    nodes: Ints
    uncertainty: Floats
    """From 0, where the node's labels are certain, to 1."""
    reach: Floats
    """About how many unknown nodes its labels would inform, itself included."""
    unreached: Bools
    """Whether it lies in a component without a known node."""


def suggest(setup: Setup, probabilities: Floats, count: int) -> Suggestions:
    graph, known = inputs.graph(setup), setup.data.known
    uncertainty = 1 - probabilities.max(axis=1, initial=0).clip(0, 1)
    reach = 1 + graph.sign() @ ~known
    unknown = np.flatnonzero(~known)
    nodes = unknown[np.argsort(-(uncertainty * reach)[unknown], kind="stable")[:count]]
    _, components = connected_components(graph, directed=False)
    return Suggestions(
        nodes, uncertainty[nodes], reach[nodes], ~np.isin(components[nodes], components[known])
    )
