"""Which source drove a node's probabilities."""

from dataclasses import dataclass
from functools import cache
from itertools import permutations

import numpy as np

from mlviz.core.arrays import Floats
from mlviz.core.parameters import Setup
from mlviz.methods.blend.evidence import ATTRIBUTES, NEIGHBORS, PLACE
from mlviz.methods.blend.model import fitted

CO_OCCURRENCE = -1
# What each source is called on a network, and on a table.
NAMES = {
    NEIGHBORS: ("Neighbors' labels", "Similar rows' labels"),
    PLACE: ("Place in the network", "Place among the rows"),
    ATTRIBUTES: ("Attributes", "Features"),
    CO_OCCURRENCE: ("Labels that go together", "Labels that go together"),
}


@dataclass(frozen=True)
class Sources:
    """Why one node got its probabilities: `parts` is sources × labels, and its columns add up to them."""

    names: tuple[str, ...]
    parts: Floats


def sources(setup: Setup, node: int) -> Sources:
    """Split an unknown node's probabilities among the sources.

    The first part is what Blend gives a node of this degree when every source is silent.
    The others may be negative. Each is an exact Shapley value: the change in probability when that source
    is heard, averaged over all orders of hearing them.
    """
    model = fitted(setup)
    signals, origins = model.evidence.signals[:, [node]], model.evidence.sources
    players = [*np.unique(origins).tolist(), CO_OCCURRENCE]

    @cache
    def probabilities(heard: frozenset[int]) -> Floats:
        audible = signals * np.isin(origins, list(heard))[:, None, None]
        return model.stack.probabilities(audible, model.log_degrees[[node]], CO_OCCURRENCE in heard)[0]

    def gain(player: int, order: tuple[int, ...]) -> Floats:
        before = frozenset(order[: order.index(player)])
        return probabilities(before | {player}) - probabilities(before)

    values = np.array(
        [np.mean([gain(player, order) for order in permutations(players)], axis=0) for player in players], float
    )
    # The remainder is the silent model's answer, and takes up single precision's rounding.
    silent = model.probabilities[node] - values.sum(axis=0)
    names = (NAMES[player][not setup.data.is_network] for player in players)
    return Sources(("Before any evidence", *names), np.vstack([silent, values]))
