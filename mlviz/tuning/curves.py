"""Where each control leads: a method's metrics along one parameter, on one split, with the others as they are."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from math import isnan
from threading import Lock
from typing import Any

import cachetools

from mlviz.core.cache import key_of
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Parameter, Value, called
from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.settings import Settings, parameters_of
from mlviz.methods.base import Method
from mlviz.tuning.space import may_choose
from mlviz.tuning.sweeps import Batch, Cell, Sweep, run_batch, run_sweep, usual_values

MOST_KEPT = 400  # curves


@dataclass(frozen=True)
class Curve:
    """One metric along one parameter."""

    parameter: Parameter[Any]
    metric: Metric
    figures: dict[Value, float]
    """By the parameter's value, in its control's order."""
    present: Value

    @property
    def now(self) -> float:
        return self.figures[self.present]

    def gain_at(self, value: Value) -> float:
        """Over the present value. More is better, whatever the metric."""
        return self.metric.merit(self.figures[value] - self.now)

    @property
    def best(self) -> Value | None:
        """Of the values that it is fair to choose, if there are any. A tie, as shown, goes to the present one."""
        fair = [value for value in self.figures if may_choose(self.parameter, value)]

        def shown_merit(value: Value) -> float:
            return self.metric.merit(round(self.figures[value], self.metric.decimals))

        return max(fair, key=lambda value: (shown_merit(value), value == self.present), default=None)

    @property
    def best_gain(self) -> float:
        return 0.0 if self.best is None else self.gain_at(self.best)


class Curves:
    """The curves of one dataset. It keeps each measured point, so a curve outlives the moves of its own control.

    The shared cache would not do: one screen's points would push all else out of it.
    """

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self._cells: cachetools.LRUCache[Hashable, dict[Value, Cell]] = cachetools.LRUCache(MOST_KEPT)
        self._lock = Lock()

    def measure(self, method: Method, settings: Settings, parameter: Parameter[Any]) -> Iterator[None]:
        """Measure the points that are missing. Yields after each."""
        cells = self._cells_of(method, settings, parameter)
        values = tuple(usual_values(parameter, method, settings.setup(self.data, method)))
        sweep = Sweep(method, {parameter.name: values}, settings.updated({"folds": 1}), is_live=True)
        for cell in run_sweep(self.data, sweep, list(cells.values()), _one_by_one):
            cells[cell.point[0]] = cell
            yield

    def curve(self, method: Method, settings: Settings, parameter: Parameter[Any], metric: Metric) -> Curve | None:
        """None until all its points have been measured, or where the metric is not defined."""
        cells = self._cells_of(method, settings, parameter)
        if not cells:
            return None
        setup = settings.setup(self.data, method)
        values = usual_values(parameter, method, setup)
        if any(value not in cells or isnan(cells[value].metrics[metric.name]) for value in values):
            return None
        figures = {value: cells[value].metrics[metric.name] for value in values}
        return Curve(parameter, metric, figures, setup[parameter])

    def _cells_of(self, method: Method, settings: Settings, parameter: Parameter[Any]) -> dict[Value, Cell]:
        given = settings.without([parameter.name, "folds"]).setup(self.data, method).values
        others = {name: value for name, value in given.items() if called(name, parameters_of(method))}
        with self._lock:
            return self._cells.setdefault(key_of((method, parameter.name, others)), {})


def _one_by_one(data: Dataset, batches: Sequence[Batch]) -> Iterator[list[Cell]]:
    """Nobody has asked for the curves, so they leave the other cores to the sliders."""
    return (run_batch(data, batch) for batch in batches)
