"""What the links say of each node: how many it has, its PageRank, and the size of its component."""

from dataclasses import replace

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Floats, Sparse
from mlviz.core.cache import cached
from mlviz.core.links import Links
from mlviz.explore.columns import Numbers
from mlviz.graph.links import degrees
from mlviz.graph.profile import components

LINKS = "links"
PAGERANK = "PageRank"
COMPONENT = "component size"
DAMPING = 0.85
MOST_ROUNDS = 100
TOLERANCE = 1e-7  # the sum of all changes in a round
DIGITS = 4


@cached
def of_types(links: Links, types: tuple[str, ...]) -> Links:
    """The links of these types, or all if none is given."""
    return links.where(np.isin(links.type_names, types)[links.type]) if types else links


def linked_pairs(links: Links) -> Sparse:
    """Which nodes are linked at all, in either direction and with either sign."""
    return replace(links, weight=abs(links.weight)).merged()


def network_columns(graph: Sparse, links: Links | None) -> list[Numbers]:
    """`graph` has the linked pairs. With a table of `links`, each of its rows counts, as in the file."""
    if links is None:
        counts = degrees(graph)
        ranks = pagerank(graph)
    else:
        counts = np.bincount(np.concatenate([links.source, links.target]), minlength=links.n_nodes)
        ranks = pagerank(links.matrix(links.weight.clip(0)))
    columns = [Numbers(LINKS, counts.astype(float)), Numbers(PAGERANK, _rounded(ranks))]
    if (component := components(graph)).any():
        columns.append(Numbers(COMPONENT, np.bincount(component)[component].astype(float)))
    return columns


def pagerank(weights: Sparse) -> Floats:
    """Of sources × targets. From a node without outgoing links, the walk goes on anywhere (Page et al., 1999).

    scikit-network's differs from the usual one at such nodes, and networkx's needs a graph of Python objects.
    """
    n_nodes = weights.shape[0]
    outgoing = weights.sum(axis=1)
    shares = np.divide(DAMPING, outgoing, out=np.zeros(n_nodes), where=outgoing > 0)
    ranks = np.full(n_nodes, 1 / max(n_nodes, 1))
    for _ in progress.tracked(range(MOST_ROUNDS), MOST_ROUNDS, "Computing PageRank"):
        before = ranks
        ranks = (before * shares) @ weights
        ranks += (1 - ranks.sum()) / max(n_nodes, 1)
        if np.abs(ranks - before).sum() < TOLERANCE:
            break
    return ranks


def _rounded(positive: Floats) -> Floats:
    """To `DIGITS` significant digits."""
    scale = 10.0 ** (DIGITS - 1 - np.floor(np.log10(positive)))
    return np.rint(positive * scale) / scale
