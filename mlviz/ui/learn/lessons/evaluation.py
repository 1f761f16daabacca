"""Lesson: what a reported score depends on."""

from mlviz.core.cache import cached
from mlviz.evaluation.comparison import f1_by_label
from mlviz.evaluation.decisions import DECISION, UNREACHED, rule_title
from mlviz.evaluation.experiments import evaluate
from mlviz.evaluation.results import Result, readable_table
from mlviz.figures.result_charts import fold_diagram, per_label
from mlviz.ui.learn.exhibit import Exhibit
from mlviz.ui.learn.lesson import Control, Lesson, Solution, prose
from mlviz.ui.shared.state import shared_dataset
from mlviz.ui.shared.text import row, table_html

FOLDS = 5
COLUMNS = ["Method", "Decision", "Micro-F1 ↑", "Macro-F1 ↑", "Unreached"]


@cached
def _results(decision: str, unreached: str) -> list[Result]:
    return evaluate(shared_dataset("films"), "scrn,wvrn,prior", folds=FOLDS, decision=decision, unreached=unreached)


def _show(decision: str, unreached: str) -> Exhibit:
    results = _results(decision, unreached)
    lines = readable_table(results)[COLUMNS].itertuples(index=False)
    rows = (row(method, [rule_title(rule), *figures]) for method, rule, *figures in lines)
    charts = [per_label(shared_dataset("films"), results), fold_diagram([fold.split for fold in results[0].folds])]
    remark = "The folds are drawn for forty of the films. Each is tested in exactly one fold, and is never known in it."
    return Exhibit(charts=charts, below=[[table_html(COLUMNS, rows, "results")]], remark=remark)


def _micro_f1(decision: str, unreached: str) -> list[float]:
    """Of SCRN, wvRN and Prior, as the table shows them."""
    return [round(result.mean("micro_f1"), 3) for result in _results(decision, unreached)]


def _answer(_decision: str, _unreached: str) -> Solution:
    scrn, wvrn, prior = _micro_f1("cardinality", "prior")
    peeking = _micro_f1("true-count", "prior")[0]
    bare = _micro_f1("cardinality", "none")[0]
    changes = [abs(scrn - wvrn), abs(peeking - scrn)]
    of_prior = _results("cardinality", "prior")[2]
    explanation = (
        f"With the average label count, SCRN and wvRN differ by {changes[0]:.3f}. "
        "Peeking at each film's number of genres moves SCRN by "
        f"{peeking - scrn:+.3f}, and leaving unreached films without labels by {bare - scrn:+.3f}. So compare "
        f"methods only under the same rules. And see Prior: {prior:.2f} Micro-F1 from just "
        f"{(f1_by_label(of_prior) > 0).sum()} genres, but a Macro-F1 of {of_prior.mean('macro_f1'):.2f}."
    )
    return Solution(changes.index(max(changes)), prose(explanation))


LESSON = Lesson(
    key="evaluation",
    title="Honest evaluation",
    text=prose(
        "**Micro-F1** pools all decisions, so common labels rule it. **Macro-F1** averages the labels' own F1, "
        "so rare ones count as much.\n\n"
        "**Network cross-validation** tests on disjoint folds, and draws each fold's few known nodes from the rest. "
        "Two quiet choices remain: how many labels a node gets, and what nodes get that no label reaches. "
        "The **true count** rule peeks at the right number."
    ),
    controls=(Control(DECISION), Control(UNREACHED)),
    show=_show,
    question="On the films, which moves Micro-F1 more?",
    choices=("Swapping SCRN for wvRN", "Swapping the decision rule for the true count"),
    answer=_answer,
)
