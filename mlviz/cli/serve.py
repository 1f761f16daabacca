"""Start the dashboard."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from mlviz.core.locations import APP_FOLDER
from mlviz.methods.registry import PLUGIN_FILES, PLUGINS_VARIABLE, register

Port = Annotated[int | None, typer.Option(min=1, max=65535, help="The port; 8501 or the next free one by default.")]
Address = Annotated[str | None, typer.Option(help="Where to listen; 0.0.0.0 lets a classroom's machines connect.")]
Browser = Annotated[bool, typer.Option(help="Whether to open a browser.")]
Plugins = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="A Python file with methods of your own. It is run.")
]


def load_plugins(files: list[Path] | None) -> None:
    for file in files or ():
        register(file)


def serve(port: Port = None, address: Address = None, browser: Browser = True, plugin: Plugins = None) -> None:
    """Open the dashboard."""
    load_plugins(plugin)  # here too, so that a faulty file is reported where it was named
    if PLUGIN_FILES:
        os.environ[PLUGINS_VARIABLE] = os.pathsep.join(dict.fromkeys(map(str, PLUGIN_FILES.values())))
    # Streamlit's own default is headless wherever Linux has no display, though BROWSER may name a way to open one.
    os.environ.setdefault("STREAMLIT_SERVER_HEADLESS", "false")
    options = {"port": port, "address": address, "headless": None if browser else "true"}
    flags = [f"--server.{name}={value}" for name, value in options.items() if value]
    command = [sys.executable, "-m", "streamlit", "run", str(APP_FOLDER / "app.py"), *flags]
    os.execv(sys.executable, command)
