from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score, roc_auc_score
from threadpoolctl import threadpool_info, threadpool_limits

import mlviz
from mlviz.core import cache, parallel, progress
from mlviz.core.parameters import Setup
from mlviz.datasets import builtin
from mlviz.datasets.generator import generate
from mlviz.graph.embedding import embed
from mlviz.graph.links import from_links
from mlviz.methods.blend import logistic, model, ridge
from mlviz.methods.blend.descriptions import describe
from mlviz.methods.blend.folds import FOLDS
from mlviz.methods.registry import METHODS


def first_known(data, count):
    return Setup(data.revealing(np.arange(data.n_nodes) < count))


def all_scores(setup):
    return METHODS["blend"].scores(setup, np.arange(setup.data.n_nodes))


@pytest.fixture(scope="module")
def network():
    return generate(n_nodes=1500, homophily=0.6)


def test_it_ranks_better_than_wvrn_and_is_calibrated(network):
    setup, hidden = first_known(network, 300), np.arange(300, 1500)
    truth = network.labels[hidden].ravel()
    chances, votes = (method.scores(setup, hidden).ravel() for method in (METHODS["blend"], METHODS["wvrn"]))
    assert average_precision_score(truth, chances) > average_precision_score(truth, votes) + 0.1
    observed, predicted = calibration_curve(truth, chances, n_bins=5, strategy="quantile")
    assert np.abs(observed - predicted).max() < 0.05


def test_labels_unrelated_to_the_network_get_their_frequency(network):
    noise = np.random.default_rng(0).random(network.labels.shape) < 0.3
    chances = all_scores(first_known(network.with_labels(noise, network.known), 500))[500:]
    assert np.abs(chances - 0.3).mean() < 0.05


def test_it_learns_that_neighbors_differ():
    rng = np.random.default_rng(0)
    is_odd = np.arange(400) % 2 == 1
    links = from_links(2 * rng.integers(200, size=2000), 2 * rng.integers(200, size=2000) + 1, 400)
    data = replace(generate(400, 2), adjacency=links, features=None, labels=np.c_[~is_odd, is_odd])
    assert np.mean(all_scores(first_known(data, 100))[100:].argmax(axis=1) == is_odd[100:]) > 0.95


def test_a_held_out_node_is_judged_without_its_own_labels(network):
    data = first_known(network, 100).data
    flipped = data.labels.copy()
    flipped[7] = ~flipped[7]

    def signals(version):
        descriptions, (known, folds) = describe(Setup(version)), model.known_and_folds(version, seed=0)
        sources = model.make_sources(version, descriptions, replace(known, frequencies=np.full(6, 0.2, "f")), folds, 0)
        nodes, found, _ = model.held_out_signals(version, descriptions, sources, known, folds)
        return found[:, np.argsort(nodes)]

    before, after = signals(data), signals(data.with_labels(flipped, data.known))
    np.testing.assert_array_equal(before[:, 7], after[:, 7])
    assert not np.array_equal(before, after)


def test_a_node_keeps_its_fold_when_others_become_known(network):
    def folds_by_node(count):
        known, folds = model.known_and_folds(first_known(network, count).data, seed=0)
        return {node: number for number, fold in enumerate(folds) for node in known.nodes[fold]}

    assert folds_by_node(200).items() < folds_by_node(230).items()


def test_the_order_of_the_nodes_and_of_the_features_changes_no_score(network):
    data = first_known(network, 200).data
    names = list(map(data.feature_name, range(data.n_features)))
    data, back = replace(data, feature_names=names), np.arange(data.n_nodes)[::-1]
    reversed_data = mlviz.Dataset(
        name="reversed",
        node_ids=data.node_ids[::-1],
        label_names=data.label_names,
        labels=data.labels[back],
        known=data.known[back],
        adjacency=data.adjacency[back][:, back],
        features=data.features[back][:, ::-1],
        feature_names=names[::-1],
    )
    # The solvers stop early, so rounding shows.
    assert abs(mlviz.predict(reversed_data).scores[back] - mlviz.predict(data).scores).mean() < 0.002


