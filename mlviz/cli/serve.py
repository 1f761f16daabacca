"""Start the dashboard."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlviz.cli.server_flags import Address, Browser, Plugins, Port, load_plugins
from mlviz.cli.terminal import say
from mlviz.core.dataset import Dataset
from mlviz.core.locations import APP_FOLDER
from mlviz.datasets.loading import is_name
from mlviz.projects.project import names_project
from mlviz.projects.shelf import SERVED_VARIABLE, Shelf

LOCAL_ADDRESSES = None, "127.0.0.1", "localhost", "::1"


def serve(
    port: Port = None,
    address: Address = None,
    browser: Browser = True,
    plugin: Plugins = None,
    data: Dataset | None = None,
    reading: Mapping[str, Any] | None = None,
) -> None:
    from mlviz.ui.live import internals

    if data and reading:
        _offer(data, reading, is_shared=(address or os.environ.get("STREAMLIT_SERVER_ADDRESS")) not in LOCAL_ADDRESSES)
    load_plugins(plugin)
    # Streamlit's own default is headless wherever Linux has no display, though BROWSER may name a way to open one.
    os.environ.setdefault("STREAMLIT_SERVER_HEADLESS", "false")
    options = {"port": port, "address": address, "headless": None if browser else "true"}
    flags = [f"--server.{name}={value}" for name, value in options.items() if value]
    if address:
        shown = internals.address_on_network() if address in ("0.0.0.0", "::") else address
        flags.append(f"--browser.serverAddress={shown}")
    internals.run_command(["run", str(APP_FOLDER / "app.py"), *flags])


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
