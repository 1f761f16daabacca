"""A split never follows the labels, even if the data was made with the split's own seed."""

import numpy as np
import pytest

import mlviz
from mlviz.evaluation import splits
from mlviz.evaluation.splits import fair_stream, make_splits

NETWORK = mlviz.generate(n_nodes=1000, n_labels=2)


def with_mines(places):
    is_mine = np.isin(np.arange(1000), np.random.default_rng(0).permutation(1000)[places])
    return NETWORK.with_labels(np.column_stack([is_mine, ~is_mine]), NETWORK.known, ["mine", "safe"])


def share_of_mines(data, folds):
    split = make_splits(mlviz.Setup(data, {"folds": folds, "labeled": 0.2}))[0]
    return [data.labels[nodes, 0].mean() for nodes in (split.train, split.test)]


@pytest.mark.parametrize("folds", [1, 5])
@pytest.mark.parametrize("places", [slice(200), slice(400, 600), slice(-200, None)])
def test_labels_that_were_drawn_with_the_same_seed_get_a_fair_split(places, folds, monkeypatch):
    assert share_of_mines(with_mines(places), folds) == pytest.approx([0.2, 0.2], abs=0.1)
    monkeypatch.setattr(splits, "MOST_LOG_RATIO", np.inf)
    assert share_of_mines(with_mines(places), folds) != pytest.approx([0.2, 0.2], abs=0.1)


@pytest.mark.parametrize("name", ["world", "films", "airlines", "karate", "toy", "synthetic"])
def test_other_data_keeps_its_splits(name):
    data = mlviz.load(name)
    assert not any(fair_stream(mlviz.Setup(data, {"seed": seed})) for seed in range(50))
    first = np.random.default_rng(3).permutation(np.flatnonzero(data.known))[0]
    assert make_splits(mlviz.Setup(data, {"seed": 3, "folds": 1}))[0].train[first]


def test_random_scores_are_at_chance_on_minesweeper(benchmark_data):
    (result,) = mlviz.evaluate(mlviz.load("minesweeper"), "random")
    assert result.mean("roc_auc") == pytest.approx(0.5, abs=0.03)
    assert result.mean("auprc") < 0.55
