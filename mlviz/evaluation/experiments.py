"""Run methods on the same splits and collect their metrics."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.parameters import Setup, Value
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import DECISION, Decision, decide, rule_text
from mlviz.evaluation.metrics import METRICS, Tally, find_metric, measure, tallies
from mlviz.evaluation.settings import Settings, as_settings, parameters_of
from mlviz.evaluation.splits import Split, make_splits
from mlviz.methods.base import Method
from mlviz.methods.registry import find_methods


@dataclass(frozen=True)
class Trial:
    """One method on one split. It keeps the held-out labels away from the method."""

    method: Method
    setup: Setup
    """Holds the training labels only."""
    split: Split
    answers: Dataset

    @classmethod
    def of(cls, data: Dataset, method: Method, split: Split, settings: Settings) -> "Trial":
        return cls(method, settings.setup(data.revealing(split.train), method), split, data)

    def decide(self, scores: Floats, rows: Ints | None = None, overwrite: bool = False) -> Decision:
        """Label the test nodes, or `rows`, which starts with them and goes on to other hidden nodes."""
        rows = self.split.test if rows is None else rows
        peeks = self.setup[DECISION] == "true-count"
        return decide(
            scores,
            self.setup,
            probabilities=self.method.gives_probabilities,
            true_counts=np.where(self.answers.known[rows], self.answers.labels[rows].sum(axis=1), 1) if peeks else None,
            n_counted=len(self.split.test),
            overwrite=overwrite,
        )

    def measure(self, decision: Decision) -> dict[str, float]:
        return measure(self.answers.labels.take(self.split.test, axis=0), decision[: len(self.split.test)])


@dataclass(frozen=True)
class FoldResult:
    split: Split
    metrics: dict[str, float]
    by_label: Tally
    by_node: Tally
    unreached: float
    seconds: float


@dataclass(frozen=True)
class Result:
    """A method's results on the folds that have finished."""

    method: Method
    settings: dict[str, Value]
    """Every value that had an effect, defaults included."""
    rule: str
    folds: tuple[FoldResult, ...]

    def __repr__(self) -> str:
        score = f"Micro-F1 {self.mean('micro_f1'):.3f} over {counted(len(self.folds), 'fold')}"
        return f"<Result {self.method.name}: {score}, {self.rule} rule>"

    def values(self, metric: str) -> Floats:
        return np.array([fold.metrics[find_metric(metric).name] for fold in self.folds])

    def mean(self, metric: str) -> float:
        return float(self.values(metric).mean())

    def std(self, metric: str) -> float:
        return float(self.values(metric).std())

    @property
    def unreached(self) -> float:
        return float(np.mean([fold.unreached for fold in self.folds]))

    @property
    def seconds(self) -> float:
        """The median over folds, which leaves out set-up that the first fold does for all."""
        return float(np.median([fold.seconds for fold in self.folds]))

    def as_json(self) -> dict[str, Any]:
        return {
            "method": self.method.name,
            "metrics": {name: {"mean": self.mean(name), "std": self.std(name)} for name in METRICS},
            "decision": self.rule,
            "folds": len(self.folds),
            "unreached": self.unreached,
            "settings": self.settings,
        }


def run_fold(trial: Trial) -> FoldResult:
    start = time.perf_counter()
    scores = trial.method.scores(trial.setup, trial.split.test)
    seconds = time.perf_counter() - start
    decision = trial.decide(scores)
    by_label, by_node = tallies(trial.answers.labels[trial.split.test], decision.labels)
    return FoldResult(trial.split, trial.measure(decision), by_label, by_node, 1 - decision.reached.mean(), seconds)


def run_folds(
    data: Dataset, methods: Sequence[Method], settings: Settings, earlier: Iterable[Result] = ()
) -> Iterator[Result]:
    """Take all methods through each fold in turn, and yield a method's result so far after each.

    Given the results of an `earlier`, unfinished call, this goes on from there.
    """
    splits = make_splits(settings.setup(data))
    finished = {result.method.name: result.folds for result in earlier}
    runs = list(product(range(len(splits)), methods))
    for done, (fold, method) in enumerate(runs):
        folds = finished.get(method.name, ())
        if fold < len(folds):
            continue
        with progress.part(f"{method.title}, fold {fold + 1} of {len(splits)}", done, len(runs)):
            trial = Trial.of(data, method, splits[fold], settings)
            finished[method.name] = (*folds, run_fold(trial))
        yield Result(method, trial.setup.pick(parameters_of(method)), rule_text(trial.setup), finished[method.name])


def latest(results: Iterable[Result]) -> list[Result]:
    """Of what `run_folds` yields, the last result of each method at each labeled fraction."""
    return list({(result.method.name, result.settings["labeled"]): result for result in results}.values())


def evaluate(
    data: Dataset,
    methods: str | Iterable[str] = "scrn,wvrn,an",
    settings: Settings | Mapping[str, Value] | None = None,
    **values: Value,
) -> list[Result]:
    """Cross-validate methods on the same splits. Settings are keywords, as in `labeled=0.2, beta=0.3`.

    Those for one method go in `settings`, as in `{"wvrn.beta": 1}`.
    """
    require_dataset(data)
    return latest(run_folds(data, find_methods(methods), as_settings(settings, values)))
