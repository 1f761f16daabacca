"""Lesson: from one vote to collective inference."""

from dataclasses import replace

from streamlit.delta_generator import DeltaGenerator

from mlviz.datasets.generator import generate
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import LABELED
from mlviz.methods.registry import find_methods
from mlviz.methods.relational.inference import MAX_ITER
from mlviz.ui.learn.lesson import Lesson, Solution, show_runs, whole_runs
from mlviz.ui.shared.controls import local_setting, local_value
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.scoreboard import show_scoreboard

FRACTION = replace(LABELED, stops=(0.05, 0.1, 0.2, 0.3, 0.5, 0.7))


def _trials() -> list[Trial]:
    """As the lesson's sliders stand."""
    labeled, max_iter = local_value("lesson", FRACTION), local_value("lesson", MAX_ITER)
    data = generate(n_nodes=60, n_labels=2, overlap=0, homophily=0.95, degree=4)
    settings = Settings({"labeled": labeled, "max_iter": max_iter, "beta": 1})
    return [single_trial(data, method, settings) for method in find_methods("rn,wvrn")]


def _show(controls: DeltaGenerator, below: DeltaGenerator) -> None:
    with controls:
        local_setting("lesson", FRACTION)
        local_setting("lesson", MAX_ITER)
    trials = _trials()
    state, scene = show_runs("votes", trials)
    show_scoreboard(state, scene, whole_runs(trials), ["micro_f1", "macro_f1"])
    with below:
        node_panel(state, scene, trials)


def _answer() -> Solution:
    rn_run, wvrn = whole_runs(_trials())
    rn, first, last = (each["unreached"] for each in (rn_run.metrics(), wvrn.metrics(1), wvrn.metrics()))
    if wvrn.record.last == 1:
        later = "Allow more iterations, and each will carry the labels one link on."
    else:
        later = f"Each further step carries the labels one link on: after step {wvrn.record.last} it is {last:.1%}."
    return Solution(
        1 if first == rn else 0 if first > rn else 2,
        f"With {local_value('lesson', FRACTION):.0%} labeled, wvRN leaves {first:.1%} of the hidden nodes unreached "
        f"after step 1, and RN {rn:.1%}: at first, only known nodes have anything to say. {later}",
    )


LESSON = Lesson(
    "From RN to wvRN",
    "The **relational neighbor** classifier, RN, takes one vote among a node's known neighbors. "
    "A node without one learns nothing.\n\n"
    "**wvRN** lets unknown nodes vote too, with whatever they believe so far, and repeats. All guesses "
    "improve together, which is called **collective inference**.",
    _show,
    "Stop wvRN after one iteration. How many nodes has it reached?",
    ("Fewer than RN", "Just as many as RN", "More than RN"),
    _answer,
)
