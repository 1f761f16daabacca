"""Lesson: what β and α are for."""

from dataclasses import replace

import numpy as np

from mlviz.core.arrays import Floats
from mlviz.core.parameters import Value, steps
from mlviz.datasets.classroom import HEAVY, seesaw_and_chain
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import score_history, trial_with_known
from mlviz.evaluation.settings import Settings
from mlviz.figures.palette import line_style
from mlviz.figures.run import run_scene
from mlviz.figures.step_curve import Curve, StepCurve
from mlviz.graph.links import link_ends
from mlviz.methods.registry import METHODS
from mlviz.methods.relational.inference import ALPHA, BETA
from mlviz.ui.learn.exhibit import Exhibit, whole_graph, whole_runs
from mlviz.ui.learn.lesson import Control, Lesson, Solution, prose
from mlviz.ui.shared.drawing import figure
from mlviz.ui.shared.text import Html

DATA = seesaw_and_chain()
WATCHED = {"Node 1, on the seesaw": DATA.node_ids.index("1"), "Node 5, on the chain": DATA.node_ids.index("5")}
BLUE = DATA.label_names.index("blue")
CANDIDATES = (1.0, 0.1), (0.5, 1.0), (0.5, 0.3)
CHOICES = tuple(f"β = {beta:g}, α = {alpha:g}" for beta, alpha in CANDIDATES)
CALM = 0.01  # the most that a calm score moves in the last step


def trial(beta: float, alpha: float, **more: Value) -> Trial:
    settings = Settings({"beta": beta, "alpha": alpha, "max_iter": 20, "n_clusters": 1, **more})
    return trial_with_known(DATA, METHODS["scrn"], DATA.known, settings)


def blue_scores(run: Trial) -> Floats:
    """Steps × the seesaw's node and the chain's."""
    return score_history(run, np.array(list(WATCHED.values())))[:, :, BLUE]


def _show(beta: float, alpha: float) -> Exhibit:
    run = trial(beta, alpha)
    graph = whole_graph(DATA)
    is_heavy = graph.adjacency[link_ends(graph.adjacency)] == HEAVY
    scene = replace(run_scene(whole_runs([run]), graph), strong_links=is_heavy)
    blue = blue_scores(run)
    curves = [Curve(name, blue[:, place].tolist(), line_style(2 + place)) for place, name in enumerate(WATCHED)]
    chart = StepCurve("Score for blue", curves, span=(0, 1))
    charts = [figure("Score for blue", Html(chart.at(step))) for step in range(len(blue))]
    return Exhibit(scene, height=400, below=[charts], trials=[run])


def _answer(_beta: float, _alpha: float) -> Solution:
    histories = np.array([blue_scores(trial(*candidate)) for candidate in CANDIDATES])
    is_calm = abs(histories[:, -1, 0] - histories[:, -2, 0]) < CALM
    ends = histories[:, -1, 1]
    endings = (f"{end:.2f} with {choice}" for end, choice in zip(ends, CHOICES, strict=True))
    explanation = (
        f"{is_calm.sum()} of the {len(CANDIDATES)} settings calm the seesaw. But node 5's score for blue "
        f"ends at {'; '.join(endings)}. A small α stops the swing by stopping everything, before blue has arrived. "
        "A moderate β damps the swing and keeps listening."
    )
    return Solution(int(np.argmax(np.where(is_calm, ends, 0))), prose(explanation))


LESSON = Lesson(
    key="relaxation",
    title="Relaxation labeling",
    text=prose(
        "All nodes update at once, so two groups can swap opinions over and over, as on the seesaw at the top. "
        f"Bold links weigh {HEAVY:g}, and faint ones 1.\n\n"
        "**Relaxation** damps this: a node takes only the share **β** from the vote, and keeps the rest. "
        "After each step, β is multiplied by **α**. On the chain below, node 5 hears orange first, though "
        "its heavy links lead to blue."
    ),
    controls=(
        Control.of(BETA, default=1.0, stops=steps(0, 1, 0.1)),
        Control.of(ALPHA, default=1.0, stops=steps(0, 1, 0.1)),
    ),
    show=_show,
    question="Which setting calms the seesaw and still lets node 5 turn blue?",
    choices=CHOICES,
    answer=_answer,
)
