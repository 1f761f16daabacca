"""wvRN and SCRN as estimators of bare matrices."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse
from mlviz.core.errors import DataError
from mlviz.core.parameters import SEED
from mlviz.core.wording import counted
from mlviz.graph.links import as_graph
from mlviz.methods.estimator_method import EstimatorMethod
from mlviz.methods.relational.collective import CollectiveMethod
from mlviz.methods.relational.inference import ALPHA, BETA, INFERENCE, Inference
from mlviz.methods.relational.iteration import MAX_ITER, TOL
from mlviz.methods.relational.vote_step import VoteStep
from mlviz.methods.relational.voter import Voter


class NetworkEstimator(EstimatorMethod, CollectiveMethod):
    """Known nodes keep their labels. The others start at zero and listen to their neighbors.

    Attributes:
        scores_: Nodes × labels, with a zero row for each node that no label reached.
        history_: (Steps + 1) × watched nodes × labels, from before the first step.
        n_iter_: The number of steps taken.
    """

    beta: float
    alpha: float
    max_iter: int
    tol: float
    inference: str = INFERENCE.default
    seed: int = SEED.default

    def _voter(self, graph: Sparse, features: Matrix | None) -> Voter:
        raise NotImplementedError

    def fit(
        self,
        adjacency: Matrix,
        labels: Matrix,
        known: Matrix,
        features: Matrix | None = None,
        watch: Sequence[int] | Ints = (),
    ) -> Self:
        """Infer every node's scores.

        Args:
            adjacency: Nodes × nodes link weights, dense or sparse.
            labels: Nodes × labels, of which only the known rows are read.
            known: A boolean mask over the nodes.
            features: Nodes × features, for SCRN.
            watch: The nodes whose scores `history_` records at each step.
        """
        watched, history = np.asarray(watch, np.intp), []
        for step in self.steps(adjacency, labels, known, features):
            history.append(step.scores[watched])
        self.scores_, self.n_iter_, self.history_ = step.scores, step.number, np.stack(history)
        return self

    def steps(
        self, adjacency: Matrix, labels: Matrix, known: Matrix, features: Matrix | None = None
    ) -> Iterator[VoteStep]:
        """Like `fit`, but yield the starting state as step 0, then each step as it is taken."""
        inference = Inference(
            INFERENCE.check(self.inference).replace("usual", self.usual_inference),
            MAX_ITER.check(self.max_iter),
            BETA.check(self.beta),
            ALPHA.check(self.alpha),
            TOL.check(self.tol),
            SEED.check(self.seed),
        )
        graph = as_graph(adjacency)
        scores, known = _starting_scores(labels, known, graph.shape[0])
        return inference.run(self._voter(graph, features), scores, known)


def _starting_scores(labels: Matrix, known: Matrix, n_nodes: int) -> tuple[Floats, Bools]:
    """Check a caller's labels and mask, and return the known rows' labels with zeros elsewhere."""
    labels, known = np.asarray(labels.toarray() if hasattr(labels, "toarray") else labels), np.asarray(known)
    if known.dtype != bool or known.shape != (n_nodes,):
        raise DataError(f"known must be a boolean mask over the {counted(n_nodes, 'node')}.")
    if labels.ndim != 2 or len(labels) != n_nodes:
        raise DataError(f"labels must have one row for each of the {counted(n_nodes, 'node')}, and a column per label.")
    given = labels[known]
    if given.dtype != bool and not np.isin(given, (0, 1)).all():
        raise DataError("The labels of known nodes must be 0 or 1.")
    scores = np.zeros(labels.shape)
    scores[known] = given
    return scores, np.array(known)
