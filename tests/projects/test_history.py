import shutil

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz import DataError, Project
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import make_splits
from mlviz.projects.history import LABEL, Verdict, labels_of
from mlviz.projects.steps import NewerDecision


def network(links="ab bc cd de", **labels):
    return mlviz.load(pd.DataFrame(map(list, links.split()), columns=["source", "target"]), labels=labels)


def labels(project):
    """As an open project has them, which must be what a fresh look at the file gives."""
    data = project.data
    assert data.digest == mlviz.load(project.path).digest
    return {node: "".join(labels_of(data, place)) for place, node in enumerate(data.node_ids) if data.known[place]}


def decide(project, node, label, **more):
    return project.record(LABEL, [Verdict(node, (label,))], **more)


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "work.mlviz", network(a=["x"], e=["y"]))


def test_undo_and_redo_take_only_a_browsers_own_steps(project):
    decide(project, "b", "x", by="me")
    decide(project, "c", "x", by="me")
    decide(project, "d", "y", by="you")
    assert [getattr(project.undo(by="me"), "nodes", None) for _ in range(3)] == [("c",), ("b",), None]
    assert labels(project) == {"a": "x", "d": "y", "e": "y"} and not project.redo(by="you")
    decide(project, "c", "y", by="you")
    assert [getattr(project.redo(by="me"), "nodes", None) for _ in range(3)] == [("b",), ("c",), None]
    assert labels(project) == {"a": "x", "b": "x", "c": "y", "d": "y", "e": "y"}
    project.undo(by="me")
    decide(project, "d", "x", by="me")
    assert not project.redo(by="me") and project.redo(2).nodes == ("c",)


def test_a_decision_that_was_not_seen_is_not_overwritten(project):
    seen = project.history
    step = decide(Project.open(project.path), "b", "y")
    decide(project, "c", "x", seen=seen)
    with pytest.raises(NewerDecision):
        decide(project, "b", "x", seen=seen)
    seen = project.history
    project.undo(step)
    with pytest.raises(NewerDecision):
        project.answer("b", "x", True, seen=seen)


def test_an_earlier_copy_that_is_put_back_is_noticed(project, tmp_path):
    decide(project, "b", "x")
    shutil.copy(project.path, tmp_path / "copy")
    decide(project, "c", "x")
    before = project.history
    shutil.copy(tmp_path / "copy", project.path)
    decide(Project.open(project.path), "d", "y")
    assert labels(project) == {"a": "x", "b": "x", "d": "y", "e": "y"}
    assert not project.history.continues(before) and project.history.continues(before.until(1))
    assert project.undo().nodes == ("d",)


def test_marked_nodes_are_trained_on_and_never_scored(project):
    project.label("b", "y")
    project.mark(["a", "b", "c", "d"], "x")
    assert labels(project) == {"a": "x", "b": "xy", "c": "x", "d": "x", "e": "y"}
    assert not project.data.lacks[2:4].any()
    table = mlviz.hand_over(project, "wvrn")
    assert table["status"].tolist() == ["given", "marked", "marked", "marked", "given"]
    splits = make_splits(Settings().setup(project.data))
    assert sorted(np.concatenate([split.test for split in splits])) == [0, 4]
    assert all(split.train[1:4].all() for split in splits)
    project.mark(["b", "c", "e"], "x", has=False)
    project.label("d", "y")
    assert labels(project) == {"a": "x", "b": "y", "d": "y", "e": "y"} and not project.data.answers.marked.any()
    assert project.mark(["a"], "x") is None and project.undo() and project.undo().nodes == ("b", "c")
    assert labels(project)["c"] == "x"


def test_an_answer_leaves_the_other_labels_alone(project):
    project.answer("a", "y", True)
    project.answer("b", "x", False)
    assert labels(project) == {"a": "xy", "e": "y"} and project.data.lacks[1].tolist() == [True, False]
    assert "x" not in mlviz.hand_over(project, "wvrn")["labels"][1]
    project.label("a", "x")
    assert labels(project)["a"] == "x"


def test_an_update_is_undone_whole_and_only_on_purpose(project, monkeypatch):
    decide(project, "b", "x", by="me")
    before = project.data.digest
    project.replace_data(network("ab bf", b=["y"]), {"source": "new.csv"}, edits_win=False, by="me")
    assert labels(project) == {"b": "y"} and project.history.to_undo("me").number == 1
    assert project.undo().kind == "update" and (project.data.digest, project.reading) == (before, {})
    assert project.redo() and labels(project) == {"b": "y"} and project.reading == {"source": "new.csv"}
    monkeypatch.setattr("mlviz.projects.steps.EARLIER_DATA_BYTES", 0)
    project.replace_data(network("ab bg", g=["y"]))
    with pytest.raises(DataError, match="later update first"):
        project.undo(2)
    assert project.undo() and labels(project) == {"b": "y"}
    with pytest.raises(DataError, match="no longer kept"):
        project.undo()
