"""The two ways to use a sweep: see the whole grid, or let it choose."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from mlviz.core import progress
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup, Value
from mlviz.evaluation.decisions import DECISION
from mlviz.evaluation.experiments import Result, evaluate
from mlviz.evaluation.metrics import Metric, find_metric
from mlviz.evaluation.settings import PARAMETERS, Settings, as_settings
from mlviz.evaluation.splits import SPLIT_PARAMETERS, make_splits
from mlviz.methods.registry import find_method
from mlviz.tuning.dask_runner import run_on_dask
from mlviz.tuning.journal import Journal
from mlviz.tuning.sweeps import Axes, Point, Runner, Sweep, run_locally, run_sweep

INNER_FOLDS = 5


def sweep(
    data: Dataset,
    method: str,
    axes: Axes,
    settings: Settings | Mapping[str, Value] | None = None,
    *,
    scheduler: str | None = None,
    journal: str | Path | None = None,
    **values: Value,
) -> pd.DataFrame:
    """Cross-validate a method at every point of a grid, such as `{"beta": [0.2, 0.8], "max_iter": None}`.

    None stands for a range that suits the data. With `scheduler`, the work runs on that Dask cluster.
    With `journal`, finished cells are saved to that file and not measured again.
    """
    plan = Sweep.plan(data, method, axes, as_settings(settings, values))
    runner: Runner = partial(run_on_dask, scheduler) if scheduler else run_locally
    if journal is None:
        return plan.summary(run_sweep(data, plan, runner=runner))
    saved = Journal(Path(journal), data, plan)
    for cell in run_sweep(data, plan, saved.cells, runner):
        saved.add(cell)
    return plan.summary(saved.cells)


@dataclass(frozen=True)
class Tuned:
    choice: dict[str, Value]
    settings: Settings
    metric: Metric
    chosen: Result
    """The choice on the held-out nodes, which played no part in making it."""
    default: Result
    """The searched parameters at their defaults, on the same nodes."""

    @property
    def gain(self) -> float:
        return self.metric.merit(self.chosen.mean(self.metric.name) - self.default.mean(self.metric.name))


def tune(
    data: Dataset,
    method: str,
    axes: Axes,
    settings: Settings | Mapping[str, Value] | None = None,
    *,
    metric: str = "micro_f1",
    **values: Value,
) -> Tuned:
    """Make one split, choose the best point by cross-validation among its known nodes, then test it."""
    goal, given = find_metric(metric), as_settings(settings, {**values, "folds": 1})
    plan = Sweep.plan(data, method, axes, given)
    if fixed := [parameter.name for parameter in SPLIT_PARAMETERS if parameter.name in plan.axes]:
        raise DataError(f"{fixed[0]} sets the split, so it can be swept but not tuned.")
    if DECISION.name in plan.axes:
        # A rule that peeks would always win, and cannot label unknown nodes.
        rules = tuple(rule for rule in plan.axes[DECISION.name] if rule != "true-count") or (DECISION.default,)
        plan = replace(plan, axes={**plan.axes, DECISION.name: rules})
    (split,) = make_splits(given.setup(data))
    if split.train.sum() < 2:
        raise DataError("At this labeled fraction only one node is known, which is too few to tune on. Raise it.")
    inner = replace(plan, settings=plan.settings.updated({"labeled": 1, "folds": INNER_FOLDS}))
    with progress.part("Searching among the known nodes", 0, 1):
        grid = inner.summary(run_sweep(data.revealing(split.train), inner))
    merits, defaults = grid[goal.name].map(goal.merit), given.without(plan.axes)
    tied = [point for point, merit in zip(plan.points, merits, strict=True) if merit == merits.max()]
    best = min(tied, key=partial(_steps_from, defaults.setup(data, find_method(method)), plan))
    (chosen,) = evaluate(data, method, plan.settings_at(best))
    (default,) = evaluate(data, method, defaults)
    return Tuned(plan.values_at(best), plan.settings_at(best), goal, chosen, default)


def _steps_from(defaults: Setup, plan: Sweep, point: Point) -> int:
    """How far along the grid a point is from the defaults. With few known nodes, many points tie."""
    steps = 0
    for name, value in plan.values_at(point).items():
        default = defaults[PARAMETERS[name]]
        ladder = sorted({*plan.axes[name], default})
        steps += abs(ladder.index(value) - ladder.index(default))
    return steps
