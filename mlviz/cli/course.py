"""`mlviz course`: the lessons as web pages that need no server."""

from pathlib import Path
from typing import Annotated

import typer

from mlviz.cli.terminal import progress_bar, say
from mlviz.core.errors import DataError
from mlviz.core.wording import counted

TITLE = "From neighbors' votes to graph neural networks"


def course(
    out: Annotated[Path, typer.Option("--out", "--output", "-o", metavar="FOLDER", help="Where to write the pages.")],
    links: Annotated[
        list[str] | None, typer.Option("--lesson", metavar="LINK", help="A lesson of your own to add. May be repeated.")
    ] = None,
    built_in: Annotated[bool, typer.Option(help="Whether the built-in lessons come first.")] = True,
    title: Annotated[str, typer.Option(help="The heading of the index.")] = TITLE,
) -> None:
    # Only here, since the dashboard's modules are slow to import.
    from mlviz.ui.learn import lessons, site

    if out.exists() and not out.is_dir():
        raise DataError(f"{out} is a file. Name a folder for the pages.")
    chapters = [site.Chapter(lesson) for lesson in lessons.LESSONS if built_in]
    chapters += [site.Chapter.of_link(link) for link in links or ()]
    if not chapters:
        raise DataError("Without the built-in lessons, give at least one --lesson.")
    with progress_bar():
        n_bytes = site.write_course(chapters, out, title)
    say(f"Wrote {counted(len(chapters), 'lesson')}, {n_bytes / 1e6:.1f} MB in all. Open {out / site.INDEX_FILE}.")
