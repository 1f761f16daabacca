"""The flags that `mlviz` takes without a command. Declaring them imports none of the library."""

from pathlib import Path
from typing import Annotated

import typer

import mlviz

Port = Annotated[int | None, typer.Option(min=1, max=65535, help="The port; 8501 or the next free one by default.")]
Address = Annotated[str | None, typer.Option(help="Where to listen; 0.0.0.0 lets a classroom's machines connect.")]
Hosts = Annotated[
    list[str] | None,
    typer.Option(
        "--allow-host", metavar="NAME", help="Also answer to this name, as behind a proxy; * matches any text."
    ),
]
Browser = Annotated[bool, typer.Option(help="Whether to open a browser.")]
Plugins = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="A Python file with methods of your own. It is run.")
]


def load_plugins(files: list[Path] | None) -> None:
    for file in files or ():
        mlviz.register(file)
