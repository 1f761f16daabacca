"""A small graph drawn by hand, and its spelling in a link."""

import struct
from base64 import b32decode, b32encode
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np

from mlviz.core.arrays import Bools
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.graph.links import from_links

LABELS = ("A", "B", "C")
MOST_NODES = 40
GRID = 100  # positions are whole numbers from -GRID to GRID, which keeps links short
DAMAGED = "The graph in this link is damaged, perhaps cut short."

_MARK = "g"
_NODE, _LINK = struct.Struct("bbBB"), struct.Struct("BB")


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
            raise DataError(DAMAGED)
        return cls(tuple((x, y, bits, hidden if bits else 0) for x, y, bits, hidden in sketch.nodes), sketch.links)

    @classmethod
    def of_rows(cls, text: str) -> "Sketch":
        """Read the nodes' rows of numbers and then the links', as in `0.0.1.0_40.0.2.0~0.1`."""
        if text.endswith("_"):
            raise DataError(DAMAGED)
        return cls.of(*([row.split(".") for row in part.split("_") if row] for part in text.split("~", 1)))

    @classmethod
    def parse(cls, text: str) -> "Sketch":
        """Read what `str` gives."""
        code = text.removeprefix(_MARK)
        try:
            content = b32decode(code + "=" * (-len(code) % 8), casefold=True)[:-4]
            first_link = 1 + content[0] * _NODE.size
            sketch = cls.of(_NODE.iter_unpack(content[1:first_link]), _LINK.iter_unpack(content[first_link:]))
        except (ValueError, IndexError, struct.error):
            raise DataError(DAMAGED) from None
        if str(sketch) != text:
            raise DataError(DAMAGED)
        return sketch

    def __str__(self) -> str:
        """Only letters and digits, at which no chat program ends a link, and with a checksum in case one does."""
        rows = (*(_NODE.pack(*node) for node in self.nodes), *(_LINK.pack(*link) for link in self.links))
        content = bytes([len(self.nodes)]) + b"".join(rows)
        return _MARK + b32encode(content + crc32(content).to_bytes(4)).decode().rstrip("=").lower()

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
    # Two edge clusters give the four hidden nodes on the right their label. With one cluster, they take the bridge's.
    "Bridge": Sketch.of_rows(
        "0.0.1.0_-33.38.1.1_-66.-30.1.0_-33.-38.1.1_-66.45.1.0_-94.8.1.1_90.-48.2.1_48.10.2.1_84.5.2.1"
        "_32.52.2.0_38.-45.2.1~0.1_0.3_0.7_0.9_0.10_1.3_1.4_2.3_2.4_2.5_4.5_6.8_6.10_7.8_7.9_7.10_8.10"
    ),
    "Chain": Sketch.of_rows("-90.0.1.0_-54.25.0.0_-18.0.0.0_18.25.0.0_54.0.0.0_90.25.2.0~0.1_1.2_2.3_3.4_4.5"),
    "Star": Sketch.of_rows("0.0.0.0_0.55.1.0_55.20.1.0_35.-45.2.0_-35.-45.6.0_-55.20.0.0~0.1_0.2_0.3_0.4_0.5"),
    "Empty": Sketch((), ()),
}
