"""Lesson: why neighbors tell you anything."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlviz.datasets.generator import HOMOPHILY, generate
from mlviz.evaluation.comparison import best_methods, redrawn
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.metrics import METRICS
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.graph.profile import homophily
from mlviz.methods.registry import find_methods
from mlviz.ui.learn.lesson import Lesson, Solution, show_runs, whole_runs
from mlviz.ui.shared.controls import local_setting
from mlviz.ui.shared.scoreboard import show_scoreboard


def _trials(strength: float) -> list[Trial]:
    data = generate(n_nodes=150, n_labels=3, overlap=0.1, homophily=strength, degree=5)
    return [single_trial(data, method, Settings({"labeled": 0.2})) for method in find_methods("wvrn,prior")]


def _show(controls: DeltaGenerator, _below: DeltaGenerator) -> None:
    with controls:
        trials = _trials(local_setting("lesson", HOMOPHILY, 0.95))
    state, scene = show_runs("homophily", trials[:1])
    show_scoreboard(
        state, scene, whole_runs(trials), ["micro_f1"], is_random=True
    )  # on Macro-F1, even a coin beats Prior
    data = trials[0].answers
    st.caption(f"Synthetic data. {homophily(data, data.adjacency).verdict}")


def _answer() -> Solution:
    (alike, _), at_random = whole_runs(_trials(0.95)), whole_runs(_trials(0))
    high, low, prior = (run.metrics()["micro_f1"] for run in (alike, *at_random))
    vote_leads, prior_leads = best_methods([redrawn(run.trial) for run in at_random], METRICS["micro_f1"])
    gap = "" if vote_leads or prior_leads else " That gap is within noise."
    return Solution(
        0 if vote_leads else 1,
        f"wvRN's final Micro-F1 falls from {high:.2f} at homophily 0.95 to {low:.2f} at 0, where Prior gets "
        f"{prior:.2f} without looking at a single link.{gap} Labels still spread, but a random neighbor's vote says "
        "nothing. On your own data, the Data page measures homophily before you run anything.",
    )


LESSON = Lesson(
    "Homophily",
    "A link is evidence only if linked things tend to be alike, which is called **homophily**. "
    "Co-authors share topics; one director's films share genres.\n\n"
    "The squares have known labels, and each circle takes its neighbors' vote. The baseline, **Prior**, "
    "gives everyone the commonest label.",
    _show,
    "With homophily at 0, links are made at random. How does the neighbors' vote do then?",
    ("Still clearly better than Prior", "About as well as Prior, or worse"),
    _answer,
)
