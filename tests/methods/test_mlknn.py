import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from mlviz.methods.tabular.mlknn import MLKNN


@pytest.mark.parametrize(("k", "s"), [(1, 1), (5, 1), (10, 0.2)])
def test_probabilities_follow_the_papers_formulas(k, s):
    rng = np.random.default_rng(0)
    X, Y, Z = rng.normal(size=(60, 4)), rng.random((60, 3)) < 0.3, rng.normal(size=(8, 4))
    index = NearestNeighbors(n_neighbors=k).fit(X)
    seen, asked = (Y[index.kneighbors(rows)[1]].sum(axis=1) for rows in (None, Z))

    def joint(count, label, has_it):
        counts = seen[Y[:, label] == has_it, label]
        prior = (s + len(counts)) / (2 * s + len(X))
        return prior * (s + np.sum(counts == count)) / (s * (k + 1) + len(counts))

    for (query, label), probability in np.ndenumerate(MLKNN(k, s).fit(X, Y).predict_proba(Z)):
        yes, no = (joint(asked[query, label], label, has_it) for has_it in (True, False))
        assert probability == pytest.approx(yes / (yes + no))


def test_a_single_training_row_gives_the_smoothed_prior():
    np.testing.assert_allclose(MLKNN().fit([[1]], [[1, 0]]).predict_proba([[5]]), [[2 / 3, 1 / 3]])
