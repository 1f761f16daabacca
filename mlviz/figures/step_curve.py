"""A metric over a run's steps, as SVG. Plotly takes too long to follow a slider or a playing picture."""

from collections.abc import Sequence
from html import escape

import numpy as np

from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.playback import Record
from mlviz.figures.palette import LineStyle, method_styles

WIDTH, HEIGHT = 400, 165
LEFT, RIGHT, TOP, BOTTOM = 42, 392, 8, 130
_DASHES = {"solid": "none", "dash": "7 4", "dashdot": "8 3 2 3", "dot": "2 3", "longdash": "13 4"}


class StepCurve:
    """Of complete records, and those of a baseline as faint `ghosts`. A method without steps is a level line."""

    def __init__(self, records: Sequence[Record], metric: Metric, ghosts: Sequence[Record] = ()) -> None:
        self.metric = metric
        self.titles = [record.method.title for record in records]
        styles = method_styles(record.method.name for record in records)
        self.styles = [styles[record.method.name] for record in records]
        self.curves = [_figures(record, metric) for record in records]
        ghost_curves = [
            (_figures(each, metric), styles[each.method.name]) for each in ghosts if each.method.name in styles
        ]
        all_curves = [*self.curves, *(curve for curve, _ in ghost_curves)]
        self.last = max(max(map(len, all_curves)) - 1, 1)
        self.ticks = _round_ticks(min(map(min, all_curves)), max(map(max, all_curves)))
        self._ghost_key = _key("Baseline", _ghost_stroke(ghost_curves[0][1])) if ghost_curves else ""
        ghost_lines = [self._line(curve, _ghost_stroke(style)) for curve, style in ghost_curves]
        lines = map(self._line, self.curves, map(_stroke, self.styles))
        self._drawing = "".join([self._axes(), *ghost_lines, *lines])

    def at(self, step: int | None) -> str:
        """With a mark at `step`, or with None at the end."""
        step = self.last if step is None else min(step, self.last)
        x = self._x(step)
        dots = "".join(
            f'<circle cx="{x}" cy="{self._y(curve[min(step, len(curve) - 1)])}" r="3.5" fill="{style.color}"/>'
            for curve, style in zip(self.curves, self.styles, strict=True)
        )
        keys = "".join(map(_key, self.titles, map(_stroke, self.styles))) + self._ghost_key
        return (
            f'<div class="step-curve"><div>{keys}</div><svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" '
            f'aria-label="{self.metric.title} at each step, with step {step} marked">'
            f'{self._drawing}<path class="now" d="M{x} {TOP}V{BOTTOM}"/>{dots}</svg></div>'
        )

    def _x(self, step: float) -> str:
        return f"{LEFT + (RIGHT - LEFT) * step / self.last:.1f}"

    def _y(self, value: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1f}"

    def _line(self, curve: list[float], stroke: str) -> str:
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
        return f'{levels}{marks}<text x="{(LEFT + RIGHT) / 2}" y="{HEIGHT - 4}">Step</text>'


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
