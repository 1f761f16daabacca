"""A collective method is a relational classifier and an inference, chosen independently."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse, normalize_rows
from mlviz.core.errors import DataError
from mlviz.core.parameters import SEED, Parameter, Setup
from mlviz.core.wording import counted
from mlviz.graph.links import as_graph
from mlviz.methods.base import Method
from mlviz.methods.explanation import Contributions
from mlviz.methods.relational.inference import ALPHA, BETA, INFERENCE, MAX_ITER, TOL, Inference, VoteStep, contributions
from mlviz.methods.relational.voter import Voter


def scores_after_steps(method: Method, setup: Setup, rows: Ints, values: Sequence[int]) -> Iterator[Floats]:
    """`scores_along` the number of steps: the longest run passes through all shorter ones."""
    run = method.stepwise(setup.replacing(max_iter=values[-1]))
    step = next(run)
    for count in values:
        # A run that has settled early has no further step, and its last one stands.
        while step.number < count and (following := next(run, None)):
            step = following
        yield step.scores[rows]


class CollectiveMethod(Method):
    """Known nodes keep their labels. The others start at zero and follow their neighbors' votes.

    Write `voter`, and declare `inference_parameters(usual_inference)` among the parameters.

    Attributes:
        scores_: After `fit`, nodes × labels, with a zero row for each node that no label reached.
        history_: (Steps + 1) × watched nodes × labels, from before the first step.
        n_iter_: The number of steps taken.
    """

    usual_inference = "relaxation"
    path_parameter = MAX_ITER
    scores_along = scores_after_steps

    def voter(self, setup: Setup) -> Voter:
        """The classifier, trained on the known nodes."""
        raise NotImplementedError

    def matrix_voter(self, graph: Sparse, features: Matrix | None) -> Voter:
        """The classifier for `fit`, which has matrices and no dataset."""
        raise DataError(f"{self.title} needs a Dataset. Pass both to mlviz.predict or mlviz.evaluate.")

    def stepwise(self, setup: Setup) -> Iterator[VoteStep]:
        data = setup.data
        return self._inference(setup.__getitem__).run(self.voter(setup), data.labels.astype(float), data.known)

    def contributions(self, setup: Setup, node: int) -> Contributions | None:
        return contributions(self.stepwise(setup), node)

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
        inference = self._inference(lambda each: each.check(self.values.get(each.name, each.default)))
        graph = as_graph(adjacency)
        scores, known = _starting_scores(labels, known, graph.shape[0])
        voter = self.matrix_voter(graph, features)
        if scores.shape[1] != 1:
            return inference.run(voter, scores, known)
        # A voter may weigh labels against each other, so a single label runs beside its absence.
        both = inference.run(voter, np.hstack([scores, known[:, None] - scores]), known)
        return (replace(step, scores=normalize_rows(step.scores)[:, :1]) for step in both)

    def _inference(self, value: Callable[[Parameter[Any]], Any]) -> Inference:
        kind = value(INFERENCE).replace("usual", self.usual_inference)
        return Inference(kind, value(MAX_ITER), value(BETA), value(ALPHA), value(TOL), value(SEED))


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
