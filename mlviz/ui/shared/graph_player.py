"""The graph player as a Streamlit component, and the parts of a page that follow it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.figures import player
from mlviz.figures.scene import Scene
from mlviz.figures.wire import Bulk
from mlviz.ui.live.channel import channel
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.widgets import download


def mount_player(state: ViewState, height: str, on_sketch: Callable[[Any], None] | None = None) -> None:
    """A player of whatever the channel has under the state's key. `height` is CSS."""

    def on_action(action: dict[str, Any]) -> None:
        if "view" in action:
            state.change(**action["view"])
        elif on_sketch:
            on_sketch(action["sketch"])

    data = {"token": channel().token, "key": state.key, "view": vars(state.view), "height": height}
    markup = player.FOLDER / "player.js"
    mount("graph_player.js", True, markup, key=f"{state.key}_player", data=data, on_action=on_action)


def show_player(
    state: ViewState, scene: Scene, height: int = 560, on_sketch: Callable[[Any], None] | None = None, **options: Any
) -> None:
    channel().publish({state.key: scene.message(**options)})
    mount_player(state, f"clamp(380px, 100vh - 200px, {height}px)", on_sketch)


def directory(scene: Scene) -> Bulk | None:
    """The names of all nodes, for the search of a sample that grows by the node that is found."""
    return _names(scene.data) if len(scene.subgraph.nodes) < scene.data.n_nodes else None


@cached
def _names(data: Dataset) -> Bulk:
    return Bulk(data.names)


def mount_stepped(state: ViewState, topic: str) -> None:
    """HTML that follows the player's step. The channel has a version for each step under `topic`, or one for all."""
    mount("follower.js", False, key=topic, data={"token": channel().token, "topic": topic, "player": state.key})


def show_stepped(state: ViewState, topic: str, versions: Sequence[str]) -> None:
    channel().publish({topic: list(versions)})
    mount_stepped(state, topic)


@contextmanager
def following(state: ViewState, name: str, *parts: str) -> Iterator[None]:
    """A container for what is made from these `parts` of the view. It fades while the player or a slider is ahead."""
    view, moved_at = state.view, state.owner.moved_at
    with st.container(key=f"following_{name}"):
        yield
        data = {"player": state.key, "view": {part: getattr(view, part) for part in parts}, "movedAt": moved_at}
        with st.container(key=f"unseen_{name}"):
            mount("follower.js", False, key=f"{name}_follower", data=data)


def offline_download(state: ViewState, scene: Callable[[], Scene], title: str, noun: str = "run") -> None:
    def page() -> bytes:
        return player.offline_page(scene(), title, vars(state.view))

    help = "One file that opens on this view, in any browser, offline."
    download(f"Download this {noun} as HTML", page, f"mlviz-{noun}.html", help)
