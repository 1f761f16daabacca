"""What ML-KNN and IBLR-ML share: both learn from how many of a row's k nearest rows have each label."""

from dataclasses import replace
from typing import Self

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse
from mlviz.graph.nearest import nearest_rows, neighbor_matrix
from mlviz.methods.inputs import K
from mlviz.methods.tabular.estimator import MultiLabelClassifier


class NeighborCountClassifier(MultiLabelClassifier):
    """A training row is never its own neighbor, so n training rows allow at most n − 1 neighbors."""

    n_neighbors: int

    def fit(self, X: Matrix, Y: Matrix) -> Self:
        k = replace(K, name="n_neighbors").check(self.n_neighbors)
        self.rows_, labels = self._training_set(X, Y)
        self.labels_ = sparse.csr_array(labels, dtype=float)
        self.n_neighbors_ = min(k, len(labels) - 1)
        self._learn(self._counts(None), labels)
        return self

    def predict_proba(self, Z: Matrix) -> Floats:
        """Each label's probability, as queries × labels."""
        return self._probabilities(self._counts(self._queries(Z)))

    def decision_function(self, Z: Matrix) -> Floats:
        """The same as `predict_proba`."""
        return self.predict_proba(Z)

    def predict(self, Z: Matrix) -> Ints:
        return (self.predict_proba(Z) > 0.5).astype(np.int64)

    def _counts(self, queries: Sparse | None) -> Sparse:
        neighbors, _ = nearest_rows(self.rows_, queries, self.n_neighbors_)
        return neighbor_matrix(neighbors, self.rows_.shape[0]) @ self.labels_

    def _learn(self, counts: Sparse, labels: Bools) -> None:
        raise NotImplementedError

    def _probabilities(self, counts: Sparse) -> Floats:
        raise NotImplementedError
