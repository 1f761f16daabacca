"""Collective inference: three ways to let unknown nodes inform each other, for any `Voter`.

Macskassy and Provost, "Classification in networked data: a toolkit and a univariate case study", 2007.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, normalize_rows
from mlviz.core.parallel import kernel
from mlviz.core.parameters import SEED, Parameter, Parameters, Setup, only_if, steps
from mlviz.graph.links import neighbors
from mlviz.methods.base import Step
from mlviz.methods.explanation import Contributions, Explanation, Line, Sheet
from mlviz.methods.relational.voter import Voter

MAX_ITER = Parameter(
    "max_iter",
    "Iterations",
    10,
    "How many times every unknown node listens to its neighbors.",
    low=0,
    high=100_000,
    stops=(*range(1, 21), 25, 30, 40, 50),
)
TOL = Parameter(
    "tol",
    "Stop below",
    0.0,
    "Stop early once no score moves by more than this; 0 never stops early.",
    high=1,
    stops=(0.0, 1e-6, 1e-4, 1e-3, 1e-2, 0.1),
    is_tuned=False,  # it only saves time, and the number of iterations is tuned
)
INFERENCE = Parameter(
    "inference",
    "Collective inference",
    "usual",
    "Nodes pass on their scores (relaxation), their top labels (iterative) or labels drawn at random (Gibbs).",
    choices=("usual", "relaxation", "iterative", "gibbs"),
    choice_titles={
        "usual": "The method's own",
        "relaxation": "Relaxation labeling",
        "iterative": "Iterative classification",
        "gibbs": "Gibbs sampling",
    },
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
_ENDINGS = {
    "relaxation": r"**The vote is blended in.** $\;P' = {blend}$, with $\beta = {beta:.3g}$ at this step.",
    "iterative": "**The vote becomes the node's scores.** From now on, its neighbors hear its likeliest labels.",
    "gibbs": r"**The vote joins the average.** $\;P' = {blend}$, with $\beta = 2 / (t + 1) = {beta:.3g}$ at step $t$. "
    "From now on, its neighbors hear labels drawn from the vote.",
}


def inference_parameters(usual: str = "relaxation") -> Parameters:
    def relaxes(setup: Setup) -> bool:
        return setup[INFERENCE].replace("usual", usual) == "relaxation"

    return MAX_ITER, *only_if(relaxes, BETA, ALPHA), TOL, INFERENCE, *only_if(lambda setup: not relaxes(setup), SEED)


def has_settled(before: Floats, after: Floats, tol: float) -> bool:
    return bool(tol and np.abs(after - before).max(initial=0) <= tol)


@dataclass(frozen=True, kw_only=True)
class VoteStep(Step):
    """An unknown node's scores became `beta` × its vote + (1 − `beta`) × `before`."""

    voter: Voter
    beta: float
    before: Floats
    heard_by: Callable[[int], Floats]
    """Everyone's beliefs at the time that a node voted."""
    inference: str

    def __post_init__(self) -> None:
        # Not a bound method of this step: that cycle would keep its arrays until a garbage collection.
        if self.number:
            state = self.number, self.voter, self.beta, self.before, self.heard_by, self.inference
            object.__setattr__(self, "explain", partial(_arithmetic, *state))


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
        taken = (self._relax if self.kind == "relaxation" else self._update_in_sequence)(voter, start, known)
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

    def _update_in_sequence(self, voter: Voter, scores: Floats, known: Bools) -> Iterator[VoteStep]:
        """Unknown nodes commit to labels one after another, and each hears the latest ones.

        Nodes without a link between them update together, which equals going one by one. Gibbs sampling averages the
        votes with weights 1, 2, 3, …, so that the start fades without a burn-in to choose.
        """
        rng, beliefs, draws = np.random.default_rng([self.seed, 2]), scores.copy(), self.kind == "gibbs"
        is_exclusive = bool((scores[known].sum(axis=1) == 1).all())
        group_of = _greedy_coloring(
            voter.weights.indptr, voter.weights.indices, rng.permutation(np.flatnonzero(~known))
        )
        order = np.argsort(group_of, kind="stable")[known.sum() :]
        groups = np.split(order, np.flatnonzero(np.diff(group_of[order])) + 1) if len(order) else []
        for number in range(1, self.max_iter + 1):
            current, before, earlier = voter.at_step(beliefs, number), scores, beliefs
            scores, beliefs, share = before.copy(), earlier.copy(), 2 / (number + 1) if draws else 1.0
            for rows in groups:
                vote = current.vote(beliefs, rows)
                beliefs[rows] = _drawn(vote, is_exclusive, rng) if draws else _likeliest(vote, is_exclusive)
                blend = share * vote + (1 - share) * before[rows]
                scores[rows] = normalize_rows(blend) if voter.normalizes else blend
            yield self._step(number, scores, current, share, before, _beliefs_before_node(group_of, earlier, beliefs))


def _always(beliefs: Floats) -> Callable[[int], Floats]:
    return lambda node: beliefs


def _beliefs_before_node(group_of: Ints, earlier: Floats, later: Floats) -> Callable[[int], Floats]:
    return lambda node: np.where((group_of < group_of[node])[:, None], later, earlier)


def _likeliest(vote: Floats, is_exclusive: bool) -> Bools:
    top = (np.arange(vote.shape[1]) == vote.argmax(axis=1, keepdims=True)) & (vote > 0)
    return top if is_exclusive else top | (vote >= LIKELY)


def _drawn(vote: Floats, is_exclusive: bool, rng: np.random.Generator) -> Bools:
    if not is_exclusive:
        return rng.random(vote.shape) < vote
    passed = normalize_rows(vote).cumsum(axis=1) > rng.random((len(vote), 1))
    return passed & (passed.cumsum(axis=1) == 1)


def _arithmetic(
    number: int, voter: Voter, beta: float, before: Floats, heard_by: Callable[[int], Floats], inference: str, node: int
) -> Explanation:
    beliefs = heard_by(node)
    vote = voter.vote(beliefs, np.array([node]))[0]
    blend = beta * vote + (1 - beta) * before[node]
    after, formula = blend, r"\beta M + (1 - \beta) P"
    rows = [Line("Vote M", vote, f"× {beta:.3g}"), Line("Scores before, P", before[node].copy(), f"× {1 - beta:.3g}")]
    if voter.normalizes:
        after, formula = blend / (blend.sum() or 1), rf"\mathrm{{norm}}\big({formula}\big)"
        rows.append(Line("Blend", blend))
    rows = [*(() if inference == "iterative" else rows), Line(f"Scores after step {number}", after, strong=True)]
    ending = Sheet(_ENDINGS[inference].format(blend=formula, beta=beta), "Blend", rows, "share")
    sheets = [*voter.sheets(beliefs, node), ending]
    return Explanation(after, [replace(each, text=f"**{place}.** {each.text}") for place, each in enumerate(sheets, 1)])


def contributions(steps: Iterable[VoteStep], node: int) -> Contributions | None:
    """What each neighbor added to an unknown node's final scores, over all steps."""
    for step in steps:
        voters = neighbors(step.voter.weights, node)
        if not step.number:
            parts = np.zeros((len(voters), step.scores.shape[1]))
        elif (vote := step.voter.parts(step.heard_by(node), node)) is None:
            return None
        else:
            parts = step.beta * vote + (1 - step.beta) * parts
            parts /= (parts.sum() or 1) if step.voter.normalizes else 1
    return Contributions(voters, parts)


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
