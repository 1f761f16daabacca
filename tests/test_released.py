"""What was written against a release, or stored with it, keeps working."""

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

RELEASED = Path(__file__).parent / "fixtures" / "released"
INTERFACE = json.loads((RELEASED / "c958c7c" / "interface.json").read_text("utf-8"))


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


@pytest.mark.parametrize(
    ("release", "methods", "expected", "tolerance"),
    [("c958c7c", ["--method=scrn,wvrn"], [0.4750, 0.4516], 5e-5), ("8d76d76", [], [0.803, 0.890], 5e-4)],
)
def test_the_settings_file_gives_its_figures(run_cli, release, methods, expected, tolerance):
    code, output, errors = run_cli("evaluate", "--settings", RELEASED / release / "settings.json", *methods, "--json")
    figures = [result["metrics"]["micro_f1"]["mean"] for result in json.loads(output)["results"]]
    assert (code, errors) == (0, "")
    assert figures == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(("release", "data"), [("c958c7c", "airlines"), ("8d76d76", "world")])
def test_the_sweep_journal_resumes_without_measuring_again(run_cli, tmp_path, release, data):
    journal = Path(shutil.copy(RELEASED / release / "sweep-journal.jsonl", tmp_path))
    stored = journal.read_text("utf-8")
    words = "sweep", data, "--method=scrn", "--vary=beta=0.2,0.5,1", "--folds=2", "--json"
    code, output, _ = run_cli(*words, "--journal", journal)
    by_fold = np.reshape([json.loads(line)[2]["micro_f1"] for line in stored.splitlines()[1:]], (2, 3))
    assert code == 0 and journal.read_text("utf-8") == stored
    for cells in (json.loads(output)["cells"], json.loads(run_cli(*words)[1])["cells"]):
        assert [cell["micro_f1"] for cell in cells] == pytest.approx(by_fold.mean(axis=0))


def test_the_project_opens_whole_and_takes_more_edits(tmp_path):
    expected = json.loads((RELEASED / "8d76d76" / "project.json").read_text("utf-8"))
    path = shutil.copy(RELEASED / "8d76d76" / "project.mlviz", tmp_path)
    project = mlviz.Project.open(path)
    data, handed = project.data, mlviz.hand_over(project)
    assert expected == {
        "nodes": data.n_nodes,
        "links": data.n_links,
        "total_weight": data.adjacency.sum() / 2,
        "known": data.known.sum(),
        "labels": data.label_names,
        "assigned": data.labels.sum(),
        "edits": len(project.edits()),
        "pins": len(project.pins),
        "columns": list(data.rows),
        "name_of_007": data.names[data.node_ids.index("007")],
        "accepted_in_bulk": handed["node"][handed["bulk"].astype(bool)].tolist(),
    }
    project.label(data.node_ids[np.flatnonzero(~data.known)[0]], ["art"])
    assert mlviz.load(path).known.sum() == expected["known"] + 1


@pytest.mark.parametrize("name", ["hand-over.csv", "hand-over.xlsx"])
def test_the_hand_over_file_loads(name):
    data = mlviz.load(RELEASED / "8d76d76" / name)
    assert (data.n_nodes, data.known.sum(), data.labels.sum()) == (60, 43, 47)


def test_the_project_of_version_2_opens_with_every_answer(tmp_path):
    expected = json.loads((RELEASED / "de61d03" / "project.json").read_text("utf-8"))
    project = mlviz.Project.open(shutil.copy(RELEASED / "de61d03" / "project.mlviz", tmp_path))
    handed = mlviz.io.Upload("out.csv", mlviz.io.table_csv(mlviz.hand_over(project, "wvrn")))
    for data in (project.data, mlviz.load(project.history.given.without_labels(), labels=handed)):
        states = np.where(data.labels, "yes", np.where(data.lacks, "no", "not_known"))
        for state in ("yes", "no", "not_known"):
            for node, label in map(str.split, expected[state]):
                assert states[data.node_ids.index(node), data.label_names.index(label)] == state
        assert (data.n_nodes, data.labels.sum()) == (expected["nodes"], expected["assigned"])
        assert (sorted(data.label_names), list(data.rows)) == (expected["labels"], expected["columns"])
        assert (len(data.links), (data.links.weight < 0).sum()) == (expected["link_rows"], expected["negative"])


def test_the_hand_over_file_with_marks_and_changes_loads():
    data = mlviz.load(RELEASED / "de61d03" / "hand-over.csv")
    assert (data.n_nodes, data.labels.sum(), data.answers.marked.sum()) == (81, 58, 2)
