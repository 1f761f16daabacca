"""Start the dashboard."""

import os
import sys
from typing import Annotated

import typer

from mlviz.core.locations import APP_FOLDER

Port = Annotated[int | None, typer.Option(min=1, max=65535, help="The port; 8501 or the next free one by default.")]
Address = Annotated[str | None, typer.Option(help="Where to listen; 0.0.0.0 lets a classroom's machines connect.")]
Browser = Annotated[bool, typer.Option(help="Whether to open a browser.")]


def serve(port: Port = None, address: Address = None, browser: Browser = True) -> None:
    """Open the dashboard."""
    options = {"port": port, "address": address, "headless": None if browser else "true"}
    flags = [f"--server.{name}={value}" for name, value in options.items() if value]
    command = [sys.executable, "-m", "streamlit", "run", str(APP_FOLDER / "app.py"), *flags]
    os.execv(sys.executable, command)
