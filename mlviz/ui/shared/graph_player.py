"""The graph player as a Streamlit component."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mlviz.figures import player
from mlviz.figures.scene import Scene, View, encode
from mlviz.ui.shared.state import remember, remembered_number, session

# This runs again on new data, so the player lives on its element and keeps its zoom and step.
_MOUNT = """
export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".player");
  const scene = decodeScene(data);
  const player = (root.player ??= new Player(root));
  player.onView = (view) => setTriggerValue("view", view);
  if (scene.sketch) {
    player.editor ??= new Editor(player, scene);
    player.editor.onSketch = (sketch) => setTriggerValue("sketch", sketch);
    if (!player.editor.receive(scene)) return;
  }
  player.show(scene);
}
"""


def current_view(key: str) -> View:
    """What the viewer chose in the player called `key`."""
    node, step, focus = (remembered_number(f"{key}_{name}", below=1e9) for name in ("node", "step", "focus"))
    return View(node, step, focus, judge=f"{key}_judge" in session().view)


def show_player(
    key: str,
    scene: Scene,
    height: int = 560,
    view: View | None = None,
    on_sketch: Callable[[Any], None] | None = None,
    **options: Any,
) -> None:
    name = f"{key}_player"

    def on_view() -> None:
        if chosen := st.session_state[name].get("view"):
            for choice in ("node", "step", "focus"):
                remember(f"{key}_{choice}", chosen.get(choice))
            remember(f"{key}_judge", chosen.get("judge") or None)

    def on_sketch_change() -> None:
        if on_sketch and (sketch := st.session_state[name].get("sketch")):
            on_sketch(sketch)

    component = st.components.v2.component("mlviz_player", html=player.HTML, css=player.CSS, js=player.SCRIPT + _MOUNT)
    payload = encode(scene, view or current_view(key), height=height, **options)
    component(key=name, data=payload, on_view_change=on_view, on_sketch_change=on_sketch_change)


def offline_download(scene: Scene, title: str) -> None:
    st.download_button(
        "Download this run as HTML",
        lambda: player.offline_page(scene, title),
        "mlviz-run.html",
        "text/html",
        help="One file that plays this run in any browser, offline.",
        icon=":material/download:",
    )
