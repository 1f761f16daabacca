"""The nodes inside a lassoed region."""

import re

import numpy as np

from mlviz.core.arrays import Ints
from mlviz.core.cache import cached
from mlviz.graph.subgraph import Subgraph

UNITS = 10_000
_REGION = re.compile(r"(\w{6})((?:_-?[0-9]{1,7}_-?[0-9]{1,7}){3,64})")


@cached
def nodes_in(region: str | None, subgraph: Subgraph) -> Ints | None:
    """None if there is no region, or it was drawn on another layout. region.js writes the text."""
    found = _REGION.fullmatch(region or "")
    if not found or not subgraph.cache_key.startswith(found[1]):
        return None
    corners = np.array(found[2].split("_")[1:], int).reshape(-1, 2) / UNITS
    (x, y), is_inside = subgraph.positions.T, np.zeros(len(subgraph.nodes), bool)
    # A point is inside if a ray from it to the right crosses the outline an odd number of times.
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        level = np.flatnonzero((y0 > y) != (y1 > y))
        is_inside[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0 or 1)
    return subgraph.nodes[is_inside]
