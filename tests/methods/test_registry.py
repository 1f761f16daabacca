"""What every method promises, on networks and on tables."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import mlviz
from mlviz.core import cache
from mlviz.core.parameters import Setup
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import PARAMETERS, Settings
from mlviz.methods.registry import METHODS

every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
SETTINGS = Settings({"labeled": 0.4})


@pytest.fixture(params=["network", "table"])
def data(request):
    return request.getfixturevalue(request.param)


def scores_of(trial):
    return trial.method.scores(trial.setup, trial.split.test)


@every_method
def test_scrambling_hidden_labels_changes_no_score_and_no_prediction(method, data):
    trial = single_trial(data, method, SETTINGS)
    noise = np.random.default_rng(1).random(data.labels.shape) < 0.5
    scrambled = replace(data, labels=np.where(trial.split.train[:, None], data.labels, noise))
    scores = scores_of(trial)
    cache.clear()
    other = single_trial(scrambled, method, SETTINGS)
    assert_array_equal(scores_of(other), scores)
    assert_array_equal(other.decide(scores).labels, trial.decide(scores).labels)


@every_method
def test_scores_are_non_negative_and_do_not_depend_on_the_other_rows(method, data):
    trial = single_trial(data, method, SETTINGS)
    scores = scores_of(trial)
    assert scores.shape == (len(trial.split.test), data.n_labels)
    assert scores.min() >= 0 and scores.max() <= 1 + 1e-9
    assert_allclose(method.scores(trial.setup, trial.split.test[::7]), scores[::7], atol=1e-6)


@pytest.mark.parametrize("name", [name for name in METHODS if name not in ("prior", "random")])
def test_it_beats_the_baselines_where_there_is_a_signal(name, network):
    own, *baselines = mlviz.evaluate(network, [name, "prior", "random"], labeled=0.5, folds=3)
    assert own.mean("macro_f1") > max(baseline.mean("macro_f1") for baseline in baselines) + 0.1


@every_method
def test_it_keeps_the_contract(method):
    mlviz.check_method(method)


@pytest.mark.parametrize("name", ["scrn", "wvrn", "an", "rn"])
def test_contributions_add_up_to_the_scores(name, data):
    trial = single_trial(data, METHODS[name], SETTINGS)
    for node, scores in zip(trial.split.test[:8], scores_of(trial), strict=False):
        assert_allclose(trial.method.contributions(trial.setup, node).parts.sum(axis=0), scores, atol=1e-6)


def awkward_datasets():
    base = mlviz.generate(n_nodes=40, n_labels=3, degree=1)  # many nodes are isolated
    return {
        "isolated nodes": base,
        "no links": replace(base, adjacency=sparse.csr_array((40, 40)), features=None),
        "one label": replace(base, labels=base.labels[:, :1], label_names=["only"]),
        "a label nobody has": replace(base, labels=base.labels & [True, True, False]),
        "nobody has a label": replace(base, labels=np.zeros_like(base.labels)),
        "everybody has every label": replace(base, labels=np.ones_like(base.labels)),
        "two known nodes": base.revealing(np.arange(40) < 2),
        "a table of zeros": replace(base, adjacency=None, features=sparse.csr_array((40, 3))),
    }


@every_method
@pytest.mark.parametrize("case", awkward_datasets())
def test_awkward_data_gives_finite_metrics(method, case):
    (result,) = mlviz.evaluate(awkward_datasets()[case], method.name, folds=2, labeled=0.5)
    undefined = {name for fold in result.folds for name, value in fold.metrics.items() if not np.isfinite(value)}
    assert undefined == ({"auprc"} if case == "nobody has a label" else set())


@pytest.mark.parametrize("parameter", PARAMETERS.values(), ids=PARAMETERS)
def test_both_ends_of_every_slider_work(parameter, data):
    options = parameter.options(Setup(data))
    users = [name for name, method in METHODS.items() if parameter.name in {each.name for each in method.parameters}]
    for value in options if parameter.choices else (options[0], options[-1]):
        results = mlviz.evaluate(data, users[:2] or "scrn", {"folds": 1, parameter.name: value})
        assert all(0 <= result.mean("micro_f1") <= 1 for result in results)


def test_rn_is_the_weighted_share_of_known_neighbors(partly_known):
    rows, weights = np.flatnonzero(~partly_known.known), partly_known.adjacency.toarray() * partly_known.known
    expected = weights @ partly_known.labels / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    assert_allclose(METHODS["rn"].scores(Setup(partly_known), rows), expected[rows])


def test_the_number_of_threads_changes_no_bit():
    program = (
        "import mlviz; from mlviz.core.arrays import digest; data = mlviz.load('films')\n"
        "print([digest(mlviz.predict(data, method).scores) for method in ('scrn', 'wvrn', 'an')])"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"MLVIZ_THREADS": threads})
        for threads in ("1", "5")
    }
    assert len(outputs) == 1
