"""`mlviz candidates`: who else belongs on a list."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from mlviz import io
from mlviz.cli.commands import AsJson, print_csv
from mlviz.cli.terminal import print_json, progress_bar, say
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.evaluation.settings import Settings
from mlviz.prediction.candidates import FIRST, CandidateList


def candidates(
    data: Dataset,
    settings: Settings,
    label: Annotated[str | None, typer.Option(help="A label's name or title, if the data has several.")] = None,
    members: Annotated[
        str | None, typer.Option("--list", metavar="FILE", help="Ids or names, in place of a label; - reads a pipe.")
    ] = None,
    top: Annotated[int | None, typer.Option(min=1, help="List only this many.")] = None,
    check: Annotated[bool, typer.Option(help="Whether to hide members, to see how many come back.")] = True,
    out: Annotated[Path | None, typer.Option("--out", "--output", "-o", help="A .csv file.")] = None,
    as_json: AsJson = False,
) -> None:
    if label is not None and members is not None:
        raise DataError("Give --label or --list, but not both.")
    if out and out.suffix.lower() != ".csv":
        raise DataError(f"Candidates are written as CSV, so name a .csv file, not {out}.")
    with progress_bar():
        wanted = sys.stdin.buffer if members == "-" else Path(members) if members else label
        found = CandidateList(data, wanted, settings)
        table = found.table(explained=top or FIRST)[:top]
        recovery = found.recovery() if check and len(table) else None
    if not len(table):
        say(f"Every node is known to have or lack {found.title!r}. If the lists are incomplete, add --incomplete.")
    if recovery:
        say(str(recovery))
    if out:
        io.write_whole(out, io.table_csv(table))
    if as_json:
        about = {"dataset": data.name, "label": found.title, "members": len(found.members)}
        print_json(about | {"check": recovery and vars(recovery), "rows": table.to_dict("records")})
    elif not out:
        print_csv(table)
