"""The commands that work on data. Each is a thin layer over the function of the same name in `mlviz`."""

import codecs
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import pooch
import typer

from mlviz import io
from mlviz.cli.flags import NO_DATA
from mlviz.cli.models import predict_by_model
from mlviz.cli.terminal import print_json, print_table, progress_bar, say
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import SEED, Value
from mlviz.core.wording import counted
from mlviz.evaluation import experiments
from mlviz.evaluation import reproduce as papers
from mlviz.evaluation.decisions import rule_text
from mlviz.evaluation.given_scores import GivenScores
from mlviz.evaluation.metrics import METRICS, find_metric
from mlviz.evaluation.published import TABLES
from mlviz.evaluation.results import readable_table
from mlviz.evaluation.settings import Settings, as_settings
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.evaluation.splits import FOLDS, LABELED, SPLIT_PARAMETERS, cap_warning
from mlviz.graph.profile import summary
from mlviz.methods.registry import METHODS, find_method
from mlviz.prediction import predict as prediction
from mlviz.prediction.cross_check import cross_check, too_few_note
from mlviz.prediction.prediction_file import check_format, prediction_file
from mlviz.prediction.shift import shift_warning
from mlviz.tuning import search
from mlviz.tuning.journal import sweep_digest
from mlviz.tuning.study import SECONDS, TRIALS, Budget, Study
from mlviz.tuning.sweeps import Sweep
from mlviz.tuning.trials import study_digest
from mlviz.tuning.tuned import Tuned

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
OneMethod = Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
SaveSettings = Annotated[Path | None, typer.Option(help="Save the settings to this JSON file.")]


def _own(help: str, metavar: str = "FILE") -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Your own scores and split")


def _for_model(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="A saved model")


def info(data: Dataset, as_json: AsJson = False) -> None:
    facts = summary(data)
    if as_json:
        return print_json(facts)
    counts, notes = facts.pop("label_counts"), facts.pop("notes")
    for name, value in facts.items():
        if value != "":
            print(f"{name.replace('_', ' '):<13}", round(value, 3) if isinstance(value, float) else value)
    for note in notes:
        print(f"{'note':<13}", note)
    print()
    return print_table(pd.DataFrame({"Label": list(counts), "Nodes": list(counts.values())}))


def evaluate(
    data: Dataset,
    settings: Settings,
    method: Annotated[str, typer.Option(help=f"Any of {', '.join(METHODS)}, with commas.")] = "scrn,wvrn,an",
    save_settings: SaveSettings = None,
    as_json: AsJson = False,
    scores: Annotated[list[str] | None, _own("Ids and a column for each label, as FILE or NAME=FILE.")] = None,
    train: Annotated[Path | None, _own("The ids to learn from.")] = None,
    test: Annotated[Path | None, _own("The ids to test on.")] = None,
    split: Annotated[
        str | None, _own("A file, or a column of the data, that says train or test.", "FILE|COLUMN")
    ] = None,
    split_column: Annotated[str | None, _own("Which column holds the split, if several could.", "COLUMN")] = None,
    scheduler: Scheduler = None,
    fractions: Annotated[str, typer.Option(help="Several labeled fractions, with commas, each a run of its own.")] = "",
) -> None:
    shares = [LABELED.check(text) for text in fractions.split(",") if text.strip()]
    own: dict[str, Any] = {"train": train, "test": test, "split": split, "split_column": split_column}
    runs = [settings.updated({LABELED.name: each}) for each in shares if not any(own.values())] or [settings]
    if warning := next(filter(None, (cap_warning(run.setup(data)) for run in runs)), None):
        say(f"Note: {warning}")
    with progress_bar():
        methods = [*filter(str.strip, method.split(",")), *(_given_scores(data, text) for text in scores or ())]
        results = [
            each for run in runs for each in experiments.evaluate(data, methods, run, scheduler=scheduler, **own)
        ]
    if save_settings:
        names = [result.method.name for result in results if not isinstance(result.method, GivenScores)]
        io.write_whole(save_settings, SavedSettings.of(data, settings, dict.fromkeys(names), shares).to_json())
    if as_json:
        shared = {each.name: results[0].settings[each.name] for each in SPLIT_PARAMETERS}
        used = {**settings.values, **shared}
        print_json({"dataset": data.name, "settings": used, "results": [result.as_json() for result in results]})
    else:
        print_table(readable_table(results))


def _given_scores(data: Dataset, text: str) -> GivenScores:
    name, _, file = ("", "", text) if Path(text).is_file() or "=" not in text else text.partition("=")
    return GivenScores(data, Path(file), name or Path(file).stem)


