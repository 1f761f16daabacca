from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_iris

import mlviz
from mlviz.evaluation.settings_file import with_scaling

FIXTURES = Path(__file__).parents[1] / "fixtures"
METHODS = "an,mlknn,iblr,scrn,wvrn"


def load(name):
    return mlviz.load(FIXTURES / "inputs" / "results" / name / "table.csv")


def figures(data, methods=METHODS, **values):
    return [result.mean("micro_f1") for result in mlviz.evaluate(data, methods, folds=3, **values)]


@pytest.mark.parametrize("name", ["one-huge-column", "small-units"])
def test_a_huge_or_tiny_column_leaves_every_method_right(name):
    assert min(figures(load(name))) > 0.94


@pytest.mark.parametrize("kind", ["dense", "sparse", "yes or no"])
def test_no_unit_changes_a_result(table, kind):
    values = table.features.toarray()
    values = {"dense": values, "sparse": values * (values > 2), "yes or no": values > 2}[kind].astype(float)
    other = values * 2.0 ** np.random.default_rng(0).integers(-20, 30, values.shape[1])
    assert figures(replace(table, features=other)) == pytest.approx(figures(replace(table, features=values)))


def test_a_class_between_two_others_is_found():
    assert min(figures(mlviz.load(*load_iris(return_X_y=True)), "an,wvrn")) > 0.9


def test_the_attributes_of_a_network_are_scaled_too():
    data = load("one-huge-column")
    linked = replace(data, adjacency=sparse.csr_array((data.n_nodes, data.n_nodes)))
    assert min(figures(linked, "an,mlknn", description="attributes", labeled=1)) > 0.94


def test_what_was_stored_before_columns_were_scaled_keeps_its_figures(tmp_path):
    data, released = load("one-huge-column"), FIXTURES / "released" / "8d76d76"
    saved = mlviz.SavedSettings.read(released / "table-settings.json")
    for each in (saved, mlviz.SavedSettings.from_json(saved.to_json(), "again.json")):
        assert mlviz.evaluate(data, each.methods, each.settings)[0].mean("micro_f1") == pytest.approx(0.375)
    (journal := tmp_path / "journal").write_bytes((released / "table-journal.jsonl").read_bytes())
    with pytest.warns(mlviz.Notice, match="scaling=none"):
        grid = mlviz.sweep(data, "mlknn", {"k": [3, 5, 7]}, folds=2, journal=journal)
    assert grid["micro_f1"][:2].tolist() == pytest.approx([0.4, 0.275]) and grid["micro_f1"][2] < 0.5
    assert with_scaling({"an.lam": 2}, data) == {"an.lam": 2, "scaling": "none"}
    assert with_scaling({"lam": 2}, mlviz.load("karate")) == {"lam": 2}
