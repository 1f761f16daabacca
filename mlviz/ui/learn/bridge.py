"""Lesson: what SCRN's class propagation probability changes."""

from dataclasses import replace

import numpy as np
from streamlit.delta_generator import DeltaGenerator

from mlviz.core.wording import counted
from mlviz.evaluation.decisions import DECISION
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import node_decision, score_history, trial_with_known
from mlviz.evaluation.settings import Settings
from mlviz.methods.registry import find_methods
from mlviz.methods.relational.class_propagation import FEATURE_SIMILARITY
from mlviz.ui.learn.lesson import Lesson, Solution, show_runs, whole_runs
from mlviz.ui.shared.controls import local_setting
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.scoreboard import show_scoreboard
from mlviz.ui.shared.state import shared_dataset

KNOWN_IDS = "1", "5", "9"
RULE = replace(
    DECISION,
    choices=("threshold", "cardinality"),
    help="Give every label that scores at least 0.5, or as many labels as known nodes have on average.",
)


def _trials(similarity: str = "cosine", rule: str = "threshold") -> list[Trial]:
    toy, settings = shared_dataset("toy"), Settings({"feature_similarity": similarity, "decision": rule})
    known = np.isin(toy.node_ids, KNOWN_IDS)
    return [trial_with_known(toy, method, known, settings) for method in find_methods("scrn,wvrn")]


def _show(controls: DeltaGenerator, below: DeltaGenerator) -> None:
    with controls:
        trials = _trials(
            local_setting("lesson", FEATURE_SIMILARITY, "cosine"), local_setting("bridge", RULE, "threshold")
        )
    state, scene = show_runs("bridge", trials, 460)
    show_scoreboard(state, scene, whole_runs(trials), ["micro_f1"])
    with below:
        node_panel(state, scene, trials)


def _answer() -> Solution:
    toy = shared_dataset("toy")
    node, label = toy.node_ids.index("3"), toy.label_names.index("machine learning")
    (scrn, wvrn), by_count = _trials(), whole_runs(_trials(rule="cardinality"))
    first = score_history(scrn, np.array([node]))[1, 0]
    first_lean = first[label] / first.sum() - 0.5
    counted_out = " and ".join(f"{run.metrics()['micro_f1']:.3f} for {run.trial.method.title}" for run in by_count)

    def ending(trial: Trial) -> str:
        decision, _ = node_decision(trial, node)
        scores = " and ".join(f"{score:.3f}" for score in decision.scores[0, [label, 1 - label]])
        return f"{trial.method.title} ends at {scores}, and predicts {counted(decision.labels.sum(), 'label')}"

    return Solution(
        1 + int(np.sign(round(first_lean, 6))),
        f"Node 3 works in machine learning only. For that and for data mining, with cosine similarity and the "
        f"threshold rule, {ending(scrn)}; {ending(wvrn)}."
        "\n\nNow choose Average label count. It hands out as many labels as known nodes have on average, however low "
        f"the scores, so Micro-F1 is {counted_out}. "
        "Click node 3 and go to step 1 for the arithmetic.",
    )


LESSON = Lesson(
    "SCRN at a bridge",
    "Node 1 works in two fields, and wvRN passes both of its labels to every neighbor alike.\n\n"
    "SCRN sums the social features of each label's nodes into a **reference vector**, and asks how much a "
    "node resembles each. The result is its **class propagation probability**, which scales the votes "
    "that it receives. Here, a node gets every label that scores at least 0.5: the **threshold** rule.",
    _show,
    "Node 3's only known neighbor is the bridge. With cosine similarity, where does SCRN lean after one step?",
    ("To data mining", "To neither: it is a tie", "To machine learning"),
    _answer,
)
