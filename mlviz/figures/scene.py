"""What the graph player draws, and the bytes in which it gets it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, digest
from mlviz.figures.palette import OTHER, Palette
from mlviz.graph.subgraph import Subgraph

MOST_CHANNELS = 64  # rarer labels travel as one sum
MOST_SCORES = 6_000_000  # per panel; past this, fewer labels get a channel of their own
NO_VERDICT, RIGHT, PARTLY_RIGHT, WRONG = range(4)


@dataclass(frozen=True)
class Panel:
    """One picture. Several stand side by side and play in step."""

    title: str
    scores: Floats
    """Steps × nodes × palette entries."""
    verdicts: Ints | None = None
    """Steps × nodes."""
    link_entries: Ints | None = None
    """Steps × links: the palette entry that colors each link, or -1."""


@dataclass(frozen=True)
class Scene:
    subgraph: Subgraph
    names: Sequence[str]
    details: Sequence[str]
    """A line about each node, for its tooltip."""
    palette: Palette
    panels: Sequence[Panel]
    known: Bools | None = None
    strong_links: Bools | None = None
    entry_noun: str = "label"


@dataclass(frozen=True)
class View:
    """What the viewer has chosen inside the player."""

    node: int | None = None
    """As numbered in the whole graph."""
    step: int | None = None
    """None follows the last step."""
    focus: int | None = None
    """The one palette entry to show."""
    judge: bool = False
    """Whether to color by right and wrong."""


def verdicts(predicted: Bools, truth: Bools, judged: Bools) -> Ints:
    """Right is the exact label set; partly right has at least one true label."""
    verdict = np.where((predicted == truth).all(-1), RIGHT, np.where((predicted & truth).any(-1), PARTLY_RIGHT, WRONG))
    return np.where(judged, verdict, NO_VERDICT)


def encode(scene: Scene, view: View, **options: Any) -> bytes:
    """A length, a JSON header, then the arrays as 16-bit numbers that the header points into."""
    subgraph, palette = scene.subgraph, scene.palette
    cells = max(panel.scores.shape[0] * panel.scores.shape[1] for panel in scene.panels)
    shown = list(palette.order[: max(min(MOST_CHANNELS, MOST_SCORES // max(cells, 1)), palette.n_colored)])
    if view.focus is not None and view.focus in palette.order and view.focus not in shown:
        shown.append(view.focus)
    rest = [entry for entry in palette.order if entry not in shown]
    channels = [
        {
            "entry": entry,
            "name": palette.names[entry],
            "color": palette.color(entry),
            "mark": palette.marks[entry],
        }
        for entry in shown
    ] + [{"entry": None, "name": f"{len(rest):,} rarer ones", "color": OTHER, "mark": ""}] * bool(rest)
    channel_of = np.full(len(palette.names) + 1, len(shown))
    channel_of[shown] = np.arange(len(shown))

    arrays: list[Ints] = []

    def pack(array: Any) -> list[int]:
        arrays.append(np.asarray(array, "<u2").ravel())
        end = sum(map(len, arrays))
        return [end - len(arrays[-1]), end]

    def pack_panel(panel: Panel) -> dict[str, Any]:
        scores = panel.scores[..., shown]
        if rest:
            scores = np.concatenate([scores, panel.scores[..., rest].sum(-1, keepdims=True)], axis=-1)
        return {
            "title": panel.title,
            "steps": len(scores),
            # Square roots keep the faint scores at the edge of a spreading label.
            "roots": pack(np.ceil(np.sqrt(np.clip(scores, 0, 1)) * 65535)),
            "verdicts": None if panel.verdicts is None else pack(panel.verdicts),
            "linkChannels": None if panel.link_entries is None else pack(channel_of[panel.link_entries]),
        }

    header = {
        "layout": digest(subgraph.nodes, subgraph.positions),
        "nodes": subgraph.nodes.tolist(),
        "positions": subgraph.positions.round(4).tolist(),
        "spacing": subgraph.spacing,
        "upright": subgraph.is_upright,
        "links": pack(np.column_stack(subgraph.links)),
        "strongLinks": None if scene.strong_links is None else pack(scene.strong_links),
        "known": None if scene.known is None else pack(scene.known),
        "names": list(scene.names),
        "details": list(scene.details),
        "channels": channels,
        "colored": min(palette.n_colored, len(shown)),
        "noun": scene.entry_noun,
        "panels": [pack_panel(panel) for panel in scene.panels],
        "view": vars(view),
        **options,
    }
    body = np.concatenate(arrays)
    text = json.dumps({**header, "revision": digest(body)[:16]}).encode()
    return len(text).to_bytes(4, "little") + text + body.tobytes()
