"""What ML-KNN and IBLR-ML share: both learn from how many of a row's k nearest rows have each label."""

from dataclasses import replace
from typing import ClassVar, Self

from scipy import sparse

from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse, normalize_rows
from mlviz.core.parameters import Setup
from mlviz.graph.nearest import nearest_rows, neighbor_matrix
from mlviz.methods.inputs import K, row_features
from mlviz.methods.new_inputs import RowScorer, learn_row_features
from mlviz.methods.new_nodes import Learned, Scorer
from mlviz.methods.tabular.estimator import MultiLabelClassifier, known_rows


class NeighborCountClassifier(MultiLabelClassifier):
    """A training row is never its own neighbor, so n training rows allow at most n − 1 neighbors."""

    n_neighbors: int
    parameter_names: ClassVar = {"n_neighbors": K.name}
    learned_names: ClassVar[tuple[str, ...]]
    """The attributes that `_learn` sets."""
    gives_probabilities = True

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        return self.configured(setup).fit(*known_rows(setup)).predict_proba(row_features(setup)[rows])

    def learn(self, setup: Setup, beliefs: Floats) -> Learned:
        model = self.configured(setup).fit(*known_rows(setup))
        return {**learn_row_features(setup), **{name: getattr(model, name) for name in self.learned_names}}

    def scorer(self, setup: Setup, learned: Learned) -> Scorer:
        model = self.configured(setup)
        model._remember(*known_rows(setup))
        for name in self.learned_names:
            setattr(model, name, learned[name])
        return RowScorer(setup, learned, model.predict_proba)

    def fit(self, X: Matrix, y: Matrix) -> Self:
        labels = self._remember(X, y)
        self._learn(self._counts(None), labels)
        return self

    def _remember(self, X: Matrix, y: Matrix) -> Bools:
        k = replace(K, name="n_neighbors").check(self.n_neighbors)
        self.rows_, labels = self._training_set(X, y)
        self.labels_ = sparse.csr_array(labels, dtype=float)
        self.n_neighbors_ = min(k, len(labels) - 1)
        return labels

    def predict_proba(self, X: Matrix) -> Floats:
        """Each label's probability, as queries × labels."""
        probabilities = self._probabilities(self._counts(self._queries(X)))
        return normalize_rows(probabilities) if self._has_classes else probabilities

    def decision_function(self, X: Matrix) -> Floats:
        """The same as `predict_proba`. For two classes, the second's lead over the first."""
        return self._as_decisions(self.predict_proba(X))

    def predict(self, X: Matrix) -> Matrix:
        """The labels that are more likely than not, as 0 and 1, or each row's likeliest class."""
        probabilities = self.predict_proba(X)
        return self._as_predictions(probabilities, probabilities > 0.5)

    def _counts(self, queries: Sparse | None) -> Sparse:
        neighbors, _ = nearest_rows(self.rows_, queries, self.n_neighbors_)
        return neighbor_matrix(neighbors, self.rows_.shape[0]) @ self.labels_

    def _learn(self, counts: Sparse, labels: Bools) -> None:
        raise NotImplementedError

    def _probabilities(self, counts: Sparse) -> Floats:
        raise NotImplementedError
