"""Lesson: what β and α are for."""

import numpy as np
from streamlit.delta_generator import DeltaGenerator

from mlviz.core.arrays import Floats
from mlviz.datasets.classroom import HEAVY, seesaw_and_chain
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import score_history, trial_with_known
from mlviz.evaluation.settings import Settings
from mlviz.figures.charts import Series, lines, mark_x
from mlviz.figures.palette import line_style
from mlviz.graph.links import link_ends
from mlviz.methods.registry import METHODS
from mlviz.methods.relational.inference import ALPHA, BETA
from mlviz.ui.learn.lesson import Lesson, Solution, show_runs, whole_graph
from mlviz.ui.shared.controls import local_setting
from mlviz.ui.shared.graph_player import following
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.widgets import show_chart

DATA = seesaw_and_chain()
SEESAW, CHAIN, BLUE = DATA.node_ids.index("1"), DATA.node_ids.index("5"), DATA.label_names.index("blue")
CANDIDATES = (1.0, 0.1), (0.5, 1.0), (0.5, 0.3)
CHOICES = tuple(f"β = {beta:g}, α = {alpha:g}" for beta, alpha in CANDIDATES)


def _trial(beta: float, alpha: float) -> Trial:
    settings = Settings({"beta": beta, "alpha": alpha, "max_iter": 20, "n_clusters": 1})
    return trial_with_known(DATA, METHODS["scrn"], DATA.known, settings)


def _blue(trial: Trial) -> Floats:
    """Steps × the seesaw's node and the chain's."""
    return score_history(trial, np.array([SEESAW, CHAIN]))[:, :, BLUE]


def _show(controls: DeltaGenerator, below: DeltaGenerator) -> None:
    with controls:
        trial = _trial(local_setting("lesson", BETA, 1.0), local_setting("lesson", ALPHA, 1.0))
    graph = whole_graph(DATA)
    is_heavy = graph.adjacency[link_ends(graph.adjacency)] == HEAVY
    state, scene = show_runs("relaxation", [trial], 430, strong_links=is_heavy)
    blue, step = _blue(trial), scene.step_for(state.view.step)
    series = [
        Series(name, range(len(blue)), blue[:, index], line_style(2 + index))
        for index, name in enumerate(["Node 1, on the seesaw", "Node 5, on the chain"])
    ]
    chart = lines(series, "Step", "Score for blue", 210, yaxis={"range": [-0.05, 1.05]})
    with following(state, "swing", *["step"] * (step is not None)):
        show_chart(chart if step is None else mark_x(chart, step, f"step {step}"), "swing")
    with below:
        node_panel(state, scene, [trial])


def _answer() -> Solution:
    blues = np.array([_blue(_trial(*candidate))[-2:] for candidate in CANDIDATES])
    swings, ends = abs(blues[:, 1, 0] - blues[:, 0, 0]), blues[:, 1, 1]
    best = int(np.argmax(np.where(swings < 0.01, ends, 0)))
    endings = (f"{end:.2f} with {choice}" for end, choice in zip(ends, CHOICES, strict=True))
    return Solution(
        best,
        f"{(swings < 0.01).sum()} of the {len(CANDIDATES)} settings calm the seesaw. But node 5's score for blue "
        f"ends at {'; '.join(endings)}. A small α stops the swing by stopping everything, before blue has arrived. "
        "A moderate β damps the swing and keeps listening.",
    )


LESSON = Lesson(
    "Relaxation labeling",
    "All nodes update at once, so two groups can swap opinions over and over, as on the seesaw at the top. "
    f"Bold links weigh {HEAVY:g}, and faint ones 1.\n\n"
    "**Relaxation** damps this: a node takes only the share **β** from the vote, and keeps the rest. "
    "After each step, β is multiplied by **α**. On the chain below, node 5 hears orange first, though "
    "its heavy links lead to blue.",
    _show,
    "Which setting calms the seesaw and still lets node 5 turn blue?",
    CHOICES,
    _answer,
)
