"""The classic methods and the three inferences, each against a closed form, scikit-learn or a worked example."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading

import mlviz
from mlviz.graph.links import from_links
from mlviz.methods import running
from mlviz.methods.registry import METHODS

KNOWN = np.arange(120) % 2 == 0
HIDDEN = np.flatnonzero(~KNOWN)
COLLECTIVE = "wvrn", "scrn", "cdrn", "nbc", "ica"
ONE_VOTE = {"inference": "relaxation", "beta": 1, "max_iter": 1}


@pytest.fixture(params=["two classes", "three classes", "multi-label"])
def data(request):
    n_labels, overlap = {"two classes": (2, 0), "three classes": (3, 0), "multi-label": (3, 0.4)}[request.param]
    return mlviz.generate(n_nodes=120, n_labels=n_labels, overlap=overlap, degree=8).revealing(KNOWN)


def scores(name, data, **values):
    return running.scores(METHODS[name], mlviz.Setup(data, values), np.flatnonzero(~data.known))


def by_scikit_learn(model, rows, data):
    labels = data.labels[KNOWN]
    model, targets = (model, labels.argmax(axis=1)) if data.is_single_label else (OneVsRestClassifier(model), labels)
    return model.fit(rows[KNOWN], targets).predict_proba(rows[HIDDEN])


def words(data):
    return TfidfTransformer().fit_transform(data.features).toarray()


def network_of(links, labels):
    """`labels` has a letter or a dot for each node."""
    names = sorted(set(labels) - {"."})
    return mlviz.Dataset(
        name="example",
        node_ids=list(map(str, range(len(labels)))),
        label_names=names,
        labels=np.array([[label == name for name in names] for label in labels]),
        known=np.array([label != "." for label in labels]),
        adjacency=from_links(*np.array(links).T, len(labels)),
    )


def converged(C):
    return LogisticRegression(C=C, tol=1e-8, max_iter=1000)


def test_attributes_is_scikit_learns_regression(data):
    expected = by_scikit_learn(converged(C=2), words(data), data)
    assert_allclose(scores("attributes", data, penalty=0.5), expected, atol=5e-3)


def test_attributes_says_so_where_there_are_none():
    with pytest.warns(mlviz.Notice, match="no attributes"):
        mine, prior = mlviz.evaluate(mlviz.load("karate"), "attributes,prior", labeled=0.4, folds=3)
    assert mine.mean("roc_auc") == prior.mean("roc_auc") == 0.5


@pytest.mark.parametrize("hops", [0, 2])
def test_sgc_is_that_regression_on_smoothed_attributes(data, hops):
    looped = data.adjacency.toarray() + np.eye(120)
    smoothing = looped / np.sqrt(np.outer(looped.sum(axis=1), looped.sum(axis=1)))
    expected = by_scikit_learn(converged(C=10), np.linalg.matrix_power(smoothing, hops) @ words(data), data)
    assert_allclose(scores("sgc", data, hops=hops), expected, atol=5e-3)


def test_nbc_is_multinomial_bayes_on_the_neighbors_labels(data):
    counts = data.adjacency @ data.labels
    expected = by_scikit_learn(MultinomialNB(alpha=0.3), counts, data) * counts[HIDDEN].any(axis=1, keepdims=True)
    assert_allclose(scores("nbc", data, smoothing=0.3, **ONE_VOTE), expected, atol=1e-9)


def test_ica_is_a_regression_on_label_counts_and_attributes(data):
    rows = np.hstack([normalize(data.adjacency @ data.labels, "l1"), words(data)])
    assert_allclose(scores("ica", data, **ONE_VOTE), by_scikit_learn(converged(C=10), rows, data), atol=5e-3)


def test_cdrn_on_a_worked_example():
    # The a's have the neighbors (b) and (b), and the b's (a, a, b) and (b): sums of mixes (0, 2) and
    # (2/3, 4/3), to which each label adds one of its own.
    data = network_of([(0, 2), (1, 2), (2, 3), (4, 0), (4, 1), (4, 3)], "aabb.")
    cosines = normalize([[1, 2], [2, 7]]) @ [2, 1]  # node 4 has the mix (2, 1)
    assert_allclose(scores("cdrn", data, **ONE_VOTE), [cosines / cosines.sum()])


@pytest.mark.parametrize("name", ["cdrn", "nbc", "ica"])
def test_learned_classifiers_notice_that_opposites_link(name):
    data = network_of([(node, node + 1) for node in range(11)], "abababab....")
    assert scores(name, data).argmax(axis=1).tolist() == [0, 1, 0, 1]
    assert scores("wvrn", data).argmax(axis=1).tolist() == [1, 1, 1, 1]


def test_spreading_converges_to_the_closed_form(data):
    links = data.adjacency.toarray()
    smoothing = links / np.sqrt(np.outer(links.sum(axis=1), links.sum(axis=1)).clip(1))
    expected = normalize(np.linalg.solve(np.eye(120) - 0.7 * smoothing, data.labels), "l1")
    assert_allclose(scores("spreading", data, spread=0.7, max_iter=200), expected[HIDDEN], atol=1e-9)


@pytest.mark.filterwarnings("ignore:max_iter")
def test_spreading_takes_scikit_learns_steps():
    data = mlviz.load("karate")
    known = np.arange(34) % 4 == 1
    peer = LabelSpreading(kernel=lambda *_: data.adjacency.toarray(), alpha=0.9, max_iter=6, tol=0)
    peer.fit(np.zeros((34, 1)), np.where(known, data.labels.argmax(axis=1), -1))
    assert_allclose(scores("spreading", data.revealing(known), max_iter=6), peer.label_distributions_[~known])


def test_gibbs_sampling_of_wvrn_finds_the_harmonic_function():
    # Copying a random neighbor's label is the voter model, whose marginals are those of a random walk.
    data = network_of([(0, 1), (1, 2), (2, 3), (3, 4)], "a...b")
    assert_allclose(scores("wvrn", data, inference="gibbs", max_iter=3000)[:, 0], [0.75, 0.5, 0.25], atol=0.04)


@pytest.mark.parametrize("seed", range(4))
def test_iterative_classification_ends_where_each_node_agrees_with_its_neighbors(seed):
    data = mlviz.generate(n_nodes=120, n_labels=3, overlap=0, degree=8).revealing(KNOWN)
    found, labels = scores("wvrn", data, inference="iterative", seed=seed, max_iter=30), data.labels.copy()
    labels[HIDDEN, found.argmax(axis=1)] = True
    assert_allclose(found, (normalize(data.adjacency, "l1") @ labels)[HIDDEN])


@pytest.mark.parametrize(("name", "inference"), list(product(COLLECTIVE, ["relaxation", "iterative", "gibbs"])))
def test_every_classifier_runs_under_every_inference(name, inference, network):
    mlviz.check_method(METHODS[name].with_values({"inference": inference, "max_iter": 3}))
    own, prior = mlviz.evaluate(network, [name, "prior"], labeled=0.5, folds=2, inference=inference)
    assert own.mean("macro_f1") > prior.mean("macro_f1") + 0.1


def test_each_method_keeps_its_usual_inference(data):
    assert_array_equal(scores("ica", data), scores("ica", data, inference="iterative"))
    assert_array_equal(scores("wvrn", data), scores("wvrn", data, inference="relaxation"))


def test_the_scale_of_the_weights_changes_nothing(data):
    doubled = replace(data, adjacency=2 * data.adjacency)
    for name in ("cdrn", "nbc", "ica", "spreading", "sgc"):
        assert_allclose(scores(name, doubled), scores(name, data), atol=1e-9)


def test_on_cora_smoothing_adds_to_attributes(benchmark_data):
    cora = mlviz.load("cora")
    order = np.random.default_rng(0).permutation(cora.n_nodes)
    train = np.isin(np.arange(cora.n_nodes), [order[column[order]][:20] for column in cora.labels.T])
    sgc, attributes = (result.mean("accuracy") for result in mlviz.evaluate(cora, "sgc,attributes", train=train))
    assert sgc > 0.75 and sgc > attributes + 0.1
