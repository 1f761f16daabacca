"""The nodes inside an outline that was drawn on a picture."""

import re

import numpy as np

from mlviz.core.arrays import Bools
from mlviz.core.cache import cached
from mlviz.graph.subgraph import Subgraph

UNITS = 10_000
OUTLINE = re.compile(r"\w{6}(_-?[0-9]{1,7}_-?[0-9]{1,7}){3,64}")
"""The layout's name and the corners, as region.js writes them."""


@cached
def inside(outline: str | None, subgraph: Subgraph) -> Bools | None:
    """For each drawn node. None if there is no outline, or it was drawn on another layout."""
    if not (outline and OUTLINE.fullmatch(outline) and subgraph.cache_key.startswith(outline[:6])):
        return None
    corners, (x, y) = np.array(outline.split("_")[1:], int).reshape(-1, 2) / UNITS, subgraph.positions.T
    is_inside = np.zeros(len(subgraph.nodes), bool)
    # A point is inside if a ray from it to the right crosses the outline an odd number of times.
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        level = np.flatnonzero((y0 > y) != (y1 > y))
        is_inside[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0 or 1)
    return is_inside