def predict(
    reading: dict[str, Any],
    settings: Settings,
    data: Dataset | None = None,
    method: OneMethod = prediction.DEFAULT_METHOD,
    out: Annotated[Path | None, typer.Option("--out", "--output", "-o", help="A .csv, .graphml or .gexf file.")] = None,
    next_count: Annotated[int, typer.Option("--next", min=0, help="List this many nodes to label next.")] = 0,
    doubts: Annotated[int, typer.Option(min=0, help="List this many known nodes whose labels look wrong.")] = 0,
    check: Annotated[bool, typer.Option(help="Whether to cross-validate the quality to expect.")] = True,
    model: Annotated[Path | None, _for_model("Label new rows with this saved model. DATA may be - for a pipe.")] = None,
    links_among_new: Annotated[bool, _for_model("Also use the links among the new nodes themselves.")] = False,
    as_json: AsJson = False,
) -> None:
    if model:
        if next_count or doubts:
            raise DataError("--next and --doubts are about the data to learn from, so they take no --model.")
        predict_by_model(model, reading, out, links_among_new, as_json)
        return
    if data is None:
        raise DataError(NO_DATA)
    if links_among_new:
        raise DataError("--links-among-new goes with --model. Without a model, all links are used.")
    format = check_format(out.suffix.lstrip(".")) if out else "csv"
    if settings.values.keys() & {"labeled", "folds"}:
        say("Note: predict learns from every known node, so labeled and folds have no effect.")
    is_list = bool(next_count or doubts)
    if (next_count and doubts) or (is_list and format != "csv"):
        raise DataError("--next and --doubts each give one CSV list. Ask for one, and write it to a .csv file.")
    with progress_bar():
        if next_count and not data.labels.any():
            table = prediction.next_to_label(settings.setup(data), data.labels.astype(float), next_count)
        else:
            predicted = prediction.predict(data, method, settings)
            table = predicted.next_to_label(next_count) if next_count else predicted.table()
        if doubts:
            table = (checked := cross_check(data, find_method(method), settings)).doubts(doubts)
            say(checked.expectation())
            if checked.n_wrong:
                say(checked.doubts_note)
        elif data.incomplete and not is_list:
            say("The lists are incomplete, so there is no F1 to expect. mlviz candidates ranks who else may belong.")
        elif check and not is_list:
            say(too_few_note(data) or cross_check(data, find_method(method), settings).expectation())
            if warning := shift_warning(data):
                say(f"Warning: {warning} They may fare differently; a spot check on the Predict page measures them.")
            if len(predicted.unknown):
                say(f"{predicted.share_note(8)} To correct for the true shares, add --set shares=LABEL=5%.")
    if not (data.unknown.any() or doubts):
        say("Every node is labeled already, so there is nothing to predict.")
    if out:
        io.write_whole(out, io.table_csv(table) if is_list else prediction_file(predicted, format))
    if as_json:
        print_json({"dataset": data.name, "method": method, "rows": table.to_dict("records")})
    elif not out:
        print_csv(table)


def print_csv(table: pd.DataFrame) -> None:
    # The mark that Excel needs in a file would only trip the next program in a pipe.
    sys.stdout.buffer.write(io.table_csv(table).removeprefix(codecs.BOM_UTF8))


def sweep(
    data: Dataset,
    settings: Settings,
    vary: Annotated[
        list[str], typer.Option(help="A parameter, as beta or beta=0.1,0.5,0.9. Give it twice for a grid.")
    ],
    method: OneMethod = "scrn",
    tune: Annotated[bool, typer.Option("--tune", help="Choose among the known nodes, then test the choice.")] = False,
    metric: Annotated[str | None, typer.Option(help="What --tune goes by; Micro-F1, or AUPRC for lists.")] = None,
    scheduler: Scheduler = None,
    journal: Annotated[Path | None, typer.Option(help="Keep finished cells in this file, not in the cache.")] = None,
    out: Annotated[Path | None, typer.Option("--out", "--output", "-o", help="Also write the grid as CSV.")] = None,
    save_settings: SaveSettings = None,
    as_json: AsJson = False,
) -> None:
    axes = {name: values.split(",") if values else None for name, _, values in (text.partition("=") for text in vary)}
    chosen = find_method(method)
    plan = Sweep.plan(data, chosen, axes, as_settings(settings, {}, [chosen]))
    if out and out.suffix.lower() != ".csv":
        raise DataError(f"A sweep is written as CSV, so name a .csv file, not {out}.")
    if tune:
        if scheduler or journal or out:
            raise DataError("--tune runs locally and gives one choice, so it takes no --scheduler, --journal or --out.")
        with progress_bar():
            tuned = search.tune_on_grid(data, chosen, axes, settings, find_metric(metric, data))
        _print_tuned(tuned, as_json)
    else:
        kept = journal or _cached_journal(sweep_digest(data, plan))
        if kept.exists():
            say(f"Resuming from {kept}.")
        with progress_bar():
            grid = search.run_plan(data, plan, scheduler, kept)
        if out:
            io.write_whole(out, io.table_csv(grid))
        _print_grid(grid, rule_text(plan.settings.setup(data, chosen)), plan, as_json)
    if save_settings:
        saved = SavedSettings.of(data, tuned.settings if tune else plan.settings, [chosen.name])
        io.write_whole(save_settings, saved.to_json())
    if not (tune or journal):
        sys.stdout.flush()  # the journal goes only when every result is out
        kept.unlink(missing_ok=True)


