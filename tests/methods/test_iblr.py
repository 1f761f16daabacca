import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors

from mlviz.methods.tabular.iblr import IBLR


@pytest.mark.parametrize("ridge", [0.1, 1])
def test_probabilities_are_those_of_a_regression_on_the_neighbors_labels(ridge):
    rng = np.random.default_rng(0)
    X, Z = rng.normal(size=(150, 4)), rng.normal(size=(10, 4))
    Y = X[:, :3] + rng.normal(size=(150, 3)) > 0.5
    index = NearestNeighbors(n_neighbors=7).fit(X)
    seen, asked = (Y[index.kneighbors(rows)[1]].mean(axis=1) for rows in (None, Z))
    regression = LogisticRegression(C=1 / ridge, solver="newton-cholesky", tol=1e-10)
    expected = np.transpose([regression.fit(seen, y).predict_proba(asked)[:, 1] for y in Y.T])
    np.testing.assert_allclose(IBLR(7, ridge).fit(X, Y).predict_proba(Z), expected, atol=5e-3)


def test_one_label_is_evidence_for_another():
    # Rows come in pairs, one with each label, so a row's nearest neighbor always has the other label.
    X = (10 * np.arange(20)[:, None] + [0, 1]).reshape(-1, 1)
    model = IBLR(n_neighbors=1).fit(X, [[1, 0], [0, 1]] * 20)
    assert model.coef_[0, 1] > 0 > model.coef_[0, 0]
