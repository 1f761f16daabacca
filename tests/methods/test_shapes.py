"""Hubs, stars and dense networks take shortcuts, which must give the same answers."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.preprocessing import normalize

import mlviz
from benchmarks.shapes import dense, hub, network, star
from mlviz.graph import edge_clustering


@pytest.mark.parametrize("method", ["sgc", "an"])
def test_memory_follows_a_stars_links(method):
    mlviz.evaluate(network(star, 50), method, folds=1)
    data = network(star, 10_000)
    tracemalloc.start()
    mlviz.evaluate(data, method, folds=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # known × unknown nodes would take over 100 MB


def test_a_stars_leaves_share_the_weight_equally():
    rows = normalize(network(star, 700).adjacency + sparse.eye_array(700))[1:]
    weights = mlviz.AdaptiveNeighborhood(lam=0.1).fit(rows[:600], np.arange(600) % 2).neighborhoods(rows[600:])
    # Rows have the product ½ with each other and with the query, so (1 + 599 / 2) w = ½ − λ / 2.
    assert_allclose(weights.toarray(), 0.45 / 300.5, rtol=1e-6)


def test_queries_that_differ_in_a_column_of_one_row_stay_apart():
    rows = normalize(network(hub, 80).adjacency + sparse.eye_array(80))
    model = mlviz.AdaptiveNeighborhood(lam=0.05).fit(rows[:12], np.eye(12, dtype=int))
    one_by_one = [model.decision_function(rows[[node]])[0] for node in range(12, 80)]
    assert_allclose(model.decision_function(rows[12:]), one_by_one, atol=1e-9)


def test_dense_rows_choose_the_clusters_that_the_lists_do(monkeypatch):
    graph = network(dense, 300).adjacency
    quick = mlviz.EdgeClustering(150).fit(graph)
    no_rows = np.zeros((0, 160), np.int32), np.zeros((0, 10), np.int32), np.full(300, -1)
    monkeypatch.setattr(edge_clustering, "_dense_rows", lambda *_: no_rows)
    assert_array_equal(quick.labels_, mlviz.EdgeClustering(150).fit(graph).labels_)
