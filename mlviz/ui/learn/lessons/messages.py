"""Lesson: message passing, the receptive field, and what depth does to the nodes' vectors."""

from functools import partial

import numpy as np

from mlviz.core.arrays import Floats
from mlviz.core.parameters import Parameter
from mlviz.datasets.classroom import two_circles
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import trial_with_known
from mlviz.evaluation.settings import Settings
from mlviz.figures.palette import Palette
from mlviz.methods.registry import METHODS
from mlviz.methods.tabular.convolution import node_vectors, smoothing_matrix
from mlviz.methods.tabular.sgc import HOPS
from mlviz.ui.learn.exhibit import Exhibit, Score, of_runs, whole_runs
from mlviz.ui.learn.lesson import Control, Lesson, Solution, prose
from mlviz.ui.learn.message_flow import message_flow
from mlviz.ui.shared.drawing import figure, scatter

CROSSING = Parameter("crossing", "Links between the groups", 4, "How many links join the two groups.", high=4)
DEEPEST = 20
KNOWN_IDS = "1", "3", "4", "7", "10"
NODE_ID = "2"
COLLAPSED = 10  # degrees


def trial(hops: int, n_crossing: int) -> Trial:
    data = two_circles(n_crossing)
    return trial_with_known(data, METHODS["sgc"], np.isin(data.node_ids, KNOWN_IDS), Settings({"hops": hops}))


def vectors_by_hop(run: Trial) -> Floats:
    """Hops × nodes × 2: Sᵏ X for each k."""
    vectors = [node_vectors(run.setup).toarray()]
    for _ in range(run.setup[HOPS]):
        vectors.append(smoothing_matrix(run.setup) @ vectors[-1])
    return np.array(vectors)


def widest_angle(vectors: Floats) -> float:
    """Between any two nodes' vectors, in degrees."""
    return float(np.ptp(np.degrees(np.arctan2(vectors[:, 1], vectors[:, 0]))))


def _show(hops: int, n_crossing: int) -> Exhibit:
    run = trial(hops, n_crossing)
    data = run.answers
    vectors = vectors_by_hop(run)
    clouds = [
        figure(
            f"All vectors after hop {hop}" if hop else "All vectors at the start",
            scatter(each / vectors.max(), data.labels.argmax(axis=1), Palette.of_labels(data), "The nodes' vectors"),
            remark=f"Across: “goal”. Up: “vote”. The widest angle between two is {widest_angle(each):.0f}°.",
        )
        for hop, each in enumerate(vectors)
    ]
    return of_runs(
        [run],
        height=350,
        score=Score(whole_runs([run]), ["accuracy"]),
        beside=clouds,
        of_node=partial(message_flow, data, smoothing_matrix(run.setup), vectors),
        usual_node=data.node_ids.index(NODE_ID),
    )


def _answer(_hops: int, _n_crossing: int) -> Solution:
    deep = trial(DEEPEST, CROSSING.default)
    angles = [widest_angle(each) for each in vectors_by_hop(deep)]
    (run,) = whole_runs([deep])
    accuracies = [run.metrics(hop)["accuracy"] for hop in (0, 2, DEEPEST)]
    apart = widest_angle(vectors_by_hop(trial(DEEPEST, 0))[-1])
    explanation = (
        f"Two hops even out the misleading words, and take SGC's accuracy from {accuracies[0]:.0%} to "
        f"{accuracies[1]:.0%}. After {DEEPEST}, every node has heard the whole network. The widest angle has shrunk "
        f"from {angles[0]:.0f}° to {angles[-1]:.0f}°, and the accuracy is {accuracies[2]:.0%}. "
        "This is **oversmoothing**, and a reason why most such networks have only two or three layers.\n\n"
        f"Take away the links between the groups, and the two stay {apart:.0f}° apart."
    )
    return Solution(int(angles[-1] < COLLAPSED), prose(explanation))


LESSON = Lesson(
    key="messages",
    title="Message passing",
    text=prose(
        "A graph neural network passes **vectors** along the links, where wvRN passes labels. Here a node's vector "
        "says whether it uses the words *goal* and *vote*.\n\n"
        "In one **hop**, each node takes a weighted sum of its neighbors' vectors and its own. The nodes that have "
        "reached it so far are its **receptive field**. **SGC** takes some hops, then fits a regression."
    ),
    controls=(Control.of(HOPS, default=2, stops=(1, 2, 3, 4, 6, 10, DEEPEST)), Control(CROSSING)),
    show=_show,
    question=f"Two hops bring each group's vectors together. What do {DEEPEST} hops do?",
    choices=("They set the two groups further apart", "All vectors come to point the same way"),
    answer=_answer,
)
