"""Lesson: what a reported score depends on."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlviz.core.cache import cached
from mlviz.evaluation.comparison import f1_by_label
from mlviz.evaluation.decisions import DECISION, UNREACHED
from mlviz.evaluation.experiments import Result, evaluate
from mlviz.evaluation.tables import readable_table
from mlviz.figures.result_charts import fold_diagram, per_label
from mlviz.ui.learn.lesson import Lesson, Solution
from mlviz.ui.shared.controls import local_setting
from mlviz.ui.shared.state import shared_dataset
from mlviz.ui.shared.text import frame_table
from mlviz.ui.shared.widgets import show_chart

FOLDS = 5


@cached
def _results(decision: str, unreached: str) -> list[Result]:
    return evaluate(shared_dataset("films"), "scrn,wvrn,prior", folds=FOLDS, decision=decision, unreached=unreached)


def _show(controls: DeltaGenerator, _below: DeltaGenerator) -> None:
    with controls:
        results = _results(local_setting("lesson", DECISION), local_setting("lesson", UNREACHED))
    frame_table(readable_table(results)[["Method", "Decision", "Micro-F1 ↑", "Macro-F1 ↑", "Unreached"]], "results")
    left, right = st.columns([3, 2])
    with left:
        show_chart(per_label(shared_dataset("films"), results), "per_label")
    with right:
        show_chart(fold_diagram([fold.split for fold in results[0].folds]), "folds")
        st.caption("Forty of the films. Each is tested in exactly one fold, and is never known in that one.")


def _answer() -> Solution:
    (scrn, wvrn, prior), (peeking, *_), (bare, *_) = (
        [round(result.mean("micro_f1"), 3) for result in _results(*rules)]  # as the table shows them
        for rules in (("cardinality", "prior"), ("true-count", "prior"), ("cardinality", "none"))
    )
    changes = [abs(scrn - wvrn), abs(peeking - scrn)]
    prior_result = _results("cardinality", "prior")[2]
    return Solution(
        changes.index(max(changes)),
        f"With the average label count, SCRN and wvRN differ by {changes[0]:.3f}. "
        "Peeking at each film's number of genres moves SCRN by "
        f"{peeking - scrn:+.3f}, and leaving unreached films without labels by {bare - scrn:+.3f}. So compare "
        f"methods only under the same rules. And see Prior: {prior:.2f} Micro-F1 from just "
        f"{(f1_by_label(prior_result) > 0).sum()} genres, but a Macro-F1 of {prior_result.mean('macro_f1'):.2f}.",
    )


LESSON = Lesson(
    "Honest evaluation",
    "**Micro-F1** pools all decisions, so common labels rule it. **Macro-F1** averages the labels' own F1, "
    "so rare ones count as much.\n\n"
    "**Network cross-validation** tests on disjoint folds, and draws each fold's few known nodes from the rest. "
    "Two quiet choices remain: how many labels a node gets, and what nodes get that no label reaches. "
    "The **true count** rule peeks at the right number.",
    _show,
    "On the films, which moves Micro-F1 more?",
    ("Swapping SCRN for wvRN", "Swapping the decision rule for the true count"),
    _answer,
)
