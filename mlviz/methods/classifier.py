"""Any scikit-learn classifier as a method. It sees the attributes as they are, and no link."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.utils import get_tags

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Matrix
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup
from mlviz.methods import inputs
from mlviz.methods.base import Method

# Many estimators and scalers refuse sparse rows, so they get dense ones wherever those are affordable.
MOST_DENSE_CELLS = 25_000_000


class Classifier(Method):
    """A fresh clone is trained on classes, on the label matrix if it takes one, or else on each label in turn."""

    summary = "A scikit-learn classifier on the attributes."
    uses_attributes = True

    def __init__(self, estimator: Any) -> None:
        self.estimator, self.title = estimator, type(estimator).__name__
        self.name, self.gives_probabilities = self.title.lower(), hasattr(estimator, "predict_proba")

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        data = setup.data
        if not data.n_features:
            raise DataError(f"{self.title} learns from attributes, and {data.name} has none.")
        features = inputs.attributes(setup)
        training, queries, labels = features[data.known], features[rows], data.labels[data.known]
        if data.n_nodes * data.n_features <= MOST_DENSE_CELLS:
            training, queries = training.toarray(), queries.toarray()
        # A label that all training nodes have, or none, leaves nothing to learn.
        scores = np.tile(labels.any(axis=0).astype(float), (len(rows), 1))
        varying = np.flatnonzero(labels.any(axis=0) & ~labels.all(axis=0))
        if len(varying) and len(rows):
            scores[:, varying] = self._learned(training, labels[:, varying], queries, data.is_single_label)
        return scores

    def _learned(self, training: Matrix, labels: Bools, queries: Matrix, is_exclusive: bool) -> Floats:
        def fitted(targets: Matrix) -> Any:
            return clone(self.estimator).fit(training, targets)

        if is_exclusive:
            return _class_scores(fitted(labels.argmax(axis=1)), queries)
        if labels.shape[1] > 1 and self._takes_label_matrix:
            return _label_scores(fitted(labels.astype(int)), queries)
        columns = progress.tracked(labels.T.astype(int), labels.shape[1], f"Training {self.title} on each label")
        return np.column_stack([_class_scores(fitted(column), queries)[:, 1] for column in columns])

    @property
    def _takes_label_matrix(self) -> bool:
        tags = get_tags(self.estimator)
        return bool(tags.classifier_tags.multi_label or not tags.target_tags.single_output)


def _class_scores(model: Any, queries: Matrix) -> Floats:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(queries)
    if not hasattr(model, "decision_function"):
        return model.predict(queries)[:, None] == model.classes_
    margins = model.decision_function(queries)
    return expit(np.column_stack([-margins, margins])) if margins.ndim == 1 else softmax(margins, axis=1)


def _label_scores(model: Any, queries: Matrix) -> Floats:
    if hasattr(model, "predict_proba"):
        chances = model.predict_proba(queries)
        return np.column_stack([each[:, 1] for each in chances]) if isinstance(chances, list) else chances
    return expit(model.decision_function(queries)) if hasattr(model, "decision_function") else model.predict(queries)
