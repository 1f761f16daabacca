"""Lesson: one type of link helps, and another misleads."""

from dataclasses import replace

import numpy as np

from mlviz.core.dataset import Dataset
from mlviz.core.parameters import steps
from mlviz.datasets.classroom import DEALINGS, firms_with_link_types
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.figures.cluster_scenes import with_links_by_cause
from mlviz.figures.palette import LINK_COLORS, Palette
from mlviz.figures.run import run_scene
from mlviz.methods.registry import METHODS
from mlviz.methods.relational.typed_links import TYPE_WEIGHT
from mlviz.ui.learn.exhibit import Exhibit, Score, final, whole_graph, whole_runs
from mlviz.ui.learn.lesson import Control, Lesson, Solution, prose

FIRMS = firms_with_link_types()
WEIGHTS = TYPE_WEIGHT.members(FIRMS)


def trial(method: str, *weights: float, data: Dataset = FIRMS) -> Trial:
    values = {each.name: weight for each, weight in zip(WEIGHTS, weights, strict=False)}
    return single_trial(data, METHODS[method], Settings({"labeled": 0.3, **values}))


def _show(*weights: float) -> Exhibit:
    assert FIRMS.links
    vote = trial("wvrn", *weights)
    graph = whole_graph(FIRMS)
    counting_types = FIRMS.links.types_between(*graph.links) & (np.array(weights) > 0)
    counts = counting_types.sum(axis=1) > 0
    scene = run_scene(whole_runs([vote]), graph.keeping_links(counts))
    palette = replace(Palette.of_link_types(FIRMS.links), colors=LINK_COLORS)
    scene = with_links_by_cause(scene, "Links by type", counting_types[counts], palette)
    score = Score(whole_runs([vote, trial("prior")]), ["accuracy"])
    return Exhibit(scene, score=score, trials=[vote], remark="Synthetic data.")


def _answer(*_weights: float) -> Solution:
    both, blend = final([trial("wvrn", 1, 1), trial("blend")], "accuracy")
    without = final([trial("wvrn", 0, 1), trial("wvrn", 1, 0)], "accuracy")
    worst = without.index(max(without))
    explanation = (
        f"wvRN ends at {both:.0%} with both types, {without[0]:.0%} without *{DEALINGS[0]}* and {without[1]:.0%} "
        f"without *{DEALINGS[1]}*. Firms meet their own trade and sell to another, so a vote along a sale is mostly "
        f"wrong. Such a link still says something. Blend learns what each type is worth, and gets {blend:.0%} with no "
        "weight set."
    )
    return Solution(worst if without[worst] > both else len(DEALINGS), prose(explanation))


LESSON = Lesson(
    key="link_types",
    title="Types of link",
    text=prose(
        "Each firm is a farm, a mill or a bakery. Two firms are linked if they **meet** or if one **sells** to the "
        "other, and the data says which.\n\n"
        "wvRN counts a vote along any link alike, unless you give each type a **weight**. "
        "A weight of 0 leaves those links out. Move the weights, and watch the accuracy."
    ),
    controls=tuple(Control.of(weight, stops=steps(0, 2, 0.25)) for weight in WEIGHTS),
    show=_show,
    question="Which type of link misleads the vote?",
    choices=(*(each.capitalize() for each in DEALINGS), "Neither"),
    answer=_answer,
)
