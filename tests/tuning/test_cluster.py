"""Sweeps and folds on a real Dask cluster, on loopback."""

import importlib
from dataclasses import replace
from functools import partial

import psutil
import pytest
from distributed import LocalCluster
from pandas.testing import assert_frame_equal

import mlviz
from mlviz.evaluation.published import TABLES
from mlviz.tuning.search import run_on_dask
from mlviz.tuning.sweeps import Sweep, run_sweep

pytestmark = pytest.mark.slow

AXES = {"beta": None, "alpha": None}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def local(network):
    return mlviz.sweep(network, "scrn", AXES, folds=3)


def test_results_equal_the_local_ones_and_the_data_is_sent_once(network, cluster, local, monkeypatch):
    sent = []
    monkeypatch.setattr(mlviz.Dataset, "__getstate__", lambda data: sent.append(1) or vars(data))
    assert_frame_equal(mlviz.sweep(network, "scrn", AXES, folds=3, scheduler=cluster.scheduler_address), local)
    assert 1 <= len(sent) < 5  # Dask also serializes it to name it


def test_results_are_the_same_when_the_workers_die(network, cluster, local):
    plan = Sweep.plan(network, "scrn", AXES, mlviz.Settings({"folds": 3}))
    cells = run_sweep(network, plan, runner=partial(run_on_dask, cluster.scheduler_address))
    first, doomed = next(cells), [worker.pid for worker in cluster.workers.values()]
    for pid in doomed:
        psutil.Process(pid).kill()
    assert_frame_equal(plan.summary([first, *cells]), local)
    assert not set(doomed) <= {worker.pid for worker in cluster.workers.values()}


def test_the_command_line_reaches_the_scheduler(cluster, run_cli):
    words = "sweep", "toy", "--vary", "beta=0.2,0.8", "--json"
    assert run_cli(*words, "--scheduler", cluster.scheduler_address)[:2] == run_cli(*words)[:2]


@pytest.mark.parametrize("way", ["plugin file", "imported module"])
def test_a_method_that_the_workers_lack_travels_with_its_code(cluster, network, plugin_file, way, request, monkeypatch):
    if way == "plugin file":
        method = request.getfixturevalue("plugin_methods")[0].name
    else:
        monkeypatch.syspath_prepend(plugin_file.parent)
        method = importlib.import_module("twohops").TwoHops()
    sweep = partial(mlviz.sweep, network, method, {"far": [0, 1]}, folds=2)
    assert_frame_equal(sweep(scheduler=cluster.scheduler_address), sweep())


def test_evaluating_on_the_cluster_gives_the_local_results(cluster, run_cli):
    words = "evaluate", "karate", "--method=scrn,prior", "--folds=3", "--json"
    assert run_cli(*words, "--scheduler", cluster.scheduler_address) == run_cli(*words)


def test_so_does_reproducing(cluster, run_cli, benchmark_data, monkeypatch):
    monkeypatch.setitem(TABLES, "an-2", replace(TABLES["an-2"], rows=TABLES["an-2"].rows[:1]))
    words = "reproduce", "an-2", "--folds=2", "--json"
    assert run_cli(*words, "--scheduler", cluster.scheduler_address) == run_cli(*words)


def test_a_cluster_without_workers_or_without_mlviz_is_reported(network, monkeypatch):
    monkeypatch.setattr("mlviz.evaluation.cluster.WORKER_SECONDS", 0)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty:
        with pytest.raises(mlviz.DataError, match="no workers"):
            mlviz.evaluate(network, "prior", scheduler=empty.scheduler_address)
        monkeypatch.setattr("mlviz.evaluation.cluster.find_spec", lambda _: None)
        with pytest.raises(mlviz.DataError, match="not installed on the scheduler"):
            mlviz.sweep(network, "scrn", AXES, scheduler=empty.scheduler_address)


def test_a_search_on_the_cluster_has_the_local_trials(cluster, network):
    search = partial(mlviz.tune, network, "scrn", trials=21)
    assert_frame_equal(search(scheduler=cluster.scheduler_address).trials, search().trials)
