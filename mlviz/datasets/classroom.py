"""Tiny made-up datasets, each built to show one thing."""

from dataclasses import dataclass

import numpy as np

from mlviz.arrays import Floats, Ints
from mlviz.dataset import Dataset
from mlviz.graph.links import from_links
from mlviz.graph.nearest import nearest_rows
from mlviz.methods.an import AdaptiveNeighborhood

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


@dataclass(frozen=True)
class TwoLines:
    """Noisy points on y = 5 and y = 6, after the AN paper's Figure 1, and a query on the lower line."""

    points: Floats
    is_lower: Ints
    query: Floats
    weights: Floats
    """AN's weight on each point, before scaling."""
    nearest: Ints

    @classmethod
    def at(cls, x: float, lam: float, k: int = 2) -> "TwoLines":
        along = [-4.6, -1.9, 1.9, 4.6, *np.linspace(-4.9, 4.9, 8)]
        is_lower = np.repeat([1, 0], [4, 8])
        noise = np.random.default_rng(0).normal(scale=0.03, size=(len(along), 2))
        points, query = np.column_stack([along, 6.0 - is_lower]) + noise, np.array([x, 5.0])
        model = AdaptiveNeighborhood(lam=lam, scaling="unit").fit(_lifted(points), np.eye(2)[is_lower])
        weights = model.neighborhoods(_lifted(query[None])).toarray()[0]
        return cls(points, is_lower, query, weights, nearest_rows(points, query[None], k)[0][0])

    @property
    def an_share(self) -> float:
        """The share of AN's weight that lies on the query's own line."""
        return float(self.weights @ self.is_lower / (self.weights.sum() or 1))

    @property
    def nearest_share(self) -> float:
        return float(self.is_lower[self.nearest].mean())


def _lifted(points: Floats) -> Floats:
    """A constant third coordinate makes each line a plane through the origin, which is what AN finds.

    On bare x and y, AN would take the upper line for every query, as it needs less weight.
    """
    return np.column_stack([points - [0, 5.5], np.full(len(points), 4.0)])
