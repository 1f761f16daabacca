from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats
from sklearn.metrics import f1_score

import mlviz
from mlviz.core.parameters import Setup
from mlviz.evaluation import comparison
from mlviz.evaluation.experiments import latest, run_folds
from mlviz.evaluation.metrics import LIVE_METRICS, METRICS
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.results import latex_table
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import make_splits
from mlviz.figures.run import whole_run
from mlviz.graph.edge_clustering import EdgeClustering
from mlviz.methods.registry import METHODS, find_methods


@pytest.mark.parametrize("labeled", [0.1, 0.5, 1.0])
def test_folds_are_disjoint_and_training_never_meets_its_test_fold(partly_known, labeled):
    splits, known = make_splits(Setup(partly_known, {"labeled": labeled})), partly_known.known
    assert_array_equal(np.sort(np.concatenate([split.test for split in splits])), np.flatnonzero(known))
    for split in splits:
        assert not split.train[split.test].any() and not split.train[~known].any()
        assert split.train.sum() == min(round(labeled * known.sum()), known.sum() - len(split.test))


def test_a_table_gets_plain_k_fold_and_a_network_a_tenth(table, network):
    assert {split.train.sum() + len(split.test) for split in make_splits(Setup(table))} == {table.n_nodes}
    assert {split.train.sum() for split in make_splits(Setup(network))} == {network.n_nodes // 10}


def test_every_method_gets_the_same_splits(network):
    first, *others = mlviz.evaluate(network, list(METHODS), folds=2)
    for other in others:
        for mine, theirs in zip(first.folds, other.folds, strict=True):
            assert_array_equal(mine.split.train, theirs.split.train)
            assert_array_equal(mine.split.test, theirs.split.test)


def test_too_few_labels_get_a_plain_message(network):
    with pytest.raises(mlviz.DataError, match="at least two labeled nodes"):
        mlviz.evaluate(network.revealing(np.arange(network.n_nodes) < 1))


def test_an_interrupted_comparison_goes_on_to_the_same_results(network):
    methods, settings = find_methods("scrn,an"), Settings({"folds": 3})
    started = list(islice(run_folds(network, methods, settings), 3))
    rest = list(run_folds(network, methods, settings, started))
    assert len(rest) == 3
    assert [each.as_json() for each in latest(started + rest)] == [
        each.as_json() for each in mlviz.evaluate(network, "scrn,an", folds=3)
    ]


@pytest.mark.parametrize("name", ["scrn", "wvrn", "an", "prior"])
def test_a_stepped_run_ends_on_the_metrics_of_evaluate(network, name):
    run = whole_run(single_trial(network, METHODS[name], Settings()))
    (result,) = mlviz.evaluate(network, name, folds=1)
    assert all(run.metrics()[metric] == result.mean(metric) for metric in LIVE_METRICS)
    truth, predicted = network.labels[run.trial.split.test], run.predicted(run.record.last)
    assert f1_score(truth, predicted, average="micro") == pytest.approx(run.metrics()["micro_f1"])


def test_a_change_recomputes_only_what_depends_on_it(network, monkeypatch):
    def runs(**values):
        return {
            name: whole_run(single_trial(network, METHODS[name], Settings(values))) for name in ("scrn", "wvrn", "an")
        }

    def recomputed(**values):
        return {name for name, run in runs(**values).items() if run is not before[name]}

    before = runs()
    assert recomputed(n_clusters=7) == {"scrn"}
    monkeypatch.delattr(EdgeClustering, "fit")
    assert recomputed(beta=0.31) == {"scrn", "wvrn"}
    assert recomputed(feature_similarity="inner") == {"scrn"}
    assert recomputed(lam=0.31) == {"an"}


def test_the_paired_test_is_scipys_with_a_wider_variance():
    first, second = np.random.default_rng(0).normal(size=(2, 10))
    statistic = stats.ttest_rel(first, second).statistic / np.sqrt(1 + 10 / 9)
    assert comparison.paired_p_value(first - second) == pytest.approx(2 * stats.t.sf(abs(statistic), 9))


def test_a_lead_over_random_is_real_and_one_over_an_equal_is_not(network):
    results = mlviz.evaluate(network, "rn,wvrn,random", {"wvrn.max_iter": 1}, labeled=0.7)
    equal, random = comparison.leads(results, METRICS["micro_f1"])
    assert (equal.is_real, random.is_real, random.other.method.name) == (False, True, "random")


def test_breakdowns_cover_every_test_node(network):
    (result,) = mlviz.evaluate(network, "rn", folds=3, unreached="none")
    by_distance = comparison.f1_by_distance(result, network.adjacency)
    assert (
        by_distance["nodes"].sum()
        == comparison.f1_by_degree(result, network.adjacency)["nodes"].sum()
        == network.n_nodes
    )
    assert by_distance["micro_f1"][0] > 0.5 and not by_distance["micro_f1"][1:].any()


def test_latex_names_the_rule_and_escapes_its_symbols(network):
    latex = latex_table(mlviz.evaluate(network, "prior", decision="true-count"))
    assert r"Prior & 10\% & true-count (peeks at the answer) & " in latex and latex.isascii()
