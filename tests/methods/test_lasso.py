import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.optimize import nnls
from sklearn.linear_model import Lasso
from sklearn.preprocessing import normalize

from mlviz.core import parallel
from mlviz.core.arrays import as_csr
from mlviz.graph.lasso import NonnegativeLasso, emptying_lam, gram, hubs


def hub_followers(rng):
    rows = np.eye(400)
    rows[np.arange(400), rng.integers(2, size=400)] = 1
    return normalize(rows + (rng.random(rows.shape) < 0.003))


TABLES = {
    "words": lambda rng: 1.0 * (rng.random((300, 200)) < 0.15),
    "large counts": lambda rng: 1.0 * rng.integers(200, size=(60, 20)),
    "unit length": lambda rng: normalize(rng.random((200, 100)) < 0.1),
    "dense and negative": lambda rng: rng.normal(size=(260, 120)),
    "sparse and negative": lambda rng: rng.normal(size=(300, 300)) * (rng.random((300, 300)) < 0.015),
    "correlated": lambda rng: 1 + 0.2 * rng.normal(size=(100, 30)),
    "rank-deficient": lambda rng: rng.normal(size=(100, 4)) @ rng.normal(size=(4, 30)),
    "uneven lengths": lambda rng: rng.random((80, 20)) * np.logspace(-3, 3, 80)[::-1, None],
    "hub followers": hub_followers,
}


@pytest.fixture(params=TABLES)
def problem(request):
    rows = TABLES[request.param](np.random.default_rng(0))
    return rows[:-20], rows[-20:]


@pytest.fixture(params=["with a Gram matrix", "without", "with trimmed hubs"])
def route(request, monkeypatch):
    monkeypatch.setattr(gram, "MIN_OVERLAP", 0 if request.param == "with a Gram matrix" else np.inf)
    if request.param == "with trimmed hubs":
        monkeypatch.setattr(hubs, "N_SEEN", 8)
        monkeypatch.setattr(hubs, "MOST_HUBS", 30)


def solve(X, Z, *lams):
    lasso = NonnegativeLasso(as_csr(X))
    return [(weights @ lasso.sharing).toarray() for weights in lasso.solve(as_csr(Z), lams)]


def objectives(X, Z, weights, lam):
    return np.square(Z - weights @ X).sum(axis=1) + lam * weights.sum(axis=1)


def assert_optimal(X, Z, weights, lam):
    """The Karush-Kuhn-Tucker conditions."""
    slopes = (Z - weights @ X) @ X.T - lam / 2
    noise = 1e-8 * np.outer(np.linalg.norm(Z, axis=1), np.linalg.norm(X, axis=1))
    assert (weights >= 0).all()
    assert (slopes <= noise).all()
    assert (slopes >= -noise)[weights > 0].all()


@pytest.mark.parametrize("share", [0.02, 0.3])
def test_objective_equals_scikit_learns(problem, route, share):
    X, Z = problem
    lam = share * emptying_lam(as_csr(Z))
    peer = Lasso(lam / (2 * X.shape[1]), positive=True, fit_intercept=False, tol=1e-9, max_iter=10**6)
    expected = objectives(X, Z[:5], peer.fit(X.T, Z[:5].T).coef_, lam)
    np.testing.assert_allclose(objectives(X, Z[:5], *solve(X, Z[:5], lam), lam), expected, rtol=1e-6)


def test_every_point_of_a_path_is_optimal(problem, route):
    X, Z = problem
    lams = emptying_lam(as_csr(Z)) * np.array([0.01, 1, 1e-4, 0.1, 0.1, 100, 0])
    for lam, weights in zip(lams, solve(X, Z, *lams), strict=True):
        assert_optimal(X, Z, weights, lam)


def test_no_penalty_is_nonnegative_least_squares(problem, route):
    X, Z = problem
    expected = [nnls(X.T, z, maxiter=10_000)[1] ** 2 for z in Z]
    np.testing.assert_allclose(objectives(X, Z, *solve(X, Z, 0), 0), expected, rtol=1e-6, atol=1e-10)


