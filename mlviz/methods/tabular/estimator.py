"""What the feature methods share: checks of their input, and training on a dataset's known nodes."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mlviz.core.arrays import Bools, Floats, Matrix, Sparse, as_csr
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted
from mlviz.methods import inputs
from mlviz.methods.estimator_method import EstimatorMethod


class MultiLabelClassifier(ClassifierMixin, EstimatorMethod):
    """A scikit-learn classifier of dense or sparse rows.

    It is trained on a 0/1 matrix of rows × labels, or on one class for each row.
    """

    _has_classes = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        return tags

    def _training_set(self, X: Matrix, y: Matrix) -> tuple[Sparse, Bools]:
        rows = self._rows(X, reset=True, ensure_min_samples=1)
        if y is None:
            raise DataError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        labels = y.toarray() if sparse.issparse(y) else np.asarray(y)
        if labels.ndim not in (1, 2) or len(labels) != rows.shape[0] or not labels.size:
            raise DataError(f"y must be a matrix of {counted(rows.shape[0], 'row')} × labels, not {labels.shape}.")
        is_flags = labels.dtype == bool or bool(((labels == 0) | (labels == 1)).all())
        self._has_classes = labels.ndim == 1 or (labels.shape[1] == 1 and not is_flags)
        if self._has_classes:
            check_classification_targets(labels)
            self.classes_, numbers = np.unique(column_or_1d(labels, warn=True), return_inverse=True)
            return rows, numbers[:, None] == np.arange(len(self.classes_))
        if not is_flags:
            raise DataError("y must hold only 0 and 1.")
        # Given label numbers instead, scikit-learn's scorers would take two labels for a binary problem.
        self.classes_ = np.tile([0, 1], (labels.shape[1], 1))
        return rows, labels.astype(bool)

    def _as_decisions(self, scores: Floats) -> Floats:
        """For two classes, scikit-learn expects the second's lead alone."""
        return scores[:, 1] - scores[:, 0] if self._has_classes and scores.shape[1] == 2 else scores

    def _as_predictions(self, scores: Floats, has_label: Bools) -> Matrix:
        return self.classes_[scores.argmax(axis=1)] if self._has_classes else has_label.astype(np.int64)

    def _queries(self, X: Matrix) -> Sparse:
        check_is_fitted(self)
        return self._rows(X, reset=False, ensure_min_samples=0)

    def _rows(self, X: Matrix, **checks: Any) -> Sparse:
        try:
            return as_csr(validate_data(self, X, accept_sparse="csr", dtype=np.float64, **checks))
        except ValueError as error:
            raise DataError(str(error)) from error


def known_rows(setup: Setup) -> tuple[Sparse, Bools]:
    """The features and labels to train on."""
    known = np.flatnonzero(setup.data.known)
    if not len(known):
        raise DataError("No node has known labels, so there is nothing to learn from.")
    return inputs.row_features(setup)[known], setup.data.labels[known]
