"""Start the dashboard."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlviz.cli.server_flags import Address, Browser, Hosts, Plugins, Port, load_plugins
from mlviz.cli.terminal import say
from mlviz.core.dataset import Dataset
from mlviz.core.locations import APP_FOLDER, HOSTS_VARIABLE
from mlviz.datasets.loading import is_name
from mlviz.projects.project import names_project
from mlviz.projects.shelf import DEFAULT_MEGABYTES, SERVED_VARIABLE, Shelf

LOCAL_ADDRESSES = None, "127.0.0.1", "localhost", "::1"


def serve(
    port: Port = None,
    address: Address = None,
    browser: Browser = True,
    plugin: Plugins = None,
    hosts: Hosts = None,
    data: Dataset | None = None,
    reading: Mapping[str, Any] | None = None,
) -> None:
    from mlviz.ui.live import internals

    if hosts:
        os.environ[HOSTS_VARIABLE] = ",".join(hosts)
    if data and reading:
        is_local = (address or os.environ.get("STREAMLIT_SERVER_ADDRESS")) in LOCAL_ADDRESSES
        _offer(data, reading, is_shared=not is_local or bool(os.environ.get(HOSTS_VARIABLE)))
    load_plugins(plugin)
    # Streamlit's own default is headless wherever Linux has no display, though BROWSER may name a way to open one.
    os.environ.setdefault("STREAMLIT_SERVER_HEADLESS", "false")
    options = {"port": port, "address": address, "headless": None if browser else "true"}
    flags = [f"--server.{name}={value}" for name, value in options.items() if value]
    if (megabytes := Shelf.usual().capacity // 10**6) > DEFAULT_MEGABYTES:  # any project that fits can be uploaded
        flags.append(f"--server.maxUploadSize={megabytes}")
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
