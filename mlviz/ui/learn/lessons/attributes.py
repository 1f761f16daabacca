"""Lesson: links alone, attributes alone, and both."""

from dataclasses import replace

from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Parameter, steps
from mlviz.datasets.generator import HOMOPHILY, generate
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.methods.registry import find_methods
from mlviz.ui.learn.exhibit import Exhibit, Score, final, of_runs, whole_runs
from mlviz.ui.learn.lesson import Control, Lesson, Solution, prose

METHOD_OF = {"Links": "wvrn", "Attributes": "attributes", "Both": "ica"}
DRAWN = Parameter("evidence", "Draw the method that uses", "Both", "Which run to draw.", choices=tuple(METHOD_OF))
HALF = 0.5


def network(inside: float) -> Dataset:
    # With fewer nodes, the lead of both together is often within noise.
    return replace(generate(n_nodes=900, n_labels=3, overlap=0, homophily=inside, degree=6), name="Three groups")


def trials(data: Dataset) -> list[Trial]:
    return [single_trial(data, method, Settings({"labeled": 0.3})) for method in find_methods(METHOD_OF.values())]


def _show(inside: float, drawn: str) -> Exhibit:
    all_three = trials(network(inside))
    return of_runs(
        [all_three[DRAWN.choices.index(drawn)]],
        score=Score(whole_runs(all_three), ["accuracy"], is_random=True),
        trials=all_three,
        remark="Synthetic data: each node is in one group and uses four words. About half are typical of its group.",
    )


def _answer(_inside: float, _drawn: str) -> Solution:
    half = final(trials(network(HALF)), "accuracy")
    random = final(trials(network(0.0)), "accuracy")
    explanation = (
        f"The final accuracy is {half[0]:.0%} from links, {half[1]:.0%} from attributes and {half[2]:.0%} from both. "
        "The two sources err on different nodes, so each can correct the other.\n\n"
        f"Now drag the slider to 0, which makes all links random. Links get {random[0]:.0%}, attributes still "
        f"{random[1]:.0%}, and ICA {random[2]:.0%}, since it learns how little such links are worth."
    )
    return Solution(half.index(max(half)), prose(explanation))


LESSON = Lesson(
    key="evidence",
    title="Links, attributes or both",
    text=prose(
        "A node has two kinds of evidence: whom it links to, and what it says about itself. **wvRN** uses links alone. "
        "**Attributes** is a logistic regression that ignores them.\n\n"
        "**ICA** feeds one regression with both: the node's attributes and its neighbors' labels. It learns from the "
        "known nodes how far to trust each, and repeats as the neighbors' labels change."
    ),
    controls=(Control.of(HOMOPHILY, "evidence", default=HALF, stops=steps(0, 1, 0.1)), Control(DRAWN)),
    show=_show,
    question="Half of the links are made inside a group, and half at random. Which is most accurate?",
    choices=("Links alone", "Attributes alone", "Both together"),
    answer=_answer,
)
