"""The search over all parameters."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mlviz
from mlviz.evaluation.metrics import METRICS
from mlviz.methods.registry import METHODS
from mlviz.tuning import study
from mlviz.tuning.study import SearchTrial
from mlviz.tuning.trials import importance


@pytest.fixture(scope="module")
def tuned(network):
    return mlviz.tune(network, "scrn", labeled=0.3, trials=24)


def test_the_first_trial_is_the_start_and_the_choice_is_the_best(network, tuned):
    first, best = tuned.trials.iloc[0], tuned.trials.loc[tuned.trials["micro_f1"].idxmax()]
    assert (first["beta"], first["feature_similarity"], len(tuned.trials)) == (0.5, "ghi", 24)
    assert best.drop("micro_f1").dropna().to_dict() == tuned.choice
    assert not tuned.trials.duplicated().any()
    for result, settings in ((tuned.chosen, tuned.settings), (tuned.default, {"labeled": 0.3})):
        assert result.as_json() == mlviz.evaluate(network, "scrn", settings, folds=1)[0].as_json()


def test_a_trials_score_is_a_cross_validation_of_the_known_nodes(network, tuned):
    known = network.revealing(tuned.chosen.folds[0].split.train)
    for trial in tuned.tried[::6]:
        (result,) = mlviz.evaluate(known, "scrn", trial.values, labeled=1, folds=5)
        assert trial.score == pytest.approx(result.mean("micro_f1"))


def test_no_held_out_label_changes_a_trial(network, tuned):
    train = tuned.chosen.folds[0].split.train
    shuffled = network.labels.copy()
    shuffled[~train] = np.random.default_rng(0).permutation(shuffled[~train])
    misled = mlviz.tune(network.with_labels(shuffled, network.known), "scrn", labeled=0.3, trials=24)
    assert_frame_equal(misled.trials, tuned.trials)
    assert misled.chosen.mean("micro_f1") < tuned.chosen.mean("micro_f1")


def test_only_what_has_an_effect_is_tried_and_nothing_unfair(tuned):
    trials = tuned.trials
    assert (trials["ghi_exponent"].notna() == (trials["feature_similarity"] == "ghi")).all()
    assert (trials["threshold"].notna() == (trials["decision"] == "threshold")).all()
    assert not {"seed", "labeled", "folds", "tol"} & set(trials)
    assert "true-count" not in set(trials["decision"]) and "first" not in set(trials["unreached"])


def test_a_metric_of_rankings_leaves_the_decision_rule_alone(network):
    tuned = mlviz.tune(network, "wvrn", metric="ranking_loss", trials=12)
    assert "decision" not in tuned.choice
    assert min(tuned.tried, key=lambda trial: trial.score).values == tuned.choice


def test_fixed_parameters_keep_their_values_and_a_methods_own_are_the_start(network):
    tuned = mlviz.tune(network, mlviz.WvRN(beta=0.33), fixed=["iterations", "inference"], max_iter=3, trials=10)
    assert tuned.chosen.settings["max_iter"] == 3 and "max_iter" not in tuned.trials
    assert tuned.default.settings["beta"] == tuned.trials["beta"][0] == 0.33 and tuned.trials["beta"].nunique() > 1


@pytest.mark.parametrize("name", METHODS)
def test_every_method_can_be_tuned_on_a_table(table, name):
    tuned = mlviz.tune(table, name, trials=3)
    assert np.isfinite(tuned.gain) and tuned.trials["micro_f1"].notna().all()


def test_a_small_space_ends_early_and_runs_the_method_once(network, monkeypatch):
    runs, run = [], study._scores_on_fold
    monkeypatch.setattr(study, "_scores_on_fold", lambda *task: runs.append(1) or run(*task))
    assert len(mlviz.tune(network, "prior", trials=500).trials) <= 2 * 20
    assert len(runs) == study.INNER_FOLDS


def test_time_ends_a_search(network):
    assert len(mlviz.tune(network, "wvrn", seconds=0.001).trials) == 1


def test_values_that_a_method_refuses_end_only_their_trial(network):
    size = mlviz.Parameter("size", "Size", 1, "How much memory it takes.", stops=(1, 2, 3, 4))

    class Greedy(mlviz.Method):
        parameters = (size,)

        def scores(self, setup, rows):
            if setup[size] > 2:
                raise mlviz.DataError("Too large.")
            return setup.data.adjacency[rows] @ setup.data.labels

    trials = mlviz.tune(network, Greedy(), trials=12).trials
    assert (trials["micro_f1"].isna() == (trials["size"] > 2)).all() and trials["size"].max() > 2
    with pytest.raises(mlviz.DataError, match="Too large"):
        mlviz.tune(network, Greedy(size=3))


def test_an_interrupted_search_resumes_with_the_same_trials(network, tuned, tmp_path, monkeypatch):
    journal = tmp_path / "trials.jsonl"
    mlviz.tune(network, "scrn", labeled=0.3, trials=19, journal=journal)
    journal.write_bytes(journal.read_bytes()[:-9])
    runs, run = [], study._scores_on_fold
    monkeypatch.setattr(study, "_scores_on_fold", lambda *task: runs.append(1) or run(*task))
    assert_frame_equal(mlviz.tune(network, "scrn", labeled=0.3, trials=24, journal=journal).trials, tuned.trials)
    assert len(runs) <= 6 * study.INNER_FOLDS
    with pytest.raises(mlviz.DataError, match="not the journal"):
        mlviz.tune(network, "scrn", labeled=0.2, journal=journal)


def test_importance_goes_to_what_sets_the_score_and_not_to_what_depends_on_it():
    rng, trials = np.random.default_rng(0), []
    for _ in range(80):
        values = {"menu": str(rng.choice(["a", "b"])), "slider": rng.random(), "idle": rng.random()}
        if values["menu"] == "a":
            values["only_with_a"] = rng.random()
        trials.append(SearchTrial(values, (values["menu"] == "a") + 0.5 * values["slider"]))
    shares = importance(trials, METRICS["micro_f1"])
    assert list(shares)[:2] == ["menu", "slider"] and sum(shares.values()) == pytest.approx(1)
    assert shares["idle"] + shares["only_with_a"] < 0.05


@pytest.mark.parametrize(
    ("gains", "words"),
    [([0.05, 0.06], "is better than what you had"), ([-0.05, -0.06], "it is worse, by 0.055"), ([0.1, -0.1], "noise")],
)
def test_the_verdict_says_what_the_other_draws_show(network, gains, words):
    tuned = mlviz.tune(network, "scrn", {"beta": [0.5]}, beta=0)
    assert tuned.gain > 0 and words in replace(tuned, gains=np.array(gains * 5)).verdict


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"trials": 0}, "trials must be"),
        ({"seconds": -1}, "seconds must be"),
        ({"fixed": "lam"}, "SCRN has no parameter called lam"),
        ({"axes": ["beta"], "trials": 5}, "A grid is tried whole"),
    ],
)
def test_a_senseless_search_is_refused(network, arguments, cause):
    with pytest.raises(mlviz.DataError, match=cause):
        mlviz.tune(network, "scrn", **arguments)


def test_the_command_gives_the_librarys_choice_and_saves_it(run_cli, tmp_path):
    saved, table = tmp_path / "tuned.json", tmp_path / "trials.csv"
    words = "tune", "karate", "--labeled=0.5", "--trials=9", "--fixed=inference", "--json"
    printed = json.loads(run_cli(*words, "--save-settings", saved, "--out", table)[1])
    tuned = mlviz.tune(mlviz.load("karate"), "scrn", labeled=0.5, trials=9, fixed=["inference"])
    assert (printed["choice"], printed["verdict"]) == (tuned.choice, tuned.verdict)
    assert pd.read_csv(table)["micro_f1"].tolist() == pytest.approx(tuned.trials["micro_f1"].tolist())
    assert mlviz.SavedSettings.read(saved).settings == tuned.settings


def test_a_choice_keeps_a_value_whose_default_another_one_changes(table):
    plan = study.Study.plan(table, METHODS["an"], mlviz.Settings(), METRICS["micro_f1"])
    start = plan.values_under(plan.settings)
    values = start | {"scaling": "none"}
    assert plan.values_under(mlviz.Settings({"scaling": "none"}))["lam"] != start["lam"]
    tuned = mlviz.Tuned.of_study(table, plan, [SearchTrial(start, 0), SearchTrial(values, 1)])
    assert tuned.chosen.settings.items() >= values.items()


def test_a_search_has_a_chart_and_a_table_for_notebooks(tuned):
    assert list(mlviz.chart(tuned).data[1].y) == tuned.trials["micro_f1"].cummax().tolist()
    assert tuned.verdict in tuned._repr_html_()


def test_marked_nodes_do_not_count_toward_enough_to_tune_on(network, tmp_path):
    project = mlviz.Project.create(tmp_path / "work.mlviz", network.revealing(np.arange(network.n_nodes) < 4))
    project.mark(network.node_ids[100:150], network.label_names[0])
    with pytest.raises(mlviz.DataError, match=r"too few to tune on.*whole selection do not count"):
        mlviz.tune(project.data, "scrn", labeled=0.2)
