"""Printing: tables and JSON to standard output, everything else to standard error."""

import io
import json
import os
import shlex
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from mlviz.core import progress
from mlviz.core.errors import Notice, Question
from mlviz.core.wording import as_flags

if TYPE_CHECKING:
    import pandas as pd


def allow_any_character() -> None:
    """Windows gives redirected output the system's code page, which lacks β, and most of the world's names."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def say(message: str) -> None:
    print(message, file=sys.stderr)


def choices_as_flags(question: Question) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return "\n".join(f"  {answer}: {join(as_flags(keywords))}" for answer, keywords in question.choices.items())


@contextmanager
def notices_as_notes() -> Iterator[None]:
    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if issubclass(category, Notice):
            say(f"Note: {message}")
        else:
            usual(message, category, *place)

    with warnings.catch_warnings(action="default", category=Notice):
        usual, warnings.showwarning = warnings.showwarning, show  # type: ignore[assignment]
        yield


@contextmanager
def progress_bar() -> Iterator[None]:
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        console.show_cursor()  # Ctrl-C would leave it hidden
        task = bar.add_task("Working", total=1)
        with progress.listening(lambda activity, done: bar.update(task, description=activity, completed=done)):
            yield


def print_table(frame: "pd.DataFrame") -> None:
    """Print a Markdown table, never wrapped, so that it can be pasted into a document."""
    table = Table(*frame.columns, box=box.MARKDOWN)
    for row in frame.itertuples(index=False):
        table.add_row(*(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row))
    console = Console(width=10_000, markup=False, emoji=False)
    with console.capture() as captured:
        console.print(table)
    print(captured.get().strip())


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=2))
