"""The links as the relational methods use them: with a weight for each type, and in the chosen direction."""

import numpy as np

from mlviz.core.arrays import Floats, Sparse, as_csr
from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Parameter, Parameters, Setup, steps
from mlviz.graph.link_similarity import LINK_SIMILARITY, link_weights
from mlviz.methods import inputs


def _types(data: Dataset) -> tuple[str, ...]:
    return data.links.type_names if data.links and len(data.links.type_names) > 1 else ()


TYPE_WEIGHT = Parameter(
    "weight",
    "Weight of",
    1.0,
    "What a vote counts along a link of this type; 0 leaves these links out.",
    stops=steps(0, 2, 0.1),
    one_for_each=_types,
)
DIRECTION = Parameter(
    "direction",
    "Direction",
    "both",
    "A node hears the nodes that it links to (outgoing), those that link to it (incoming), or both.",
    choices=("both", "outgoing", "incoming"),
    choice_titles={"both": "Both", "outgoing": "Outgoing", "incoming": "Incoming"},
    applies=lambda setup: bool(setup.data.links and setup.data.links.directed),
)
LINK_PARAMETERS: Parameters = (TYPE_WEIGHT, DIRECTION)
PARAMETERS: Parameters = (*LINK_PARAMETERS, *inputs.GRAPH_PARAMETERS)


def heard_graph(setup: Setup, counting: bool = False) -> Sparse:
    """Nodes × their voters. With `counting`, a link of average weight counts once."""
    graph, shares = inputs.counting_graph(setup) if counting else inputs.graph(setup), _shares(setup)
    return graph if shares is None else as_csr(graph.multiply(shares))


def vote_weights(setup: Setup) -> Sparse:
    return link_weights(inputs.graph(setup), setup[LINK_SIMILARITY], _shares(setup))


def type_weights(setup: Setup) -> Floats:
    """What a vote counts along each type of link."""
    return np.array([setup[each] for each in TYPE_WEIGHT.members(setup.data)] or [1.0])


def direction(setup: Setup) -> str:
    return setup[DIRECTION] if setup.data.links and setup.data.links.directed else "both"


def _shares(setup: Setup) -> Sparse | None:
    """What each link of the merged network is multiplied by, unless it is 1 for all."""
    links, weights, way = setup.data.links, type_weights(setup), direction(setup)
    if not links or (way == "both" and (weights == 1).all()):
        return None
    outgoing = links.matrix(links.weight.clip(0) * weights[links.type])
    heard = outgoing.T if way == "incoming" else outgoing
    if way == "both":
        heard = outgoing.maximum(outgoing.T)
    return as_csr(heard.multiply(_reciprocals(setup)))


@cached_on(labels=False)
def _reciprocals(setup: Setup) -> Sparse:
    assert setup.data.links
    return setup.data.links.merged().power(-1)
