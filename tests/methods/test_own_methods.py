"""Methods from someone else's file or package."""

import os
import pickle
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mlviz
from mlviz.core.cache import cached_on
from mlviz.evaluation.playback import single_trial
from mlviz.figures.run import whole_run
from mlviz.methods import inputs
from mlviz.methods.registry import METHODS

FAR = mlviz.Parameter("far", "Second hop", 0.5, "What a far vote weighs.", high=1)


class Near(mlviz.Method):
    parameters = (FAR,)

    def scores(self, setup, rows):
        near = setup.data.adjacency @ setup.data.labels
        return near[rows] + setup[FAR] * (setup.data.adjacency[rows] @ near)


def f1(results):
    return [result.mean("micro_f1") for result in results]


def test_the_manuals_examples_keep_the_contract(plugin_methods):
    assert len(plugin_methods) == 2
    for method in plugin_methods:
        mlviz.check_method(method)


def test_the_contract_catches_a_broken_promise():
    with pytest.raises(AssertionError, match="between 0 and 1"):
        mlviz.check_method(Near())


def test_an_object_works_in_every_function(network, partly_known):
    by_keyword = f1(mlviz.evaluate(network, Near(), far=0.1, folds=2))
    assert by_keyword == f1(mlviz.evaluate(network, [Near(far=0.1)], folds=2))
    assert by_keyword == f1(mlviz.evaluate(network, {"mine": Near}, {"mine.far": 0.1}, folds=2))
    grid = mlviz.sweep(network, Near(far=1), {"far": [0.1, 1]}, folds=2)
    assert grid["micro_f1"][0] == pytest.approx(by_keyword[0]) != grid["micro_f1"][1]
    assert mlviz.tune(network, Near(), ["far"], labeled=0.3).choice["far"] in FAR.stops
    assert mlviz.predict(partly_known, Near(), far=0).labels.any(axis=1).all()
    assert "near" not in METHODS


def test_the_estimators_are_the_methods(network):
    objects = [mlviz.SCRN(beta=0.2), mlviz.SCRN(), mlviz.AdaptiveNeighborhood(), mlviz.AdaptiveNeighborhood(lam=1.0)]
    results = mlviz.evaluate(network, [*objects, mlviz.MLKNN(3), mlviz.Blend()], beta=0.9, folds=1)
    assert [result.method.name for result in results] == ["scrn", "scrn-2", "an", "an-2", "mlknn", "blend"]
    named = [("scrn", {"beta": 0.2}), ("scrn", {"beta": 0.9}), ("an", {}), ("an", {"lam": 1}), ("mlknn", {"k": 3})]
    assert f1(results[:5]) == [f1(mlviz.evaluate(network, name, values, folds=1))[0] for name, values in named]
    assert f1(pickle.loads(pickle.dumps(results))) == f1(results)


def test_a_parameter_may_share_its_name_with_a_built_in_one(network):
    wide = mlviz.Parameter("alpha", "α", 2.0, "Far beyond 1.", high=10)

    class Wide(mlviz.Method):
        parameters = (wide,)

        def scores(self, setup, rows):
            return np.full((len(rows), 4), setup[wide])

    method = Wide()
    assert mlviz.evaluate(network, method, alpha=5, folds=1)[0].settings["alpha"] == 5
    with pytest.raises(mlviz.DataError, match="from 0 to 1"):
        mlviz.evaluate(network, [method, "wvrn"], alpha=5, folds=1)


def test_reading_an_undeclared_parameter_is_an_error(network):
    class Careless(Near):
        parameters = ()

    with pytest.raises(mlviz.DataError, match="far is read but not declared"):
        mlviz.evaluate(network, Careless())
    with pytest.raises(mlviz.DataError, match="far is read but not declared"):
        cached_on(inputs.K)(lambda setup: setup[FAR])(mlviz.Setup(network))


def test_a_cache_follows_the_declared_parameters_and_no_others(network):
    runs = []

    class Counting(Near):
        def scores(self, setup, rows):
            runs.append(setup[FAR])
            return super().scores(setup, rows)

    counting = Counting()
    for values in ({}, {"beta": 0.1}, {"decision": "threshold"}, {"far": 0.2}, {"far": 0.5}):
        whole_run(single_trial(network, counting, mlviz.Settings(values, (counting,))))
    assert runs == [0.5, 0.2]


def test_a_renamed_copy_shares_no_cached_names(network):
    renamed = replace(network, node_ids=[f"new {each}" for each in network.node_ids])
    first_name = cached_on(labels=False)(lambda setup: setup.data.names[0])
    assert [first_name(mlviz.Setup(data)) for data in (network, renamed)] == ["1", "new 1"]
    assert renamed.digest != network.digest and renamed.revealing(renamed.known).digest == renamed.digest


@pytest.mark.parametrize(
    ("scores", "cause"),
    [(np.ones((2, 2)), r"shape \(2, 2\)"), (-1.0, "negative"), (np.nan, "NaN"), (np.inf, "infinite")],
)
def test_unusable_scores_are_refused_by_the_methods_name(network, scores, cause):
    class Bad(mlviz.Method):
        def scores(self, setup, rows):
            return scores if np.ndim(scores) else np.full((len(rows), 4), scores)

    with pytest.raises(mlviz.DataError, match=f"Bad gave .*{cause}"):
        mlviz.evaluate(network, Bad())


def test_a_parameter_that_no_method_uses_is_named(network, partly_known, run_cli):
    with pytest.warns(mlviz.Notice, match=r"\(wvRN, Prior\) uses lam or scrn.beta"):
        mlviz.evaluate(network, "wvrn,prior", {"lam": 1, "scrn.beta": 1, "beta": 1}, folds=1)
    with pytest.warns(mlviz.Notice, match="uses beta"):
        mlviz.predict(partly_known, "rn", beta=1)
    assert (
        "Note: None of the chosen methods (RN) uses beta."
        in run_cli("evaluate", "toy", "--method=rn", "--set=beta=1")[2]
    )


def test_a_plugin_file_works_in_every_command(run_cli, plugin_file, own_registry):
    for words in (["evaluate"], ["predict"], ["sweep", "--vary=far=0,1"]):
        code, output, errors = run_cli(*words, "karate", "--plugin", plugin_file, "--method=twohops", "--set=far=0.2")
        assert code == 0 and output, errors


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("x = 1", "defines no method"),
        ("\n\n1 / 0", "bad.py, line 3: ZeroDivisionError"),
        ("import mlviz\nclass SCRN(mlviz.Method): pass", "built-in method called scrn"),
    ],
)
def test_a_faulty_plugin_is_refused_with_its_cause(run_cli, own_registry, code, cause):
    Path("bad.py").write_text(code)
    status, _, errors = run_cli("evaluate", "toy", "--plugin=bad.py")
    assert status == 1 and cause in errors


def test_an_entry_point_works_even_if_its_module_is_imported_first(plugin_file):
    folder = plugin_file.parent / "twohops-1.0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Metadata-Version: 2.1\nName: twohops\nVersion: 1.0\n")
    (folder / "entry_points.txt").write_text("[mlviz.methods]\ntwo = twohops:TwoHops\ngone = nowhere:Nothing\n")
    program = "import twohops, mlviz; print(mlviz.evaluate(mlviz.load('karate'), 'twohops', far=0.1, folds=1))"
    paths = os.pathsep.join([str(plugin_file.parent), *sys.path])
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True
    )
    assert "<Result twohops" in done.stdout and re.search("plugin gone is left out", done.stderr)
