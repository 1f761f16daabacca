from collections import deque

import pytest

import mlviz
from mlviz.evaluation.metrics import METRICS
from mlviz.evaluation.settings import PARAMETERS
from mlviz.methods.registry import METHODS
from mlviz.tuning import curves
from mlviz.tuning.curves import Curves

SETTINGS = mlviz.Settings({"beta": 0.37, "labeled": 0.2, "folds": 5})


def measured(store, name, settings=SETTINGS, metric="micro_f1"):
    deque(store.measure(METHODS["scrn"], settings, PARAMETERS[name]))
    return store.curve(METHODS["scrn"], settings, PARAMETERS[name], METRICS[metric])


@pytest.mark.parametrize("name", ["beta", "max_iter", "labeled", "feature_similarity", "decision"])
def test_each_point_is_what_moving_the_control_there_gives(network, name):
    curve = measured(Curves(network), name)
    for value, figure in curve.figures.items():
        (result,) = mlviz.evaluate(network, "scrn", SETTINGS.updated({name: value}), folds=1)
        assert figure == pytest.approx(result.mean("micro_f1"))
    assert curve.now == pytest.approx(mlviz.evaluate(network, "scrn", SETTINGS, folds=1)[0].mean("micro_f1"))


def test_the_best_is_the_lowest_loss_and_never_a_way_to_cheat(network):
    store = Curves(network)
    loss = measured(store, "beta", metric="hamming_loss")
    assert loss.figures[loss.best] == pytest.approx(min(loss.figures.values()), abs=5e-5) and loss.best_gain >= 0
    rules = measured(store, "decision")
    assert max(rules.figures, key=rules.figures.get) == "true-count" != rules.best
    assert measured(store, "labeled").best is measured(store, "seed").best is None


def test_a_curve_outlives_its_own_controls_moves_and_those_of_other_methods(network, monkeypatch):
    store, runs, run = Curves(network), [], curves.run_batch
    measured(store, "beta")
    monkeypatch.setattr(curves, "run_batch", lambda *task: runs.append(1) or run(*task))
    assert measured(store, "beta", SETTINGS.updated({"beta": 0.63, "lam": 0.5})).present == 0.63 and len(runs) == 1
    moved = SETTINGS.updated({"alpha": 0.5})
    assert store.curve(METHODS["scrn"], moved, PARAMETERS["beta"], METRICS["micro_f1"]) is None
