from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import Lasso
from sklearn.preprocessing import normalize

from mlviz import DataError, Setup, generate
from mlviz.core.arrays import as_csr
from mlviz.graph import lasso, nearby, nearest
from mlviz.graph.nearest import nearest_rows
from mlviz.graph.products import gram_matrix, mean_overlap
from mlviz.graph.row_graphs import adaptive_graph, nearest_graph
from mlviz.methods import inputs

rng = np.random.default_rng(0)
TABLES = {
    "dense": rng.normal(size=(600, 5)),
    "full of duplicates": rng.integers(2, size=(80, 3)),
    "sparse": rng.integers(-2, 3, (200, 150)) * (rng.random((200, 150)) < 0.02),
    "unit length": normalize(rng.random((200, 150)) < 0.025),
    "common and rare words": np.random.default_rng(1).random((620, 900)) < 30 / np.arange(30, 930),
}


def test_the_gram_matrix_equals_the_plain_product():
    rows = as_csr(TABLES["common and rare words"] * np.linspace(-1, 2, 900))
    assert mean_overlap(rows) > nearest.MUCH_OVERLAP
    np.testing.assert_allclose(gram_matrix(rows), (rows @ rows.T).toarray(), atol=1e-10)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("among_themselves", [True, False])
def test_nearest_rows_equal_a_stable_sort_of_all_distances(name, among_themselves):
    X, Z = TABLES[name][20:], TABLES[name][:40]
    squares = cdist(X if among_themselves else Z, X, "sqeuclidean").round(10)
    if among_themselves:
        np.fill_diagonal(squares, np.inf)
    indices, distances = nearest_rows(X, None if among_themselves else Z, 7)
    np.testing.assert_array_equal(indices, np.argsort(squares, kind="stable")[:, :7])
    np.testing.assert_allclose(distances**2, np.sort(squares)[:, :7], atol=1e-9)


def test_asking_for_more_neighbors_than_there_are_gives_them_all():
    X = [[0], [1], [3]]
    assert nearest_rows(X, None, 10)[0].tolist() == [[1, 2], [0, 2], [1, 0]]
    assert nearest_rows(X, [[3]], 10)[0].tolist() == [[2, 1, 0]]


def test_queries_of_another_width_are_refused():
    with pytest.raises(DataError, match="features"):
        nearest_rows(np.eye(3), np.eye(4), 1)


def test_a_mutual_choice_weighs_twice_as_much_in_the_nearest_graph():
    assert nearest_graph([[0], [1], [3]], 1).toarray().tolist() == [[0, 1, 0], [1, 0, 0.5], [0, 0.5, 0]]


@pytest.mark.parametrize("X", [rng.normal(size=(25, 6)), rng.random((60, 60)) * (rng.random((60, 60)) < 0.04)])
def test_the_adaptive_graph_joins_each_rows_lasso_on_the_other_rows(X):
    lasso = Lasso(0.2 / (2 * X.shape[1]), positive=True, fit_intercept=False, tol=1e-12, max_iter=10**6)
    weights = [np.insert(lasso.fit(np.delete(X, row, 0).T, X[row]).coef_, row, 0) for row in range(len(X))]
    shares = normalize(weights, "l1")
    np.testing.assert_allclose(adaptive_graph(X, 0.2).toarray(), (shares + shares.T) / 2, atol=1e-6)


def test_identical_rows_link_to_each_other_equally():
    graph = adaptive_graph([[1, 0], [1, 0], [1, 0], [0, 1], [0, 0]], 0.1).toarray()
    np.testing.assert_allclose(graph, np.pad((1 - np.eye(3)) / 2, (0, 2)))


@pytest.mark.parametrize("X", [*TABLES.values(), np.ones((1, 2)), np.zeros((3, 2))])
def test_graphs_are_symmetric_and_without_self_loops(X):
    for graph in adaptive_graph(X, 0.1), nearest_graph(X, 3):
        assert graph.shape == (len(X), len(X))
        assert (graph != graph.T).nnz == 0
        assert (graph.data > 0).all()
        assert not graph.diagonal().any()


def test_dense_rows_with_and_without_twins_equal_a_stable_sort():
    X = np.random.default_rng(0).standard_normal((300, 12))
    X[200:] = X[:20].repeat(5, axis=0)
    distances = cdist(X, X) + np.diag(np.full(300, np.inf))
    np.testing.assert_array_equal(nearest_rows(X, None, 3)[0], np.argsort(distances, axis=1, kind="stable")[:, :3])


@pytest.mark.parametrize("n_columns", [20, 300])
def test_the_search_by_cells_finds_most_nearest_rows_and_never_the_row_itself(monkeypatch, n_columns):
    monkeypatch.setattr(nearby, "ROWS_PER_CELL", 50)
    rng = np.random.default_rng(0)
    X = as_csr(rng.standard_normal((2000, 6)) @ rng.standard_normal((6, n_columns)))
    found, exact = nearby.nearby_rows(X, 5), nearest_rows(X, None, 5)[0]
    assert (found[:, :, None] == exact[:, None]).any(axis=2).mean() > 0.95
    assert (found != np.arange(2000)[:, None]).all()


def test_a_huge_group_of_identical_rows_gets_few_links_each(monkeypatch):
    monkeypatch.setattr(lasso, "MOST_SHARES", 1)
    graph = adaptive_graph(np.tile(3 * np.eye(4), (100, 1)), 1.0)
    assert set(np.diff(graph.indptr)) == {20}
    assert not ((graph.tocoo().row - graph.tocoo().col) % 4).any()
    np.testing.assert_allclose(graph.sum(axis=1), 1)


@pytest.mark.parametrize(("n_rows", "graph"), [(2500, "adaptive"), (2501, "nearest")])
def test_a_large_dense_table_is_linked_by_nearest_rows(n_rows, graph):
    data = replace(generate(n_nodes=n_rows), adjacency=None, features=np.ones((n_rows, 2)), link_labels=None)
    assert Setup(data)[inputs.GRAPH] == graph


@pytest.mark.parametrize("unit_length", [False, True])
@pytest.mark.parametrize("among_others", [False, True])
def test_nearest_rows_around_hubs_are_exact_and_ties_go_to_the_earlier_row(unit_length, among_others, monkeypatch):
    monkeypatch.setattr(nearest, "LEAST_IN_HUB", 100)
    monkeypatch.setattr(nearest, "LEAST_OF_A_KIND", 1)
    rng = np.random.default_rng(0)
    rows = 1.0 * np.hstack([rng.random((600, 2)) < (0.9, 0.5), np.eye(600) + (rng.random((600, 600)) < 0.003)])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) if unit_length else 1
    X, Z = rows[:400], rows[:400] if among_others else rows[400:]
    assert nearest._hubs(as_csr(X), as_csr(Z))[0].sum() == 2
    distances = cdist(Z, X)
    if among_others:
        np.fill_diagonal(distances, np.inf)
    expected = np.argsort(distances.round(9), kind="stable")[:, :10]
    found, far = nearest_rows(X, None if among_others else Z, 10)
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_allclose(far, np.take_along_axis(distances, expected, 1))