def test_known_nodes_that_were_drawn_with_the_same_seed_fill_all_folds(network):
    data = network.revealing(np.random.default_rng(0).random(network.n_nodes) < 0.1)
    assert len(model.known_and_folds(data, seed=0)[1]) == FOLDS


def test_unreached_components_say_so_and_get_the_prior(network):
    triangles = sparse.kron(sparse.eye_array(20), np.ones((3, 3)) - np.eye(3))
    links = sparse.block_diag([network.adjacency[:1440, :1440], triangles])
    data = first_known(replace(network, adjacency=links, features=None, link_labels=None), 300).data
    prediction = mlviz.predict(data)
    assert not prediction.reached[1440:].any()
    np.testing.assert_allclose(prediction.scores[1440:], np.tile(data.label_frequencies, (60, 1)))
    assert len(np.unique(prediction.labels[1440:], axis=0)) == 1


def test_it_learns_a_rule_that_is_not_linear_in_the_neighbors_attributes():
    data = generate(n_nodes=3000, n_labels=2, homophily=0, degree=4)
    values = np.random.default_rng(0).standard_normal((3000, 2))
    around = data.adjacency.sign() @ values
    agree = around[:, 0] * around[:, 1] > 0
    data = replace(data, features=values, feature_names=[], labels=np.c_[agree, ~agree])
    assert roc_auc_score(agree[1500:], all_scores(first_known(data, 1500))[1500:, 0]) > 0.9


def test_labels_in_blocks_score_as_all_at_once(monkeypatch):
    setup = first_known(generate(n_nodes=400, n_labels=40), 200)
    whole = all_scores(setup)
    cache.clear()
    monkeypatch.setattr(model, "CELLS_PER_BLOCK", 1)
    assert np.abs(all_scores(setup) - whole).mean() < 0.002
    cache.clear()


def test_scores_depend_on_neither_threads_nor_other_rows(network, monkeypatch):
    setup = first_known(network, 200)
    cache.clear()
    with monkeypatch.context() as patch, threadpool_limits(1):
        patch.setattr(parallel, "THREADS", 1)
        alone = all_scores(setup)
    cache.clear()
    limits = threadpool_info()
    with ThreadPoolExecutor(2) as sessions:
        together = list(sessions.map(lambda row: METHODS["blend"].scores(setup, np.array([row]))[0], [300, 900]))
    np.testing.assert_array_equal(together, alone[[300, 900]])
    assert threadpool_info() == limits


def test_progress_only_moves_forward(network):
    cache.clear()
    reports = []
    with progress.listening(lambda _, done: reports.append(done)):
        all_scores(first_known(network, 50))
    assert len(reports) > 20
    assert reports == sorted(reports)


