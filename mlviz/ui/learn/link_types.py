"""Lesson: one type of link helps, and another misleads."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.datasets.generator import generate
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.methods.registry import METHODS
from mlviz.methods.relational.typed_links import TYPE_WEIGHT
from mlviz.ui.learn.lesson import Lesson, Solution, show_runs, whole_runs
from mlviz.ui.shared.controls import local_setting
from mlviz.ui.shared.scoreboard import show_scoreboard

TYPES = "meets with", "sells to"


@cached
def _firms() -> Dataset:
    data = generate(n_nodes=120, n_labels=3, overlap=0, homophily=0.95, degree=8, n_types=2)
    assert data.links
    links = replace(data.links, type_names=TYPES)
    return replace(
        data,
        links=links,
        answers=replace(data.answers, names=["farm", "mill", "bakery"]),
        features=None,
        feature_names=[],
    )


def _trial(method: str, *weights: float) -> Trial:
    values = {each.name: weight for each, weight in zip(TYPE_WEIGHT.members(_firms()), weights, strict=False)}
    return single_trial(_firms(), METHODS[method], Settings({"labeled": 0.3, **values}))


def _show(controls: DeltaGenerator, _below: DeltaGenerator) -> None:
    with controls:
        trial = _trial("wvrn", *(local_setting("lesson", each) for each in TYPE_WEIGHT.members(_firms())))
    state, scene = show_runs("link_types", [trial], 470)
    show_scoreboard(state, scene, whole_runs([trial, _trial("prior")]), ["accuracy"])
    st.caption("Synthetic data.")


def _answer() -> Solution:
    trials = [_trial("wvrn", 1, 1), _trial("wvrn", 0, 1), _trial("wvrn", 1, 0), _trial("blend")]
    both, *without, blend = (run.metrics()["accuracy"] for run in whole_runs(trials))
    worst = without.index(max(without))
    return Solution(
        worst if without[worst] > both else len(TYPES),
        f"wvRN ends at {both:.0%} with both types, {without[0]:.0%} without *{TYPES[0]}* and {without[1]:.0%} without "
        f"*{TYPES[1]}*. Firms meet their own trade and sell to another, so a vote along a sale is mostly wrong. Such a "
        f"link still says something. Blend learns what each type is worth, and gets {blend:.0%} with no weight set.",
    )


LESSON = Lesson(
    "Types of link",
    "Each firm is a farm, a mill or a bakery. Two firms are linked if they **meet** or if one **sells** to the other, "
    "and the data says which.\n\n"
    "wvRN counts a vote along any link alike, unless you give each type a **weight**. "
    "A weight of 0 leaves those links out. Move the weights, and watch the accuracy.",
    _show,
    "Which type of link misleads the vote?",
    (*(each.capitalize() for each in TYPES), "Neither"),
    _answer,
)
