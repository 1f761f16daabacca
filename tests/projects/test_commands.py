import os

import pandas as pd
import pytest

import mlviz
from mlviz.cli import main
from mlviz.core.locations import DATA_FOLDER
from mlviz.projects.history import BULK, Verdict
from mlviz.projects.shelf import SERVED_VARIABLE, Shelf

LINKS, LABELS = (str(DATA_FOLDER / "examples" / f"coauthors-{name}.csv") for name in ("links", "labels"))


@pytest.fixture
def project(tmp_path):
    return mlviz.Project.create(tmp_path / "work.mlviz", mlviz.load(LINKS, labels=LABELS))


def run(capsys, *words, status=0):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, words)))
    assert ended.value.code == status
    return "".join(capsys.readouterr())


def test_commands_take_a_project_with_its_edits(project, capsys, tmp_path):
    edited, in_bulk, *_ = mlviz.predict(project.data, "wvrn").table()["node"]
    project.label(edited, "new field")
    project.record(BULK, [Verdict(in_bulk, ("new field",), confidence=0.9)])
    assert "new field" in run(capsys, "info", project.path)
    said = run(capsys, "hand-over", project.path, "--method", "wvrn", "-o", tmp_path / "out.xlsx")
    assert "22 given, 12 predicted, 1 accepted (1 in bulk), 1 corrected" in said
    assert (
        pd.read_excel(tmp_path / "out.xlsx", index_col="node", engine="openpyxl").loc[edited, "labels"] == "new field"
    )
    assert "a .csv or an .xlsx" in run(capsys, "hand-over", project.path, "-o", tmp_path / "out.txt", status=1)


def test_commands_use_a_projects_own_method_and_settings(project, capsys, tmp_path):
    project.save_settings("scrn", {"beta": 0.25, "decision": "threshold", "threshold": 0.2, "folds": 2})
    said = run(capsys, "evaluate", project.path, "--json")
    assert '"beta": 0.25' in said and '"scrn"' in said and '"wvrn"' not in said
    run(capsys, "hand-over", project.path, "-o", tmp_path / "out.csv")
    expected = mlviz.hand_over(project.data, "scrn", beta=0.25, decision="threshold", threshold=0.2)["labels"].tolist()
    assert pd.read_csv(tmp_path / "out.csv", keep_default_na=False)["labels"].tolist() == expected
    assert mlviz.hand_over(project)["labels"].tolist() == expected != mlviz.hand_over(project.data)["labels"].tolist()
    assert '"beta": 0.5' in run(capsys, "evaluate", project.path, "--set", "beta=0.5", "--json")


def test_serving_a_file_leads_to_the_same_project_and_a_shared_server_needs_the_key(project, capsys, monkeypatch):
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: None)

    def served(*words):
        monkeypatch.setattr(os, "environ", dict(os.environ, **{SERVED_VARIABLE: ""}))
        return run(capsys, "serve", *words), os.environ[SERVED_VARIABLE]

    key = served(project.path)[1]
    assert Shelf.usual().path(key) == project.path
    said, opened = served(project.path, "--address", "0.0.0.0")
    assert key in said and not opened
    assert served(LINKS, "--labels", LABELS)[1] == served(LINKS, "--labels", LABELS)[1] != key
    assert key in run(capsys, "projects")
