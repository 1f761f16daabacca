"""What notebooks show, and the manual's notebooks."""

from dataclasses import replace
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import mlviz
from mlviz.methods.registry import METHODS

pytestmark = pytest.mark.slow

NOTEBOOKS = Path(__file__).parents[2] / "docs" / "notebooks"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def partly_known():
    return mlviz.generate(n_nodes=150).revealing(np.arange(150) % 3 == 0)


@pytest.mark.parametrize("name", ["own-files", "own-method"])
def test_a_notebook_runs_and_shows_a_table_a_chart_and_the_player(name):
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": NOTEBOOKS}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = [output.text for output in outputs if output.output_type == "stream"]
    assert [text for text in printed if "have a twin in training" not in text] == []
    shown = [output.data for output in outputs if output.output_type != "stream"]
    html = "".join(each.get("text/html", "") for each in shown)
    assert "<table" in html and "<iframe" in html
    assert any("application/vnd.plotly.v1+json" in each for each in shown)


@pytest.mark.parametrize("method", list(METHODS))
def test_an_explanations_rows_add_up_to_the_predictions_scores(partly_known, method):
    prediction = mlviz.predict(partly_known, method)
    for node in (0, 1, 2):
        why = prediction.explain(partly_known.node_ids[node])
        np.testing.assert_allclose(why.table().filter(like="score:").sum(), prediction.scores[node], atol=1e-4)
        assert partly_known.node_ids[node] in why._repr_html_()


@pytest.mark.parametrize(("node", "cause"), [("nobody", "No node has"), (150, "Positions run from 0 to 149")])
def test_an_unknown_node_is_refused(partly_known, node, cause):
    with pytest.raises(mlviz.DataError, match=cause):
        mlviz.predict(partly_known, "wvrn").explain(node)


def test_names_stay_text(partly_known):
    ids, names = ([f"{MARKUP}{i}" for i in range(count)] for count in partly_known.labels.shape)
    data = replace(partly_known, name=MARKUP, node_ids=ids, label_names=names)
    prediction, results = mlviz.predict(data), mlviz.evaluate(data, {MARKUP: "wvrn"}, folds=2)
    for shown in (data, prediction, results, results[0], prediction.explain(1), mlviz.show(prediction)):
        assert "<img" not in shown._repr_html_() and "&lt;img" in shown._repr_html_()


def test_a_chart_has_the_results_figures(partly_known):
    results = mlviz.evaluate(partly_known, "wvrn,prior", folds=2)
    assert list(mlviz.chart(results).data[0].y) == pytest.approx([each.mean("micro_f1") for each in results])
    grid = mlviz.sweep(partly_known, "wvrn", {"beta": [0.2, 1]}, folds=2)
    assert grid["micro_f1"].tolist() in [list(trace.y) for trace in mlviz.chart(grid).data]


def test_results_of_different_splits_are_not_shown_side_by_side(partly_known):
    results = [mlviz.evaluate(partly_known, "wvrn", folds=2, seed=seed)[0] for seed in (0, 1)]
    with pytest.raises(mlviz.DataError, match="one split"):
        mlviz.show(results)
