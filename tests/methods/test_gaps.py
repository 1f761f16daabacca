"""Methods learn only from what is known, and read only the columns that were meant for them."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import average_precision_score, recall_score

import mlviz
from mlviz.core.meaning import Meaning
from mlviz.methods import running, tasks
from mlviz.methods.registry import METHODS

WHOLE = mlviz.generate(n_nodes=1500, n_labels=4)
KNOWN, FILLED = np.random.default_rng(1).random((2, 1500)) < [[0.6], [0.3]]
WITH_GAPS = WHOLE.with_answers(WHOLE.answers.revealing(KNOWN).hiding(np.flatnonzero(~FILLED), np.array([0])))


@pytest.mark.parametrize("method", ["blend", "wvrn", "scrn"])
def test_blank_cells_cost_no_more_than_leaving_their_rows_out(method):
    def recall(data):
        return recall_score(WHOLE.labels[~KNOWN, 0], mlviz.predict(data, method).labels[~KNOWN, 0])

    filled_rows = recall(WHOLE.revealing(KNOWN & FILLED))
    assert recall(WITH_GAPS) > filled_rows - 0.08
    assert recall(WHOLE.with_labels(WITH_GAPS.labels, KNOWN)) < filled_rows - 0.3  # the blanks taken as a no


@pytest.mark.parametrize("method", ["blend", "wvrn"])
def test_the_blank_cells_are_predicted_and_the_others_stay(method):
    prediction, blank = mlviz.predict(WITH_GAPS, method), KNOWN & ~FILLED
    assert (prediction.labels[KNOWN, 1:] == WHOLE.labels[KNOWN, 1:]).all()
    assert recall_score(WHOLE.labels[blank, 0], prediction.labels[blank, 0]) > 0.5


@pytest.mark.parametrize("most_wide", [0, 24])
def test_each_label_has_the_frequency_among_its_own_answers(monkeypatch, most_wide):
    monkeypatch.setattr(tasks, "MOST_WIDE_TASKS", most_wide)

    class Frequency(mlviz.Method):
        gives_probabilities = True

        def scores(self, setup, rows):
            return np.tile(setup.data.labels[setup.data.known].mean(axis=0), (len(rows), 1))

    expected = [WHOLE.labels[KNOWN & FILLED, 0].mean(), *WHOLE.labels[KNOWN, 1:].mean(axis=0)]
    assert_allclose(running.scores(Frequency(), mlviz.Setup(WITH_GAPS), np.flatnonzero(~KNOWN))[0], expected)


def test_candidates_predictions_and_evaluation_rank_a_list_alike():
    members = WHOLE.labels[:, 0] & (np.arange(1500) % 3 == 0)
    listed = WHOLE.with_labels(members[:, None], members, ["list"], incomplete=True)
    train = members & (np.arange(1500) % 2 == 0)
    ranked = mlviz.candidates(listed.revealing(train)).set_index("node")["score"]
    predicted = mlviz.predict(listed.revealing(train)).table().set_index("node")["score:list"]
    assert_allclose(ranked, predicted[ranked.index])
    with pytest.warns(mlviz.Notice, match="incomplete"):
        (result,) = mlviz.evaluate(listed, "blend", train=train)
    assert result.mean("auprc") == pytest.approx(average_precision_score(members[~train], predicted))


def test_the_candidates_for_an_ordinary_label_have_the_predicted_scores():
    data, name = WHOLE.revealing(KNOWN), WHOLE.label_names[2]
    ranked = mlviz.candidates(data, name).set_index("node")["score"]
    assert_allclose(ranked, mlviz.predict(data).table().set_index("node")[f"score:{name}"][ranked.index])


def test_a_reason_names_the_type_of_link():
    rng = np.random.default_rng(0)
    rows = [(f"p{package}", "libgtk" if package % 4 == 0 else "libc", "depends on") for package in range(200)]
    rows += [(f"p{first}", f"p{second}", "suggests") for first, second in rng.integers(200, size=(300, 2))]
    data = mlviz.load(pd.DataFrame(rows, columns=["source", "target", "type"]), directed=True, kind_column="none")
    found = mlviz.CandidateList(data, [f"p{package}" for package in range(0, 160, 4)])
    typed = [reason for reason in found.reasons("p160") if reason.title.startswith("Links: ")]
    assert typed[0].title == "Links: depends on (outgoing)" and typed[0].weight > 0
    assert "also depends on libgtk" in typed[0].detail


def test_a_method_cannot_read_a_column_that_was_left_out():
    teams = ["red", "blue"] * 15
    table = pd.DataFrame({"id": range(30), "age": np.arange(30) % 7, "town": list("abc") * 10, "copy": teams})
    data = mlviz.load(table.assign(team=teams), label_columns=["team"], ignore_columns=["copy"])
    seen = []

    class Curious(type(METHODS["prior"])):
        def scores(self, setup, rows):
            seen.append(list(setup.data.rows))
            return super().scores(setup, rows)

    mlviz.evaluate(data, Curious(), folds=1)
    assert "copy" in data.rows and seen[0] == ["age", "town"]


def test_datasets_that_differ_have_different_digests():
    data = replace(mlviz.generate(n_nodes=20), rows=pd.DataFrame({"serial": 2**60 + np.arange(20), "note": "a"}))
    answers, first = data.answers, data.label_names[0]
    changes = {
        "name": ["other"],
        "node_ids": [data.node_ids[::-1]],
        "answers": [
            answers.hiding(np.array([0]), np.flatnonzero(~data.labels[0])[:1]),
            replace(answers, said_by=answers.said_by * 4),
            replace(answers, is_list=np.arange(data.n_labels) == 0),
            replace(answers, in_bulk={0: ((first,), 0.5)}),
        ],
        "label_titles": [{first: "First"}],
        "label_parents": [{first: ("absent",)}],
        "adjacency": [data.adjacency * 2],
        "links": [mlviz.core.links.Links.of_matrix(data.adjacency)],
        "node_kinds": [pd.Categorical(["a", "b"] * 10)],
        "features": [data.features * 2],
        "feature_names": [data.feature_names[::-1]],
        "node_names": [list("abcdefghijklmnopqrst")],
        "coordinates": [np.ones((20, 2))],
        "link_labels": [np.zeros((data.n_links, data.n_labels), bool)],
        "rows": [data.rows.assign(serial=data.rows["serial"] + 1)],
        "text_columns": [["note"]],
        "n_text_features": [1],
        "meaning": [Meaning("model", vectors=np.full((20, 3), each, "f2")) for each in (0, 1)],
        "credit": ["Somebody"],
    }
    others = [replace(data, **{name: value}) for name, values in changes.items() for value in values]
    others.append(replace(data, node_kinds=changes["node_kinds"][0], evidence_kinds=["b"]))
    assert len({each.digest for each in (data, *others)}) == len(others) + 1
    remarks = {"notes", "questions", "reading", "schema"}
    assert {each.name for each in fields(data)} <= {*changes, "evidence_kinds", *remarks}
