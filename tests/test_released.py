"""What was written against a release, or stored with it, keeps working."""

import importlib
import inspect
import json
import pkgutil
import shutil
from pathlib import Path

import numpy as np
import pytest
import typer

import mlviz
from mlviz.cli import app

RELEASED = Path(__file__).parent / "fixtures" / "released" / "c958c7c"
INTERFACE = json.loads((RELEASED / "interface.json").read_text("utf-8"))


@pytest.mark.parametrize("name", INTERFACE["arguments"])
def test_every_name_takes_its_arguments_in_their_order(name):
    released, found = INTERFACE["arguments"][name], pkgutil.resolve_name(name)
    parameters = inspect.signature(found).parameters if released else {}
    assert [each for each in parameters if each in released] == released
    positional = [each.name for each in parameters.values() if each.kind is each.POSITIONAL_OR_KEYWORD]
    kept = [each for each in positional if each in released]
    assert positional[: len(kept)] == kept


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_every_command_takes_its_flags(command):
    parameters = typer.main.get_command(app).commands[command].params
    assert set(INTERFACE["flags"][command]) <= {flag for each in parameters for flag in each.opts + each.secondary_opts}


def test_every_module_is_there_by_import_and_by_attribute():
    for name in INTERFACE["modules"]:
        assert inspect.ismodule(importlib.import_module(name))
    assert "films" in mlviz.loading.NAMES
    assert importlib.import_module("mlviz.errors").DataError is mlviz.DataError


def test_a_method_written_from_the_manual_runs(network, monkeypatch):
    example = {}
    exec((RELEASED / "added-method.txt").read_text("utf-8"), example)
    monkeypatch.setitem(importlib.import_module("mlviz.methods.registry").METHODS, "twohops", example["METHOD"])
    added, prior = mlviz.evaluate(network, "twohops,prior", labeled=0.3)
    assert added.mean("micro_f1") > prior.mean("micro_f1")


def test_the_settings_file_gives_its_figures(run_cli):
    code, output, errors = run_cli("evaluate", "--settings", RELEASED / "settings.json", "--method=scrn,wvrn", "--json")
    figures = [result["metrics"]["micro_f1"]["mean"] for result in json.loads(output)["results"]]
    assert (code, errors) == (0, "")
    assert figures == pytest.approx([0.4750, 0.4516], abs=5e-5)


def test_the_sweep_journal_resumes_without_measuring_again(run_cli, tmp_path):
    journal = Path(shutil.copy(RELEASED / "sweep-journal.jsonl", tmp_path))
    stored = journal.read_text("utf-8")
    words = "sweep", "airlines", "--method=scrn", "--vary=beta=0.2,0.5,1", "--folds=2", "--json"
    code, output, _ = run_cli(*words, "--journal", journal)
    by_fold = np.reshape([json.loads(line)[2]["micro_f1"] for line in stored.splitlines()[1:]], (2, 3))
    assert code == 0 and journal.read_text("utf-8") == stored
    for cells in (json.loads(output)["cells"], json.loads(run_cli(*words)[1])["cells"]):
        assert [cell["micro_f1"] for cell in cells] == pytest.approx(by_fold.mean(axis=0))
