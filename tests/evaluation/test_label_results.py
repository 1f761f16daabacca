"""Results on one yes-or-no label, on positives only, on pairs that are not known, and on labels with parents."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mlviz
from mlviz.core.edits import Editor

RESULTS = Path(__file__).parents[1] / "fixtures" / "inputs" / "results"
pytestmark = pytest.mark.filterwarnings("ignore::mlviz.Notice")


def load(folder, labels="labels.csv"):
    return mlviz.load(RESULTS / folder / "links.csv", labels=RESULTS / folder / labels)


@pytest.mark.parametrize("method", ["scrn", "ica", "cdrn", "spreading", "blend"])
def test_one_label_flags_the_nodes_that_two_classes_do(method):
    one, two = (mlviz.predict(load("one-yes-no-label", file), method) for file in ("labels.csv", "as-two-classes.csv"))
    assert one.labels[:, 0].tolist() == two.labels[:, two.data.label_names.index("fraud")].tolist()
    assert one.labels[one.unknown].sum() <= 10
    assert one.explain(int(one.unknown[0])).scores == pytest.approx(one.scores[one.unknown[0]], abs=1e-6)


def test_scrn_on_matrices_takes_one_label():
    data = load("one-yes-no-label")
    scores = mlviz.SCRN().fit(data.adjacency, data.labels, data.known).scores_
    assert 3 <= (scores[~data.known] > 0.5).sum() <= 10


def test_positives_only_give_a_ranking_and_no_f1():
    data = load("positives-only")
    prediction = mlviz.predict(data)
    assert np.median(prediction.scores[prediction.unknown]) < 0.5
    with pytest.warns(mlviz.Notice, match="no F1"):
        results = mlviz.evaluate(data, "blend,prior", labeled=1, folds=3)
    assert list(results[0].as_json()["metrics"]) == ["auprc", "roc_auc"]
    assert not [column for column in results.table() if "f1" in column]
    assert results[1].mean("auprc") == pytest.approx(data.known.mean())
    assert results[0].mean("auprc") > 2 * results[1].mean("auprc")
    assert mlviz.tune(data, "wvrn", {"beta": [0.2, 0.8]}, labeled=0.7).metric.name == "auprc"


def test_perfect_scores_are_not_marked_down_for_pairs_that_are_not_known(network):
    answered = np.random.default_rng(0).random(network.labels.shape) < 0.7
    data = network.with_labels(network.labels & answered, network.known, lacks=~network.labels & answered)
    (result,) = mlviz.evaluate(data, {"truth": network.labels.astype(float)}, decision="threshold", folds=2)
    assert [result.mean(name) for name in ("micro_f1", "macro_f1", "auprc", "fmax", "accuracy")] == [1] * 5


def test_a_yes_for_an_unknown_node_leaves_its_other_labels_to_be_predicted(partly_known):
    before = mlviz.predict(partly_known, "wvrn")
    node = before.unknown[np.flatnonzero(~before.labels[before.unknown, 0])[0]]
    editor = Editor(partly_known)
    editor.answer(np.array([node]), partly_known.label_names[0], True)
    after = mlviz.predict(partly_known.with_answers(editor.finished()), "wvrn")
    assert after.labels[node].tolist() == [True, *before.labels[node, 1:]]


@pytest.mark.parametrize("method", ["blend", "scrn", "random"])
def test_no_label_is_predicted_above_or_without_its_parent(partly_known, method):
    names = partly_known.label_names
    prediction = mlviz.predict(
        replace(partly_known, label_parents={names[0]: (names[1],), names[1]: (names[2],)}), method
    )
    for values in prediction.scores, prediction.labels:
        assert (np.diff(values[:, :3].astype(float)) >= 0).all()
