"""Tiny made-up datasets, each built to show one thing."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Ints
from mlviz.core.dataset import Dataset
from mlviz.datasets.generator import generate
from mlviz.graph.links import from_links

HEAVY = 30.0
TRADES = "farm", "mill", "bakery"
DEALINGS = "meets with", "sells to"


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


def firms_with_link_types() -> Dataset:
    """Firms that meet their own trade, and sell to the next."""
    data = generate(n_nodes=120, n_labels=3, overlap=0, homophily=0.95, degree=8, n_types=2)
    assert data.links
    return replace(_as_firms(data), links=replace(data.links, type_names=DEALINGS))


def firms_linked_by(mixing: Ints) -> Dataset:
    """Firms whose links all follow a matrix of trades × trades."""
    return _as_firms(generate(n_nodes=120, n_labels=3, overlap=0, homophily=1, degree=6, mixing=mixing.tolist()))


def _as_firms(data: Dataset) -> Dataset:
    answers = replace(data.answers, names=list(TRADES))
    return replace(data, name="Firms", answers=answers, features=None, feature_names=[])


def two_circles(n_crossing: int) -> Dataset:
    """Two groups of six, with up to four links between them. Two nodes in each use only the other group's word."""
    inside = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (0, 5), (0, 2), (3, 5)]
    crossing = [(0, 6), (5, 11), (1, 7), (4, 10)]
    first, second = np.array([*inside, *(np.array(inside) + 6), *crossing[:n_crossing]]).T
    left = np.array([(-0.25, 0.15), (-0.6, 0.45), (-1, 0.2), (-1, -0.2), (-0.6, -0.45), (-0.25, -0.15)])
    is_right = np.arange(12) >= 6
    says_vote = is_right ^ np.isin(np.arange(12), [1, 4, 8, 11])
    return Dataset(
        name="Two groups",
        node_ids=[str(number) for number in range(1, 13)],
        label_names=["sports", "politics"],
        labels=np.column_stack([~is_right, is_right]),
        known=np.ones(12, bool),
        adjacency=from_links(first, second, 12),
        features=sparse.csr_array(np.column_stack([~says_vote, says_vote]).astype(float)),
        feature_names=["goal", "vote"],
        coordinates=np.vstack([left, left * [-1, 1]]),
    )
