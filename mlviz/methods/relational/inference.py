"""Collective inference: three ways to let unknown nodes inform each other, for any `Voter`.

Macskassy and Provost, "Classification in networked data: a toolkit and a univariate case study", 2007.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, normalize_rows
from mlviz.core.parallel import kernel
from mlviz.core.parameters import SEED, Parameter, Parameters, Setup, only_if, steps
from mlviz.methods.relational.iteration import MAX_ITER, TOL, has_settled
from mlviz.methods.relational.vote_step import VoteStep
from mlviz.methods.relational.voter import Voter

INFERENCE = Parameter(
    "inference",
    "Collective inference",
    "usual",
    "Nodes pass on scores (relaxation), top labels (iterative) or drawn ones (gibbs); usual is each method's own.",
    choices=("usual", "relaxation", "iterative", "gibbs"),
)
BETA = Parameter(
    "beta",
    "β, weight of the new vote",
    0.5,
    "Each step keeps 1 − β of a node's scores and takes β from its neighbors' vote.",
    high=1,
    stops=steps(0, 1, 0.05),
)
ALPHA = Parameter(
    "alpha",
    "α, decay of β",
    0.99,
    "β is multiplied by α after each step, so a small α freezes the scores early.",
    high=1,
    stops=(*steps(0, 0.95, 0.05), 0.99, 1.0),
)
LIKELY = 0.5


def inference_parameters(usual: str = "relaxation") -> Parameters:
    def relaxes(setup: Setup) -> bool:
        return setup[INFERENCE].replace("usual", usual) == "relaxation"

    return MAX_ITER, *only_if(relaxes, BETA, ALPHA), TOL, INFERENCE, *only_if(lambda setup: not relaxes(setup), SEED)


@dataclass(frozen=True)
class Inference:
    kind: str
    max_iter: int
    beta: float
    alpha: float
    tol: float
    seed: int

    def run(self, voter: Voter, start: Floats, known: Bools) -> Iterator[VoteStep]:
        """`start` holds the known nodes' labels, and zeros. It is overwritten."""
        yield self._step(0, start, voter, 0.0, start, _always(start))
        taken = (self._relax if self.kind == "relaxation" else self._take_turns)(voter, start, known)
        for done in range(self.max_iter):
            progress.report("Spreading labels", done / self.max_iter)
            yield (step := next(taken))
            if has_settled(step.before, step.scores, self.tol):
                return

    def _step(
        self, number: int, scores: Floats, voter: Voter, beta: float, before: Floats, heard_by: Callable[[int], Floats]
    ) -> VoteStep:
        return VoteStep(number, scores, voter=voter, beta=beta, before=before, heard_by=heard_by, inference=self.kind)

    def _relax(self, voter: Voter, before: Floats, known: Bools) -> Iterator[VoteStep]:
        """All unknown nodes at once blend their neighbors' vote into their scores."""
        after, beta = before.copy(), self.beta
        for number in range(1, self.max_iter + 1):
            current = voter.at_step(before, number)
            current.relax(known, before, after, beta)
            yield self._step(number, after, current, beta, before, _always(before))
            before, after, beta = after, before, beta * self.alpha

    def _take_turns(self, voter: Voter, scores: Floats, known: Bools) -> Iterator[VoteStep]:
        """Unknown nodes take turns to commit to labels, and each hears the latest ones.

        Nodes without a link between them share a turn, which equals going one by one. Gibbs sampling averages the
        votes with weights 1, 2, 3, …, so that the start fades without a burn-in to choose.
        """
        rng, beliefs, draws = np.random.default_rng([self.seed, 2]), scores.copy(), self.kind == "gibbs"
        is_exclusive = bool((scores[known].sum(axis=1) == 1).all())
        turns = _greedy_coloring(voter.weights.indptr, voter.weights.indices, rng.permutation(np.flatnonzero(~known)))
        order = np.argsort(turns, kind="stable")[known.sum() :]
        groups = np.split(order, np.flatnonzero(np.diff(turns[order])) + 1) if len(order) else []
        for number in range(1, self.max_iter + 1):
            current, before, earlier = voter.at_step(beliefs, number), scores, beliefs
            scores, beliefs, share = before.copy(), earlier.copy(), 2 / (number + 1) if draws else 1.0
            for rows in groups:
                vote = current.vote(beliefs, rows)
                beliefs[rows] = _drawn(vote, is_exclusive, rng) if draws else _likeliest(vote, is_exclusive)
                blend = share * vote + (1 - share) * before[rows]
                scores[rows] = normalize_rows(blend) if voter.normalizes else blend
            yield self._step(number, scores, current, share, before, _by_turn(turns, earlier, beliefs))


def _always(beliefs: Floats) -> Callable[[int], Floats]:
    return lambda node: beliefs


def _by_turn(turns: Ints, earlier: Floats, later: Floats) -> Callable[[int], Floats]:
    return lambda node: np.where((turns < turns[node])[:, None], later, earlier)


def _likeliest(vote: Floats, is_exclusive: bool) -> Bools:
    top = (np.arange(vote.shape[1]) == vote.argmax(axis=1, keepdims=True)) & (vote > 0)
    return top if is_exclusive else top | (vote >= LIKELY)


def _drawn(vote: Floats, is_exclusive: bool, rng: np.random.Generator) -> Bools:
    if not is_exclusive:
        return rng.random(vote.shape) < vote
    passed = normalize_rows(vote).cumsum(axis=1) > rng.random((len(vote), 1))
    return passed & (passed.cumsum(axis=1) == 1)


@kernel
def _greedy_coloring(indptr: Ints, indices: Ints, nodes: Ints) -> Ints:
    """A number from 0 for each of `nodes`, which differs from its neighbors'. Other nodes get −1."""
    colors, taken_at = np.full(len(indptr) - 1, -1), np.full(len(indptr), -1)
    for node in nodes:
        for neighbor in indices[indptr[node] : indptr[node + 1]]:
            if colors[neighbor] >= 0:
                taken_at[colors[neighbor]] = node
        color = 0
        while taken_at[color] == node:
            color += 1
        colors[node] = color
    return colors