@given(arrays(int, (14, 4), elements=st.integers(-1, 2)), st.sampled_from([0, 0.5, 2]), st.booleans())
def test_small_tables_full_of_ties_and_dependent_rows(rows, lam, uses_gram):
    X, Z = rows[:10], rows[8:]
    lasso = NonnegativeLasso(as_csr(X))
    lasso.uses_gram = uses_gram
    assert_optimal(X, Z, (lasso.solve(as_csr(Z), [lam])[0] @ lasso.sharing).toarray(), lam)


def test_a_crowd_of_nearly_equal_rows_is_solved_when_descent_gives_up(route):
    rng = np.random.default_rng(0)
    X = np.hstack([np.ones((150, 1)), np.diag(rng.uniform(0.02, 0.04, 150))])
    Z = np.hstack([np.ones((3, 1)), rng.uniform(0, 1e-4, (3, 150))])
    (weights,) = solve(X, Z, 0.01)
    assert np.count_nonzero(weights, axis=1).min() > 100
    assert_optimal(X, Z, weights, 0.01)


def test_a_row_that_only_cancels_a_neighbors_error_is_found(route):
    X = np.array([[1, 1, 0], [0, -1, 0], [0, 0, 1]])
    np.testing.assert_allclose(solve(X, [[1, 0, 0]], 0)[0], [[1, 1, 0]])


def test_the_order_of_the_rows_decides_nothing(problem):
    X, Z = problem
    order = np.random.default_rng(1).permutation(len(X))
    np.testing.assert_array_equal(solve(X[order], Z, 0.01)[0], solve(X, Z, 0.01)[0][:, order])


def test_a_query_gets_the_same_weights_alone_in_a_batch_and_on_one_thread(problem, route, monkeypatch):
    X, Z = problem
    (together,) = solve(X, np.tile(Z, (27, 1)), 0.1)
    np.testing.assert_array_equal(solve(X, Z[-1:], 0.1)[0], together[-1:])
    monkeypatch.setattr(parallel, "THREADS", 1)
    np.testing.assert_array_equal(solve(X, Z, 0.1)[0], together[-len(Z) :])


def test_a_large_table_needs_no_gram_matrix():
    X = sparse.hstack([sparse.eye_array(200_000), np.full((200_000, 1), 1e-3)])
    (weights,) = solve(X, as_csr(X)[[7]], 1)
    assert np.flatnonzero(weights).tolist() == [7]


def test_rows_of_a_large_hub_are_solved_exactly_whether_the_bound_holds_or_not():
    rng = np.random.default_rng(0)
    rows = np.hstack([np.arange(1600)[:, None] % 10 > 0, np.eye(1600) + (rng.random((1600, 1600)) < 0.003)])
    for table in (normalize(rows), rows):  # unscaled, all rows have the same value at the hub
        X, Z, lams = table[:-40], table[-40:], (0.01, 0.1, 1)
        lasso = NonnegativeLasso(as_csr(X))
        assert not lasso.uses_gram and len(lasso.hubs.queries_with_few(as_csr(Z))) == 36
        for weights, lam in zip(solve(X, Z, *lams), lams, strict=True):
            assert_optimal(X, Z, weights, lam)


def test_half_the_neighborhoods_are_empty_at_the_emptying_lam():
    X = as_csr(np.random.default_rng(0).random((40, 5)))
    lam = emptying_lam(X)
    sizes = [np.diff(NonnegativeLasso(X).among_others(scale * lam).indptr) for scale in (0.999, 1.001)]
    assert np.mean(sizes[0] == 0) <= 0.5 <= np.mean(sizes[1] == 0)


def test_rows_that_share_nothing_are_empty_from_zero_on():
    assert emptying_lam(as_csr(np.eye(3))) == 0
