"""One method on one split, step by step: metrics over all test nodes, and scores and labels for some."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.cache import cached, cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Setup
from mlviz.evaluation.decisions import Decision
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import SPLIT_PARAMETERS, Split, make_splits
from mlviz.methods import running
from mlviz.methods.base import Method

MOST_DECIDED = 8_000_000  # scores beyond the test nodes'; deciding on more would take as long as a step


def single_trial(data: Dataset, method: Method, settings: Settings) -> Trial:
    """The method on the one split that `folds=1` makes."""
    split, visible = _single_split(settings.setup(data).replacing(folds=1))
    return Trial(method, settings.setup(visible, method), split, data)


@cached_on(*SPLIT_PARAMETERS)
def _single_split(setup: Setup) -> tuple[Split, Dataset]:
    (split,) = make_splits(setup)
    return split, setup.data.revealing(split.train)


def trial_with_known(data: Dataset, method: Method, known: Bools, settings: Settings) -> Trial:
    """The method told about chosen nodes, and tested on the other labeled ones."""
    return Trial.of(data, method, Split(known, np.flatnonzero(data.known & ~known)), settings)


@dataclass(frozen=True)
class Moment:
    """A trial after one step. Nothing is worked out until it is asked for, which must be before the next step."""

    trial: Trial
    number: int
    scores: Floats
    """Nodes × labels, of which the rows of the test nodes and the watched hidden ones hold."""
    decided: Ints
    """The nodes of the decision's rows: the test nodes, and then other hidden ones."""

    @cached_property
    def decision(self) -> Decision:
        trial, rows = self.trial, self.decided
        return trial.decide(
            running.checked(trial.method, trial.setup, rows, self.scores.take(rows, axis=0)), rows, True
        )

    def decided_among(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The places in `nodes` of those that were decided on, and their rows in the decision."""
        row_of = np.full(len(self.scores), -1, np.int32)
        row_of[self.decided] = np.arange(len(self.decided))
        places = np.flatnonzero(row_of[nodes] >= 0)
        return places, row_of[nodes[places]]


def moments(trial: Trial, watched: Ints) -> Iterator[Moment]:
    """A method without steps has just one."""
    method, test, visible = trial.method, trial.split.test, trial.setup.data
    is_other = visible.unknown
    is_other[test] = False
    others = watched[is_other[watched]]
    rows = np.concatenate([test, others])
    decided = rows if len(others) * visible.n_labels <= MOST_DECIDED else test
    if method.has_steps:
        return (Moment(trial, step.number, step.scores, decided) for step in running.steps(method, trial.setup))
    setup, scores = trial.setup.limited_to(method.parameters), np.zeros(visible.labels.shape)
    scores[rows] = _scores(method, setup, rows)
    return iter([Moment(trial, 0, scores, decided)])


_scores = cached(running.scores)


@dataclass
class Record:
    """A method's metrics at those of its steps that were kept."""

    method: Method
    steps: dict[int, dict[str, float]] = field(default_factory=dict)
    """With the share of `unreached` test nodes among the metrics."""
    last: int | None = None
    draws: pd.DataFrame | None = None
    """The final metrics under other draws of known nodes, once those have been run."""
    failure: str = ""
    """Why they could not be run."""

    def add(self, moment: Moment) -> None:
        reached = moment.decision.reached[: len(moment.trial.split.test)]
        unreached = np.count_nonzero(~reached) / max(len(reached), 1)
        metrics = moment.trial.measure(moment.decision, live=True) | {"unreached": unreached}
        self.steps = self.steps | {moment.number: metrics}

    def end(self, moment: Moment) -> None:
        self.last = moment.number

    def number_for(self, step: int | None) -> int | None:
        """The step that stands for `step`, or with None for the end, if it was kept."""
        number = self.last if step is None or (self.last is not None and step > self.last) else step
        return number if number in self.steps else None

    @property
    def is_complete(self) -> bool:
        return self.last is not None and len(self.steps) > self.last


@cached
def score_history(trial: Trial, nodes: Ints) -> Floats:
    """Steps × `nodes` × labels, for a few hidden nodes."""
    return np.stack([moment.scores[nodes] for moment in moments(trial, nodes)])


@cached
def node_decision(trial: Trial, node: int, step: int | None = None) -> tuple[Decision, int]:
    """On one hidden node, after `step` or at the end. With it comes the number of the step that was reached."""
    nodes = np.array([node])
    for moment in moments(trial, nodes):
        if moment.number == step:
            break
    return moment.decision[moment.decided_among(nodes)[1]], moment.number
