import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import Lasso
from sklearn.preprocessing import normalize

from mlviz import DataError
from mlviz.graph.nearest import nearest_rows
from mlviz.graph.row_graphs import adaptive_graph, nearest_graph

rng = np.random.default_rng(0)
TABLES = {
    "dense": rng.normal(size=(600, 5)),
    "full of duplicates": rng.integers(2, size=(80, 3)),
    "sparse": rng.integers(-2, 3, (200, 150)) * (rng.random((200, 150)) < 0.02),
    "unit length": normalize(rng.random((200, 150)) < 0.025),
}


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
