"""Lesson: what SCRN's class propagation probability changes."""

from dataclasses import replace

from streamlit.delta_generator import DeltaGenerator

from mlviz.datasets.sketch import EXAMPLES
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import node_decision, trial_with_known
from mlviz.evaluation.settings import Settings
from mlviz.graph.edge_clustering import N_CLUSTERS
from mlviz.methods.registry import find_methods
from mlviz.methods.relational.class_propagation import FEATURE_SIMILARITY
from mlviz.ui.learn.lesson import Lesson, Solution, show_runs, whole_runs
from mlviz.ui.shared.controls import local_setting
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.scoreboard import show_scoreboard

BRIDGE = EXAMPLES["Bridge"]
NODE = 10
CLUSTERS = replace(N_CLUSTERS, default=2, stops=(1, 2, 3, 4))


def _trials(n_clusters: int, similarity: str = "cosine") -> list[Trial]:
    settings = Settings({"feature_similarity": similarity, "n_clusters": n_clusters})
    return [trial_with_known(BRIDGE.dataset(), method, BRIDGE.shown, settings) for method in find_methods("scrn,wvrn")]


def _show(controls: DeltaGenerator, below: DeltaGenerator) -> None:
    with controls:
        trials = _trials(local_setting("bridge", CLUSTERS), local_setting("lesson", FEATURE_SIMILARITY, "cosine"))
    state, scene = show_runs("bridge", trials, 460)
    show_scoreboard(state, scene, whole_runs(trials), ["micro_f1"])
    with below:
        node_panel(state, scene, trials)


def _answer() -> Solution:
    two, one = (node_decision(_trials(count)[0], NODE)[0].scores[0] for count in (2, 1))
    return Solution(
        int(two.argmax()),
        f"With two clusters, node 11's score for B ends at {two[1]:.2f}. With one cluster, it ends at {one[1]:.2f}.",
    )


LESSON = Lesson(
    "SCRN at a bridge",
    "Node 1 has label A, and links to both groups. wvRN passes its label to every neighbor alike.\n\n"
    "SCRN sums the social features of each label's nodes into a **reference vector**, and asks how much a "
    "node resembles each. That likeness scales the votes that the node receives.",
    _show,
    "Node 11's only known neighbor is the bridge. With two edge clusters, which label does SCRN give it?",
    ("A, like the bridge", "B, like the nodes in its cluster"),
    _answer,
)
