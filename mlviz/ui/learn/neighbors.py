"""Lesson: adaptive neighborhoods against the nearest neighbors."""

from streamlit.delta_generator import DeltaGenerator

from mlviz.methods.tabular.two_lines import TwoLines
from mlviz.ui.learn.lesson import Lesson, Solution
from mlviz.ui.neighborhoods.views import EXAMPLE_LAM, QUERY_X, two_lines_controls, two_lines_picture
from mlviz.ui.shared.controls import local_value


def _show(controls: DeltaGenerator, _below: DeltaGenerator) -> None:
    with controls:
        example = two_lines_controls()
    two_lines_picture(example)


def _answer() -> Solution:
    x = local_value("lines", QUERY_X)
    small, middle, large = (TwoLines.at(x, lam) for lam in (EXAMPLE_LAM.default, 1.0, 2.0))
    return Solution(
        min(int((large.weights > 0).sum()), 2),
        "The picture shows each point's share of the total weight. "
        f"That total shrinks from {small.weights.sum():.2f} to {middle.weights.sum():.2f} at λ = 1 and "
        f"{large.weights.sum():.2f} at λ = 2, where no point is worth its price. On the way, AN gives up rebuilding "
        f"the query and settles for what is near: its own line's share goes from {small.an_share:.0%} to "
        f"{middle.an_share:.0%}.",
    )


LESSON = Lesson(
    "AN against k-NN",
    "The nearest points are not always the right ones. **Adaptive Neighborhood** looks for a few known "
    "points whose weighted sum *rebuilds* the query, and those tend to lie in its own subspace.\n\n"
    r"It minimizes $\lVert z - Xw \rVert^2 + \lambda \lVert w \rVert_1$ with $w \ge 0$. There is no k: "
    "**λ** is the price of weight, and each query gets as many neighbors as are worth it.",
    _show,
    "Raise λ all the way, to 2. How many neighbors does the query keep?",
    ("None", "One: the nearest", "Two or more"),
    _answer,
)
