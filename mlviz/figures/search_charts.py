"""A search's trials: the best so far as a chart, and all of them as parallel coordinates."""

from collections.abc import Sequence
from math import isnan
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlviz.core.parameters import Parameter, Value
from mlviz.evaluation.metrics import Metric
from mlviz.figures.charts import chart, useful_range
from mlviz.figures.palette import ACCENT
from mlviz.tuning.study import SearchTrial

MOST_TICKS = 4  # on an axis of numbers
CHOICE_SPREAD = 0.07  # of an axis: lines with the same choice stand this far apart, so that each can be followed
MARGIN = 0.08  # of a range, so that no point lies on the frame


def best_so_far(trials: Sequence[SearchTrial], metric: Metric, n_planned: int = 0) -> go.Figure:
    """A dot for each trial, under the line of the best until then. Very poor ones point off the chart from its edge."""
    scores = np.array([trial.score for trial in trials])
    numbers = np.arange(1, len(trials) + 1)
    best = (np.fmax if metric.higher_is_better else np.fmin).accumulate(scores)
    low, high = _score_range(trials, metric)
    drawn = scores.clip(low, high)
    beyond = "triangle-down" if metric.higher_is_better else "triangle-up"
    dots = go.Scatter(
        x=numbers,
        y=drawn,
        customdata=scores,
        name="Trial",
        mode="markers",
        marker={"color": "#9AA0A8", "size": 6, "symbol": np.where(drawn == scores, "circle", beyond)},
        hovertemplate="Trial %{x}: %{customdata:.4f}<extra></extra>",
    )
    line = go.Scatter(
        x=numbers, y=best, name="Best so far", mode="lines", line={"color": ACCENT, "shape": "hv"}, hoverinfo="skip"
    )
    pad = MARGIN * (high - low) or 0.01
    x_axis = {"range": [0, max(n_planned, len(trials)) + 1]}
    return chart([dots, line], "Trial", metric.heading, 240, xaxis=x_axis, yaxis={"range": [low - pad, high + pad]})


def _score_range(trials: Sequence[SearchTrial], metric: Metric) -> tuple[float, float]:
    """It always holds the start."""
    low, high = useful_range(np.array([trial.score for trial in trials]), metric.higher_is_better)
    return min(low, trials[0].score), max(high, trials[0].score)


def parallel_coordinates(
    trials: Sequence[SearchTrial], parameters: Sequence[Parameter[Any]], metric: Metric
) -> dict[str, Any]:
    """An axis for each parameter that was varied, and one for the score, as `Coordinates` in trials.js."""
    scored = {number: trial for number, trial in enumerate(trials, 1) if not isnan(trial.score)}
    columns = [(each, [trial.values.get(each.name) for trial in scored.values()]) for each in parameters]
    axes = [_parameter_axis(parameter, values) for parameter, values in columns if len(set(values)) > 1]
    axes.append(_score_axis([trial.score for trial in scored.values()], _score_range(trials, metric), metric))
    merits = [metric.merit(trial.score) for trial in scored.values()]
    return {"axes": axes, "numbers": list(scored), "ranking": np.argsort(np.negative(merits), kind="stable").tolist()}


def _parameter_axis(parameter: Parameter[Any], values: Sequence[Value | None]) -> dict[str, Any]:
    """The values stand evenly spaced, as on the slider. None is for a trial in which the parameter had no effect."""
    seen = {value for value in values if value is not None}
    ladder = [choice for choice in parameter.choices if choice in seen][::-1] if parameter.choices else sorted(seen)
    spread = CHOICE_SPREAD if parameter.choices else 0
    levels = np.linspace(spread, 1 - spread, len(ladder)).tolist() if len(ladder) > 1 else [0.5]
    heights = dict(zip(ladder, levels, strict=True))
    shifts = np.random.default_rng(0).uniform(-spread, spread, len(values)).tolist()
    n_ticks = len(ladder) if parameter.choices else min(len(ladder), MOST_TICKS)
    ticked = [ladder[round(place)] for place in np.linspace(0, len(ladder) - 1, n_ticks)]
    return {
        "name": parameter.name,
        "title": parameter.short_title,
        "help": parameter.help,
        "ticks": [{"height": heights[value], "text": parameter.text(value)} for value in ticked],
        "heights": [
            None if value is None else heights[value] + shift for value, shift in zip(values, shifts, strict=True)
        ],
        "texts": ["" if value is None else parameter.text(value) for value in values],
    }


def _score_axis(scores: Sequence[float], span: tuple[float, float], metric: Metric) -> dict[str, Any]:
    """The better scores are higher up."""
    worst, best = sorted(span, key=metric.merit)

    def height(score: float) -> float:
        return max(0.0, (score - worst) / (best - worst)) if best != worst else 1.0

    texts = {score: metric.text(score) for score in (worst, (worst + best) / 2, best)}
    if any(metric.merit(score) < metric.merit(worst) for score in scores):
        texts[worst] += " or worse"
    ticks = [{"height": height(score), "text": text} for score, text in texts.items()]
    return {
        "name": metric.name,
        "title": metric.heading,
        "help": f"Among the known nodes. {metric.help}",
        "ticks": ticks,
        "heights": [height(score) for score in scores],
        "texts": [metric.text(score) for score in scores],
    }
