"""The `mlviz` command. Results go to standard output; progress, notes and errors to standard error."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from mlviz.cli import commands, projects
from mlviz.cli.flags import choices_as_flags, with_inputs
from mlviz.cli.serve import Address, Browser, Plugins, Port, load_plugins, serve
from mlviz.cli.terminal import notices_as_notes, say
from mlviz.core.errors import DataError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for command in (serve, commands.info, commands.evaluate, commands.predict, projects.hand_over, commands.sweep):
    app.command()(with_inputs(command))
app.command()(commands.reproduce)
app.command()(projects.projects)


@app.callback(invoke_without_command=True)
def _default(
    context: typer.Context,
    port: Port = None,
    address: Address = None,
    browser: Browser = True,
    plugin: Plugins = None,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Multi-label classification on networks and feature tables. With no command, opens the dashboard."""
    if show_version:
        print(f"mlviz {version('mlviz')}")
    elif context.invoked_subcommand is None:
        serve(port, address, browser, plugin)
    else:
        load_plugins(plugin)


def main(arguments: list[str] | None = None) -> None:
    try:
        with notices_as_notes():
            app(arguments, prog_name="mlviz")
    except (DataError, OSError, MemoryError) as error:
        say(f"Error: {str(error) or 'there is not enough memory for this.'}")
        for question in getattr(error, "questions", ()):
            heading = "" if question.text in str(error) else f"Question: {question.text}\n"
            say(heading + choices_as_flags(question))
        sys.exit(1)
