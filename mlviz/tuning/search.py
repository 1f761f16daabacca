"""`mlviz.sweep`, which shows a whole grid, and `mlviz.tune`, which chooses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from mlviz.core import progress
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup, Value
from mlviz.evaluation.cluster import connected
from mlviz.evaluation.decisions import DECISION
from mlviz.evaluation.method_choice import as_method
from mlviz.evaluation.metrics import Metric, find_metric
from mlviz.evaluation.settings import Settings, as_settings, find_parameter
from mlviz.evaluation.splits import SPLIT_PARAMETERS
from mlviz.methods.base import Method
from mlviz.tuning.journal import Journal
from mlviz.tuning.space import may_choose
from mlviz.tuning.study import INNER_FOLDS, Budget, SearchTrial, Study, best_trial, known_part
from mlviz.tuning.sweeps import Axes, Batch, Cell, Point, Runner, Sweep, run_batch, run_locally, run_sweep
from mlviz.tuning.trials import TrialJournal
from mlviz.tuning.tuned import Tuned, held_out_runs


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


def tune(
    data: Dataset,
    method: Any,
    axes: Axes | None = None,
    settings: Settings | Mapping[str, Value] | None = None,
    *,
    metric: str | None = None,
    trials: int | None = None,
    seconds: float | None = None,
    fixed: Iterable[str] = (),
    scheduler: str | None = None,
    journal: str | Path | None = None,
    **values: Value,
) -> Tuned:
    """Make one split, choose the best settings by cross-validation among its known nodes, then test them.

    Args:
        data: A dataset with at least three labeled nodes.
        method: A name or a `Method`.
        axes: By default, Optuna searches all of the method's parameters. One or two parameters with their values, as
            for `mlviz.sweep`, are tried as a whole grid instead. The arguments after `metric` do not apply to that.
        settings: The values to start from, which the choice is measured against.
        metric: What to choose by: Micro-F1 by default, or AUPRC for incomplete lists.
        trials: How many combinations of values to try: 60, unless `seconds` is given.
        seconds: Start no new trial after this time.
        fixed: The names of parameters that keep their values.
        scheduler: The address of a Dask cluster to run on.
        journal: A file that keeps finished trials, so that they are not measured again.
        **values: More settings, as keywords.

    >>> import mlviz
    >>> len(tune(mlviz.load("karate"), "wvrn", labeled=0.5, trials=8).trials)
    8
    >>> list(tune(mlviz.load("karate"), "wvrn", {"beta": None}, labeled=0.5).choice)
    ['beta']
    """
    require_dataset(data)
    chosen = as_method(method)
    given = as_settings(settings, values, [chosen])
    goal = find_metric(metric, data)
    if axes is None:
        study = Study.plan(data, chosen, given, goal, [fixed] if isinstance(fixed, str) else fixed)
        return run_study(data, study, Budget.of(trials, seconds), scheduler, journal)
    if trials or seconds or fixed or scheduler or journal:
        raise DataError("A grid is tried whole and here, so it takes no trials, seconds, fixed, scheduler or journal.")
    return tune_on_grid(data, chosen, axes, given, goal)


def run_study(data: Dataset, study: Study, budget: Budget, scheduler: str | None, journal: str | Path | None) -> Tuned:
    """`tune` over all parameters."""
    saved = None if journal is None else TrialJournal(Path(journal), study)
    tried = saved.trials[: budget.trials] if saved else []
    for trial in trials_of(study, budget, scheduler, list(tried)):
        tried.append(trial)
        if saved:
            saved.add(trial)
    return Tuned.of_study(data, study, tried)


def trials_of(
    study: Study, budget: Budget, scheduler: str | None, finished: Sequence[SearchTrial]
) -> Iterator[SearchTrial]:
    """The trials that follow the `finished` ones, run here or on a Dask cluster."""
    with connected(scheduler, study.known) if scheduler else nullcontext() as cluster:
        yield from study.run(budget, finished, cluster)


def tune_on_grid(data: Dataset, method: Method, axes: Axes, settings: Settings, goal: Metric) -> Tuned:
    """`tune` over one or two parameters, under settings that may be meant for other methods too."""
    plan = Sweep.plan(data, method, axes, settings)
    if fixed := [parameter.name for parameter in SPLIT_PARAMETERS if parameter.name in plan.axes]:
        raise DataError(f"{fixed[0]} sets the split, so it can be swept but not tuned.")
    if DECISION.name in plan.axes:
        # A rule that peeks would always win, and cannot label unknown nodes.
        rules = tuple(rule for rule in plan.axes[DECISION.name] if may_choose(DECISION, rule)) or (DECISION.default,)
        plan = replace(plan, axes={**plan.axes, DECISION.name: rules})
    known = known_part(data, settings)
    inner = replace(plan, settings=plan.settings.updated({"labeled": 1, "folds": INNER_FOLDS}))
    with progress.part("Searching among the known nodes", 0, 1):
        scores = dict(zip(plan.points, inner.summary(run_sweep(known, inner))[goal.name], strict=True))
    nearest_first = sorted(plan.points, key=partial(_steps_from, settings.setup(data, method), plan))
    tried = {point: SearchTrial(plan.values_at(point), scores[point]) for point in plan.points}
    choice = best_trial((tried[point] for point in nearest_first), goal).values
    runs = held_out_runs(data, (method, settings), (plan.method, plan.settings.updated(choice)), goal)
    return Tuned(choice, settings.updated(plan.changes_for(choice)), goal, *runs, tuple(tried.values()))


def _steps_from(had: Setup, plan: Sweep, point: Point) -> int:
    """How far along the grid a point is from the given settings. With few known nodes, many points tie."""
    steps = 0
    for name, value in plan.values_at(point).items():
        start = had[find_parameter(name, [plan.method])]
        ladder = sorted({*plan.axes[name], start})
        steps += abs(ladder.index(value) - ladder.index(start))
    return steps
