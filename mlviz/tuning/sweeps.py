"""Measure one method over a grid of one or two parameters."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mlviz.core import progress
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.errors import DataError
from mlviz.core.parallel import imap
from mlviz.core.parameters import Parameter, Setup, Value
from mlviz.evaluation.comparison import SIGNIFICANCE, paired_p_value
from mlviz.evaluation.decisions import DECISION, DECISION_PARAMETERS, THRESHOLD
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.method_choice import as_method
from mlviz.evaluation.metrics import METRICS, Metric
from mlviz.evaluation.results import defined_mean
from mlviz.evaluation.settings import Settings, find_parameter, parameters_of
from mlviz.evaluation.splits import FOLDS, make_splits
from mlviz.methods import running
from mlviz.methods.base import Method
from mlviz.tuning.space import affordable_options

Point: TypeAlias = tuple[Value, ...]
"""One value for each swept parameter."""

Axes: TypeAlias = Mapping[str, Iterable[Value] | Value | None] | Iterable[str]
"""Each swept parameter with its values, or only the parameters' names."""

USUAL_VALUE_COUNT = 11


@dataclass(frozen=True)
class Cell:
    point: Point
    fold: int
    metrics: dict[str, float]


@dataclass(frozen=True)
class Sweep:
    """What to measure."""

    method: Method
    axes: Mapping[str, tuple[Value, ...]]
    settings: Settings
    is_live: bool = False
    """Whether the quick metrics will do."""

    @classmethod
    def plan(cls, data: Dataset, given: Method | str, axes: Axes, settings: Settings) -> "Sweep":
        """Check a request. A parameter without values gets a range that suits the data."""
        require_dataset(data)
        method = as_method(given)
        if not isinstance(axes, Mapping):
            axes = dict.fromkeys([axes] if isinstance(axes, str) else axes)
        wanted = {find_parameter(name, [method]).name: values for name, values in axes.items()}
        if not 1 <= len(wanted) <= 2:
            raise DataError("Sweep one or two parameters.")
        if method.values.keys() & wanted.keys():
            method = method.with_values({name: value for name, value in method.values.items() if name not in wanted})
        settings = replace(settings, methods=(method, *settings.methods))
        if THRESHOLD.name in wanted:
            settings = settings.updated({"decision": "threshold"})
        setup = settings.setup(data, method)
        possible = {each.name: each for name in wanted for each in sweepable(method, setup, beside=name)}
        checked = {}
        for name, values in wanted.items():
            if name not in possible:
                raise DataError(f"{name} has no effect on {method.title} here. Sweep {', '.join(possible)}.")
            listed = () if values is None else [values] if isinstance(values, str | int | float) else values
            wished = {possible[name].check(value) for value in listed}
            checked[name] = tuple(sorted(wished) or usual_values(possible[name], method, setup))
        return cls(method, checked, settings)

    @property
    def points(self) -> list[Point]:
        return list(product(*self.axes.values()))

    def values_at(self, point: Point) -> dict[str, Value]:
        return dict(zip(self.axes, point, strict=True))

    def changes_for(self, values: Mapping[str, Value]) -> dict[str, Value]:
        """What to set, to get the results of a point with these values. θ is swept under its own rule."""
        return {DECISION.name: "threshold", **values} if THRESHOLD.name in values else dict(values)

    def settings_at(self, point: Point) -> Settings:
        return self.settings.updated(self.values_at(point))

    def fold_count(self, data: Dataset) -> int:
        return len(make_splits(self.settings.setup(data)))

    def summary(self, cells: Iterable[Cell]) -> pd.DataFrame:
        """One row for each point that has results: its values, folds, and the metrics' means and deviations."""
        order = {point: index for index, point in enumerate(self.points)}
        # Sorted, so that the sums do not depend on the order in which results came in.
        cells = sorted(cells, key=lambda cell: (order[cell.point], cell.fold))
        rows = pd.DataFrame(
            [self.values_at(cell.point) | cell.metrics for cell in cells], columns=[*self.axes, *METRICS]
        )
        groups = rows.groupby(list(self.axes), sort=False)
        # A journal from a release with fewer metrics lacks some, and a mean over the other folds would mislead.
        has = pd.DataFrame([[name in cell.metrics for name in METRICS] for cell in cells], columns=list(METRICS))
        is_whole = has.groupby([rows[axis] for axis in self.axes], sort=False).all()
        means, deviations = groups.mean().where(is_whole), groups.std(ddof=0).where(is_whole)
        parts = groups.size().rename("folds"), means, deviations.add_suffix("_std")
        return pd.concat(parts, axis=1).reset_index()


