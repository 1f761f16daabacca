"""Lesson: links alone, attributes alone, and both."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlviz.datasets.generator import HOMOPHILY, generate
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.methods.registry import find_methods
from mlviz.ui.learn.lesson import Lesson, Solution, show_runs, whole_runs
from mlviz.ui.shared.controls import local_setting, tabs
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.scoreboard import show_scoreboard

EVIDENCE = {"Links": "wvrn", "Attributes": "attributes", "Both": "ica"}
MIDDLING, RANDOM_LINKS = 0.5, 0.0


def _trials(homophily: float) -> list[Trial]:
    # With fewer nodes, the lead of both together is often within noise.
    data = generate(n_nodes=900, n_labels=3, overlap=0, homophily=homophily, degree=6)
    return [single_trial(data, method, Settings({"labeled": 0.3})) for method in find_methods(EVIDENCE.values())]


def _show(controls: DeltaGenerator, below: DeltaGenerator) -> None:
    with controls:
        trials = _trials(local_setting("evidence", HOMOPHILY, MIDDLING))
        drawn = tabs("Draw the method that uses", "lesson_evidence", list(EVIDENCE), "Which run to draw.", "Both")
    state, scene = show_runs("evidence", [trials[list(EVIDENCE).index(drawn)]], 470)
    show_scoreboard(state, scene, whole_runs(trials), ["accuracy"], is_random=True)
    st.caption("Synthetic data: each node is in one group and uses four words. About half are typical of its group.")
    with below:
        node_panel(state, scene, trials)


def _answer() -> Solution:
    middling, random = ([run.metrics()["accuracy"] for run in whole_runs(_trials(h))] for h in (MIDDLING, RANDOM_LINKS))
    return Solution(
        middling.index(max(middling)),
        f"At homophily {MIDDLING}, the final accuracy is {middling[0]:.0%} from links, {middling[1]:.0%} from "
        f"attributes and {middling[2]:.0%} from both. The two sources err on different nodes, so each can correct the "
        "other. Now take homophily to 0: "
        f"links get {random[0]:.0%}, attributes still {random[1]:.0%}, and ICA {random[2]:.0%}, since it learns how "
        "little such links are worth.",
    )


LESSON = Lesson(
    "Links, attributes or both",
    "A node has two kinds of evidence: whom it links to, and what it says about itself. **wvRN** uses links alone. "
    "**Attributes** is a logistic regression that ignores them.\n\n"
    "**ICA** feeds one regression with both: the node's attributes and its neighbors' labels. It learns from the "
    "known nodes how far to trust each, and repeats as the neighbors' labels change.",
    _show,
    "Half of the links are made inside a group, and half at random. Which is most accurate?",
    ("Links alone", "Attributes alone", "Both together"),
    _answer,
)
