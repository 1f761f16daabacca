"""The graph player's browser code, and a page that carries it and a scene for use offline."""

import base64
import html
from importlib.resources import files

from mlviz.figures.scene import Scene, View, encode


def _text(*names: str) -> str:
    return "\n".join((files(__name__) / name).read_text("utf-8") for name in names)


HTML = _text("player.html")
CSS = _text("player.css")
# One script, since there is no build step and a component cannot import its neighbors.
SCRIPT = _text("scene.js", "paint.js", "player.js", "editor.js")


def offline_page(scene: Scene, title: str) -> bytes:
    """One HTML file that plays the scene without a server or a network."""
    payload = base64.b64encode(encode(scene, View(), autoplay=True)).decode()
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{html.escape(title)}</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ margin: 0 24px; font-family: system-ui, sans-serif; }}
h1 {{ font-size: 18px; line-height: 24px; }}
.player {{ height: calc(100vh - 70px); }}
{CSS}
</style>
<h1>{html.escape(title)}</h1>
{HTML}
<script type="module">
{SCRIPT}
const bytes = Uint8Array.from(atob("{payload}"), (letter) => letter.charCodeAt(0));
new Player(document.querySelector(".player")).show(decodeScene(bytes));
</script>
</html>
""".encode()
