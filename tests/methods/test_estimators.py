"""What all three feature methods promise as scikit-learn estimators."""

import doctest
import inspect
import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_multilabel_classification
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlviz import DataError
from mlviz.methods.tabular.an import AdaptiveNeighborhood
from mlviz.methods.tabular.iblr import IBLR
from mlviz.methods.tabular.mlknn import MLKNN

pytestmark = pytest.mark.slow

X, Y = make_multilabel_classification(150, 30, n_classes=4, length=80, random_state=0)


@pytest.fixture(params=[AdaptiveNeighborhood, MLKNN, IBLR])
def model(request):
    return request.param()


def scores(model, X, Y, Z):
    result = clone(model).fit(X, Y).decision_function(Z)
    assert result.shape == (np.shape(Z)[0], np.shape(Y)[1])
    assert ((result >= 0) & (result <= 1)).all()
    return result


def test_the_example_in_the_docstring_runs(model):
    results = doctest.testmod(inspect.getmodule(model))
    assert results.attempted
    assert not results.failed


def test_held_out_labels_are_ranked_well(model):
    assert roc_auc_score(Y, cross_val_predict(model, X, Y, method="decision_function")) > 0.75


@pytest.mark.parametrize("n_labels", [2, 4])
@pytest.mark.parametrize("scoring", ["f1_micro", "average_precision", None])
def test_grid_search_over_a_pipeline(model, scoring, n_labels):
    pipeline = make_pipeline(StandardScaler(), model)
    name = f"{pipeline.steps[-1][0]}__{'lam' if hasattr(model, 'lam') else 'n_neighbors'}"
    search = GridSearchCV(pipeline, {name: [1, 12]}, scoring=scoring, cv=3, error_score="raise")
    first, second = search.fit(X, Y[:, :n_labels]).cv_results_["mean_test_score"]
    assert first != second
    assert search.predict(X).shape == (len(X), n_labels)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, np.float32, list])
def test_every_form_of_matrix_gives_the_same(model, form):
    expected = scores(model, X[:100], Y[:100] > 0, X[100:])
    np.testing.assert_array_equal(scores(model, form(X[:100]), form(Y[:100]), form(X[100:])), expected)


def test_a_pickled_model_gives_the_same(model):
    copy = pickle.loads(pickle.dumps(model.fit(X, Y)))
    np.testing.assert_array_equal(copy.decision_function(X + 1), model.decision_function(X + 1))


@pytest.mark.parametrize("n_rows", [1, 2, 5, 100])
def test_labels_that_all_or_no_training_rows_have(model, n_rows):
    model.fit(X[:n_rows], [[1, 0]] * n_rows)
    assert model.predict(X[100:]).tolist() == [[1, 0]] * 50


def test_one_label(model):
    assert roc_auc_score(Y[100:, 1], scores(model, X[:100], Y[:100, [1]], X[100:])) > 0.7


def test_rows_of_zeros(model):
    some = X * (np.arange(len(X)) % 2)[:, None]
    assert scores(model, some, Y, some).any()
    assert np.ptp(scores(model, 0 * X, Y, some), axis=0).max() == 0


def test_no_queries(model):
    assert scores(model, X, Y, X[:0]).size == 0


def test_every_invalid_parameter_is_refused_by_name(model):
    for name in model.get_params():
        for value in (-1, "many", np.nan):
            with pytest.raises(DataError, match=name):
                clone(model).set_params(**{name: value}).fit(X, Y)


@pytest.mark.parametrize(
    ("X", "Y", "cause"),
    [(X, Y[:, :, None], "matrix"), (X, Y[1:], "150 rows"), (X, 2 * Y, "0 and 1"), (X * np.nan, Y, "NaN")],
)
def test_invalid_training_data_is_refused(model, X, Y, cause):
    with pytest.raises(DataError, match=cause):
        model.fit(X, Y)


def test_queries_need_a_fitted_model_and_its_features(model):
    with pytest.raises(NotFittedError):
        model.predict(X)
    with pytest.raises(DataError, match="30 features"):
        model.fit(X, Y).predict(X[:, 1:])


def applies(estimator, check):
    """The other two would skip themselves."""
    name = check.func.__name__
    return "array_api" not in name and (hasattr(estimator, "predict_proba") or "predict_proba" not in name)


CHECKS = parametrize_with_checks([AdaptiveNeighborhood(), MLKNN(), IBLR()])


@pytest.mark.parametrize(("estimator", "check"), [each for each in CHECKS.args[1] if applies(*each)], **CHECKS.kwargs)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_arguments_have_scikit_learns_names(model):
    np.testing.assert_array_equal(model.fit(X=X, y=Y).predict(X=X), clone(model).fit(X, Y).predict(X))
