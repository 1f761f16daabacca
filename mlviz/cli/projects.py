"""The commands that are about projects."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from mlviz import io
from mlviz.cli.commands import AsJson, OneMethod
from mlviz.cli.terminal import print_json, print_table, progress_bar, say
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, QuestionWarning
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


def update(
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's .mlviz file.")],
    reading: Mapping[str, Any],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")] = False,
    edits_win: Annotated[
        bool, typer.Option("--keep-edits/--drop-edits", help="What becomes of edits that the new labels contradict.")
    ] = True,
    guess_again: Annotated[bool, typer.Option("--guess-again", help="Forget the project's reading options.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Go back to the data from before the last update.")] = False,
    as_json: AsJson = False,
) -> None:
    opened = Project.open(project)
    if undo:
        if reading or dry_run or not (last := opened.history.last_update):
            raise DataError("--undo needs a project that has been updated, and takes no file and no --dry-run.")
        opened.undo(last.number)
        return print_json({"undone": last.number}) if as_json else print(f"Undid this update:\n{last.report}")
    try:
        with progress_bar(), warnings.catch_warnings(action="ignore", category=QuestionWarning):
            data = opened.read_newer(**(dict.fromkeys(io.OPTIONS) if guess_again else {}) | dict(reading))
        if data.questions:
            raise DataError(
                "Nothing was changed, since a question is open. Answer it with a flag.", questions=data.questions
            )
        if opened.history.positions.keys().isdisjoint(data.node_ids):
            raise DataError("Nothing was changed, since no node of the project is in this data.")
    except DataError as error:
        if as_json:
            print_json({"updated": False, "error": str(error), "questions": list(map(asdict, error.questions))})
        raise
    found = opened.compare(data) if dry_run else opened.replace_data(data, data.reading, edits_win=edits_win)
    found = found.settled(edits_win)
    if as_json:
        return print_json({"updated": not dry_run, **asdict(found), "notes": data.notes})
    print(found)
    for note in data.notes:
        say(f"Note: {note}")
    if found.conflicts:
        say("In a conflict the edit stands; --drop-edits takes the new labels." if edits_win else "The new labels win.")
    return say("Nothing was changed." if dry_run else f"Updated {project}. --undo takes it back.")


def projects() -> None:
    shelf = Shelf.usual()
    if rows := [(shelf.name(key), f"/predict?project={key}", str(shelf.path(key))) for key in shelf.all_keys()]:
        print_table(pd.DataFrame(rows, columns=["Name", "Address", "File"]))
    say(f"{shelf.folder} holds {shelf.used / 1e6:,.1f} of at most {shelf.capacity / 1e6:,g} MB.")
