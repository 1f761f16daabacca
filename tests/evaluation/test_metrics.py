import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import mlviz
from mlviz.evaluation.decisions import Decision
from mlviz.evaluation.metrics import METRICS, Outcome


@given(st.integers(0, 10**6), st.integers(2, 30), st.integers(2, 9), st.sampled_from([2, 1000]))
def test_all_equal_scikit_learns(seed, n_rows, n_labels, distinct_scores):
    rng = np.random.default_rng(seed)
    truth, predicted = rng.random((2, n_rows, n_labels)) < 0.4
    truth[0, 0] = True
    scores = rng.integers(distinct_scores, size=truth.shape).astype(float)
    tie_order = rng.permutation(n_labels)
    untied = scores - np.argsort(tie_order) / 100
    ranked = truth[truth.any(axis=1)], untied[truth.any(axis=1)]
    varying = np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0))
    areas = [metrics.roc_auc_score(truth[:, label], scores[:, label]) for label in varying]
    precisions = [metrics.average_precision_score(truth[:, i], scores[:, i]) for i in np.flatnonzero(truth.any(axis=0))]
    outcome = Outcome(truth, Decision(predicted, scores, np.ones(n_rows, bool), tie_order), False)
    assert outcome.measure(METRICS.keys() - {"fmax"}) == pytest.approx(
        {
            "micro_f1": metrics.f1_score(truth, predicted, average="micro", zero_division=0),
            "macro_f1": metrics.f1_score(truth, predicted, average="macro", zero_division=0),
            "hamming_loss": metrics.hamming_loss(truth, predicted),
            "one_error": 1 - np.take_along_axis(ranked[0], ranked[1].argmax(axis=1)[:, None], axis=1).mean(),
            "coverage": metrics.coverage_error(*ranked) - 1,
            "ranking_loss": metrics.label_ranking_loss(*ranked),
            "average_precision": metrics.label_ranking_average_precision_score(*ranked),
            "accuracy": metrics.accuracy_score(truth, predicted),
            "roc_auc": np.mean(areas or 0.5),
            "auprc": np.mean(precisions),
        }
    )


def outcome_of(truth, scores, counted=None):
    decision = Decision(scores >= 0.5, scores, np.ones(len(truth), bool), np.arange(truth.shape[1]))
    return Outcome(truth, decision, False, counted)


@given(st.integers(0, 10**6))
def test_fmax_follows_cafas_definition(seed):
    rng = np.random.default_rng(seed)
    truth, hundredths = rng.random((12, 5)) < 0.3, rng.integers(0, 101, (12, 5))
    truth[0, 0] = True
    proteins = [(has, each) for has, each in zip(truth, hundredths, strict=True) if has.any()]
    best = 0
    for threshold in range(1, 101):
        precisions = [has[each >= threshold].mean() for has, each in proteins if (each >= threshold).any()]
        recall = np.mean([(each[has] >= threshold).mean() for has, each in proteins])
        if recall:
            best = max(best, 2 / (1 / np.mean(precisions) + 1 / recall))
    assert outcome_of(truth, hundredths / 100).measure(["fmax"])["fmax"] == pytest.approx(best)


@given(st.integers(0, 10**6))
def test_a_pair_that_is_not_known_is_not_scored(seed):
    rng = np.random.default_rng(seed)
    truth, counted, scores = rng.random((20, 4)) < 0.5, rng.random((20, 4)) < 0.7, rng.random((20, 4))
    truth[0, 0] = counted[0, 0] = True
    found = outcome_of(truth, scores, counted).measure(METRICS)
    assert found == outcome_of(truth & counted, np.where(counted, scores, 1), counted).measure(METRICS)
    assert found["micro_f1"] == pytest.approx(metrics.f1_score(truth[counted], scores[counted] >= 0.5))
    assert found["hamming_loss"] == pytest.approx(np.mean(truth[counted] != (scores[counted] >= 0.5)))


def test_a_fold_without_a_positive_does_not_lower_auprc():
    data = mlviz.generate(n_nodes=60)
    rare = data.with_labels(np.arange(60)[:, None] < 3, data.known, ["rare"])
    (perfect,) = mlviz.evaluate(rare, {"perfect": rare.labels.astype(float)}, folds=10)
    assert np.isnan(perfect.values("auprc")).any()
    assert (perfect.mean("auprc"), perfect.std("auprc")) == (1, 0)
