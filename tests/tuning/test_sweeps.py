import json
from itertools import combinations

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import mlviz
from mlviz.core import cache
from mlviz.evaluation.metrics import METRICS
from mlviz.figures.sweep_charts import sweep_figure
from mlviz.graph.edge_clustering import EdgeClustering
from mlviz.methods.registry import METHODS
from mlviz.methods.relational.inference import Inference
from mlviz.tuning import sweeps
from mlviz.tuning.pinned import PinnedRun


def calls_to(owner, name, monkeypatch):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or original(*arguments))
    return calls


@pytest.mark.parametrize(
    ("method", "axes", "fixed"),
    [
        ("scrn", {"beta": [0.2, 0.9], "max_iter": [1, 2, 6]}, {}),
        ("wvrn", {"max_iter": [1, 30, 40]}, {"tol": 0.05}),
        ("scrn", {"n_clusters": [3, 30], "feature_similarity": None}, {}),
        ("an", {"lam": [0.02, 0.3], "threshold": [0.21, 0.61]}, {"decision": "threshold"}),
        ("mlknn", {"labeled": [0.2, 0.6], "k": [3]}, {}),
    ],
)
def test_each_point_equals_its_own_evaluation(network, method, axes, fixed):
    grid = mlviz.sweep(network, method, axes, fixed, folds=3)
    assert len(grid) == np.prod([len(values or "abc") for values in axes.values()])
    for row in grid.to_dict("records"):
        (result,) = mlviz.evaluate(network, method, fixed | {name: row[name] for name in axes}, folds=3)
        # A warm start may break a tie between equal scores the other way.
        tolerance = 0.02 if method == "an" else 1e-12
        assert [row[name] for name in METRICS] == pytest.approx([result.mean(name) for name in METRICS], abs=tolerance)
        assert row["micro_f1_std"] == pytest.approx(result.std("micro_f1"), abs=tolerance)


def test_one_run_yields_every_iteration_count_and_the_clustering_is_reused(network, monkeypatch):
    cache.clear()
    runs, clusterings = calls_to(Inference, "run", monkeypatch), calls_to(EdgeClustering, "fit", monkeypatch)
    mlviz.sweep(network, "scrn", {"beta": [0.2, 0.9], "max_iter": None}, folds=3)
    assert (len(runs), len(clusterings)) == (2 * 3, 1)


@pytest.mark.parametrize(
    ("axes", "cause"),
    [({"lam": None}, "no effect on SCRN"), ({"beta": [2]}, "from 0 to 1"), ({}, "one or two"), ({"bta": None}, "beta")],
)
def test_a_senseless_sweep_is_refused(network, axes, cause):
    with pytest.raises(mlviz.DataError, match=cause):
        mlviz.sweep(network, "scrn", axes)


def test_an_interrupted_sweep_resumes_where_it_stopped(network, tmp_path, monkeypatch):
    journal, axes = tmp_path / "cells.jsonl", {"beta": [0.2, 0.5, 0.9]}
    whole = mlviz.sweep(network, "wvrn", axes, folds=2, journal=journal)
    header, *cells = journal.read_text().splitlines()
    journal.write_text("\n".join([header, *cells[:4], cells[4][:20]]))
    tasks = calls_to(sweeps, "run_batch", monkeypatch)
    assert_frame_equal(mlviz.sweep(network, "wvrn", axes, folds=2, journal=journal), whole)
    assert len(tasks) == 2


def test_a_journal_of_an_earlier_blend_is_not_resumed(network, tmp_path):
    earlier, journal = mlviz.Blend(), tmp_path / "cells.jsonl"
    earlier.revision = 1
    mlviz.sweep(network, earlier, {"unreached": ["prior"]}, folds=1, journal=journal)
    with pytest.raises(mlviz.DataError, match="Blend scored differently"):
        mlviz.sweep(network, "blend", {"unreached": ["prior"]}, folds=1, journal=journal)


def test_another_file_is_not_taken_for_the_journal(network, tmp_path):
    (journal := tmp_path / "thesis.txt").write_text("Chapter one")
    with pytest.raises(mlviz.DataError, match="not the journal"):
        mlviz.sweep(network, "wvrn", {"beta": None}, journal=journal)
    assert journal.read_text() == "Chapter one"


def test_the_tuner_never_sees_a_held_out_label(network):
    axes = {"beta": None, "max_iter": [1, 3, 10]}
    tuned = mlviz.tune(network, "scrn", axes, labeled=0.3)
    train = tuned.chosen.folds[0].split.train
    shuffled = network.labels.copy()
    shuffled[~train] = np.random.default_rng(1).permutation(shuffled[~train])
    misled = mlviz.tune(network.with_labels(shuffled, network.known), "scrn", axes, labeled=0.3)
    assert misled.choice == tuned.choice
    assert misled.chosen.mean("micro_f1") < tuned.chosen.mean("micro_f1")


