"""One step of collective inference, which can redo itself for one node, slowly and in the open."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlviz.core.arrays import Floats, Sparse
from mlviz.graph.links import neighbors
from mlviz.methods.base import Step
from mlviz.methods.explanation import Contributions, Explanation, Line, Sheet
from mlviz.methods.relational.class_propagation import References
from mlviz.methods.relational.voter import Voter

_ENDINGS = {
    "relaxation": r"**The vote is blended in.** $\;P' = {blend}$, with $\beta = {beta:.3g}$ at this step.",
    "iterative": "**The vote becomes the node's scores.** From now on, its neighbors hear its likeliest labels.",
    "gibbs": r"**The vote joins the average.** $\;P' = {blend}$, with $\beta = 2 / (t + 1) = {beta:.3g}$ at step $t$. "
    "From now on, its neighbors hear labels drawn from the vote.",
}


@dataclass(frozen=True, kw_only=True)
class VoteStep(Step):
    """An unknown node's scores became `beta` × its vote + (1 − `beta`) × `before`."""

    voter: Voter
    beta: float
    before: Floats
    heard_by: Callable[[int], Floats]
    """Everyone's beliefs when it was a node's turn."""
    inference: str

    def __post_init__(self) -> None:
        # Not a bound method of this step: that cycle would keep its arrays until a garbage collection.
        if self.number:
            state = self.number, self.voter, self.beta, self.before, self.heard_by, self.inference
            object.__setattr__(self, "explain", partial(_arithmetic, *state))

    @property
    def after(self) -> Floats:
        return self.scores

    @property
    def weights(self) -> Sparse:
        return self.voter.weights

    @property
    def references(self) -> References | None:
        """SCRN's reference vectors in this step."""
        return getattr(self.voter, "references", None)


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
        voters = neighbors(step.weights, node)
        if not step.number:
            parts = np.zeros((len(voters), step.scores.shape[1]))
        elif (vote := step.voter.parts(step.heard_by(node), node)) is None:
            return None
        else:
            parts = step.beta * vote + (1 - step.beta) * parts
            parts /= (parts.sum() or 1) if step.voter.normalizes else 1
    return Contributions(voters, parts)
