"""Tiny made-up datasets, each built to show one thing."""

import numpy as np

from mlviz.core.dataset import Dataset
from mlviz.graph.links import from_links

HEAVY = 30.0


def seesaw_and_chain() -> Dataset:
    """Two graphs in which unknown nodes are tied heavily to each other and lightly to a known node.

    In the seesaw, two pairs hear opposite labels first and then swap them. In the chain, node 5 hears
    orange first, but its heavy links lead to blue.
    """
    names = ["orange 1", "1", "2", "3", "4", "blue 1", "orange 2", "5", "6", "7", "blue 2"]
    light = [(0, 1), (0, 2), (3, 5), (4, 5), (6, 7)]
    heavy = [(1, 3), (1, 4), (2, 3), (2, 4), (7, 8), (8, 9), (9, 10)]
    first, second = np.array(light + heavy).T
    known = np.array([not name.isdigit() for name in names])
    seesaw = [(-2, 0.6), (-0.7, 1.1), (-0.7, 0.1), (0.7, 1.1), (0.7, 0.1), (2, 0.6)]
    return Dataset(
        name="seesaw and chain",
        node_ids=names,
        label_names=["blue", "orange"],
        labels=np.array([[name.startswith("blue"), name.startswith("orange")] for name in names]),
        known=known,
        adjacency=from_links(first, second, len(names), np.repeat([1, HEAVY], [len(light), len(heavy)])),
        coordinates=np.array([*seesaw, *((x, -0.8) for x in range(-2, 3))]),
    )
