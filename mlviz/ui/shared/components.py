"""Small pieces of browser code, as Streamlit components."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from mlviz.figures.scripts import bundled
from mlviz.ui.live import actions


@cache
def _beside(suffix: str, *scripts: Path | None) -> str | None:
    files = (script.with_suffix(suffix) for script in scripts if script)
    return "".join(file.read_text("utf-8") for file in files if file.exists()) or None


def mount(
    script: str | Path,
    isolated: bool = True,
    markup: Path | None = None,
    on_action: Callable[[Any], None] | None = None,
    **arguments: Any,
) -> Any:
    """Run a script, named by its path or from this folder, with the HTML and CSS files named like it and `markup`.

    `on_action` is called before the next run, once for each value that the script gives to its `Outbox`.
    """
    if on_action:
        arguments["data"] = arguments["data"] | {"actions": actions.acknowledgment(arguments["key"])}
        arguments["on_actions_change"] = actions.receiver(arguments["key"], on_action)
    file = Path(__file__).parent / script
    parts = {"html": _beside(".html", markup, file), "css": _beside(".css", markup, file), "js": bundled(file)}
    return st.components.v2.component(f"mlviz_{file.stem}", isolate_styles=isolated, **parts)(**arguments)
