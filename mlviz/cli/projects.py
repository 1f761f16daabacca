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
from mlviz.core.errors import DataError, Question, QuestionWarning
from mlviz.evaluation.settings import Settings
from mlviz.prediction import hand_over as handing
from mlviz.prediction.predict import DEFAULT_METHOD
from mlviz.projects.changes import Changes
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
    add: Annotated[bool, typer.Option("--add", help="Append the rows, links or labels, and remove nothing.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Go on even if most of the data is removed.")] = False,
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
        if reading or dry_run or add or not (last := opened.history.last_update):
            raise DataError("--undo needs a project that has been updated, and takes no file and no --dry-run.")
        opened.undo(last.number)
        return print_json({"undone": last.number}) if as_json else print(f"Undid this update:\n{last.report}")
    seen = opened.history
    try:
        if add and replace:
            raise DataError("Give either --add or --replace.")
        options = dict.fromkeys(io.OPTIONS) if guess_again else {}
        with progress_bar(), warnings.catch_warnings(action="ignore", category=QuestionWarning):
            data = opened.read_newer(add=add, **options | dict(reading))
        found = opened.compare(data)
        _check_update(found, data, may_lose=replace or (dry_run and not data.questions))
    except DataError as error:
        if as_json:
            print_json({"updated": False, "error": str(error), "questions": list(map(asdict, error.questions))})
        raise
    if not dry_run:
        with progress_bar():
            found = opened.replace_data(data, data.reading, edits_win=edits_win, seen=seen)
    found = found.settled(edits_win)
    if as_json:
        return print_json({"updated": not dry_run, **asdict(found), "notes": data.notes})
    print(found)
    for note in data.notes:
        say(f"Note: {note}")
    if found.conflicts:
        say("In a conflict the edit stands; --drop-edits takes the new labels." if edits_win else "The new labels win.")
    if dry_run and found.great_loss and not replace:
        say(_offer_to_add(found).text + " --add appends the files instead, and --replace goes on.")
    return say("Nothing was changed." if dry_run else f"Updated {project}. --undo takes it back.")


def _check_update(found: Changes, data: Dataset, may_lose: bool) -> None:
    """The loss comes first, since the answer to another question might confirm it."""
    if len(found.added) == data.n_nodes:
        raise DataError("Nothing was changed, since no node of the project is in this data. --add appends it.")
    if found.great_loss and not may_lose:
        raise DataError("Nothing was changed, since most of the data would be lost.", questions=[_offer_to_add(found)])
    if data.questions:
        cause = "Nothing was changed, since a question is open. Answer it with a flag."
        raise DataError(cause, questions=data.questions)


def _offer_to_add(found: Changes) -> Question:
    choices = {"Add the files, and remove nothing": {"add": True}, "Replace the data": {"replace": True}}
    return Question(f"This update {found.great_loss}.", choices)


def projects() -> None:
    shelf = Shelf.usual()
    if rows := [(shelf.name(key), f"/predict?project={key}", str(shelf.path(key))) for key in shelf.all_keys()]:
        print_table(pd.DataFrame(rows, columns=["Name", "Address", "File"]))
    say(f"{shelf.folder} holds {shelf.used / 1e6:,.1f} of at most {shelf.capacity / 1e6:,g} MB.")
