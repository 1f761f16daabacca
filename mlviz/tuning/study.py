"""A search over all of a method's parameters, by cross-validation among the known nodes of one split."""

import time
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from math import inf, isnan, nan
from typing import TYPE_CHECKING

import cachetools

from mlviz.core import progress
from mlviz.core.arrays import Floats
from mlviz.core.cache import key_of
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.errors import DataError
from mlviz.core.parallel import imap
from mlviz.core.parameters import Parameter, Value, called
from mlviz.evaluation.cluster import Cluster
from mlviz.evaluation.decisions import DECISION, THRESHOLD
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.metrics import Metric, Outcome, follows_decisions
from mlviz.evaluation.results import defined_mean
from mlviz.evaluation.settings import Settings, find_parameter, parameters_of
from mlviz.evaluation.splits import Split, make_splits, note_on_marks
from mlviz.methods.base import Method
from mlviz.tuning.space import Space

if TYPE_CHECKING:
    import optuna

TRIALS = Parameter(
    "trials",
    "Trials",
    60,
    "How many combinations of values to try. A larger number goes on from the trials that there are.",
    low=1,
    high=100_000,
    stops=(20, 40, 60, 100, 200, 400),
)
SECONDS = Parameter("seconds", "Seconds", 60.0, "Start no new trial after this time.", low=0.001)
INNER_FOLDS = 5
RANDOM_TRIALS = 16  # before Optuna starts to follow the good ones
AT_ONCE = 4  # the same on any machine or cluster, so that all give the same trials
MOST_REPEATS = 40  # after so many known points in a row, a small space counts as exhausted
KEPT_SCORE_BYTES = 64 * 2**20


@dataclass(frozen=True)
class SearchTrial:
    """One combination of values, and how it did among the known nodes."""

    values: dict[str, Value]
    """Of the searched parameters that had an effect."""
    score: float
    """The metric's mean over the folds, or NaN if the method refused these values."""


@dataclass(frozen=True)
class Budget:
    """A search ends when it has so many trials, or once so many seconds have passed since this was made."""

    trials: int = TRIALS.default
    seconds: float = inf
    started: float = field(default_factory=time.monotonic, compare=False)

    @classmethod
    def of(cls, trials: int | None, seconds: float | None) -> "Budget":
        """Check a request. Time alone sets no limit on the trials."""
        if seconds is None:
            return cls(TRIALS.check(TRIALS.default if trials is None else trials))
        return cls(TRIALS.check(TRIALS.high if trials is None else trials), SECONDS.check(seconds))

    def trials_left(self, n_done: int) -> int:
        return self.trials - n_done

    def share_spent(self, n_done: int) -> float:
        return max(n_done / self.trials, (time.monotonic() - self.started) / self.seconds)


def best_trial(trials: Iterable[SearchTrial], metric: Metric) -> SearchTrial:
    """The earliest of the best, so that a tie keeps the starting point."""
    return max(trials, key=lambda trial: (not isnan(trial.score), metric.merit(trial.score)))


def known_part(data: Dataset, settings: Settings) -> Dataset:
    """The data with only the labels that one split leaves known, which is all that a tuner may see."""
    (split,) = make_splits(settings.setup(data).replacing(folds=1))
    if (split.train & data.known & data.scorable).sum() < 2:
        raise DataError(
            "At this labeled fraction only one node is known, which is too few to tune on. "
            f"Raise it, or label more nodes.{note_on_marks(data)}"
        )
    return data.revealing(split.train)


