"""Charts of how well methods do."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlviz.dataset import Dataset
from mlviz.evaluation.comparison import f1_by_label
from mlviz.evaluation.experiments import Result
from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.playback import Playback
from mlviz.figures.charts import Series, chart, lines, named_axis, rows_height, safe
from mlviz.figures.palette import ACCENT, OTHER, LineStyle, method_style

MOST_LABELS = 30


def by_iteration(playbacks: Sequence[Playback], metric: Metric, height: int = 260) -> go.Figure:
    """A method without steps is a level line."""
    last = max(max(len(playback.metrics) for playback in playbacks) - 1, 1)
    series = []
    for playback in playbacks:
        values = [metrics[metric.name] for metrics in playback.metrics]
        x, y = (range(len(values)), values) if len(values) > 1 else ([0, last], values * 2)
        series.append(Series(playback.method.title, x, y, method_style(playback.method.name)))
    return lines(series, "Iteration", metric.heading, height)


def by_labeled_fraction(results: Sequence[Result], metric: Metric) -> go.Figure:
    series = []
    for name in dict.fromkeys(result.method.name for result in results):
        own = sorted(
            (each for each in results if each.method.name == name),
            key=lambda each: float(each.settings["labeled"]),
        )
        means, spreads = [each.mean(metric.name) for each in own], [each.std(metric.name) for each in own]
        series.append(
            Series(
                own[0].method.title,
                [each.settings["labeled"] for each in own],
                means,
                method_style(name),
                spreads,
            )
        )
    fractions = sorted({float(result.settings["labeled"]) for result in results})
    return lines(
        series, "Labeled fraction", metric.heading, xaxis={"tickformat": ".0%", "tickvals": fractions}
    )


def means(results: Sequence[Result], metric: Metric) -> go.Figure:
    trace = go.Bar(
        x=[result.method.title for result in results],
        y=[result.mean(metric.name) for result in results],
        error_y={"array": [result.std(metric.name) for result in results], "color": "gray"},
        marker_color=[method_style(result.method.name).color for result in results],
        hovertemplate="%{x}: %{y:.4f}<extra></extra>",
    )
    return chart([trace], "", metric.heading)


def per_label(data: Dataset, results: Sequence[Result]) -> go.Figure:
    labels = np.argsort(-data.label_frequencies, kind="stable")[:MOST_LABELS]
    names = [data.label_names[label] for label in labels]
    traces = [
        go.Scatter(
            x=f1_by_label(result)[labels],
            y=np.arange(len(labels)),
            name=result.method.title,
            mode="markers",
            marker={
                "color": (style := method_style(result.method.name)).color,
                "symbol": style.marker,
                "size": 9,
            },
            customdata=[safe(name) for name in names],
            hovertemplate="%{customdata}: %{x:.3f}",
        )
        for result in results
    ]
    axis = named_axis(names, range=[len(names) - 0.5, -0.5], showgrid=True)
    return chart(traces, "F1, commonest labels first", "", rows_height(len(names)) + 30, yaxis=axis)


def by_group(
    results: Sequence[Result], breakdown: Callable[[Result], pd.DataFrame], x_title: str
) -> go.Figure:
    series = [
        Series(result.method.title, table["group"], table["micro_f1"], method_style(result.method.name))
        for result, table in zip(results, map(breakdown, results), strict=True)
    ]
    return lines(series, x_title, "Micro-F1 ↑", 280, xaxis={"type": "category"})


def reliability(table: pd.DataFrame) -> go.Figure:
    ideal = Series("Perfectly calibrated", [0, 1], [0, 1], LineStyle(OTHER, "dot", "line-ew"))
    measured = Series("Held-out labels", table["score"], table["true"], LineStyle(ACCENT, "solid", "circle"))
    figure = lines([ideal, measured], "Score given", "Share that were true", hovermode="closest")
    hover = "Scores near %{x:.2f}: %{y:.2f} true, of %{customdata:,}<extra></extra>"
    return figure.update_traces(customdata=table["pairs"], hovertemplate=hover, selector=1)
