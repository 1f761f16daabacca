import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from mlviz.evaluation.decisions import Decision
from mlviz.evaluation.metrics import measure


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
    assert measure(truth, Decision(predicted, scores, np.ones(n_rows, bool), tie_order)) == pytest.approx(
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
        }
    )