@dataclass(frozen=True)
class Study:
    """What to search. The same study always gives the same trials, which is how a stopped one resumes."""

    known: Dataset = field(compare=False)
    """It has no held-out label."""
    method: Method
    settings: Settings
    """Where the search starts."""
    metric: Metric
    fixed: frozenset[str]

    @classmethod
    def plan(
        cls, data: Dataset, method: Method, settings: Settings, metric: Metric, fixed: Iterable[str] = ()
    ) -> "Study":
        """Check a request. Values that the method was made with are where the search starts."""
        require_dataset(data)
        names = {find_parameter(name, [method]).name for name in fixed}
        if absent := sorted(name for name in names if not called(name, parameters_of(method))):
            raise DataError(f"{method.title} has no parameter called {absent[0]}, so it cannot be kept fixed.")
        settings = replace(settings, methods=(method, *settings.methods))
        if method.values:
            own = {name: value for name, value in method.values.items() if name != "seed"}
            method = method.with_values({name: value for name, value in method.values.items() if name not in own})
            settings = settings.updated(own)
        return cls(known_part(data, settings), method, settings, metric, frozenset(names))

    @cached_property
    def space(self) -> Space:
        fixed = set(self.fixed)
        if not follows_decisions(self.metric, self.known):
            fixed |= {DECISION.name, THRESHOLD.name}  # the metric could not tell a bad rule from a good one
        return Space.of(self.method, self.settings.setup(self.known, self.method), fixed)

    def values_under(self, settings: Settings) -> dict[str, Value]:
        """Of the searched parameters that have an effect there."""
        return settings.setup(self.known, self.method).pick(self.space.parameters)

    def changes_for(self, values: Mapping[str, Value], settings: Settings) -> dict[str, Value]:
        """What has to be set in `settings`, to get a trial's values."""
        present = self.values_under(settings)
        menus = {name: value for name, value in values.items() if isinstance(value, str) and present.get(name) != value}
        # A menu can change a slider's default, as the scaling does λ's.
        present = self.values_under(settings.updated(menus))
        return menus | {name: value for name, value in values.items() if present.get(name) != value}

    def run(
        self,
        budget: Budget,
        finished: Sequence[SearchTrial] = (),
        cluster: Cluster | None = None,
        sampler: "optuna.samplers.BaseSampler | None" = None,
    ) -> Iterator[SearchTrial]:
        """Yield the trials that follow the `finished` ones, until the budget is spent. The first is the start."""
        earlier = {key_of(trial.values): trial.score for trial in finished}
        scores: dict[Hashable, float] = {}
        folds = _Folds(self, cluster)
        optimizer = self._optimizer(sampler)
        n_repeats = 0
        for round_number in count():
            asked = [optimizer.ask() for _ in range(AT_ONCE if round_number else 1)]
            points = [self.space.suggest(trial) for trial in asked]
            fresh = {key_of(values): values for values in points if key_of(values) not in scores}
            fresh = dict(list(fresh.items())[: budget.trials_left(len(scores))])
            unmeasured = {key: values for key, values in fresh.items() if key not in earlier}
            progress.report(f"Trial {len(scores) + 1:,}, among the known nodes", budget.share_spent(len(scores)))
            with progress.listening(None):  # the folds' own reports would move the bar back and forth
                measured = dict(zip(unmeasured, folds.measure(list(unmeasured.values())), strict=True))
            scores |= {key: measured[key] if key in measured else earlier[key] for key in fresh}
            yield from (SearchTrial(values, measured[key]) for key, values in unmeasured.items())

            n_repeats = 0 if fresh else n_repeats + len(asked)
            if budget.share_spent(len(scores)) >= 1 or n_repeats >= MOST_REPEATS:
                return
            for trial, values in zip(asked, points, strict=True):
                score = scores[key_of(values)]
                optimizer.tell(trial, -inf if isnan(score) else self.metric.merit(score))

    def _optimizer(self, sampler: "optuna.samplers.BaseSampler | None") -> "optuna.Study":
        import optuna  # it takes a moment, which only a search should pay

        if optuna.logging.get_verbosity() == optuna.logging.INFO:
            optuna.logging.set_verbosity(optuna.logging.WARNING)  # or it prints a line for each trial
        seed = int(self.settings.values.get("seed", 0))
        sampler = sampler or optuna.samplers.TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS, multivariate=False)
        optimizer = optuna.create_study(direction="maximize", sampler=sampler)
        optimizer.enqueue_trial(dict(self.space.first_suggestion()))
        return optimizer


_Task = tuple[Method, Split, Settings]


def _scores_on_fold(known: Dataset, task: _Task) -> Floats | DataError:
    """A refusal, as for lack of memory, ends one trial and not the search."""
    method, split, settings = task
    try:
        return Trial.of(known, method, split, settings).scores()
    except DataError as refusal:
        return refusal


class _Folds:
    """Cross-validates points. Those that differ only in how scores become labels share the method's runs."""

    def __init__(self, study: Study, cluster: Cluster | None) -> None:
        self.study = study
        self.cluster = cluster
        self.splits = make_splits(study.settings.setup(study.known).replacing(labeled=1, folds=INNER_FOLDS))
        self.kept: cachetools.LRUCache[Hashable, list[Floats]] = cachetools.LRUCache(
            KEPT_SCORE_BYTES, getsizeof=lambda by_fold: sum(each.nbytes for each in by_fold)
        )

    def measure(self, points: Sequence[Mapping[str, Value]]) -> list[float]:
        """The metric's mean at each point."""
        settings = [self.study.settings.updated(values) for values in points]
        keys = [self._run_key(each) for each in settings]
        runs = {key: self.kept[key] for key in keys if key in self.kept}
        runs |= self._run({key: each for key, each in zip(keys, settings, strict=True) if key not in runs})
        return [self._mean(each, runs[key]) if key in runs else nan for key, each in zip(keys, settings, strict=True)]

    def _run_key(self, settings: Settings) -> Hashable:
        method = self.study.method
        return key_of(settings.setup(self.study.known, method).pick(method.parameters))

    def _run(self, wanted: Mapping[Hashable, Settings]) -> dict[Hashable, list[Floats]]:
        """Each fold's scores, for the settings that the method does not refuse. It must not refuse the start."""
        study = self.study
        # Fold by fold, so that two threads do not both work out the same clustering.
        tasks = [(study.method, split, settings) for split in self.splits for settings in wanted.values()]
        if self.cluster and tasks:
            by_place = dict(self.cluster.run(_scores_on_fold, tasks, [study.method]))
            results = [by_place[place] for place in range(len(tasks))]
        else:
            results = list(imap(lambda task: _scores_on_fold(study.known, task), tasks))
        runs = {}
        for place, key in enumerate(wanted):
            by_fold = results[place :: len(wanted)]
            refusals = [each for each in by_fold if isinstance(each, DataError)]
            if refusals and key == self._run_key(study.settings):
                raise refusals[0]
            if not refusals:
                runs[key] = [each for each in by_fold if not isinstance(each, DataError)]
                with suppress(ValueError):  # too large to keep
                    self.kept[key] = runs[key]
        return runs

    def _mean(self, settings: Settings, by_fold: Sequence[Floats]) -> float:
        study = self.study
        values = []
        for split, scores in zip(self.splits, by_fold, strict=True):
            decision = Trial.of(study.known, study.method, split, settings).decide(scores)
            values.append(study.metric.of(Outcome.of(study.known, split.test, decision)))
        return defined_mean(values)
