"""The graph player as a Streamlit component."""

import re
from collections.abc import Callable
from typing import Any

from mlviz.figures import player
from mlviz.figures.scene import FILTERS, Scene, View
from mlviz.ui.live.channel import channel
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.state import remember, remembered_number, session
from mlviz.ui.shared.widgets import download

MOST_EXPANDED = 30


def current_view(key: str) -> View:
    """What the viewer chose in the player called `key`."""
    node, step, focus = (remembered_number(f"{key}_{name}", below=1e9) for name in ("node", "step", "focus"))
    judge, only, region, expanded = (
        session().view.get(f"{key}_{name}") for name in ("judge", "only", "region", "expanded")
    )
    numbers = tuple(map(int, re.findall("[0-9]{1,9}", expanded or "")[-MOST_EXPANDED:]))
    return View(node, step, focus, judge is not None, only if only in FILTERS else None, region, numbers)


def mount_player(
    key: str, height: str, view: View | None = None, on_sketch: Callable[[Any], None] | None = None
) -> None:
    """A player of whatever the channel has under `key`. `height` is CSS."""

    def on_action(action: dict[str, Any]) -> None:
        for part, value in action.get("view", {}).items():
            if part in vars(View()):
                remember(f"{key}_{part}", None if value is False or value == [] else value)
        if on_sketch and "sketch" in action:
            on_sketch(action["sketch"])

    view = view or current_view(key)
    data = {
        "token": channel().token,
        "key": key,
        "view": vars(view),
        "height": height,
    }
    mount("graph_player.js", True, player.FOLDER / "player.js", on_action, key=f"{key}_player", data=data)


def show_player(
    key: str,
    scene: Scene,
    height: int = 560,
    view: View | None = None,
    on_sketch: Callable[[Any], None] | None = None,
    **options: Any,
) -> None:
    channel().publish({key: scene.message(**options)})
    mount_player(key, f"clamp(380px, 100vh - 200px, {height}px)", view, on_sketch)


def mount_stepped(key: str, player: str) -> None:
    """HTML that follows the player's step. The channel has a version for each under `key`, or one for all."""
    mount("stepped.js", False, key=key, data={"token": channel().token, "key": key, "player": player})


def offline_download(scene: Scene | Callable[[], Scene], title: str) -> None:
    def page() -> bytes:
        return player.offline_page(scene() if callable(scene) else scene, title)

    download(
        "Download this run as HTML", page, "mlviz-run.html", "One file that plays this run in any browser, offline."
    )
