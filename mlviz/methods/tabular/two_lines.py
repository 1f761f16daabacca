"""AN against the nearest neighbors, on the smallest example that tells them apart."""

from dataclasses import dataclass

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.graph.nearest import nearest_rows
from mlviz.methods.tabular.an import AdaptiveNeighborhood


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
