"""What the feature methods share: checks of their input, and training on a dataset's known nodes."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mlviz.core.arrays import Bools, Matrix, Sparse, as_csr
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup
from mlviz.methods import inputs


class MultiLabelClassifier(MultiOutputMixin, ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of dense or sparse rows, trained on a 0/1 matrix of rows × labels."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.single_output = False
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.multi_label = True
        return tags

    def _training_set(self, X: Matrix, Y: Matrix) -> tuple[Sparse, Bools]:
        rows = self._rows(X, reset=True, ensure_min_samples=1)
        labels = Y.toarray() if sparse.issparse(Y) else np.asarray(Y)
        if labels.ndim != 2 or len(labels) != rows.shape[0] or not labels.shape[1]:
            raise DataError(f"Y must be a matrix of {rows.shape[0]} rows × labels, not {labels.shape}.")
        if labels.dtype != bool and not ((labels == 0) | (labels == 1)).all():
            raise DataError("Y must hold only 0 and 1.")
        # Given label numbers instead, scikit-learn's scorers would take two labels for a binary problem.
        self.classes_ = np.tile([0, 1], (labels.shape[1], 1))
        return rows, labels.astype(bool)

    def _queries(self, Z: Matrix) -> Sparse:
        check_is_fitted(self)
        return self._rows(Z, reset=False, ensure_min_samples=0)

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


def training_key(setup: Setup) -> tuple[Any, ...]:
    """A cache key for what depends on `known_rows` alone."""
    return setup.data.digest, *setup.pick(inputs.ROW_FEATURE_PARAMETERS).items()
