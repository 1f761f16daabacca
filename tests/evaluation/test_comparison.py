import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlviz
from mlviz.evaluation.comparison import best_methods, leads, one_split_p_value, paired_p_value, redrawn, trial_of
from mlviz.evaluation.metrics import METRICS

ACCURACY, MICRO_F1 = METRICS["accuracy"], METRICS["micro_f1"]


def as_parts(values):
    return [{"accuracy": value} for value in values]


def test_one_split_is_judged_by_a_paired_t_test_over_its_parts():
    first, second = np.random.default_rng(0).random((2, 10))
    p_value = one_split_p_value((first - second).mean(), as_parts(first), as_parts(second), ACCURACY)
    assert p_value == pytest.approx(stats.ttest_rel(first, second).pvalue)


@pytest.mark.parametrize(
    ("shifts", "expected"),
    [((0, 0.01, -0.5), [True, True, False]), ((0, 0.01, 0.02), [False] * 3), ((0, 0.5, 0), [False, True, False])],
)
def test_the_leaders_are_those_within_noise_of_the_best(shifts, expected):
    noise = np.random.default_rng(0).normal(0, 0.1, (3, 10))
    values = noise - noise.mean(axis=1, keepdims=True) + np.array(shifts)[:, None]
    assert best_methods([pd.DataFrame(as_parts(each)) for each in values], ACCURACY) == expected


def test_equally_good_scores_are_seldom_told_apart():
    data, rng = mlviz.generate(n_nodes=300, n_labels=3), np.random.default_rng(0)
    found = dict.fromkeys(("micro_f1", "macro_f1", "roc_auc"), 0)
    for _ in range(50):
        scores = {name: data.labels / 4 + rng.random(data.labels.shape) for name in "ab"}
        results = mlviz.evaluate(data, scores, train=np.arange(300) < 50)
        for name in found:
            found[name] += leads(results, METRICS[name])[0].p_value < 0.05
    assert max(found.values()) <= 7, found


@pytest.mark.parametrize("seed", [7, 8])
def test_the_luck_of_one_draw_is_no_lead_and_ans_lead_is(seed):
    results = mlviz.evaluate(mlviz.load("world"), "scrn,wvrn,an", folds=1, seed=seed)
    assert not leads(results[:2], MICRO_F1)[0].is_real
    assert [(lead.leader.method.name, lead.verdict) for lead in leads(results, MICRO_F1)] == [("an", "real")] * 2


def test_the_draws_are_those_of_ten_folds(network):
    (one,), (ten,) = (mlviz.evaluate(network, "wvrn", folds=folds, beta=0.9) for folds in (1, 10))
    assert redrawn(trial_of(one))["micro_f1"].tolist() == ten.values("micro_f1").tolist()


def test_what_cannot_be_drawn_again_holds_on_this_split_only(network):
    given_split = mlviz.evaluate(network, "wvrn,random", train=np.arange(300) < 90)
    with pytest.warns(mlviz.Notice):
        given_scores = mlviz.evaluate(network, {"perfect": network.labels * 1.0, "random": "random"})
    for results in (given_split, given_scores):
        (lead,) = leads(results, MICRO_F1)
        assert (lead.is_real, lead.verdict) == (False, "on this split only")


def test_two_folds_that_agree_exactly_prove_nothing():
    assert paired_p_value(np.array([0.1, 0.1])) == 0.5
