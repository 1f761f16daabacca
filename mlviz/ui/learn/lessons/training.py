"""Lesson: a two-layer GCN learns."""

from dataclasses import replace

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score

from mlviz.core.arrays import Floats
from mlviz.core.cache import cached
from mlviz.datasets.generator import HOMOPHILY, generate
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.figures.palette import Palette, line_style
from mlviz.figures.step_curve import Curve, StepCurve
from mlviz.methods.registry import find_methods
from mlviz.methods.tabular.gcn import LEARNING_RATE, training
from mlviz.ui.learn.exhibit import Exhibit, Score, Stepped, final, of_runs, together, whole_runs
from mlviz.ui.learn.lesson import Control, Lesson, Solution, prose
from mlviz.ui.shared.drawing import figure, scatter
from mlviz.ui.shared.text import Html

RATE = replace(LEARNING_RATE, default=0.01, stops=(0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3))
INSIDE = replace(HOMOPHILY, default=0.8, stops=(0.0, 0.2, 0.4, 0.6, 0.8, 1.0))
FIXED = {"labeled": 0.2, "epochs": 60, "hidden_units": 16, "dropout": 0.0}
GATHERED = 0.25  # a silhouette from which groups are plain to see


def trials(rate: float, inside: float) -> list[Trial]:
    data = replace(generate(n_nodes=120, n_labels=3, overlap=0, homophily=inside, degree=6), name="Three groups")
    settings = Settings({**FIXED, "learning_rate": rate})
    return [single_trial(data, method, settings) for method in find_methods("gcn,attributes")]


@cached
def history(trial: Trial) -> tuple[list[float], Floats]:
    """Each epoch's loss, and epochs × nodes × hidden units."""
    networks = list(training(trial.setup))
    return [network.loss() for network in networks], np.array([network.hidden for network in networks], float)


def gathering(trial: Trial, epoch: int = -1) -> float:
    """The silhouette of the held-out nodes' true labels in the hidden space: 0 if mixed, and 1 if far apart."""
    held_out = trial.split.test
    return silhouette_score(history(trial)[1][epoch, held_out], trial.answers.labels[held_out].argmax(axis=1))


def _show(rate: float, inside: float) -> Exhibit:
    gcn, attributes = trials(rate, inside)
    losses, hidden = history(gcn)
    curve = StepCurve("Loss", [Curve("Loss on the known nodes", losses, line_style(0))], span=(0, 1), unit="Epoch")
    curves = [figure(f"Loss: {loss:.3f}", Html(curve.at(epoch))) for epoch, loss in enumerate(losses)]
    return of_runs(
        [gcn],
        height=480,
        score=Score(whole_runs([gcn, attributes]), ["accuracy"]),
        beside=together([curves, _hidden_space(gcn, hidden)], "stacked"),
        remark="Synthetic data. Each step of the player is one epoch.",
    )


def _hidden_space(trial: Trial, hidden: Floats) -> Stepped:
    """Every epoch is seen along the same two axes and on one scale, so that what moves is the nodes."""
    axes = PCA(2).fit(hidden[-1]).components_
    points = (hidden - hidden.mean(axis=1, keepdims=True)) @ axes.T
    points -= points.min(axis=(0, 1))
    points /= np.maximum(points.max(axis=(0, 1)), 1e-9)
    labels = trial.answers.labels.argmax(axis=1)
    palette = Palette.of_labels(trial.answers)
    remark = f"The {hidden.shape[2]} hidden units along their two main axes, with the true labels."
    return [
        figure("Hidden space", scatter(each, labels, palette, "The nodes in the hidden space"), remark=remark)
        for each in points
    ]


def _answer(_rate: float, _inside: float) -> Solution:
    usual = trials(RATE.default, INSIDE.default)
    losses, _ = history(usual[0])
    gcn, attributes = final(usual, "accuracy")
    random = trials(RATE.default, 0.0)
    random_losses, _ = history(random[0])
    explanation = (
        f"The loss falls from {losses[0]:.2f} to {losses[-1]:.2f}, and GCN gets {gcn:.0%} of the other nodes right, "
        f"against {attributes:.0%} from attributes alone. All nodes share the same weights, and linked nodes are alike."
        f"\n\nNow make all links random. The loss still falls, to {random_losses[-1]:.2f}, but the accuracy is "
        f"{final(random, 'accuracy')[0]:.0%}. A falling loss does not show that a network has learned anything of use."
    )
    return Solution(int(gathering(usual[0]) > GATHERED), prose(explanation))


LESSON = Lesson(
    key="training",
    title="Training a GCN",
    text=prose(
        "A **graph convolutional network** multiplies the vectors by **weights** at each hop. Its first layer gives "
        "every node a place in a **hidden space**, and its second turns those places into labels.\n\n"
        "The weights start at random. The **loss** measures how wrong the known nodes' labels come out, and each "
        "**epoch** moves every weight a little way against its gradient."
    ),
    controls=(Control(RATE), Control(INSIDE, "training")),
    show=_show,
    question="The loss counts only the known nodes, a fifth of all. What do the others do in the hidden space?",
    choices=("They stay mixed", "They gather by label too"),
    answer=_answer,
)
