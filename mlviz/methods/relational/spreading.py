"""Label spreading (Zhou, Bousquet, Lal, Weston and Schölkopf, "Learning with local and global consistency", 2004)."""

from collections.abc import Iterator
from functools import partial

from mlviz.core import progress
from mlviz.core.arrays import Floats, Sparse, normalize_rows
from mlviz.core.memory import Rates
from mlviz.core.parameters import Parameter, Setup, steps
from mlviz.graph.links import balanced
from mlviz.methods.base import Method, Step
from mlviz.methods.explanation import Explanation, Line, Sheet, Terms
from mlviz.methods.relational import typed_links
from mlviz.methods.relational.collective import scores_after_steps
from mlviz.methods.relational.inference import MAX_ITER, TOL, has_settled

SPREAD = Parameter(
    "spread",
    "Spread",
    0.9,
    "The share that Spreading takes from the neighbors at each step; the rest comes from the given labels.",
    high=1,
    stops=(*steps(0.05, 0.95, 0.05), 0.99),
)


class Spreading(Method):
    """F ← spread × S F + (1 − spread) × Y, with S = D^−½ W D^−½. The scores are F's rows, scaled to sum to 1.

    Known nodes are not held fixed, so their neighbors can outvote a wrong label.
    """

    summary = "Lets labels flow along the links, known nodes included, and damps the hubs."
    memory_rates = Rates(score=40)
    parameters = (MAX_ITER, SPREAD, TOL, *typed_links.PARAMETERS)
    path_parameter = MAX_ITER
    scores_along = scores_after_steps

    def stepwise(self, setup: Setup) -> Iterator[Step]:
        weights, spread = balanced(typed_links.heard_graph(setup)), setup[SPREAD]
        given = mass = setup.data.labels.astype(float)
        yield Step(0, normalize_rows(mass))
        for done in progress.tracked(range(setup[MAX_ITER]), setup[MAX_ITER], "Spreading labels"):
            before, mass = mass, spread * (weights @ mass) + (1 - spread) * given
            yield Step(done + 1, normalize_rows(mass), partial(_arithmetic, weights, spread, before))
            if has_settled(before, mass, setup[TOL]):
                return


def _arithmetic(weights: Sparse, spread: float, before: Floats, node: int) -> Explanation:
    links = weights[[node]]
    heard = links.data[:, None] * before[links.indices]
    mass = spread * heard.sum(axis=0)
    rows: list[Line | Terms] = [
        Terms("neighbors", heard, links.indices, notes=links.data),
        Line("Sum", heard.sum(axis=0), f"× {spread:g}"),
        Line("Its own mass F", mass),
        Line("Scores, scaled to sum to 1", normalize_rows(mass), strong=True),
    ]
    text = (
        rf"**The neighbors pass on their mass.** $\;F' = {spread:g} \sum_j S_j \, F_j$, where "
        r"$S_j = w_j / \sqrt{d \, d_j}$ shrinks a link by the total weights $d$ of its two ends."
    )
    return Explanation(normalize_rows(mass), [Sheet(text, "Mass from", rows, "weight S")])