def tune(
    data: Dataset,
    settings: Settings,
    method: OneMethod = "scrn",
    metric: Annotated[str | None, typer.Option(help="What to choose by; Micro-F1, or AUPRC for lists.")] = None,
    trials: Annotated[int | None, typer.Option(help=f"How many to try; {TRIALS.default} without --seconds.")] = None,
    seconds: Annotated[float | None, typer.Option(help=SECONDS.help)] = None,
    fixed: Annotated[list[str] | None, typer.Option(help="A parameter that keeps its value.", metavar="NAME")] = None,
    scheduler: Scheduler = None,
    journal: Annotated[Path | None, typer.Option(help="Keep finished trials in this file, not in the cache.")] = None,
    out: Annotated[Path | None, typer.Option("--out", "--output", "-o", help="Also write the trials as CSV.")] = None,
    save_settings: SaveSettings = None,
    as_json: AsJson = False,
) -> None:
    if out and out.suffix.lower() != ".csv":
        raise DataError(f"The trials are written as CSV, so name a .csv file, not {out}.")
    chosen = find_method(method)
    names = [name for text in fixed or () for name in text.split(",")]
    study = Study.plan(data, chosen, as_settings(settings, {}, [chosen]), find_metric(metric, data), names)
    budget = Budget.of(trials, seconds)
    kept = journal or _cached_journal(study_digest(study))
    if kept.exists():
        say(f"Resuming from {kept}.")
    with progress_bar():
        tuned = search.run_study(data, study, budget, scheduler, kept)
    if out:
        io.write_whole(out, io.table_csv(tuned.trials))
    if save_settings:
        io.write_whole(save_settings, SavedSettings.of(data, tuned.settings, [chosen.name]).to_json())
    _print_tuned(tuned, as_json)
    if not journal:
        sys.stdout.flush()  # the journal goes only when every result is out
        kept.unlink(missing_ok=True)


def _cached_journal(name: str) -> Path:
    folder = pooch.os_cache("mlviz") / "sweeps"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"Cannot keep a journal in {folder}: {error.strerror}. Name a file with --journal.") from error
    return folder / f"{name}.jsonl"


def _print_grid(grid: pd.DataFrame, rule: str, plan: Sweep, as_json: bool) -> None:
    if "decision" not in plan.axes:
        grid = grid.assign(decision="threshold" if "threshold" in plan.axes else rule)
    if as_json:
        cells = grid.replace({float("nan"): None}).to_dict("records")
        print_json({"method": plan.method.name, "settings": dict(plan.settings.values), "cells": cells})
    else:
        grid = grid.dropna(axis=1, how="all")  # metrics that the data, or an older journal, does not give
        first = "micro_f1" if "micro_f1" in grid else "auprc"
        print_table(grid.drop(columns=[f"{name}_std" for name in METRICS if name in grid and name != first]))


def _print_tuned(tuned: Tuned, as_json: bool) -> None:
    if as_json:
        runs = {"chosen": tuned.chosen.as_json(), "default": tuned.default.as_json()}
        verdict = {"gain": tuned.gain, "is_real": tuned.is_real, "verdict": tuned.verdict}
        trials = tuned.trials.astype(object).where(tuned.trials.notna(), None).to_dict("records")
        print_json({"choice": tuned.choice, **runs, **verdict, "importance": tuned.importance, "trials": trials})
        return
    table = readable_table([tuned.chosen, tuned.default])
    table.insert(0, "Settings", ["the choice", "what you had"])
    print(f"The choice: {_assignments(tuned.changes) or 'what you had'}\n")
    print_table(table)
    if len(tuned.importance) > 2:
        shares = (f"{name} {share:.0%}" for name, share in list(tuned.importance.items())[:3])
        say(f"What mattered most over {counted(len(tuned.tried), 'trial')}: {', '.join(shares)}.")
    say(tuned.verdict)


def _assignments(values: dict[str, Value]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def reproduce(
    tables: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(TABLES)}; all by default.")] = None,
    folds: Annotated[int, typer.Option(help=FOLDS.help)] = FOLDS.default,
    seed: Annotated[int, typer.Option(help=SEED.help)] = SEED.default,
    as_json: AsJson = False,
    scheduler: Scheduler = None,
) -> None:
    names, figures = tables or list(TABLES), {}
    for name, table in {name: papers.find_table(name) for name in names}.items():
        with progress_bar():
            rerun = papers.reproduce(name, folds, seed, scheduler)
        figures[name] = {
            "title": table.title,
            "decision": rerun.rule,
            "figures": list(map(asdict, rerun.figures)),
        }
        if not as_json:
            print(f"### {table.title}\n\n{rerun.caption}\n")
            print_table(rerun.side_by_side())
            print(flush=True)
    if as_json:
        print_json(figures)
