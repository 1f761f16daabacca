import tracemalloc

import numpy as np
import pytest

import mlviz
from mlviz.core import cache, memory
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.figures.run import Run
from mlviz.methods import running
from mlviz.methods.registry import METHODS
from mlviz.ui.shared.state import shared_dataset


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("n_nodes=10000000", "needs about 1[0-9] GB of memory; the limit is 6 GB"),
        ("n_nodes=5000,n_labels=10000", "5,000 nodes × 10,000 labels needs about 1[0-9] GB"),
        ("n_nodes=400000,n_labels=1000", "needs about 2[0-9] GB"),
        ("degree=1e308", "degree must be a number from 0 to"),
        ("n_nodes=1e308", "nodes; the limit is 10,000,000"),
    ],
)
def test_an_address_is_refused_before_memory_is_spent(settings, message):
    def ask():
        with pytest.raises(mlviz.DataError, match=message):
            shared_dataset(f"synthetic:{settings}")

    assert peak_bytes(ask) < 1e6


def test_the_largest_network_that_the_data_page_offers_is_let_through():
    assert (
        memory.for_any_method(
            [each.memory_rates for each in METHODS.values()], memory.Size(1_000_000, 5_000_000, 50, 400)
        )
        < memory.USUAL_LIMIT_GB * 1e9
    )


@pytest.mark.parametrize("name", METHODS)
def test_every_method_is_refused_past_the_limit(partly_known, monkeypatch, name):
    monkeypatch.setenv("MLVIZ_MEMORY_GB", "0.0001")
    with pytest.raises(mlviz.DataError, match=r"on 300 nodes × 4 labels needs about 0\.00"):
        running.scores(METHODS[name], Settings().setup(partly_known), np.flatnonzero(~partly_known.known))


def test_a_method_states_its_own_memory_whatever_it_is_called(partly_known):
    class Hungry(type(METHODS["prior"])):
        memory_rates = memory.Rates(node=10**9)

    with pytest.raises(mlviz.DataError, match="Hungry on 300 nodes"):
        mlviz.predict(partly_known, Hungry())


@pytest.mark.parametrize("name", ["wvrn", "spreading", "prior"])
def test_the_estimate_is_near_what_is_allocated(name):
    data, method = mlviz.generate(n_nodes=1500, n_labels=200, degree=4), METHODS[name]
    mlviz.evaluate(mlviz.load("karate"), method, folds=1)
    cache.clear()
    spent = peak_bytes(lambda: mlviz.evaluate(data, method, folds=1))
    assert 0.8 < running.memory_needed(method, Settings().setup(data)) / spent < 3


def test_steps_are_refused_at_once_unless_the_run_may_end_early(network, monkeypatch):
    def run(**values):
        return Run(single_trial(network, METHODS["wvrn"], Settings(values)), np.arange(network.n_nodes))

    monkeypatch.setenv("MLVIZ_MEMORY_GB", "0.003")
    with pytest.raises(mlviz.DataError, match="Keeping 100,001 steps of wvRN needs about 4 GB"):
        run(max_iter=100_000)
    assert run(max_iter=100_000, tol=0.1).finish().record.last < 50
    with pytest.raises(mlviz.DataError, match=r"Keeping \d+ steps"):
        run(max_iter=100_000, tol=1e-300, beta=0.01).finish()
