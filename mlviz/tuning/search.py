"""The two ways to use a sweep: see the whole grid, or let it choose."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from mlviz.core import progress
from mlviz.core.arrays import Floats
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup, Value
from mlviz.core.wording import counted
from mlviz.evaluation.cluster import connected
from mlviz.evaluation.comparison import SIGNIFICANCE, paired_p_value, redrawn, trial_of
from mlviz.evaluation.decisions import DECISION
from mlviz.evaluation.experiments import Result, cross_validate
from mlviz.evaluation.method_choice import as_method
from mlviz.evaluation.metrics import Metric, find_metric
from mlviz.evaluation.settings import Settings, as_settings, find_parameter
from mlviz.evaluation.splits import SPLIT_PARAMETERS, make_splits
from mlviz.methods.base import Method
from mlviz.tuning.journal import Journal
from mlviz.tuning.sweeps import Axes, Batch, Cell, Point, Runner, Sweep, run_batch, run_locally, run_sweep

INNER_FOLDS = 5


def sweep(
    data: Dataset,
    method: Any,
    axes: Axes,
    settings: Settings | Mapping[str, Value] | None = None,
    *,
    scheduler: str | None = None,
    journal: str | Path | None = None,
    **values: Value,
) -> pd.DataFrame:
    """Cross-validate a method at every point of a grid.

    Args:
        data: A dataset with at least two labeled nodes.
        method: A name, a `Method` or a scikit-learn classifier.
        axes: One or two parameters with their values. None stands for a range that suits the data.
        settings: The other parameters' values, as for `mlviz.evaluate`.
        scheduler: The address of a Dask cluster to run on.
        journal: A file that keeps finished cells, so that they are not measured again.
        **values: More settings, as keywords.

    Returns:
        A row for each point, with each metric's mean and deviation.

    >>> import mlviz
    >>> sweep(mlviz.load("karate"), "wvrn", {"beta": [0.2, 0.8], "max_iter": [1, 5]}, folds=2)["beta"].tolist()
    [0.2, 0.2, 0.8, 0.8]
    """
    chosen = as_method(method)
    return run_plan(data, Sweep.plan(data, chosen, axes, as_settings(settings, values, [chosen])), scheduler, journal)


def run_on_dask(address: str, data: Dataset, batches: Sequence[Batch]) -> Iterator[list[Cell]]:
    with connected(address, data) as cluster:
        for _, cells in cluster.run(run_batch, batches, [batch.sweep.method for batch in batches[:1]]):
            yield cells


def run_plan(data: Dataset, plan: Sweep, scheduler: str | None, journal: str | Path | None) -> pd.DataFrame:
    runner: Runner = partial(run_on_dask, scheduler) if scheduler else run_locally
    if journal is None:
        return plan.summary(run_sweep(data, plan, runner=runner))
    saved = Journal(Path(journal), data, plan)
    for cell in run_sweep(data, saved.sweep, saved.cells, runner):
        saved.add(cell)
    return plan.summary(saved.cells)


@dataclass(frozen=True)
class Tuned:
    """What `mlviz.tune` chose, and how it fared."""

    choice: dict[str, Value]
    settings: Settings
    """The given ones, with the choice."""
    metric: Metric
    chosen: Result
    """The choice on the held-out nodes, which played no part in making it."""
    default: Result
    """The settings as they were given, on the same nodes."""
    gains: Floats = field(compare=False, repr=False)
    """The choice's gain under other draws of known nodes, each tested on a part of the held-out ones."""

    @property
    def gain(self) -> float:
        return self.metric.merit(self.chosen.mean(self.metric.name) - self.default.mean(self.metric.name))

    @property
    def is_real(self) -> bool:
        """Whether other draws of known nodes show the gain, or the loss, too."""
        return bool(paired_p_value(self.gains) < SIGNIFICANCE and self.gain * self.gains.mean() > 0)

    @property
    def verdict(self) -> str:
        margin, draws = self.metric.text(abs(self.gain)), f"{counted(len(self.gains), 'other draw')} of known nodes"
        if not float(margin):
            return "The choice scores the same as what you had, on this split."
        side = "better" if self.gain > 0 else "worse"
        if self.is_real:
            again = self.metric.text(abs(self.gains.mean()))
            return f"The choice is {side} than what you had: by {margin} on this split, and by {again} over {draws}."
        return f"The choice scores {margin} {side} on this split, but over {draws} that is within noise."


def tune(
    data: Dataset,
    method: Any,
    axes: Axes,
    settings: Settings | Mapping[str, Value] | None = None,
    *,
    metric: str | None = None,
    **values: Value,
) -> Tuned:
    """Make one split, choose the best point by cross-validation among its known nodes, then test it.

    Args:
        data: A dataset with at least three labeled nodes.
        method: A name or a `Method`.
        axes: One or two parameters with their values, as for `mlviz.sweep`.
        settings: The values to start from, which the choice is measured against.
        metric: What to choose by: Micro-F1 by default, or AUPRC for incomplete lists.
        **values: More settings, as keywords.

    >>> import mlviz
    >>> list(tune(mlviz.load("karate"), "wvrn", {"beta": None}, labeled=0.5).choice)
    ['beta']
    """
    chosen = as_method(method)
    return tune_with(data, chosen, axes, as_settings(settings, values, [chosen]), find_metric(metric, data))


def tune_with(data: Dataset, method: Method, axes: Axes, settings: Settings, goal: Metric) -> Tuned:
    """`tune`, under settings that are meant for other methods too."""
    given = settings.updated({"folds": 1})
    plan = Sweep.plan(data, method, axes, given)
    if fixed := [parameter.name for parameter in SPLIT_PARAMETERS if parameter.name in plan.axes]:
        raise DataError(f"{fixed[0]} sets the split, so it can be swept but not tuned.")
    if DECISION.name in plan.axes:
        # A rule that peeks would always win, and cannot label unknown nodes.
        rules = tuple(rule for rule in plan.axes[DECISION.name] if rule != "true-count") or (DECISION.default,)
        plan = replace(plan, axes={**plan.axes, DECISION.name: rules})
    (split,) = make_splits(given.setup(data))
    if (split.train & data.known).sum() < 2:
        raise DataError("At this labeled fraction only one node is known, which is too few to tune on. Raise it.")
    inner = replace(plan, settings=plan.settings.updated({"labeled": 1, "folds": INNER_FOLDS}))
    with progress.part("Searching among the known nodes", 0, 1):
        grid = inner.summary(run_sweep(data.for_training(split.train), inner))
    merits = grid[goal.name].map(goal.merit)
    tied = [point for point, merit in zip(plan.points, merits, strict=True) if merit == merits.max()]
    best = min(tied, key=partial(_steps_from, given.setup(data, method), plan))
    choice = plan.values_at(best)
    chosen, had = cross_validate(data, plan.method, plan.settings_at(best)), cross_validate(data, method, given)
    after, before = (redrawn(trial_of(each), hidden_only=True)[goal.name].map(goal.merit) for each in (chosen, had))
    gains = (after - before).dropna().to_numpy()  # AUPRC is not defined where a draw tests no member
    return Tuned(choice, settings.updated(plan.changes_for(choice)), goal, chosen, had, gains)


def _steps_from(had: Setup, plan: Sweep, point: Point) -> int:
    """How far along the grid a point is from the given settings. With few known nodes, many points tie."""
    steps = 0
    for name, value in plan.values_at(point).items():
        start = had[find_parameter(name, [plan.method])]
        ladder = sorted({*plan.axes[name], start})
        steps += abs(ladder.index(value) - ladder.index(start))
    return steps
