"""Lesson: how the edge clusters change SCRN's vote."""

from dataclasses import replace

import numpy as np

from mlviz.datasets.sketch import EXAMPLES
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import node_decision, trial_with_known
from mlviz.evaluation.settings import Settings
from mlviz.figures.cluster_scenes import with_colored_links
from mlviz.figures.palette import LINK_COLORS, Palette
from mlviz.figures.run import run_scene
from mlviz.graph.edge_clustering import N_CLUSTERS
from mlviz.methods import inputs
from mlviz.methods.registry import find_methods
from mlviz.methods.relational.class_propagation import FEATURE_SIMILARITY
from mlviz.ui.edge_clusters.vote_path import VoteFigure
from mlviz.ui.learn.exhibit import Exhibit, Score, Stepped, final, whole_graph, whole_runs
from mlviz.ui.learn.lesson import Control, Lesson, Solution, prose

BRIDGE = EXAMPLES["Bridge"]
DRAWN = BRIDGE.dataset()
DATA = replace(DRAWN.with_labels(DRAWN.labels[:, :2], DRAWN.known, ["A", "B"]), name="Bridge")
NODE = DATA.node_ids.index("11")
LABEL_B = 1


def trials(n_clusters: int, similarity: str = "cosine") -> list[Trial]:
    settings = Settings({"feature_similarity": similarity, "n_clusters": n_clusters})
    return [trial_with_known(DATA, method, BRIDGE.shown, settings) for method in find_methods("scrn,wvrn")]


def _show(n_clusters: int, similarity: str) -> Exhibit:
    scrn, wvrn = trials(n_clusters, similarity)
    runs = whole_runs([scrn, wvrn])
    clusters = inputs.edge_clusters(scrn.setup).labels_
    labels = Palette(DATA.label_names, [0, 1], DATA.label_names)
    colors = replace(Palette.of_clusters(np.bincount(clusters)), colors=LINK_COLORS)
    scene = with_colored_links(run_scene(runs, whole_graph(DATA), labels), clusters, colors)

    def of_node(node: int) -> Stepped:
        drawing = VoteFigure(scrn, node, labels, colors)
        return [drawing.html(step) for step in range(scene.last_step + 1)]

    score = Score(runs, ["accuracy"])
    return Exhibit(scene, 370, score, of_node=of_node, usual_node=NODE, trials=[scrn, wvrn])


def _answer(_n_clusters: int, _similarity: str) -> Solution:
    with_two = node_decision(trials(2)[0], NODE)[0].scores[0]
    with_one = node_decision(trials(1)[0], NODE)[0].scores[0]
    scrn, wvrn = final(trials(2), "accuracy")
    one_cluster, _ = final(trials(1), "accuracy")
    by_intersection, _ = final(trials(2, "ghi"), "accuracy")
    explanation = (
        "Node 11's links lie in the cluster that is typical of B, so its votes for B are scaled up. "
        f"Its score for B ends at {with_two[LABEL_B]:.2f}, and the accuracy at {scrn:.0%}, against wvRN's {wvrn:.0%}."
        f"\n\nNow set one cluster. The score ends at {with_one[LABEL_B]:.2f}, and the accuracy at {one_cluster:.0%}: "
        "the clusters made the difference. The paper's own similarity, histogram intersection, mostly asks whether a "
        f"label has *any* link in a cluster. Both have one here, so it gets {by_intersection:.0%}."
    )
    return Solution(int(with_two.argmax()), prose(explanation))


LESSON = Lesson(
    key="bridge",
    title="SCRN at a bridge",
    text=prose(
        "Node 1 has label A, and links to both groups. wvRN passes its label to every neighbor alike.\n\n"
        "SCRN sums the social features of each label's nodes into a **reference vector**, and asks how much a "
        "node resembles each. That likeness, its **class propagation probability**, scales the votes that it receives."
    ),
    controls=(
        Control.of(N_CLUSTERS, "bridge", default=2, stops=(1, 2, 3, 4)),
        Control.of(FEATURE_SIMILARITY, default="cosine"),
    ),
    show=_show,
    question="Node 11's only known neighbor is the bridge. With two clusters and cosine, what does SCRN give it?",
    choices=("A, like the bridge", "B, like the nodes in its cluster"),
    answer=_answer,
)
