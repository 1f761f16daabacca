"""Lesson: when the neighbors' vote tells you anything."""

from dataclasses import replace

import numpy as np

from mlviz.core.parameters import Parameter, steps
from mlviz.datasets.generator import generate
from mlviz.evaluation.comparison import best_methods, redrawn
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.metrics import METRICS
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.graph.profile import homophily
from mlviz.methods.registry import find_methods
from mlviz.ui.learn.exhibit import Exhibit, Score, final, of_runs, whole_runs
from mlviz.ui.learn.lesson import Control, Lesson, Solution, prose

SHARE = Parameter(
    "homophily",
    "Homophily",
    0.95,
    "The share of links that join two nodes of one group. Random links have about a third.",
    high=1,
    stops=steps(0, 1, 0.05),
)
CHANCE = 0.35  # the slider's stop nearest to a third


def trials(share: float) -> list[Trial]:
    mixing = np.where(np.eye(3), share, (1 - share) / 2)
    data = generate(n_nodes=150, n_labels=3, overlap=0, homophily=1, degree=5, mixing=mixing)
    data = replace(data, name="Three groups")
    return [single_trial(data, method, Settings({"labeled": 0.2})) for method in find_methods("wvrn,prior")]


def _show(share: float) -> Exhibit:
    vote, prior = trials(share)
    data = vote.answers
    score = Score(whole_runs([vote, prior]), ["accuracy"], is_random=True)
    return of_runs([vote], score=score, remark=f"Synthetic data. {homophily(data, data.adjacency).verdict}")


def _answer(_share: float) -> Solution:
    alike, _ = final(trials(SHARE.default), "accuracy")
    at_chance, prior = final(trials(CHANCE), "accuracy")
    unlike, _ = final(trials(0.0), "accuracy")
    vote_leads, prior_leads = best_methods([redrawn(trial) for trial in trials(CHANCE)], METRICS["accuracy"])
    gap = "" if vote_leads or prior_leads else " That gap is within noise."
    explanation = (
        f"wvRN's accuracy falls from {alike:.0%} at homophily {SHARE.default} to {at_chance:.0%} at {CHANCE}, where "
        f"Prior gets {prior:.0%} without looking at a link.{gap}\n\n"
        f"At 0, every link joins *unlike* nodes, and wvRN gets {unlike:.0%}. Such links are still evidence, but not "
        "for a vote. Lesson 10 shows how to use them."
    )
    return Solution(0 if vote_leads else 1, prose(explanation))


LESSON = Lesson(
    key="homophily",
    title="Homophily",
    text=prose(
        "Linked things are often alike: co-authors share topics, and one director's films share genres. "
        "**Homophily** is the share of links that join like nodes. A vote among neighbors relies on it.\n\n"
        "The squares have known labels, and each circle takes its neighbors' vote. The baseline, **Prior**, "
        "gives everyone the commonest known label."
    ),
    controls=(Control(SHARE),),
    show=_show,
    question=f"Among three groups, random links have a homophily of about {CHANCE}. How does the vote do there?",
    choices=("Still clearly better than Prior", "About as well as Prior, or worse"),
    answer=_answer,
)
