import numpy as np
import pytest
from scipy import stats

import mlviz
from mlviz.evaluation.comparison import leads
from mlviz.evaluation.metrics import METRICS
from mlviz.evaluation.noise import leaders, one_split_p_value

ACCURACY = METRICS["accuracy"]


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
    assert leaders(values.mean(axis=1), list(map(as_parts, values)), ACCURACY) == expected


def test_equally_good_scores_are_seldom_told_apart():
    data, rng = mlviz.generate(n_nodes=300, n_labels=3), np.random.default_rng(0)
    found = dict.fromkeys(("micro_f1", "macro_f1", "roc_auc"), 0)
    for _ in range(100):
        scores = {name: data.labels / 4 + rng.random(data.labels.shape) for name in "ab"}
        results = mlviz.evaluate(data, scores, train=np.arange(300) < 50)
        for name in found:
            found[name] += leads(results, METRICS[name])[0].is_real
    assert max(found.values()) <= 12, found