def near_best(cells: Iterable[Cell], metric: Metric) -> list[Point]:
    """The best point, and then those that a paired test over the folds cannot tell from it."""
    scores = {(cell.point, cell.fold): metric.merit(cell.metrics[metric.name]) for cell in cells}
    points = sorted({point for point, _ in scores})
    folds = sorted({fold for _, fold in scores})
    by_point = {point: np.array([scores.get((point, fold), np.nan) for fold in folds]) for point in points}
    means = {point: defined_mean(values) for point, values in by_point.items() if not np.isnan(values).all()}
    if not means:
        return []
    best = max(means, key=means.__getitem__)
    gaps = {point: by_point[best] - by_point[point] for point in means if point != best}
    testable = {point: gap for point, gap in gaps.items() if np.count_nonzero(~np.isnan(gap)) > 1}
    return [best, *(point for point, gap in testable.items() if paired_p_value(gap) >= SIGNIFICANCE)]


def sweepable(method: Method, setup: Setup, beside: str | None = None) -> list[Parameter[Any]]:
    """The parameters that can change a method's quality here, its own first.

    With `beside`, the name of another axis, also those that have an effect under only some of its choices.
    """
    candidates = (*method.parameters, *parameters_of(method))
    choices = [
        {each.name: choice} for each in setup.effective(candidates) if each.name == beside for choice in each.choices
    ]
    setups = [setup, *(setup.replacing(**choice) for choice in choices)]
    effective = {found.name: found for each in candidates for other in setups for found in other.effective([each])}
    return [each for each in (effective | {THRESHOLD.name: THRESHOLD}).values() if each is not FOLDS]


def usual_values(parameter: Parameter[Any], method: Method, setup: Setup) -> list[Value]:
    """The slider's values, thinned out where each costs a run."""
    options = affordable_options(parameter, setup)
    if parameter.name in _shared_parameters(method):
        return options
    # Counted off without the present value, so that the others stay the same wherever that is.
    stops = affordable_options(parameter, setup.replacing(**{parameter.name: parameter.default_for(setup)}))
    stride = -(-len(stops) // USUAL_VALUE_COUNT)
    return [value for value in options if value in (*stops[::stride], stops[-1], setup[parameter])]


def _shared_parameters(method: Method) -> set[str]:
    """Those whose values all come out of one run."""
    along_path = [method.path_parameter] if method.path_parameter else []
    return {parameter.name for parameter in (*DECISION_PARAMETERS, *along_path)}


@dataclass(frozen=True)
class Batch:
    """The points that one run yields, on one fold."""

    sweep: Sweep
    points: tuple[Point, ...]
    fold: int


def run_batch(data: Dataset, batch: Batch) -> list[Cell]:
    sweep, method = batch.sweep, batch.sweep.method
    settings = sweep.settings_at(batch.points[0])
    trial = Trial.of(data, method, make_splits(settings.setup(data))[batch.fold], settings)
    trials = {point: replace(trial, setup=trial.setup.replacing(**sweep.values_at(point))) for point in batch.points}

    def cell(point: Point, scores: Any) -> Cell:
        return Cell(point, batch.fold, trials[point].measure(trials[point].decide(scores), sweep.is_live))

    if not (method.path_parameter and method.path_parameter.name in sweep.axes):
        scores = trial.scores()
        return [cell(point, scores) for point in batch.points]
    along = {point: trials[point].setup[method.path_parameter] for point in batch.points}
    stops = sorted(set(along.values()))
    walked = zip(stops, running.scores_along(method, trial.setup, trial.split.test, stops), strict=True)
    return [cell(point, scores) for stop, scores in walked for point in batch.points if along[point] == stop]


Runner: TypeAlias = Callable[[Dataset, Sequence[Batch]], Iterator[list[Cell]]]


def run_locally(data: Dataset, batches: Sequence[Batch]) -> Iterator[list[Cell]]:
    # The first batch runs alone, so that the others find its graph and clustering ready.
    yield from (run_batch(data, batch) for batch in batches[:1])
    yield from imap(lambda batch: run_batch(data, batch), batches[1:])


def run_sweep(
    data: Dataset, sweep: Sweep, finished: Iterable[Cell] = (), runner: Runner = run_locally
) -> Iterator[Cell]:
    """Yield the cells that are not yet `finished`. Fold 1 covers the grid first."""
    shared = _shared_parameters(sweep.method)
    runs: dict[Point, list[Point]] = {}
    for point in sweep.points:
        fixed = tuple(value for name, value in sweep.values_at(point).items() if name not in shared)
        runs.setdefault(fixed, []).append(point)
    done = {(cell.point, cell.fold) for cell in finished}
    batches = [
        Batch(sweep, tuple(points), fold)
        for fold in range(sweep.fold_count(data))
        for points in runs.values()
        if any((point, fold) not in done for point in points)
    ]
    for cells in progress.tracked(runner(data, batches), len(batches), "Sweeping"):
        yield from (cell for cell in cells if (cell.point, cell.fold) not in done)
