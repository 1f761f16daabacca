import networkx as nx
import numpy as np
import pytest
from sklearn.preprocessing import normalize

from mlviz import Dataset
from mlviz.core.parameters import Setup
from mlviz.methods import inputs
from mlviz.methods.registry import METHODS
from mlviz.methods.tabular import an
from mlviz.methods.tabular.an import AdaptiveNeighborhood

rng = np.random.default_rng(0)
X, Y, Z = rng.random((34, 8)), rng.random((34, 3)) < 0.4, rng.random((6, 8))
KNOWN = np.arange(34) % 3 > 0
UNKNOWN = np.flatnonzero(~KNOWN)


def setup_of(values=(), **structure):
    ids = list(map(str, range(34)))
    data = Dataset(name="test", node_ids=ids, label_names=list("abc"), labels=Y, known=KNOWN, **structure)
    return Setup(data.revealing(KNOWN), dict(values))


@pytest.fixture(params=["table", "network"])
def setup(request):
    if request.param == "table":
        return setup_of(features=X)
    return setup_of(adjacency=nx.to_scipy_sparse_array(nx.karate_club_graph()))


def test_orthonormal_rows_get_their_coordinate_less_half_lam():
    model = AdaptiveNeighborhood(lam=1).fit(np.eye(4), np.eye(4))
    query = [[3.5, 1.5, 0.4, -2]]
    np.testing.assert_allclose(model.neighborhoods(query).toarray(), [[3, 1, 0, 0]])
    np.testing.assert_allclose(model.decision_function(query), [[0.75, 0.25, 0, 0]])
    assert model.predict(query).tolist() == [[1, 0, 0, 0]]
    assert model.set_params(threshold=0.25).predict(query).tolist() == [[1, 1, 0, 0]]


def test_identical_rows_share_their_weight_and_an_even_split_meets_the_threshold():
    model = AdaptiveNeighborhood().fit([[1, 0]] * 6 + [[0, 1]], [[1], [0]] * 3 + [[0]])
    np.testing.assert_allclose(model.neighborhoods([[3.5, 0]]).toarray(), [[0.5] * 6 + [0]])
    assert model.predict([[3.5, 0]]).tolist() == [[1]]


def test_an_empty_neighborhood_scores_zero():
    model = AdaptiveNeighborhood(lam=1e6).fit(X, Y)
    assert model.neighborhoods(Z).nnz == 0
    assert model.decision_function(Z).tolist() == [[0, 0, 0]] * len(Z)


def test_unit_scaling_scales_training_rows_and_queries():
    scaled = AdaptiveNeighborhood(0.1, scaling="unit").fit(X, Y).decision_function(Z)
    by_hand = AdaptiveNeighborhood(0.1).fit(normalize(X), Y).decision_function(normalize(Z))
    np.testing.assert_allclose(scaled, by_hand, atol=1e-8)


def test_a_path_equals_separate_fits_in_the_order_given():
    lams = [0.1, 3, 0, 1, 0.1]
    for lam, weights in zip(lams, AdaptiveNeighborhood().fit(X, Y).path(Z, lams), strict=True):
        expected = AdaptiveNeighborhood(lam).fit(X, Y).neighborhoods(Z)
        np.testing.assert_allclose(weights.toarray() @ X, expected @ X, atol=1e-9)


def test_the_method_is_the_estimator_trained_on_the_known_nodes(setup):
    rows = inputs.row_features(setup).toarray()
    model = AdaptiveNeighborhood(0.1).fit(rows[KNOWN], Y[KNOWN])
    np.testing.assert_allclose(METHODS["an"].scores(setup, UNKNOWN), model.decision_function(rows[UNKNOWN]))


def test_the_methods_path_equals_its_scores(setup):
    lams = [0.05, 0.3, 1.0]
    for lam, scores in zip(lams, METHODS["an"].scores_along(setup, UNKNOWN, lams), strict=True):
        np.testing.assert_allclose(scores, METHODS["an"].scores(setup.replacing(lam=lam), UNKNOWN), atol=1e-8)


@pytest.mark.parametrize("lam", [0.1, 1e6])
def test_contributions_come_from_known_nodes_and_add_up_to_the_scores(setup, lam):
    setup = setup.replacing(lam=lam)
    for node, scores in zip(UNKNOWN, METHODS["an"].scores(setup, UNKNOWN), strict=True):
        contributions = METHODS["an"].contributions(setup, node)
        assert KNOWN[contributions.neighbors].all()
        np.testing.assert_allclose(contributions.parts.sum(axis=0), scores, atol=1e-8)


def test_one_fitted_model_does_not_change_another(setup):
    first, second = an.fitted(setup.replacing(lam=0.2)), an.fitted(setup.replacing(lam=0.7))
    assert (first.lam, second.lam) == (0.2, 0.7)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_the_stops_of_lam_run_from_full_to_empty_neighborhoods(scale):
    setup = setup_of(features=scale * X)
    stops = an.LAM.suited_stops(setup)
    reached = [scores.any(axis=1).mean() for scores in METHODS["an"].scores_along(setup, UNKNOWN, stops)]
    assert 15 <= len(stops) <= an.MOST_STOPS and stops[0] < 1
    assert reached[0] == 1
    assert reached[-1] <= 0.5
