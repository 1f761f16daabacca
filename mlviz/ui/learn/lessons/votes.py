"""Lesson: from one vote to collective inference."""

from dataclasses import replace

from mlviz.datasets.generator import generate
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import LABELED
from mlviz.methods.registry import find_methods
from mlviz.methods.relational.inference import MAX_ITER
from mlviz.ui.learn.exhibit import Exhibit, Score, of_runs, whole_runs
from mlviz.ui.learn.lesson import Control, Lesson, Solution, prose


def trials(labeled: float, max_iter: int) -> list[Trial]:
    data = replace(generate(n_nodes=60, n_labels=2, overlap=0, homophily=0.95, degree=4), name="Two groups")
    settings = Settings({"labeled": labeled, "max_iter": max_iter, "beta": 1})
    return [single_trial(data, method, settings) for method in find_methods("rn,wvrn")]


def _show(labeled: float, max_iter: int) -> Exhibit:
    both = trials(labeled, max_iter)
    return of_runs(both, score=Score(whole_runs(both), ["micro_f1"], has_unreached=True), remark="Synthetic data.")


def _answer(labeled: float, max_iter: int) -> Solution:
    rn, wvrn = whole_runs(trials(labeled, max_iter))
    by_rn = rn.metrics()["unreached"]
    after_one = wvrn.metrics(1)["unreached"]
    if max_iter == 1:
        later = "Allow more iterations, and each will carry the labels one link on."
    else:
        at_end = wvrn.metrics()["unreached"]
        later = f"Each further step carries the labels one link on: after step {max_iter} it is {at_end:.1%}."
    explanation = (
        f"With {labeled:.0%} labeled, wvRN leaves {after_one:.1%} of the hidden nodes unreached "
        f"after step 1, and RN {by_rn:.1%}: at first, only known nodes have anything to say. {later}"
    )
    return Solution([after_one > by_rn, after_one == by_rn, after_one < by_rn].index(True), prose(explanation))


LESSON = Lesson(
    key="votes",
    title="From RN to wvRN",
    text=prose(
        "The **relational neighbor** classifier, RN, takes one vote among a node's known neighbors. "
        "A node without one learns nothing.\n\n"
        "**wvRN** lets unknown nodes vote too, with whatever they believe so far, and repeats. All guesses "
        "improve together, which is called **collective inference**."
    ),
    controls=(
        Control.of(LABELED, stops=(0.05, 0.1, 0.2, 0.3, 0.5, 0.7)),
        Control.of(MAX_ITER, stops=(1, 2, 3, 4, 5, 7, 10, 15, 20, 50)),
    ),
    show=_show,
    question="Stop wvRN after one iteration. How many nodes has it reached?",
    choices=("Fewer than RN", "Just as many as RN", "More than RN"),
    answer=_answer,
)
