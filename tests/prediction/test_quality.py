"""The quality to expect, label shares and the spot check."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

import mlviz
from mlviz.evaluation.settings import Settings
from mlviz.methods.registry import METHODS
from mlviz.prediction import queues
from mlviz.prediction.cross_check import cross_check, too_few_note
from mlviz.prediction.review import Review
from mlviz.prediction.spot_check import SpotCheck
from mlviz.projects.history import BULK, SPOT_CHECK, labels_of


def promised_and_true(whole, known, method, **values):
    data = whole.revealing(known)
    promised = cross_check(data, METHODS[method], Settings(values)).metrics["micro_f1"].mean()
    return promised, f1_score(whole.labels[~known], mlviz.predict(data, method, values).labels[~known], average="micro")


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_the_promise_holds_however_often_unknown_rows_repeat_known_ones(share):
    rng = np.random.default_rng(0)
    rows, classes = rng.normal(size=(400, 8)), rng.integers(3, size=400)
    known = np.concatenate([np.repeat(np.arange(100), 3), np.arange(100, 200)])
    chosen = np.concatenate([known, np.where(np.arange(200) < 200 * share, np.arange(200), np.arange(200, 400))])
    promised, true = promised_and_true(mlviz.load(rows[chosen], classes[chosen]), np.arange(600) < 400, "an")
    assert promised == pytest.approx(true, abs=0.1) and true == pytest.approx(0.33 + 0.67 * share, abs=0.1)


def test_few_labels_give_no_figure_and_the_number_that_is_missing(network):
    few = network.revealing(np.arange(300) < 8)
    assert cross_check(few, METHODS["wvrn"], Settings()).quality == {} and "label 12 more" in too_few_note(few)
    assert too_few_note(network.revealing(np.arange(300) < 20)) is None


@pytest.mark.parametrize("as_classes", [True, False])
@pytest.mark.parametrize("method", ["blend", "mlknn"])
def test_an_expected_share_corrects_a_model_that_learned_from_chosen_nodes(method, as_classes):
    rng = np.random.default_rng(0)
    is_fraud = np.concatenate([np.arange(300) % 2 == 0, rng.random(1000) < 0.05])
    labels = np.column_stack([is_fraud, ~is_fraud if as_classes else rng.random(1300) < 0.02])
    whole = mlviz.Dataset(
        name="users",
        node_ids=list(map(str, range(1300))),
        label_names=["fraud", "other"],
        labels=labels,
        known=np.ones(1300, bool),
        features=rng.normal(size=(1300, 3)) + is_fraud[:, None],
    )
    known, shares = np.arange(1300) < 300, {"fraud": 0.05}
    before, after = (mlviz.predict(whole.revealing(known), method, shares=each) for each in (None, shares))
    assert before.shares()["predicted"][0] > 0.15
    assert after.shares().loc[0, ["known", "predicted"]].tolist() == pytest.approx([0.5, 0.05], abs=0.035)  # ties
    assert after.scores[~known, 0].mean() == pytest.approx(0.05, abs=0.001)
    assert after.explain(400).table()["score:fraud"].sum() == pytest.approx(after.scores[400, 0])
    if as_classes:
        promised, true = promised_and_true(whole, known, method, shares=shares)
        assert promised == pytest.approx(true, abs=0.04) and (after.labels.sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    ("shares", "cause"),
    [("Officer=5", "from 0 to 1"), ("Officer", "from 0 to 1"), ("x=5%", "'x'"), ("Officer=.7, Mr. Hi=70%", "140%")],
)
def test_bad_shares_name_their_cause(shares, cause):
    with pytest.raises(mlviz.DataError, match=cause):
        mlviz.predict(mlviz.load("karate").revealing(np.arange(34) % 3 == 0), "wvrn", shares=shares)


@pytest.fixture
def project(tmp_path, partly_known):
    return mlviz.Project.create(tmp_path / "work.mlviz", partly_known)


def check(project, prediction, truth, count):
    review = Review(project.history, prediction)
    sample = queues.at_random(review, prediction.setup)[:count]
    project.record(SPOT_CHECK, [review.verdict(node, labels_of(truth, node)) for node in sample])
    return sample, SpotCheck(Review(project.history, prediction))


def accept_all(project, prediction):
    review = Review(project.history, prediction)
    project.record(BULK, [review.verdict(node, review.predicted(node)) for node in review.acceptable(0)])


def test_a_figure_on_many_nodes_outlasts_retraining_until_there_are_as_many_again(project, network):
    first = mlviz.predict(project.data, "wvrn")
    sample, found = check(project, first, network, 40)
    expected = f1_score(network.labels[sample], first.labels[sample], average="micro")
    assert found.is_enough and found.current.low < found.current.micro_f1 == pytest.approx(expected)
    second = mlviz.predict(project.data, "wvrn")
    _, later = check(project, second, network, 1)
    assert not later.is_enough and later.summary.startswith(f"{found.current}, before retraining. Check 29 more")
    assert check(project, second, network, 29)[1].summary.endswith("on 30 nodes.")


def test_labels_accepted_in_bulk_are_what_is_measured_under_another_method(project, network):
    accepted, shown = (mlviz.predict(project.data, method) for method in ("random", "blend"))
    accept_all(project, accepted)
    sample, found = check(project, shown, network, 40)
    expected = f1_score(network.labels[sample], accepted.labels[sample], average="micro")
    assert found.current.micro_f1 == pytest.approx(expected)


def test_a_check_before_accepting_in_bulk_counts_only_for_the_same_predictions(project, network):
    accepted, other = (mlviz.predict(project.data, method) for method in ("wvrn", "blend"))
    _, before = check(project, accepted, network, 30)
    accept_all(project, accepted)
    assert SpotCheck(Review(project.history, accepted)).current == before.current
    assert SpotCheck(Review(project.history, other)).summary.startswith(f"{before.current}, before accepting in bulk")


def test_a_projects_hand_over_refuses_the_share_of_a_misspelled_label(network, tmp_path):
    project = mlviz.Project.create(tmp_path / "some.mlviz", network.revealing(np.arange(300) < 100))
    with pytest.raises(mlviz.DataError, match="shares names 'fruad'"):
        mlviz.hand_over(project, "wvrn", shares={"fruad": 0.05})
    assert len(mlviz.hand_over(project, "wvrn", shares={network.label_names[0]: 0.05})) == 300
