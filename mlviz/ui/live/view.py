"""What the viewer has chosen in a picture. The picture, its tables and panels, and its downloads are made from it.

The page's address is the only copy. There a node or a label stands by its id, so that a pick never passes to another.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from mlviz.core.arrays import Ints
from mlviz.core.dataset import Dataset
from mlviz.explore.lasso import OUTLINE, inside
from mlviz.figures.frames import BROKEN, MENDED, RIGHT
from mlviz.figures.scene import Scene
from mlviz.graph.subgraph import Subgraph
from mlviz.ui.live import old_links
from mlviz.ui.shared.state import Session, session

MISTAKES, DISPUTES = "mistakes", "disputes"
CHANGE_FILTERS = {"changes": (MENDED, BROKEN), "mended": (MENDED,), "broken": (BROKEN,)}
MOST_EXPANDED = 30
ID_MARK = "id-"
_CAMERA = re.compile(r"\w{6}(_-?[0-9.e-]{1,16}){3}")


@dataclass(frozen=True)
class View:
    """Nodes are numbered as in the whole network. The player has the same fields, in scene.d.ts."""

    node: int | None = None
    step: int | None = None
    """None follows the last step."""
    focus: int | None = None
    """The one palette entry to show."""
    judge: bool = False
    """Whether to color by right and wrong."""
    only: str | None = None
    """MISTAKES, DISPUTES or one of CHANGE_FILTERS."""
    region: str | None = None
    """What was lassoed, as region.js writes it: the layout's name, and the corners."""
    expanded: tuple[int, ...] = ()
    """The nodes whose neighbors were asked for."""
    camera: str | None = None
    """The layout's name, the zoom and the center. None shows all, or goes to the picked node."""


@dataclass(frozen=True)
class ViewState:
    """The view of the picture called `key`, read from and written to the address. Any thread may use it."""

    key: str
    data: Dataset
    entry_ids: Sequence[str] | None = None
    """An id for each entry of the palette, unless those are the data's labels. An empty one cannot be picked."""
    usual_node: int | None = None
    """The node that is marked while none is picked."""
    owner: Session = field(default_factory=session)

    @property
    def view(self) -> View:
        """Whatever is malformed, or names something that is gone, is left out."""
        text = {part: self.owner.view.get(f"{self.key}_{part}", "") for part in vars(View())}
        return View(
            node=next(iter(places_of(text["node"], self.data.node_ids)), self.usual_node),
            step=int(text["step"]) if re.fullmatch("[0-9]{1,9}", text["step"]) else None,
            focus=next(iter(places_of(text["focus"], self._entries)), None),
            judge=bool(text["judge"]),
            only=text["only"] if text["only"] in (MISTAKES, DISPUTES, *CHANGE_FILTERS) else None,
            region=text["region"] if OUTLINE.fullmatch(text["region"]) else None,
            expanded=places_of(text["expanded"], self.data.node_ids),
            camera=text["camera"] if _CAMERA.fullmatch(text["camera"]) else None,
        )

    def change(self, **parts: Any) -> None:
        """Change some parts. Picks whose target is gone leave the address too, so that they do not come back."""
        view = replace(self.view, **parts)
        texts = vars(view) | {
            "node": ids_text([view.node], self.data.node_ids),
            "focus": ids_text([view.focus], self._entries),
            "expanded": ids_text(view.expanded[-MOST_EXPANDED:], self.data.node_ids),
            "judge": view.judge or None,
        }
        for part, text in texts.items():
            self.owner.remember(f"{self.key}_{part}", text, default="")

    def fit_to(self, subgraph: Subgraph) -> None:
        """A lasso goes with the layout that it was drawn on."""
        if (region := self.view.region) and not subgraph.cache_key.startswith(region.partition("_")[0]):
            self.change(region=None)

    @property
    def _entries(self) -> Sequence[str]:
        return self.data.label_names if self.entry_ids is None else self.entry_ids


def ids_text(places: Iterable[int | None], ids: Sequence[str]) -> str:
    """Some of the things that have these `ids`, as the address names them."""
    return ",".join(ID_MARK + quote(ids[each], safe=" ") for each in places if each is not None and each < len(ids))


def places_of(text: str, ids: Sequence[str]) -> tuple[int, ...]:
    """The places in `ids` of those things in an `ids_text` that exist."""
    places = []
    for word in filter(None, text.split(",")[-MOST_EXPANDED:]):
        if not word.startswith(ID_MARK):
            places += old_links.place(word, len(ids))
            continue
        with suppress(ValueError):
            places.append(ids.index(unquote(word.removeprefix(ID_MARK))))
    return tuple(place for place in places if ids[place])


def remember_node(name: str, node: int | None, data: Dataset) -> None:
    """For a node that is chosen outside a picture."""
    session().remember(name, ids_text([node], data.node_ids), default="")


def remembered_node(name: str, data: Dataset) -> int | None:
    return next(iter(places_of(session().view.get(name, ""), data.node_ids)), None)


def selection(view: View, scene: Scene, step: int | None) -> Ints:
    """The nodes that the picture does not fade at a step. frames.js has the picture's side of the rule."""
    subgraph, frames = scene.subgraph, [frame for panel in scene.panels if (frame := panel.at(step))]
    is_chosen = np.ones(len(subgraph.nodes), bool)
    for mask in (inside(view.region, subgraph), scene.selected):
        is_chosen &= True if mask is None else mask
    verdicts = [frame.verdicts for frame in frames if frame.verdicts is not None]
    if view.only == MISTAKES and verdicts:
        is_chosen &= np.max(verdicts, axis=0) > RIGHT
    if view.only == DISPUTES and len(frames) > 1:
        is_chosen &= frames[0].answers != frames[1].answers
    changes = [frame.changes for frame in frames if frame.changes is not None]
    if view.only in CHANGE_FILTERS and changes:
        is_chosen &= np.isin(changes, CHANGE_FILTERS[view.only]).any(axis=0)
    if view.expanded and len(subgraph.nodes) == scene.data.n_nodes:
        is_chosen &= np.isin(subgraph.nodes, [*view.expanded, *subgraph.adjacency[list(view.expanded)].indices])
    return subgraph.nodes[is_chosen]
