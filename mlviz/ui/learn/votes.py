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
from mlviz.ui.learn.lesson import Answer, Lesson, play_all, show_runs
from mlviz.ui.shared.controls import local_setting
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.scoreboard import headline


def _trials(labeled: float = LABELED.default, max_iter: int = MAX_ITER.default) -> list[Trial]:
    data = generate(n_nodes=60, n_labels=2, overlap=0, homophily=0.95, degree=4)
    settings = Settings({"labeled": labeled, "max_iter": max_iter, "beta": 1})
    return [single_trial(data, method, settings) for method in find_methods("rn,wvrn")]


def _show(controls: DeltaGenerator, below: DeltaGenerator) -> None:
    with controls:
        labeled = local_setting("lesson", replace(LABELED, stops=(0.05, 0.1, 0.2, 0.3, 0.5, 0.7)))
        trials = _trials(labeled, local_setting("lesson", MAX_ITER))
    playbacks = show_runs("votes", trials)
    headline(playbacks)
    with below:
        node_panel("votes", trials)


def _answer() -> Answer:
    rn, one_step = play_all(_trials(max_iter=1))
    _, many_steps = play_all(_trials())
    return Answer(
        1 if one_step.unreached == rn.unreached else 0 if one_step.unreached > rn.unreached else 2,
        f"After one step, wvRN leaves {one_step.unreached:.0%} of the hidden nodes unreached and RN "
        f"{rn.unreached:.0%}: at first, only known nodes have anything to say. Each further step carries the "
        f"labels one link on, and after {MAX_ITER.default} steps {many_steps.unreached:.0%} are unreached.",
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
