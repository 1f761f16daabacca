import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import mlviz

NAME = "synthetic:n_nodes=200,n_labels=3,overlap=0"
CLASSES, LABELS = mlviz.load(NAME), mlviz.generate(n_nodes=200, n_labels=3)
IDS = np.array(CLASSES.node_ids)
TRAIN, TEST = np.arange(200) < 80, np.arange(200) >= 120
ROLES = np.select([TRAIN, TEST], ["train", "test"], "val")
SCORES = np.random.default_rng(0).random((200, 3)) * 0.7 + 0.3 * CLASSES.labels
FRAME = pd.DataFrame(SCORES, IDS, CLASSES.label_names)


def measured(method, data=CLASSES, **split):
    (result,) = mlviz.evaluate(data, {"mine": method}, **(split or {"train": TRAIN, "test": TEST}))
    return result.mean("accuracy"), result.mean("roc_auc")


def by_scikit_learn(scores):
    truth = CLASSES.labels[TEST]
    return pytest.approx((accuracy_score(truth.argmax(axis=1), scores.argmax(axis=1)), roc_auc_score(truth, scores)))


def test_results_come_in_the_order_and_under_the_names_given():
    methods = {"mine": LogisticRegression(), "gnn": SCORES, "SCRN": "scrn"}
    results = mlviz.evaluate(CLASSES, methods, {"scrn.beta": 0.2}, train=TRAIN, test=TEST)
    assert mlviz.results_table(results)["method"].tolist() == list(methods)
    assert results[2].settings["beta"] == 0.2 and results[2].settings["labeled"] == 0.4


@pytest.mark.parametrize("model", [LogisticRegression(), make_pipeline(StandardScaler(), LogisticRegression())])
def test_a_classifier_gets_what_it_would_get_alone(model):
    found, rows = measured(model), CLASSES.features.toarray()
    assert not hasattr(model, "classes_")
    assert found == by_scikit_learn(
        model.fit(rows[TRAIN], CLASSES.labels[TRAIN].argmax(axis=1)).predict_proba(rows[TEST])
    )


@pytest.mark.parametrize("wrap", [lambda model: model, OneVsRestClassifier, MultiOutputClassifier])
def test_a_classifier_learns_each_label_of_multi_label_data(wrap):
    rows = LABELS.features.toarray()
    peer = OneVsRestClassifier(LogisticRegression()).fit(rows[TRAIN], LABELS.labels[TRAIN])
    expected = roc_auc_score(LABELS.labels[TEST], peer.predict_proba(rows[TEST]))
    assert measured(wrap(LogisticRegression()), LABELS)[1] == pytest.approx(expected)


@pytest.mark.parametrize("data", [CLASSES, LABELS], ids=["classes", "labels"])
@pytest.mark.parametrize(
    "model", [LinearSVC(), RidgeClassifier(), RandomForestClassifier(20, random_state=0)], ids=repr
)
def test_classifiers_of_every_kind_learn(model, data):
    assert measured(model, data)[1] > 0.7


@pytest.mark.parametrize(
    "scores",
    [
        SCORES,
        SCORES.tolist(),
        100 * SCORES - 60,
        FRAME,
        FRAME.reset_index(drop=True),
        FRAME[TEST].iloc[::-1, ::-1],
        FRAME.add_prefix("score:").assign(labels="x").reset_index(names="node").iloc[::-1],
        FRAME.set_axis(IDS.astype(int)),
    ],
    ids=["array", "lists", "logits", "frame", "no ids", "test nodes, reordered", "as predict writes", "number ids"],
)
def test_scores_are_joined_by_id_and_label_name(scores):
    assert measured(scores) == by_scikit_learn(SCORES[TEST])


def test_a_file_of_scores_as_a_european_spreadsheet_saves_it(tmp_path):
    FRAME[TEST].iloc[::-1].to_csv(tmp_path / "gnn.csv", sep=";", decimal=",", encoding="utf-8-sig")
    assert measured(tmp_path / "gnn.csv") == measured(str(tmp_path / "gnn.csv")) == by_scikit_learn(SCORES[TEST])


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        (SCORES[:, :2], r"shape \(200, 2\), not \(200, 3\)"),
        (FRAME[:150], "missing for 50 test nodes: '151'"),
        (FRAME.rename(index={"7": "seven"}), "'seven'.* not the id of a node"),
        (pd.concat([FRAME, FRAME[:1]]), "listed twice"),
        (FRAME.rename(columns={"group 2": "two"}), "no column for 1 label: 'group 2'"),
        (FRAME.assign(**{"group 1": "high"}), "must be numbers"),
        (FRAME[TEST].reset_index(drop=True), "80 rows for 200 nodes"),
        (SCORES + np.inf, "finite"),
        (3, "A method is a name"),
    ],
)
def test_unusable_scores_are_refused(scores, cause):
    with pytest.raises(mlviz.DataError, match=cause):
        measured(scores)


def test_a_classifier_needs_attributes():
    with pytest.raises(mlviz.DataError, match="learns from attributes"):
        measured(LogisticRegression(), replace(CLASSES, features=None))


def test_scores_on_random_folds_come_with_a_warning():
    with pytest.warns(mlviz.Notice, match="may hold nodes that they were trained on"):
        measured(SCORES, folds=2)


