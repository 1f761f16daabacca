"""What the graph player draws. scene.d.ts describes it as the browser gets it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlviz.core.arrays import Bools, Floats
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.display import label_lists
from mlviz.core.wording import counted
from mlviz.datasets.builtin import coastlines
from mlviz.figures.frames import Frame, fingerprints
from mlviz.figures.palette import Palette
from mlviz.figures.wire import Bulk
from mlviz.graph.layout import on_map
from mlviz.graph.links import degrees
from mlviz.graph.subgraph import Subgraph


@dataclass(frozen=True)
class Panel:
    """One picture. Several stand side by side and play in step."""

    title: str
    frames: Sequence[Frame | None]
    """By step. None stands for one that is yet to be computed."""
    has_ended: bool = True
    known: Bools | None = None
    """Which drawn nodes are known, if not the scene's."""

    @classmethod
    def of(cls, title: str, scores: Floats) -> "Panel":
        """Of steps × nodes × palette entries."""
        return cls(title, [Frame.of(step) for step in scores])

    def at(self, step: int | None) -> Frame | None:
        """The frame that the player shows at a step, or with None at the end: the latest up to it, else the first."""
        until = self.frames[: None if step is None else step + 1]
        return next(filter(None, [*reversed(until), *self.frames]), None)


@dataclass(frozen=True)
class Scene:
    data: Dataset
    """Gives the nodes their names and true labels."""
    subgraph: Subgraph
    palette: Palette
    panels: Sequence[Panel]
    known: Bools | None = None
    strong_links: Bools | None = None
    entry_noun: str = "label"
    sketch: Mapping[str, Any] | None = None
    """The Sandbox's drawing, which the player lets the viewer edit."""
    selected: Bools | None = None
    """The drawn nodes that Explore's selection singles out."""
    caption: str = ""
    """What the colors are. A figure says it."""
    map: Mapping[str, Any] | None = None
    """What only Explore's map has, as `MapDetails` in scene.d.ts."""

    @property
    def last_step(self) -> int:
        return max(0, *(len(panel.frames) - 1 for panel in self.panels))

    def step_for(self, step: int | None) -> int | None:
        """`step`, or None if the picture has reached its end by then."""
        has_ended = all(panel.has_ended for panel in self.panels)
        return None if step is None or (has_ended and step >= self.last_step) else step

    def message(self, **options: Any) -> dict[str, Any]:
        palette = self.palette
        entries = [
            {
                "index": entry,
                "name": palette.names[entry],
                "color": palette.own_colors.get(entry),
                "mark": palette.marks[entry],
                "inLegend": entry in palette.in_legend,
            }
            for entry in palette.order
        ]
        panels = [
            {
                "title": panel.title,
                "frames": [each and each.message() for each in panel.frames],
                "hasEnded": panel.has_ended,
                "known": panel.known,
            }
            for panel in self.panels
        ]
        usual = f"Colors show {self.entry_noun}s." if self.known is None else predicted_from(self.data.known)
        titles = " and ".join(panel.title for panel in self.panels if panel.title)
        return {
            "title": f"{self.data.name}: {titles}" if titles else self.data.name,
            "caption": self.caption or usual,
            "selected": self.selected,
            "map": self.map,
            "atlas": _atlas(self.data, self.subgraph),
            "entries": entries,
            "noun": self.entry_noun,
            "panels": panels,
            "known": self.known,
            "strongLinks": self.strong_links,
            "sketch": self.sketch,
            **options,
        }


def predicted_from(known: Bools) -> str:
    """The caption of a picture of predictions. `known` is over the whole network."""
    return f"Colors show predictions, not the data. They were made from {counted(known.sum(), 'known node')} (squares)."


@cached
def _atlas(data: Dataset, subgraph: Subgraph) -> dict[str, Any]:
    """What no parameter changes. It is cached, and so it is sent only once."""
    nodes, labels = subgraph.nodes, data.labels[subgraph.nodes]
    _, examples, truth_of = np.unique(fingerprints(labels, np.uint64), return_index=True, return_inverse=True)
    land = coastlines(data) if subgraph.is_on_map else []
    return {
        "layout": subgraph.cache_key,
        "nodes": nodes.astype(np.int32),
        "positions": subgraph.positions.astype(np.float32),
        "links": np.column_stack(subgraph.links).astype(np.int32),
        "ranking": np.argsort(-degrees(subgraph.adjacency), kind="stable").astype(np.int32),
        "names": Bulk([data.names[node] for node in nodes.tolist()]),
        "truths": Bulk(label_lists(data, labels[examples])),
        "truthOf": truth_of.astype(np.int32),
        "hasTruth": data.known[nodes],
        "land": Bulk([on_map(outline).round(4).tolist() for outline in land]),
        "spacing": subgraph.spacing,
        "upright": subgraph.is_upright,
        "total": data.n_nodes,
    }
