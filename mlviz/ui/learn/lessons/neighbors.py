"""Lesson: adaptive neighborhoods against the nearest neighbors."""

from mlviz.core.cache import cached
from mlviz.core.wording import counted
from mlviz.figures.an_charts import two_lines
from mlviz.methods.tabular.two_lines import TwoLines
from mlviz.ui.learn.exhibit import Exhibit
from mlviz.ui.learn.lesson import Control, Lesson, Solution, prose
from mlviz.ui.neighborhoods.views import EXAMPLE_LAM, QUERY_X, TWO_LINES_REMARK, two_lines_shares

HIGHEST_LAM = max(EXAMPLE_LAM.stops)
_example = cached(TwoLines.at)


def _show(x: float, lam: float) -> Exhibit:
    example = _example(x, lam)
    return Exhibit(charts=[two_lines(example)], below=[[prose(two_lines_shares(example))]], remark=TWO_LINES_REMARK)


def _answer(x: float, _lam: float) -> Solution:
    cheap, middling, dear = (_example(x, lam) for lam in (EXAMPLE_LAM.default, 1.0, HIGHEST_LAM))
    n_kept = int((dear.weights > 0).sum())
    explanation = (
        "The picture shows each point's share of the total weight. "
        f"That total shrinks from {cheap.weights.sum():.2f} to {middling.weights.sum():.2f} at λ = 1 and "
        f"{dear.weights.sum():.2f} at λ = {HIGHEST_LAM:g}, which leaves {counted(n_kept, 'neighbor')}.\n\n"
        + _own_line(cheap, middling)
    )
    return Solution(min(n_kept, 2), prose(explanation))


def _own_line(cheap: TwoLines, middling: TwoLines) -> str:
    """What becomes of the weight on the query's own line, which depends on where the query stands."""
    before = f"{cheap.an_share:.0%}"
    after = f"{middling.an_share:.0%}"
    if before == after:
        return f"For this query, its own line has {after} of the weight at both λ = {EXAMPLE_LAM.default} and λ = 1."
    if middling.an_share > cheap.an_share:
        return f"For this query, its own line's share rises from {before} to {after} at λ = 1."
    return (
        "On the way, AN gives up rebuilding this query and settles for what is near: "
        f"its own line's share falls from {before} to {after} at λ = 1."
    )


LESSON = Lesson(
    key="lines",
    title="AN against k-NN",
    text=prose(
        "The nearest points are not always the right ones. **Adaptive Neighborhood** looks for a few known "
        "points whose weighted sum *rebuilds* the query, and those tend to lie in its own subspace.\n\n"
        "It minimizes ‖*z* − *Xw*‖² + λ‖*w*‖₁ with *w* ≥ 0. There is no k: "
        "**λ** is the price of weight, and each query gets as many neighbors as are worth it."
    ),
    controls=(Control(QUERY_X, "lines"), Control(EXAMPLE_LAM, "lines")),
    show=_show,
    question=f"Raise λ all the way, to {HIGHEST_LAM:g}. How many neighbors does the query keep?",
    choices=("None", "One: the nearest", "Two or more"),
    answer=_answer,
    most_states=190,
)
