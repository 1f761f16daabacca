"""The graph player's browser code, and a page that carries it and a scene for use offline."""

import base64
import html
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlviz.figures.scene import Scene
from mlviz.figures.scripts import bundled
from mlviz.figures.wire import Packer

FOLDER = Path(__file__).parent
HTML = (FOLDER / "player.html").read_text("utf-8")
CSS = (FOLDER / "player.css").read_text("utf-8")


def offline_page(scene: Scene, title: str, view: Mapping[str, Any] | None = None) -> bytes:
    """One HTML file that plays the scene without a server or a network. It opens on `view`."""
    message = scene.message(autoplay=True)
    packet = base64.b64encode(Packer().pack({"scene": message, "view": view})).decode()
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{html.escape(title)}</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ margin: 0 24px; font-family: system-ui, sans-serif; }}
h1 {{ font-size: 18px; line-height: 24px; }}
#caption {{ min-height: 36px; margin: 6px 0 0; font-size: 13px; line-height: 18px; }}
.player {{ height: calc(100vh - 100px); }}
{CSS}
</style>
<h1>{html.escape(title)}</h1>
{HTML}
<p id="caption">{html.escape(message["caption"])}</p>
<script id="scene" type="text/plain">{packet}</script>
<script type="module">
{bundled(FOLDER / "offline.js")}
</script>
</html>
""".encode()
