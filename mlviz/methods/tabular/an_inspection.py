"""One row's adaptive neighborhood, opened up for display."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlviz.core.arrays import Floats, Ints, normalize_rows
from mlviz.core.cache import cached_on
from mlviz.core.parameters import Setup
from mlviz.graph.nearest import nearest_rows
from mlviz.methods import inputs
from mlviz.methods.tabular import an

MOST_SIZED_ROWS = 2000


@dataclass(frozen=True)
class Neighborhood:
    neighbors: Ints
    """Known nodes, the heaviest or nearest first."""
    values: Floats
    """Their weights, which sum to 1, or their distances."""


def adaptive_neighbors(setup: Setup, node: int) -> Neighborhood:
    weights = an.fitted(setup).neighborhoods(inputs.row_features(setup)[[node]])
    order = np.argsort(-weights.data, kind="stable")
    return Neighborhood(np.flatnonzero(setup.data.known)[weights.indices[order]], normalize_rows(weights.data[order]))


def nearest_neighbors(setup: Setup, node: int) -> Neighborhood:
    rows, known = inputs.row_features(setup), np.flatnonzero(setup.data.known)
    places, distances = nearest_rows(rows[known], rows[[node]], setup[inputs.K])
    return Neighborhood(known[places[0]], distances[0])


def weight_path(setup: Setup, node: int, lams: Sequence[float]) -> tuple[Ints, Floats]:
    """The known nodes that have weight at any λ, heaviest first, and λ values × their unscaled weights."""
    path = np.vstack([each.toarray() for each in an.fitted(setup).path(inputs.row_features(setup)[[node]], lams)])
    totals = path.sum(axis=0)
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    return np.flatnonzero(setup.data.known)[order], path[:, order]


@cached_on(*an.AdaptiveNeighborhood.parameters)
def neighborhood_sizes(setup: Setup) -> Ints:
    """Of the unknown nodes, or of an even sample of them."""
    unknown = np.flatnonzero(setup.data.unknown)
    rows = unknown[:: -(-len(unknown) // MOST_SIZED_ROWS)]
    return np.diff(an.fitted(setup).neighborhoods(inputs.row_features(setup)[rows]).indptr)
