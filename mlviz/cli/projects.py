"""The commands that are about projects."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from mlviz import io
from mlviz.cli.commands import OneMethod
from mlviz.cli.terminal import print_table, progress_bar, say
from mlviz.core.dataset import Dataset
from mlviz.evaluation.settings import Settings
from mlviz.prediction import hand_over as handing
from mlviz.prediction.predict import DEFAULT_METHOD
from mlviz.projects.project import Project, names_project
from mlviz.projects.shelf import Shelf


def hand_over(
    data: Dataset,
    settings: Settings,
    reading: Mapping[str, Any],
    out: Annotated[Path, typer.Option("--out", "--output", "-o", help="A .csv or .xlsx file.")],
    method: OneMethod = DEFAULT_METHOD,
) -> None:
    write = handing.writer_for(out)
    with progress_bar():
        table = handing.hand_over(Project.open(reading["source"]) if names_project(reading) else data, method, settings)
    io.write_whole(out, write(table))
    say(f"Wrote {out}: {handing.status_counts(table)}.")


def projects() -> None:
    shelf = Shelf.usual()
    if rows := [(shelf.name(key), f"/predict?project={key}", str(shelf.path(key))) for key in shelf.all_keys()]:
        print_table(pd.DataFrame(rows, columns=["Name", "Address", "File"]))
    say(f"{shelf.folder} holds {shelf.used / 1e6:,.1f} of at most {shelf.capacity / 1e6:,g} MB.")
