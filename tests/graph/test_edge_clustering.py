from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.preprocessing import normalize

import mlviz
from mlviz.graph.link_similarity import link_weights
from mlviz.graph.links import link_ends


@pytest.fixture(scope="module")
def link_vectors(network):
    first, second = link_ends(network.adjacency)
    return np.eye(network.n_nodes)[first] + np.eye(network.n_nodes)[second]


def similarities(link_vectors, clusters, count):
    return normalize(link_vectors) @ normalize(np.eye(count)[clusters].T @ link_vectors).T


def test_each_step_is_a_step_of_spherical_k_means(network, link_vectors):
    runs = [mlviz.EdgeClustering(20, n_init=1, max_iter=steps).fit(network.adjacency) for steps in range(4)]
    links = np.arange(len(link_vectors))
    for before, after in pairwise(runs):
        cosines = similarities(link_vectors, before.labels_, 20)
        assert_allclose(cosines[links, after.labels_], cosines.max(axis=1))
        assert before.mean_cosine_ == pytest.approx(cosines[links, before.labels_].mean())
        assert after.mean_cosine_ > before.mean_cosine_


@pytest.mark.parametrize(
    ("aggregation", "transform"),
    [("count", np.asarray), ("binary", np.sign), ("proportion", lambda counts: normalize(counts, "l1"))],
)
def test_social_features_aggregate_a_nodes_links(network, link_vectors, aggregation, transform):
    model = mlviz.EdgeClustering(20, aggregation=aggregation).fit(network.adjacency)
    assert_allclose(model.social_features_.toarray(), transform(link_vectors.T @ np.eye(20)[model.labels_]))


def test_the_toy_has_the_social_features_of_the_papers_figure():
    features = mlviz.EdgeClustering(2).fit(mlviz.load("toy").adjacency).social_features_.toarray()
    assert features[0].tolist() == [3, 3] and sorted(features[2]) == [0, 3]


def test_the_seed_decides(network):
    first, again, other = (
        mlviz.EdgeClustering(20, random_state=seed).fit(network.adjacency).labels_ for seed in (0, 0, 1)
    )
    assert_array_equal(first, again)
    assert (first != other).any()


def test_no_links_give_empty_features():
    assert mlviz.EdgeClustering(5).fit(sparse.csr_array((4, 4))).social_features_.nnz == 0


def test_directed_links_are_refused():
    with pytest.raises(mlviz.DataError, match="symmetric"):
        mlviz.EdgeClustering().fit([[0, 1], [0, 0]])


@pytest.mark.parametrize("similarity", ["degree", "cosine", "pearson"])
def test_link_weights_equal_the_dense_definition(similarity):
    upper = np.triu(sparse.random_array((30, 30), density=0.4, rng=0).toarray(), 1)
    dense = upper + upper.T
    full = {"degree": dense, "cosine": normalize(dense) @ normalize(dense).T, "pearson": np.corrcoef(dense)}[similarity]
    expected = normalize(np.maximum(full, 0) * (dense > 0), "l1")
    assert_allclose(link_weights(sparse.csr_array(dense), similarity).toarray(), expected, atol=1e-12)
