"""Blend from a handful of labels, with copies, with an outlier, and on tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.ensemble import ExtraTreesClassifier

import mlviz
from mlviz.core import cache
from mlviz.methods.blend import model, stacking, trees
from mlviz.methods.copies import copy_groups
from mlviz.prediction.cross_check import cross_check


@pytest.fixture
def fresh_cache():
    """For a test that changes how Blend works."""
    yield cache.clear
    cache.clear()


def accuracy(whole, known, method="blend"):
    labels = mlviz.predict(whole.revealing(known), method).labels
    return (labels == whole.labels)[~known].all(axis=1).mean()


def first_of_each_class(data, count):
    classes = pd.Series(data.labels.argmax(axis=1))
    return (classes.groupby(classes).cumcount() < count).to_numpy()


def trust_corrections_fully(monkeypatch):
    fit = stacking.Stack.fit

    def fit_with_full_trust(stack, *args):
        stack.trust_in_corrections = 1
        return fit(stack, *args)

    monkeypatch.setattr(stacking.Stack, "fit", fit_with_full_trust)


def test_one_known_node_a_class_is_enough(monkeypatch, fresh_cache):
    data = mlviz.generate(n_nodes=900, n_labels=30, overlap=0)
    known = first_of_each_class(data, 1)
    assert accuracy(data, known) > accuracy(data, known, "spreading") - 0.02 > 0.7

    def all_pairs(data, known, folds):
        return np.ones((sum(map(np.sum, folds)), data.n_labels), bool)

    trust_corrections_fully(monkeypatch)
    fresh_cache()
    assert accuracy(data, known) > 0.7
    monkeypatch.setattr(model, "fair_pairs", all_pairs)
    fresh_cache()
    assert accuracy(data, known) < 0.3


def test_the_promise_holds_with_five_known_nodes_a_class():
    rows, classes = make_blobs(1200, 10, centers=20, cluster_std=5, random_state=0)
    data = mlviz.load(rows, classes)
    known = first_of_each_class(data, 5)
    promised, error = cross_check(data.revealing(known), mlviz.Blend(), mlviz.Settings()).expected
    assert abs(accuracy(data, known) - promised) <= error < 0.15


def mails(n_mails, n_replies):
    """Each label has a word that a third of its mails hold. The first mails come again as replies."""
    rng = np.random.default_rng(0)
    words = ["".join(each) for each in rng.choice(list("bcdfghklmnprst"), (3000, 6))]
    labels = rng.integers(4, size=n_mails)
    texts = [" ".join([*rng.choice(words[4:], 25), words[label] * (rng.random() < 0.3)]) for label in labels]
    texts += [f"Re: {text} thanks" for text in texts[:n_replies]]
    names = [f"c{each}" for each in [*labels, *labels[:n_replies]]]
    return mlviz.load(pd.DataFrame({"id": range(len(texts)), "text": texts, "label": names}))


def test_near_copies_raise_neither_the_promise_nor_the_confidence():
    data = mails(600, 150)
    groups = copy_groups(data)
    assert (groups[:150] == groups[600:]).mean() > 0.95 and len(set(groups[:600])) == 600
    known = (np.arange(750) < 150) | (np.arange(750) >= 600)
    promised, error = cross_check(data.revealing(known), mlviz.Blend(), mlviz.Settings()).expected
    delivered = accuracy(data, known)
    assert abs(delivered - promised) <= error
    assert mlviz.predict(data.revealing(known)).confidence[~known].mean() < delivered + 0.1


def test_a_reply_gets_the_label_of_the_mail_that_it_quotes():
    data = mails(300, 150)
    prediction = mlviz.predict(data.revealing(np.arange(450) < 350))
    assert (prediction.labels == data.labels)[350:].all(axis=1).mean() > 0.95
    why = prediction.explain(400)
    assert max(why.evidence, key=lambda each: each.parts[why.labels.argmax()]).node == 100


@pytest.mark.parametrize("method", ["blend", "mlknn", "attributes"])
def test_one_absurd_row_leaves_the_others_as_they_were(method):
    rows, classes = make_blobs(300, 4, centers=3, cluster_std=3, random_state=1)
    spoiled, known = rows.copy(), np.arange(300) < 25
    spoiled[-1] = 9_999_999_999
    before, after = (accuracy(mlviz.load(each, classes), known, method) for each in (rows, spoiled))
    assert after > before - 0.03 > 0.6


def test_trees_learn_a_rule_on_a_few_of_many_columns_and_name_those(monkeypatch, fresh_cache):
    rows = np.random.default_rng(0).normal(size=(900, 20))
    classes = (np.abs(rows[:, 0]) < 0.7) ^ (rows[:, 1] > 1)
    data, known = (
        mlviz.load(pd.DataFrame(rows).add_prefix("x").assign(label=np.where(classes, "a", "b"))),
        np.arange(900) < 400,
    )
    forest = ExtraTreesClassifier(100, min_samples_leaf=2, max_features=0.5, random_state=0)
    with_trees = accuracy(data, known)
    assert with_trees > accuracy(data, known, forest) - 0.03
    why = mlviz.predict(data.revealing(known)).explain(400 + int(rows[400:, 0].argmax())).table()
    assert why["evidence"][0] == "x0" and abs(why["score:b"].iloc[:-1].sum()) > 0.2
    monkeypatch.setattr(trees, "suits", lambda *_: False)
    fresh_cache()
    assert accuracy(data, known) < with_trees - 0.1


def test_doubts_find_flipped_labels_and_estimate_their_number():
    data = mlviz.generate(n_nodes=600, n_labels=6, overlap=0)
    labels = data.labels.copy()
    labels[:30] = np.roll(labels[:30], 1, axis=1)
    check = cross_check(data.with_labels(labels, data.known), mlviz.Blend(), mlviz.Settings())
    assert (check.doubts(30).index < 30).sum() >= 27 and 15 <= check.n_wrong <= 40


def test_leaving_out_finds_the_type_of_link_that_helps():
    rng = np.random.default_rng(0)
    first = rng.integers(400, size=1200)
    alike = np.column_stack([first, (first + 4 * rng.integers(1, 100, 1200)) % 400])
    links = pd.DataFrame(np.vstack([alike, rng.integers(400, size=(1200, 2))]), columns=["source", "target"])
    labels = {str(node): [f"c{node % 4}"] for node in range(150)}
    data = mlviz.load(links.assign(type=["works with"] * 1200 + ["met"] * 1200), labels, directed=False)
    loss = mlviz.predict(data).what_helps().set_index("left out")["loss"]
    assert loss["works with"] > 0.3 and abs(loss["met"]) < 0.05
