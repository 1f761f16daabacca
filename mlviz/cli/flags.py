"""The flags that commands share: which data, how to read it, and which settings."""

import inspect
import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from mlviz import io
from mlviz.cli.server_flags import Plugins, load_plugins
from mlviz.cli.terminal import choices_as_flags, progress_bar, say
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, QuestionWarning
from mlviz.core.wording import counted
from mlviz.datasets.loading import is_name, load
from mlviz.evaluation.settings import OWN_FLAGS, PARAMETERS, Settings
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.prediction.predict import for_predicting
from mlviz.projects.project import Project, is_project

NO_DATA = "Name the data: a built-in or catalog dataset such as films, or a file."


def _flag(name: str, kind: Any, help: str, *spellings: str, panel: str, **extra: Any) -> inspect.Parameter:
    annotation = Annotated[kind | None, typer.Option(*spellings, help=help, rich_help_panel=panel, **extra)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _with_choices(help: str, choices: tuple[str, ...]) -> str:
    return f"{help} ({', '.join(choices)})" if choices else help


_SOURCE = Annotated[
    str | None, typer.Argument(metavar="DATA", help="A built-in or catalog name, a file, a folder or a project.")
]
_DATA_FLAGS = [
    inspect.Parameter("source", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_SOURCE),
    _flag("labels", str, "The label file, or an ARFF file's XML.", panel="Data", metavar="FILE"),
    _flag("attributes", str, "A table of node attributes.", panel="Data", metavar="FILE"),
    _flag(
        "label_names", str, "A table of names to show for the labels, and their parents.", panel="Data", metavar="FILE"
    ),
    _flag(
        "more_links",
        list[str],
        "Another file of links, whose name is their type, or more rows of a table.",
        panel="Data",
        metavar="FILE",
    ),
    _flag(
        "text_model", str, "The model that encodes free text: a name on Hugging Face, a folder, or none.", panel="Data"
    ),
]
_DATA_FILES = [flag.name for flag in _DATA_FLAGS]
_CONTEXT = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
# A flag goes to the first panel whose pattern fits its name.
_READING_PANELS = {
    "Reading: most used": "kind|directed|(id|weight|type)_column|(label|ignore|category|text)_columns",
    "Reading: links": "(source|target|member|group|network)_.*|largest_group|min_shared|.*(link|kind).*",
    "Reading: labels": "label_(layout|case|variable)|list_separator|.*_labels?|(zero|repeated)_rows|incomplete",
    "Reading: columns and ids": "(?!label_|attribute_)(.*_columns?|.*feature.*|day_first|match_ids|overlap|first_node)",
    "Reading: the file": "(?!label_|attribute_).*",
    "Reading: the label file": "label_.*",
    "Reading: the attribute file": ".*",
}
_READING_FLAGS = [
    _flag(name, list[str] if each.type is tuple else each.type, _with_choices(each.help, each.choices), panel=panel)
    for panel in _READING_PANELS
    for name, each in io.OPTIONS.items()
    if panel == next(panel for panel, pattern in _READING_PANELS.items() if re.fullmatch(pattern, name))
]
_SETTING_FLAGS = [
    *(
        _flag(each.name, type(each.default), _with_choices(each.help, each.choices), panel="Settings")
        for each in map(PARAMETERS.__getitem__, OWN_FLAGS)
    ),
    _flag("assignments", list[str], "Such as beta=0.3, or an.lam=0.5 for one method.", "--set", panel="Settings"),
    _flag("settings_file", Path, "Start from a saved settings file, or a project's.", "--settings", panel="Settings"),
    inspect.Parameter("plugin", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Plugins),
]


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `data` and `settings` arguments with the flags that make them.

    An argument called `reading` gets the arguments of `mlviz.load`. Where `data` has a default, it may be left out.
    A command without `data`, or with a saved model, does the reading itself.
    """
    own = dict(inspect.signature(command).parameters)
    data, takes_reading = own.pop("data", None), own.pop("reading", None) is not None
    takes_settings = own.pop("settings", None) is not None

    def run(context: typer.Context, **flags: Any) -> None:
        arguments = {name: flags[name] for name in own}
        _check_outputs(flags)
        load_plugins(flags.get("plugin"))
        if has_model := bool(flags.get("model")):
            _refuse_settings(context)
        saved = None
        if takes_settings and not has_model:
            saved = _saved_settings(flags, is_measuring=context.info_name in ("evaluate", "sweep", "tune"))
        if saved and "method" in own and (saved.methods or flags["settings_file"]) and not _is_given(context, "method"):
            arguments["method"] = _saved_method(saved, own["method"].default)
        if saved and "fractions" in own and not (flags["fractions"] or flags["labeled"]):
            arguments["fractions"] = ",".join(map(str, saved.fractions))
        if takes_settings:
            arguments["settings"] = (
                (saved.settings if saved else Settings())
                .updated({name: flags[name] for name in OWN_FLAGS})
                .updated(Settings.parse(flags["assignments"] or ()).values)
            )
            names = {name.rpartition(".")[2] for name in arguments["settings"].values}
            if "threshold" in names and "decision" not in names:
                say("Note: threshold takes effect only with --decision threshold.")
        reading = {name: flags[name] for name in (*_DATA_FILES, *io.OPTIONS) if flags[name] is not None}
        if data and not has_model and (data.default is not None or reading or saved):
            arguments["data"] = _load(reading, saved, with_notes=takes_settings)
        command(**arguments, **({"reading": reading} if takes_reading else {}))

    keyword_only = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in own.values()]
    parameters = [_CONTEXT, *keyword_only, *_DATA_FLAGS, *(_SETTING_FLAGS if takes_settings else ()), *_READING_FLAGS]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _saved_settings(flags: dict[str, Any], is_measuring: bool) -> SavedSettings | None:
    """From a settings file or a project, which by default is the one that is the data."""
    file, source = flags["settings_file"], flags["source"]
    if not file and not (is_project(source) and any(Project(source).settings)):
        return None
    if file and not is_project(file):
        return SavedSettings.read(file)
    saved = SavedSettings.of_project(Project(file or source))
    saved = saved if is_measuring else replace(saved, settings=for_predicting(saved.settings))
    if not file and (own := [*saved.methods, *(f"{name}={value}" for name, value in saved.settings.values.items())]):
        say(f"Note: unless a flag says otherwise, this uses the project's own {', '.join(own)}.")
    return saved


def _refuse_settings(context: typer.Context) -> None:
    if any(_is_given(context, name) for name in ("method", "assignments", "settings_file", *OWN_FLAGS)):
        raise DataError("A model keeps its method and settings. To change them, run mlviz fit again.")


def _is_given(context: typer.Context, flag: str) -> bool:
    source = context.get_parameter_source(flag)
    return source is not None and source.name != "DEFAULT"


def _saved_method(saved: SavedSettings, default: str) -> str:
    """The saved methods, if the command takes as many. One that takes several has several by default."""
    if len(saved.methods) == 1 or (saved.methods and "," in default):
        return ",".join(saved.methods)
    say(f"Note: the settings file names {'several methods' if saved.methods else 'no method'}, so this runs {default}.")
    return default


def _check_outputs(flags: dict[str, Any]) -> None:
    named = [
        flags.get(name) for name in (*_DATA_FILES, "train", "test", "split", "members", "scores", "plugin", "model")
    ]
    named.append(flags.get("settings_file") if is_project(flags.get("settings_file")) else None)
    files = (file for each in named if each for file in (each if isinstance(each, list | tuple) else [each]))
    inputs = {Path(file).resolve() for file in files}
    outputs = [flags[name] for name in ("out", "save_settings", "journal") if flags.get(name)]
    for output in outputs:
        if output.resolve() in inputs:
            raise DataError(f"{output} is one of the inputs, and would be lost. Write to another file.")
        if [other.resolve() for other in outputs].count(output.resolve()) > 1:
            raise DataError(f"{output} is named for two outputs. Give each a file of its own.")
        io.check_writable(output)


def _load(reading: dict[str, Any], saved: SavedSettings | None, with_notes: bool) -> Dataset:
    source = reading.get("source") or (saved.dataset_name if saved and is_name(saved.dataset_name) else None)
    if source is None:
        raise DataError(NO_DATA)
    with progress_bar(), warnings.catch_warnings(action="ignore", category=QuestionWarning):
        data = load(**reading | {"source": source})
    for question in data.questions:
        say(f"Question: {question.text}\n{choices_as_flags(question)}")
    if with_notes and data.notes and ("labels" in reading or not is_name(source)):
        say(f"Note: mlviz info lists {counted(len(data.notes), 'note')} on what reading merged or left out.")
    if saved and (warning := saved.mismatch(data)):
        say(f"Warning: {warning}")
    return data