SMALL = generate(n_nodes=40, n_labels=3, degree=1.5)
AWKWARD = {
    "toy": builtin.load("toy"),
    "isolated nodes": SMALL,
    "two nodes": generate(n_nodes=2),
    "one label": generate(n_nodes=40, n_labels=1),
    "unused labels": SMALL.with_labels(SMALL.labels & [True, False, False], SMALL.known),
    "no label given": SMALL.with_labels(SMALL.labels & False, SMALL.known),
    "no links": replace(SMALL, adjacency=sparse.csr_array((40, 40)), features=None),
    "huge weights": replace(SMALL, adjacency=SMALL.adjacency * 1e200, features=SMALL.features * -1e200),
    "table": replace(SMALL, adjacency=None),
    "constant table": replace(SMALL, adjacency=None, features=np.ones((40, 2))),
    "empty table": replace(SMALL, adjacency=None, features=np.zeros((40, 2))),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_known", [0, 1, 2, 5, 30])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_gets_probabilities_that_the_evidence_adds_up_to(name, n_known):
    setup = first_known(AWKWARD[name], n_known)
    chances = all_scores(setup)
    assert ((chances >= 0) & (chances <= 1)).all()
    explained = METHODS["blend"].explain(setup, len(chances) - 1)
    parts = [np.atleast_2d(row.values).sum(axis=0) for sheet in explained.sheets for row in sheet.rows[:-1]]
    np.testing.assert_allclose(sum(parts), chances[-1], atol=1e-6)


def test_one_known_node_in_each_clique_labels_it():
    cliques = sparse.kron(np.ones((5, 5)), np.eye(2)) - sparse.eye_array(10)
    labels = np.tile(np.eye(2, dtype=bool), (5, 1))
    data = replace(generate(10, 2), adjacency=cliques, features=None, labels=labels)
    np.testing.assert_array_equal(all_scores(first_known(data, 2))[2:] > 0.5, labels[2:])


@pytest.mark.parametrize("informative", ["links", "attributes"])
def test_the_explanation_credits_the_source_that_knows(informative):
    data = generate(n_nodes=600, homophily=0.9 if informative == "links" else 0)
    if informative == "links":
        data = replace(data, features=data.features[::-1])
    explained = [METHODS["blend"].explain(first_known(data, 300), node) for node in range(300, 330)]
    sizes = Counter()
    for each in (each for explanation in explained for each in explanation.evidence):
        sizes["links" if each.kind.startswith("known") else "attributes"] += np.abs(each.parts).sum()
    assert sizes.most_common(1)[0][0] == informative


def test_ridge_equals_the_closed_form(monkeypatch):
    monkeypatch.setattr(ridge, "TOLERANCE", 1e-6)
    rng = np.random.default_rng(0)
    left, right, labels = rng.random((30, 8)), rng.random((8, 5)), rng.random((20, 3)) < 0.4
    X = np.c_[left @ right, np.ones(30)]
    weights = np.linalg.solve(X[:20].T @ X[:20] + ridge.PENALTY * np.eye(6), X[:20].T @ (labels - labels.mean(0)))
    everything = ridge.Ridge((sparse.csr_array(left), right))
    targets = np.r_[labels - labels.mean(0), np.ones((10, 3))].astype(np.float32)
    found = everything.fitted(everything.duals(targets, np.arange(30)[:, None] < 20))
    np.testing.assert_allclose(found, X @ weights, atol=1e-3)


def test_the_logistic_correction_from_zero_equals_scikit_learn():
    rng = np.random.default_rng(0)
    inputs = rng.standard_normal((3, 1000, 2))
    labels = rng.random((1000, 2)) < expit(inputs[0] - 2 * inputs[1])
    weights = logistic.fit_weights(inputs, np.zeros((1000, 2)), labels, np.zeros(2))
    reference = LogisticRegression(C=1 / 4, fit_intercept=False).fit(inputs.reshape(3, -1).T, labels.ravel())
    np.testing.assert_allclose(weights[:, 0], reference.coef_[0], atol=0.01)


def test_the_embedding_matches_exact_eigenvectors():
    graph = generate(n_nodes=200, n_labels=3, overlap=0, homophily=0.95, degree=20).adjacency
    scale = graph.sum(axis=1) ** -0.5
    values, vectors = np.linalg.eigh(scale[:, None] * graph.toarray() * scale)
    exact = vectors[:, -3:] * values[-3:]
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    found = embed(graph, 3, padding=0, seed=0)
    np.testing.assert_allclose(found @ found.T, exact @ exact.T, atol=0.02)


def test_the_explicit_kernel_equals_the_product_of_its_factors():
    left, right = (sparse.random_array(shape, density=0.3, rng=0, format="csr") for shape in ((40, 60), (60, 200)))
    rows, duals = (left @ right).toarray(), np.random.default_rng(0).random((40, 3))
    found = ridge.Ridge((left, right), for_many_fits=True).fitted(duals)
    np.testing.assert_allclose(found, (rows @ rows.T + 1) @ duals)


@pytest.mark.parametrize("n_training", [40, 30])
def test_ridge_on_tall_dense_rows_equals_scikit_learns(n_training):
    rng = np.random.default_rng(0)
    rows, targets = rng.standard_normal((40, 6), np.float32), rng.standard_normal((40, 3), np.float32)
    ours, is_training = ridge.Ridge((rows,)), np.arange(40) < n_training
    duals = ours.duals(targets, is_training[:, None])
    with_ones = np.column_stack([rows, np.ones(40)])
    theirs = Ridge(ridge.PENALTY, fit_intercept=False).fit(with_ones[is_training], targets[is_training])
    np.testing.assert_allclose(ours.fitted(duals), theirs.predict(with_ones), atol=1e-4)
