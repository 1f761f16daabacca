"""Start the dashboard."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from mlviz.cli.terminal import say
from mlviz.core.dataset import Dataset
from mlviz.core.locations import APP_FOLDER
from mlviz.datasets.loading import is_name
from mlviz.methods.registry import PLUGIN_FILES, PLUGINS_VARIABLE, register
from mlviz.projects.project import names_project
from mlviz.projects.shelf import SERVED_VARIABLE, Shelf

LOCAL_ADDRESSES = None, "127.0.0.1", "localhost", "::1"

Port = Annotated[int | None, typer.Option(min=1, max=65535, help="The port; 8501 or the next free one by default.")]
Address = Annotated[str | None, typer.Option(help="Where to listen; 0.0.0.0 lets a classroom's machines connect.")]
Browser = Annotated[bool, typer.Option(help="Whether to open a browser.")]
Plugins = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="A Python file with methods of your own. It is run.")
]


def load_plugins(files: list[Path] | None) -> None:
    for file in files or ():
        register(file)


def serve(
    port: Port = None,
    address: Address = None,
    browser: Browser = True,
    plugin: Plugins = None,
    data: Dataset | None = None,
    reading: Mapping[str, Any] | None = None,
) -> None:
    """Open the dashboard, on a project or a data file if one is named."""
    if data and reading:
        _offer(data, reading, is_shared=(address or os.environ.get("STREAMLIT_SERVER_ADDRESS")) not in LOCAL_ADDRESSES)
    load_plugins(plugin)  # here too, so that a faulty file is reported where it was named
    if PLUGIN_FILES:
        os.environ[PLUGINS_VARIABLE] = os.pathsep.join(dict.fromkeys(map(str, PLUGIN_FILES.values())))
    # Streamlit's own default is headless wherever Linux has no display, though BROWSER may name a way to open one.
    os.environ.setdefault("STREAMLIT_SERVER_HEADLESS", "false")
    options = {"port": port, "address": address, "headless": None if browser else "true"}
    flags = [f"--server.{name}={value}" for name, value in options.items() if value]
    command = [sys.executable, "-m", "streamlit", "run", str(APP_FOLDER / "app.py"), *flags]
    os.execv(sys.executable, command)


def _offer(data: Dataset, reading: Mapping[str, Any], is_shared: bool) -> None:
    """A project is edited where it is, and a data file gets one. Only a local server opens it without its key."""
    if len(reading) == 1 and is_name(reading["source"]):
        os.environ[SERVED_VARIABLE] = reading["source"]
        return
    shelf = Shelf.usual()
    key = shelf.link(Path(reading["source"])) if names_project(reading) else shelf.add_once(data, reading)
    say(f"Edits are saved in {shelf.path(key)}.")
    say(f"Add /predict?project={key} to the URL below. That address is the key to the project.")
    if not is_shared:
        os.environ[SERVED_VARIABLE] = key
