import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import accuracy_score, confusion_matrix, roc_auc_score

import mlviz
from mlviz.evaluation.diagnosis import Diagnosis
from mlviz.methods.registry import METHODS

CLASSES = mlviz.generate(n_nodes=200, n_labels=3, overlap=0, degree=2)


def diagnosed(data, **values):
    (result,) = mlviz.evaluate(data, "wvrn", labeled=0.3, **values)
    return result, Diagnosis.of(data, result)


@pytest.mark.parametrize("name", METHODS)
def test_single_label_data_gets_one_label_and_probabilities(name):
    prediction = mlviz.predict(CLASSES.revealing(np.arange(200) < 60), name)
    assert (prediction.labels.sum(axis=1) == 1).all()
    assert_allclose(prediction.scores.sum(axis=1), 1)
    assert_array_equal(prediction.scores[prediction.labels], prediction.scores.max(axis=1))


def test_accuracy_and_roc_auc_are_scikit_learns(network):
    for data in (CLASSES, network):
        result, found = diagnosed(data, folds=1)
        assert result.mean("accuracy") == pytest.approx(accuracy_score(found.truth, found.labels))
        assert result.mean("roc_auc") == pytest.approx(roc_auc_score(found.truth, found.scores))


def test_the_confusion_matrix_of_classes_is_the_usual_one():
    _, found = diagnosed(CLASSES, folds=3)
    usual = confusion_matrix(found.truth.argmax(axis=1), found.labels.argmax(axis=1))
    assert_array_equal(found.confusion(), np.pad(usual, (0, 1)))


def test_confusions_and_mistakes_of_several_labels_on_a_worked_example():
    truth = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 0]], bool)
    labels = np.array([[0, 1, 1], [1, 0, 0], [1, 1, 1], [0, 1, 0]], bool)
    scores = np.array([[0.1, 0.9, 0.8], [0.9, 0.2, 0], [0.7, 0.6, 0.6], [0, 1, 0]])
    found = Diagnosis(np.arange(4), np.zeros(4, int), truth, labels, scores, np.ones_like(truth))
    assert found.confusion().tolist() == [[1, 0.5, 0.5, 0], [0, 1, 0, 1], [0, 0, 1, 0], [1, 1, 0, 0]]
    places, margins = found.worst_mistakes(5)
    assert places.tolist() == [0, 2, 1]
    assert_allclose(margins, [0.8, 0.1, -0.9])


def test_each_curve_encloses_its_area():
    _, found = diagnosed(CLASSES, folds=2)
    roc, precision = found.roc(0), found.precision_recall(0)
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(roc.area)
    assert np.diff(precision.x) @ precision.y[1:] == pytest.approx(precision.area)
