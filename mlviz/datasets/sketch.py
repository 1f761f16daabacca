"""A small graph drawn by hand, and its spelling in a link."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlviz.core.arrays import Bools
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.graph.links import from_links

LABELS = ("A", "B", "C")
MOST_NODES = 40
GRID = 100  # positions are whole numbers from -GRID to GRID, which keeps links short


@dataclass(frozen=True)
class Sketch:
    nodes: tuple[tuple[int, ...], ...]
    """Each is x, y, its labels as bits, and 1 if they are hidden from the methods."""
    links: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, nodes: Any, links: Any) -> "Sketch":
        """Check rows that came from a browser."""
        try:
            sketch = cls(*(tuple(tuple(map(int, row)) for row in rows) for rows in (nodes, links)))
            is_valid = (
                len(sketch.nodes) <= MOST_NODES
                and all(
                    max(abs(x), abs(y)) <= GRID and 0 <= bits < 2 ** len(LABELS) and hidden in (0, 1)
                    for x, y, bits, hidden in sketch.nodes
                )
                and all(0 <= first < second < len(sketch.nodes) for first, second in sketch.links)
                and len(set(sketch.links)) == len(sketch.links)
            )
        except (TypeError, ValueError):
            is_valid = False
        if not is_valid:
            raise DataError("The graph in this link is damaged, perhaps cut short.")
        return sketch

    @classmethod
    def parse(cls, text: str) -> "Sketch":
        nodes, _, links = text.partition("~")
        return cls.of(*([row.split(".") for row in part.split("_") if row] for part in (nodes, links)))

    def __str__(self) -> str:
        return "~".join("_".join(".".join(map(str, row)) for row in rows) for rows in (self.nodes, self.links))

    def dataset(self) -> Dataset:
        nodes, (first, second) = (
            np.array(self.nodes, int).reshape(-1, 4),
            np.array(self.links, int).reshape(-1, 2).T,
        )
        labels = (nodes[:, [2]] >> np.arange(len(LABELS))) & 1 > 0
        return Dataset(
            name="sandbox",
            node_ids=[str(number) for number in range(1, len(nodes) + 1)],
            label_names=list(LABELS),
            labels=labels,
            known=labels.any(axis=1),
            adjacency=from_links(first, second, len(nodes)),
            coordinates=nodes[:, :2] / GRID,
        )

    @property
    def shown(self) -> Bools:
        """The nodes whose labels the methods are told."""
        return np.array([bits and not hidden for _, _, bits, hidden in self.nodes], bool)


EXAMPLES = {
    "Bridge": Sketch.parse(
        "0.0.3.0_40.45.1.1_52.0.1.1_40.-45.1.1_92.0.1.0_-40.45.2.1_-52.0.2.1_-40.-45.2.1_-92.0.2.0"
        "~0.1_0.2_0.3_1.2_2.3_1.4_3.4_0.5_0.6_0.7_5.6_6.7_5.8_7.8"
    ),
    "Chain": Sketch.parse("-90.0.1.0_-54.25.0.0_-18.0.0.0_18.25.0.0_54.0.0.0_90.25.2.0~0.1_1.2_2.3_3.4_4.5"),
    "Star": Sketch.parse("0.0.0.0_0.55.1.0_55.20.1.0_35.-45.2.0_-35.-45.6.0_-55.20.0.0~0.1_0.2_0.3_0.4_0.5"),
    "Empty": Sketch((), ()),
}
