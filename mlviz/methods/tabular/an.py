"""Adaptive Neighborhood: a row takes the labels of the training rows that reconstruct it."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mlviz.core.arrays import Floats, Ints, Matrix, Sparse, as_csr
from mlviz.core.cache import cached_on
from mlviz.core.parameters import Parameter, Setup
from mlviz.graph.lasso import NonnegativeLasso, emptying_lam
from mlviz.methods import inputs
from mlviz.methods.explanation import Contributions, Explanation
from mlviz.methods.new_inputs import RowScorer, learn_row_features
from mlviz.methods.new_nodes import Learned, NewNodes, Scorer
from mlviz.methods.tabular.estimator import MultiLabelClassifier, known_rows

ROUND_NUMBERS = (1, 1.5, 2, 3, 4, 5, 6, 8), (1, 2, 3, 5), (1, 3), (1,)
MOST_STOPS = 30


def _suited_lam(setup: Setup) -> float:
    return 0.1 if inputs.is_unit_length(setup) else 1.0


@cached_on(*inputs.ROW_FEATURE_PARAMETERS, labels=False)
def _lam_stops(setup: Setup) -> list[float]:
    """Round values from well below the default up to the first that empties a typical neighborhood."""
    top = emptying_lam(inputs.row_features(setup)) or 1.0
    low = min(top / 1000, _suited_lam(setup) / 20)
    powers = range(int(np.floor(np.log10(low))), int(np.log10(top)) + 2)
    for numbers in ROUND_NUMBERS:
        values = [float(f"{number}e{power}") for power in powers for number in numbers]
        stops = values[np.searchsorted(values, low * (1 - 1e-9)) : np.searchsorted(values, top * (1 - 1e-9)) + 1]
        if len(stops) <= MOST_STOPS:
            break
    return stops


LAM = Parameter(
    "lam",
    "λ, sparsity",
    1.0,
    "The price of each unit of weight in AN; larger gives smaller neighborhoods, and finally empty ones.",
    suited_default=_suited_lam,
    suited_stops=_lam_stops,
)
CUTOFF = Parameter("threshold", "θ", 0.5, "The score from which `predict` gives a label.", high=1)
ROW_SCALING = replace(inputs.SCALING, default="none", choices=("none", "unit"))  # of a matrix given to `fit`


class AdaptiveNeighborhood(MultiLabelClassifier):
    """Score a row z by the labels of the training rows X that reconstruct it.

    The weights minimize ‖z − Xᵀw‖² + `lam` ‖w‖₁ with w ≥ 0, and a label's score is the share of the
    weight on rows that have it.

    Xiang, Chen and Qiao, "Sparse Representation: Extract Adaptive Neighborhood for Multilabel
    Classification", 2010.

    Args:
        lam: The price of each unit of weight.
        threshold: `predict` gives the labels that score this or more.
        scaling: With `unit`, all rows are first scaled to unit length.

    >>> an = AdaptiveNeighborhood(lam=1.0).fit([[1, 0], [0, 1]], [[1, 0], [1, 1]])
    >>> an.neighborhoods([[2, 1]]).toarray()
    array([[1.5, 0.5]])
    >>> an.decision_function([[2, 1]])
    array([[1.  , 0.25]])
    """

    name, title = "an", "AN"
    full_title = "adaptive neighborhood"
    summary = "Rebuilds each node from a few known ones, and takes their labels by weight."
    parameters = (LAM, *inputs.ROW_FEATURE_PARAMETERS)
    path_parameter = LAM
    is_direct = True

    def __init__(
        self,
        lam: float = LAM.default,
        threshold: float = CUTOFF.default,
        scaling: str = ROW_SCALING.default,
    ) -> None:
        self.lam = lam
        self.threshold = threshold
        self.scaling = scaling

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        return next(self.scores_along(setup, rows, [setup[LAM]]))

    def scores_along(self, setup: Setup, rows: Ints, values: Sequence[float]) -> Iterator[Floats]:
        return fitted(setup).score_path(inputs.row_features(setup)[rows], values)

    def contributions(self, setup: Setup, node: int) -> Contributions:
        return _contributions(fitted(setup), setup, inputs.row_features(setup)[[node]])

    def learn(self, setup: Setup, beliefs: Floats) -> Learned:
        return learn_row_features(setup)

    def scorer(self, setup: Setup, learned: Learned) -> Scorer:
        return _NeighborhoodScorer(setup, learned)

    def fit(self, X: Matrix, y: Matrix) -> Self:
        LAM.check(self.lam)
        CUTOFF.check(self.threshold)
        self.scaling_ = ROW_SCALING.check(self.scaling)
        rows, labels = self._training_set(X, y)
        self.lasso_ = NonnegativeLasso(self._scaled(rows))
        self.distinct_labels_ = self.lasso_.sharing @ sparse.csr_array(labels, dtype=float)
        return self

    def neighborhoods(self, X: Matrix) -> Sparse:
        """The weights w, as queries × training rows, before they are scaled to sum to 1."""
        return self.path(X, [self.lam])[0]

    def path(self, X: Matrix, lams: Sequence[float]) -> list[Sparse]:
        """`neighborhoods` at each of `lams`. Each solution starts from that of the next larger λ."""
        path, kinds = self._solve(X, lams)
        return [as_csr(weights[kinds] @ self.lasso_.sharing) for weights in path]

    def decision_function(self, X: Matrix) -> Floats:
        """Scores from 0 to 1, as queries × labels. An empty neighborhood gives a row of zeros.

        For two classes, the second's lead over the first.
        """
        return self._as_decisions(next(self.score_path(X, [self.lam])))

    def score_path(self, X: Matrix, lams: Sequence[float]) -> Iterator[Floats]:
        """`decision_function` at each of `lams`."""
        path, kinds = self._solve(X, lams)
        for weights in path:
            weights.data /= np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
            # Rounding keeps an even split at exactly ½ and a full vote at 1, where thresholds often lie.
            yield (weights @ self.distinct_labels_).toarray().round(10)[kinds]

    def predict(self, X: Matrix) -> Matrix:
        """The labels that score `threshold` or more, as 0 and 1, or each row's best class."""
        scores = next(self.score_path(X, [self.lam]))
        return self._as_predictions(scores, scores >= CUTOFF.check(self.threshold))

    def _solve(self, X: Matrix, lams: Sequence[float]) -> tuple[list[Sparse], Ints]:
        rows = self._scaled(self._queries(X))
        queries, kinds = self.lasso_.distinct_queries(rows)
        return self.lasso_.solve(queries, [LAM.check(lam) for lam in lams]), kinds

    def _scaled(self, rows: Sparse) -> Sparse:
        return as_csr(normalize(rows)) if self.scaling_ == "unit" and rows.nnz else rows


class _NeighborhoodScorer(RowScorer):
    def __init__(self, setup: Setup, learned: Learned) -> None:
        self.model = model = fitted(setup)
        super().__init__(setup, learned, lambda rows: next(model.score_path(rows, [model.lam])))

    def explain(self, new: NewNodes) -> Explanation:
        voters = _contributions(self.model, self.setup, self.inputs.row_features(new))
        return Explanation(voters.parts.sum(axis=0), [], voters)


def _contributions(model: AdaptiveNeighborhood, setup: Setup, row: Sparse) -> Contributions:
    weights = model.neighborhoods(row)
    neighbors = np.flatnonzero(setup.data.known)[weights.indices]
    shares = weights.data / weights.data.sum()
    return Contributions(neighbors, shares[:, None] * setup.data.labels[neighbors])


@cached_on(*inputs.ROW_FEATURE_PARAMETERS)
def _trained(setup: Setup) -> AdaptiveNeighborhood:
    return AdaptiveNeighborhood().fit(*known_rows(setup))


def fitted(setup: Setup) -> AdaptiveNeighborhood:
    """The model of the known nodes, in node order. It takes rows of `inputs.row_features(setup)`."""
    model = copy.copy(_trained(setup))
    model.lam = setup[LAM]
    return model