def test_the_tuner_reports_a_choice_that_is_worse_than_the_defaults(network):
    tuned = mlviz.tune(network, "scrn", {"beta": [0]}, labeled=0.3)
    assert tuned.default.as_json() == mlviz.evaluate(network, "scrn", labeled=0.3, folds=1)[0].as_json()
    assert tuned.gain < 0 and tuned.is_real and "is worse" in tuned.verdict


@pytest.mark.parametrize(("axes", "given"), [(["threshold"], {}), (["beta"], {"beta": 0.05, "folds": 3})])
def test_the_baseline_is_what_was_given_and_the_choice_is_what_is_kept(network, axes, given):
    tuned = mlviz.tune(network, "scrn", axes, given)
    for result, settings in ((tuned.default, given), (tuned.chosen, tuned.settings)):
        assert result.as_json() == mlviz.evaluate(network, "scrn", settings, folds=1)[0].as_json()
    assert tuned.settings.values.get("folds") == given.get("folds")


def test_a_small_difference_is_called_noise(network):
    tuned = mlviz.tune(network, "scrn", {"max_iter": [5]})
    assert tuned.gain and not tuned.is_real and "within noise" in tuned.verdict


@pytest.mark.parametrize("name", ["scrn", "an"])
def test_for_every_pair_of_parameters_an_adopted_point_gives_the_result_shown(name):
    data, method = mlviz.generate(n_nodes=40, n_labels=3, degree=4), METHODS[name]
    had = mlviz.Settings({"folds": 1, "labeled": 0.4, f"{name}.decision": "cardinality"})
    setup = had.setup(data, method)
    for pair in combinations(sweeps.sweepable(method, setup), 2):
        plan = sweeps.Sweep.plan(data, method, {each.name: each.options(setup)[:2] for each in pair}, had)
        for cell in sweeps.run_sweep(data, plan):
            values = plan.values_at(cell.point)
            adopted = had.updated(plan.changes_for(values))
            assert adopted.setup(data, method).values == plan.settings_at(cell.point).setup(data, method).values
            assert adopted.values.items() >= values.items()


def test_a_pinned_run_lists_what_changed_its_method_and_survives_as_json(network):
    settings = mlviz.Settings({"beta": 0.3, "lam": 0.5, "labeled": 0.2, "folds": 2, "seed": 0, "threshold": 0.2})
    pin = PinnedRun.measure(network, METHODS["an"], settings)
    assert (pin.changed, pin.labeled, pin.folds, pin.saved.methods) == ({"lam": 0.5}, 0.2, 2, ("an",))
    assert PinnedRun.of_json(json.loads(json.dumps(pin.as_json()))) == pin


def test_a_tie_keeps_the_default(network):
    tuned = mlviz.tune(network, "wvrn", {"alpha": [0, 0.5, 0.99, 1]}, max_iter=1)  # one step never uses α
    assert tuned.choice == {"alpha": 0.99}


def test_tuning_never_chooses_the_rule_that_peeks(network):
    assert mlviz.tune(network, "wvrn", ["decision"], labeled=0.3).choice["decision"] != "true-count"


def test_axes_may_be_names_or_single_values(network):
    assert_frame_equal(mlviz.sweep(network, "rn", ["threshold"]), mlviz.sweep(network, "rn", {"threshold": None}))
    assert mlviz.sweep(network, "wvrn", {"beta": 0.5})["beta"].tolist() == [0.5]


def test_a_draw_that_tests_no_member_does_not_hide_a_real_gain():
    data = mlviz.generate(n_nodes=600)
    members = np.isin(np.arange(600), np.flatnonzero(data.labels[:, 0])[:40])
    listed = data.with_labels(members[:, None], members, ["x"], incomplete=True)
    tuned = mlviz.tune(listed, "wvrn", {"max_iter": [3, 5]}, max_iter=0, labeled=0.5, seed=1)
    assert tuned.is_real and "over 9 other draws" in tuned.verdict


def test_a_heat_map_marks_the_best_and_those_within_noise_and_spans_the_useful_range(network):
    plan = sweeps.Sweep.plan(
        network, "scrn", {"beta": [0, 0.4, 0.5, 0.6], "alpha": [0.9, 1]}, mlviz.Settings({"labeled": 0.3})
    )
    cells, metric = list(sweeps.run_sweep(network, plan)), METRICS["micro_f1"]
    grid, near = plan.summary(cells), sweeps.near_best(cells, metric)
    assert near[0] == tuple(grid.loc[grid["micro_f1"].idxmax(), ["beta", "alpha"]])
    assert len(near) > 1 and all(beta for beta, _ in near)
    heat, _, within_noise, best = sweep_figure(plan, grid, metric, None, near).data
    assert (len(best.x), len(within_noise.x)) == (1, len(near) - 1)
    assert heat.zmin == grid.query("beta > 0")["micro_f1"].min()