@pytest.mark.parametrize(
    "split",
    [
        {"train": TRAIN.astype(int), "test": list(TEST)},
        {"train": IDS[TRAIN], "test": set(IDS[TEST])},
        {"train": pd.Series(TRAIN, IDS)[::-1], "test": pd.Series(TEST)},
        {"split": ROLES},
        {"split": pd.Series(ROLES, IDS).str.title()[::-1]},
        {"split": pd.DataFrame({"id": IDS, "train_mask": TRAIN, "test_mask": TEST})},
        {"split": pd.DataFrame({"id": IDS, "a": ROLES[::-1], "b": ROLES}), "split_column": "b"},
    ],
    ids=["numbers", "ids", "series", "roles", "series of roles", "mask columns", "chosen column"],
)
def test_every_way_to_give_a_split_gives_the_same(split):
    (fold,) = mlviz.evaluate(CLASSES, "wvrn", **split)[0].folds
    assert (fold.split.train == TRAIN).all() and fold.split.test.tolist() == np.flatnonzero(TEST).tolist()


def test_the_other_set_is_the_rest():
    assert measured("wvrn", train=TRAIN) == measured("wvrn", test=~TRAIN) == measured("wvrn", train=TRAIN, test=~TRAIN)


def test_labels_outside_the_training_set_are_never_seen():
    scrambled = replace(CLASSES, labels=np.where((TRAIN | TEST)[:, None], CLASSES.labels, CLASSES.labels[::-1]))
    assert measured("ica", scrambled) == measured("ica")


@pytest.mark.parametrize(
    ("split", "cause"),
    [
        ({"train": TRAIN, "test": np.arange(200) >= 78}, "overlap in 2 nodes: '79', '80'"),
        ({"train": TRAIN[:50]}, r"shape \(50,\)"),
        ({"train": np.ones((200, 2), bool)}, r"shape \(200, 2\)"),
        ({"train": ["1", "nobody"]}, "1 id that no node has: 'nobody'"),
        ({"train": [5, 6, 7]}, "ids or positions"),
        ({"train": TRAIN | True}, "test set has no labeled node"),
        ({"train": TRAIN, "split": ROLES}, "not both"),
        ({"split": np.where(TRAIN, "train", "tset")}, "'tset' of the node '81'"),
        ({"split": "fold"}, "column called 'fold'"),
        ({"split": pd.DataFrame({"id": IDS, "a": ROLES, "b": ROLES})}, "one column"),
    ],
)
def test_unusable_splits_are_refused(split, cause):
    with pytest.raises(mlviz.DataError, match=cause):
        measured("prior", **split)


@pytest.mark.parametrize("flags", [["--split=split.csv"], ["--train=train.txt", "--test=test.txt"]])
def test_the_command_takes_scores_and_a_split(run_cli, flags):
    FRAME.to_csv("out.csv")
    pd.DataFrame({"node": IDS, "set": ROLES}).to_csv("split.csv", index=False)
    Path("train.txt").write_text("\n".join(IDS[TRAIN]))
    Path("test.txt").write_text("\r\n".join(["id", *IDS[TEST]]))
    code, output, errors = run_cli("evaluate", NAME, "--method=wvrn", "--scores=gnn=out.csv", *flags, "--json")
    assert code == 0, errors
    wvrn, gnn = (
        [each["metrics"][name]["mean"] for name in ("accuracy", "roc_auc")] for each in json.loads(output)["results"]
    )
    assert tuple(gnn) == by_scikit_learn(SCORES[TEST]) and tuple(wvrn) == measured("wvrn")


def test_a_split_comes_from_a_column_of_the_data_which_is_no_feature():
    rng = np.random.default_rng(0)
    parts = ["train"] * 20 + ["valid"] * 5 + ["test"] * 15
    data = mlviz.load(pd.DataFrame({"size": rng.random(40), "split": parts, "class": ["a", "b"] * 20}))
    split = mlviz.evaluate(data, "prior", split="split")[0].folds[0].split
    assert data.feature_names == ["size"]
    assert (np.flatnonzero(split.train).tolist(), split.test.tolist()) == (list(range(20)), list(range(25, 40)))


def test_tied_scores_give_scikit_learns_figures(network):
    train = np.arange(network.n_nodes) < 100
    scores = np.random.default_rng(0).integers(3, size=network.labels.shape) / 2
    (result,) = mlviz.evaluate(network, {"mine": scores}, train=train)
    pair = network.labels[~train], scores[~train]
    assert [
        result.mean(name) for name in ("coverage", "ranking_loss", "average_precision", "one_error")
    ] == pytest.approx(
        [
            metrics.coverage_error(*pair) - 1,
            metrics.label_ranking_loss(*pair),
            metrics.label_ranking_average_precision_score(*pair),
            1 - np.take_along_axis(pair[0], pair[1].argmax(axis=1)[:, None], axis=1).mean(),
        ]
    )


def test_log_probabilities_give_what_their_probabilities_give(network):
    probabilities = (network.labels + 2 * np.random.default_rng(0).random(network.labels.shape)) / 3
    probabilities[::7, 0] = 0
    with np.errstate(divide="ignore"):
        given = {"plain": probabilities, "logs": np.log(probabilities)}
    with pytest.warns(mlviz.Notice, match="logs are read as log-probabilities"):
        plain, logs = mlviz.evaluate(network, given, train=np.arange(network.n_nodes) < 100, decision="threshold")
    assert logs.folds[0].metrics == pytest.approx(plain.folds[0].metrics) and logs.mean("micro_f1") > 0.5
