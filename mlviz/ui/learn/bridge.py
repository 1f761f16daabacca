"""Lesson: what SCRN's class propagation probability changes."""

import numpy as np
from streamlit.delta_generator import DeltaGenerator

from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import trial_with_known
from mlviz.evaluation.settings import Settings
from mlviz.methods.registry import find_methods
from mlviz.methods.relational.class_propagation import FEATURE_SIMILARITY
from mlviz.ui.learn.lesson import Answer, Lesson, play_all, show_runs, whole_graph
from mlviz.ui.shared.controls import local_setting
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.state import shared_dataset

KNOWN_IDS = "1", "5", "9"


def _trials(similarity: str) -> list[Trial]:
    toy, settings = shared_dataset("toy"), Settings({"feature_similarity": similarity})
    known = np.isin(toy.node_ids, KNOWN_IDS)
    return [trial_with_known(toy, method, known, settings) for method in find_methods("scrn,wvrn")]


def _show(controls: DeltaGenerator, below: DeltaGenerator) -> None:
    with controls:
        trials = _trials(local_setting("lesson", FEATURE_SIMILARITY, "cosine"))
    playbacks = show_runs("bridge", trials, 560)
    with below:
        node_panel("bridge", whole_graph(trials[0].answers), trials, playbacks)


def _answer() -> Answer:
    toy = shared_dataset("toy")
    node, label = toy.node_ids.index("3"), toy.label_names.index("machine learning")

    def shares(similarity: str) -> list[np.ndarray]:
        scores = (run.scores[1:, node] for run in play_all(_trials(similarity)))
        return [each[:, label] / each.sum(axis=1) for each in scores]

    (cosine, wvrn), (ghi, _) = shares("cosine"), shares("ghi")
    return Answer(
        1 + int(np.sign(round(cosine[0] - 0.5, 6))),
        f"SCRN gives machine learning {cosine[0]:.1%} of the vote at once, where wvRN gives {wvrn[0]:.0%}; after "
        f"{len(cosine)} steps it is {cosine[-1]:.0%} against {wvrn[-1]:.0%}. The paper's ghi similarity mostly asks "
        f"whether a feature is present, and on so small a graph it ends at {ghi[-1]:.0%}. "
        "Click node 3 and go to step 1 for the arithmetic.",
    )


LESSON = Lesson(
    "SCRN at a bridge",
    "Node 1 works in two fields, and wvRN passes both of its labels to every neighbor alike.\n\n"
    "SCRN sums the social features of each label's nodes into a **reference vector**, and asks how much a "
    "node resembles each. The result is its **class propagation probability**, which scales the votes "
    "that it receives.",
    _show,
    "Node 3's only known neighbor is the bridge. With cosine similarity, where does SCRN lean after one step?",
    ("To data mining", "To neither: it is a tie", "To machine learning"),
    _answer,
)
