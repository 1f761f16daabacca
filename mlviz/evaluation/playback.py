"""One method on one split, step by step: metrics over all test nodes, and history for a few."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.parallel import imap
from mlviz.evaluation.decisions import Decision, rule_text
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.noise import Parts
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import Split, make_splits
from mlviz.methods import running
from mlviz.methods.base import Method


@dataclass(frozen=True)
class Playback:
    """A method without steps has just one."""

    method: Method
    rule: str
    metrics: list[dict[str, float]]
    unreached: float
    known: Bools
    """Which of the watched nodes the method was told about."""
    scores: Floats
    """Steps × watched nodes × labels."""
    labels: Bools
    parts: Parts
    """Of the last step."""

    @property
    def peeks(self) -> bool:
        return self.rule.startswith("true-count")


def single_trial(data: Dataset, method: Method, settings: Settings) -> Trial:
    """The method on the one split that `folds=1` makes."""
    (split,) = make_splits(settings.setup(data).replacing(folds=1))
    return Trial.of(data, method, split, settings)


def trial_with_known(data: Dataset, method: Method, known: Bools, settings: Settings) -> Trial:
    """The method told about chosen nodes, and tested on the other labeled ones."""
    return Trial.of(data, method, Split(known, np.flatnonzero(data.known & ~known)), settings)


@cached
def play(trial: Trial, watched: Ints) -> Playback:
    visible, test = trial.setup.data, trial.split.test
    known = visible.known[watched]
    others = np.setdiff1d(watched[~known], test, assume_unique=True)
    rows = np.concatenate([test, others])
    by_node = np.argsort(rows)
    places = by_node[np.searchsorted(rows, watched[~known], sorter=by_node)]

    def look_at(scores: Floats) -> tuple[dict[str, float], Floats, Bools, Decision]:
        history, labels = visible.labels[watched].astype(np.float32), visible.labels[watched]
        history[~known] = scores[places]
        decision = trial.decide(scores, rows, overwrite=True)
        labels[~known] = decision.labels[places]
        return trial.measure(decision, live=True), history, labels, decision

    steps = []
    for *step, decision in imap(look_at, _scores_by_step(trial, rows)):
        steps.append(step)
        last = decision
    metrics, history, labels = zip(*steps, strict=True)
    unreached = np.count_nonzero(~last.reached[: len(test)]) / max(len(test), 1)
    rule, parts = rule_text(trial.setup), trial.measure_parts(last, live=True)
    return Playback(trial.method, rule, list(metrics), unreached, known, np.stack(history), np.stack(labels), parts)


def _scores_by_step(trial: Trial, rows: Ints) -> Iterator[Floats]:
    """Each array is the caller's own."""
    method, setup = trial.method, trial.setup.limited_to(trial.method.parameters)
    if method.has_steps:
        taken = running.steps(method, setup)
        return (running.checked(method, setup, rows, step.scores.take(rows, axis=0)) for step in taken)
    return iter([_scores(method, setup, rows).copy()])


_scores = cached(running.scores)
