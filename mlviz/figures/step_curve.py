"""A metric over a run's steps, as SVG. Plotly takes too long to follow a slider or a playing picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.playback import Record
from mlviz.figures.palette import LineStyle, method_styles

WIDTH, HEIGHT = 400, 165
LEFT, RIGHT, TOP, BOTTOM = 42, 392, 8, 130
_DASHES = {"solid": "none", "dash": "7 4", "dashdot": "8 3 2 3", "dot": "2 3", "longdash": "13 4"}


@dataclass(frozen=True)
class Curve:
    name: str
    values: Sequence[float]
    """By step. A single one gives a level line."""
    style: LineStyle


class StepCurve:
    """Some curves, and those of a baseline as faint `ghosts`. The vertical axis covers at least `span`."""

    def __init__(
        self,
        title: str,
        curves: Sequence[Curve],
        ghosts: Sequence[Curve] = (),
        span: Sequence[float] = (),
        unit: str = "Step",
    ) -> None:
        self.title = title
        self.curves = curves
        self.unit = unit
        self.last = max(1, *(len(curve.values) - 1 for curve in (*curves, *ghosts)))
        values = [*span, *(value for curve in (*curves, *ghosts) for value in curve.values)]
        self.ticks = _round_ticks(min(values), max(values))
        self._ghost_key = _key("Baseline", _ghost_stroke(ghosts[0].style)) if ghosts else ""
        ghost_lines = [self._line(ghost.values, _ghost_stroke(ghost.style)) for ghost in ghosts]
        lines = [self._line(curve.values, _stroke(curve.style)) for curve in curves]
        self._drawing = "".join([self._axes(), *ghost_lines, *lines])

    @classmethod
    def of(cls, records: Sequence[Record], metric: Metric, ghosts: Sequence[Record] = ()) -> "StepCurve":
        """Of complete records."""
        styles = method_styles(record.method.name for record in records)

        def curves(some: Sequence[Record]) -> list[Curve]:
            drawn = (each for each in some if each.method.name in styles)
            return [Curve(each.method.title, _figures(each, metric), styles[each.method.name]) for each in drawn]

        return cls(metric.title, curves(records), curves(ghosts))

    def at(self, step: int | None) -> str:
        """With a mark at `step`, or with None at the end."""
        step = self.last if step is None else min(step, self.last)
        x = self._x(step)
        dots = ""
        for curve in self.curves:
            y = self._y(curve.values[min(step, len(curve.values) - 1)])
            dots += f'<circle cx="{x}" cy="{y}" r="3.5" fill="{curve.style.color}"/>'
        keys = "".join(_key(curve.name, _stroke(curve.style)) for curve in self.curves) + self._ghost_key
        return (
            f'<div class="step-curve"><div>{keys}</div><svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" '
            f'aria-label="{self.title} at each step, with step {step} marked">'
            f'{self._drawing}<path class="now" d="M{x} {TOP}V{BOTTOM}"/>{dots}</svg></div>'
        )

    def _x(self, step: float) -> str:
        return f"{LEFT + (RIGHT - LEFT) * step / self.last:.1f}"

    def _y(self, value: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1f}"

    def _line(self, curve: Sequence[float], stroke: str) -> str:
        points = " ".join(
            f"{self._x(step)},{self._y(value)}" for step, value in [*enumerate(curve), (self.last, curve[-1])]
        )
        return f'<polyline points="{points}" fill="none" {stroke}/>'

    def _axes(self) -> str:
        levels = "".join(
            f'<path class="grid" d="M{LEFT} {self._y(tick)}H{RIGHT}"/>'
            f'<text x="{LEFT - 6}" y="{self._y(tick)}" dy="4" text-anchor="end">{tick:g}</text>'
            for tick in self.ticks
        )
        steps = [tick for tick in _round_ticks(0, self.last) if tick <= self.last and not tick % 1]
        marks = "".join(f'<text x="{self._x(step)}" y="{BOTTOM + 15}">{step:g}</text>' for step in steps)
        return f'{levels}{marks}<text x="{(LEFT + RIGHT) / 2}" y="{HEIGHT - 4}">{self.unit}</text>'


def _figures(record: Record, metric: Metric) -> list[float]:
    return [metrics[metric.name] for _, metrics in sorted(record.steps.items())]


def _key(title: str, stroke: str) -> str:
    return f'<span><svg viewBox="0 0 26 8" aria-hidden="true"><path d="M0 4H26" {stroke}/></svg>{escape(title)}</span>'


def _ghost_stroke(style: LineStyle) -> str:
    return f'class="ghost" stroke="{style.color}" stroke-width="6" stroke-opacity="0.25" stroke-linejoin="round"'


def _stroke(style: LineStyle) -> str:
    return f'stroke="{style.color}" stroke-width="2" stroke-dasharray="{_DASHES[style.dash]}"'


def _round_ticks(low: float, high: float) -> list[float]:
    """Two to seven round values that span the range."""
    span = max(high - low, 0.01)
    unit = 10 ** np.floor(np.log10(span / 5))
    stride = unit * next(factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 5)
    first = int(np.floor(low / stride))
    return [round(count * stride, 10) for count in range(first, max(int(np.ceil(high / stride)), first + 1) + 1)]
