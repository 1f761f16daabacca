"""The `mlviz` command. Results go to standard output; progress, notes and errors to standard error."""

import sys
from collections.abc import Callable, Container
from typing import Annotated

import typer

from mlviz.cli.server_flags import Address, Browser, Hosts, Plugins, Port, load_plugins
from mlviz.cli.terminal import allow_any_character, choices_as_flags, notices_as_notes, say
from mlviz.core.errors import DataError
from mlviz.core.version import __version__

COMMANDS = {
    "serve": "Open the dashboard, on a project or a data file if one is named.",
    "info": "Describe a dataset, and what reading it merged, dropped or guessed.",
    "evaluate": "Measure methods on the same splits: by cross-validation, or on your own.",
    "predict": "Label the unknown nodes, or with --model, new rows. Prints CSV, unless --out or --json is given.",
    "fit": "Save a model, which labels new rows with mlviz predict --model.",
    "candidates": "Rank the nodes that may also have a label, or belong on a list. Prints CSV.",
    "hand-over": "Write every node with its own columns, final labels, confidence and status.",
    "update": "Give a project newer links, rows, labels or attributes, or --add further ones. The edits stay.",
    "sweep": "Cross-validate a method over one or two parameters. Run an interrupted sweep again to resume it.",
    "tune": "Search all of a method's parameters among the known nodes, then test the choice. Run it again to resume.",
    "reproduce": "Rerun the two papers' tables, and print published and measured figures side by side.",
    "projects": "List the dashboard's projects on this machine, with their addresses and files.",
    "course": "Write the lessons as web pages that need no server.",
}


def make_app(wanted: Container[str] = COMMANDS) -> typer.Typer:
    """The commands that are not `wanted` are only listed, since their flags take the whole library to declare."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(_default)
    for name, summary in COMMANDS.items():
        app.command(name, help=summary)(_command(name) if name in wanted else lambda: None)
    return app


def _command(name: str) -> Callable[..., None]:
    from mlviz.cli import candidates, commands, course, models, projects, serve
    from mlviz.cli.flags import with_inputs

    function = name.replace("-", "_")
    modules = (commands, projects, serve, candidates, course, models)
    command = next(found for module in modules if callable(found := getattr(module, function, None)))
    return command if name in ("reproduce", "projects", "course") else with_inputs(command)


def __getattr__(name: str) -> typer.Typer:
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return make_app()


def _default(
    context: typer.Context,
    port: Port = None,
    address: Address = None,
    browser: Browser = True,
    plugin: Plugins = None,
    hosts: Hosts = None,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Multi-label classification on networks and feature tables. With no command, opens the dashboard."""
    if show_version:
        print(f"mlviz {__version__}")
    elif context.invoked_subcommand is None:
        from mlviz.cli.serve import serve

        serve(port, address, browser, plugin, hosts)
    else:
        load_plugins(plugin)


def main(arguments: list[str] | None = None) -> None:
    allow_any_character()
    try:
        with notices_as_notes():
            make_app(sys.argv[1:] if arguments is None else arguments)(arguments, prog_name="mlviz")
    except (DataError, OSError, MemoryError) as error:
        say(f"Error: {str(error) or 'there is not enough memory for this.'}")
        for question in getattr(error, "questions", ()):
            heading = "" if question.text in str(error) else f"Question: {question.text}\n"
            say(heading + choices_as_flags(question))
        sys.exit(1)
