"""Lesson: links between unlike nodes mislead a vote, and inform a method that learns who links to whom."""

from mlviz.core.arrays import normalize_rows
from mlviz.core.parameters import Parameter
from mlviz.datasets.classroom import TRADES, firms_linked_by
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.methods import inputs
from mlviz.methods.registry import find_methods
from mlviz.ui.learn.exhibit import Exhibit, Score, final, of_runs, whole_runs
from mlviz.ui.learn.lesson import Lesson, MatrixControl, Solution, prose
from mlviz.ui.shared.drawing import figure
from mlviz.ui.shared.text import Html, row, table_html, tag

ONLY_UNLIKE = "011010"
ONLY_ALIKE = "100101"
EVERY_PAIR = "111111"
MATRIX = MatrixControl(
    Parameter("mixing", "Who links to whom", ONLY_UNLIKE, "Tick the pairs of trades that have links.", stops=("",)),
    groups=TRADES,
)
GOOD = 0.7  # an accuracy far above the third that guessing gets
_OUTCOMES = (False, False), (False, True), (True, True)  # whether wvRN and nBC are good, for each choice


def trials(ticks: str) -> list[Trial]:
    data = firms_linked_by(MATRIX.matrix(ticks))
    return [single_trial(data, method, Settings({"labeled": 0.4})) for method in find_methods("wvrn,nbc")]


def _show(ticks: str) -> Exhibit:
    both = trials(ticks)
    score = Score(whole_runs(both), ["accuracy"], is_random=True)
    return of_runs(both, height=420, score=score, below=[[_counted_matrix(both[1])]], remark="Synthetic data.")


def _counted_matrix(trial: Trial) -> Html:
    told = trial.setup.data
    shares = normalize_rows(told.labels.T @ (inputs.graph(trial.setup) @ told.labels))
    rows = (
        row(f"of a {trade}", [tag("td", f"{share:.0%}", class_="heat", style=f"--share: {share:.2f}") for share in own])
        for trade, own in zip(TRADES, shares, strict=True)
    )
    return figure("What nBC counts among the known firms", table_html(["Neighbors", *TRADES], rows, "matrix"))


def _answer(_ticks: str) -> Solution:
    vote, bayes = final(trials(ONLY_UNLIKE), "accuracy")
    alike = final(trials(ONLY_ALIKE), "accuracy")
    random = final(trials(EVERY_PAIR), "accuracy")
    explanation = (
        f"wvRN gets {vote:.0%}, where guessing would get a third: it gives each firm its neighbors' trade, which is "
        f"never its own. nBC gets {bayes:.0%}. It has learned that a firm among mills and bakeries is a farm.\n\n"
        f"Tick only the diagonal, and they get {alike[0]:.0%} and {alike[1]:.0%}. Tick everything, and they get "
        f"{random[0]:.0%} and {random[1]:.0%}: links are evidence only where the rows of the matrix *differ*."
    )
    return Solution(_OUTCOMES.index((vote > GOOD, bayes > GOOD)), prose(explanation))


LESSON = Lesson(
    key="unlike",
    title="Unlike neighbors",
    text=prose(
        "Buyers link to sellers, and predators to prey. A matrix says who links to whom, and wvRN assumes that only "
        "its diagonal is filled.\n\n"
        "**nBC**, the network-only Bayes classifier, assumes no such thing. It **learns the matrix** from the links "
        "between known nodes, and asks which label best explains a node's neighbors."
    ),
    controls=(MATRIX,),
    show=_show,
    question="Firms link only to other trades, never to their own. Which method still finds most firms' trade?",
    choices=("Neither", "Only nBC", "Both"),
    answer=_answer,
)
