"""Charts of how well methods do."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlviz.core.dataset import Dataset
from mlviz.evaluation.comparison import f1_by_label
from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.results import Result
from mlviz.evaluation.splits import Split
from mlviz.figures.charts import Series, chart, dot_plot, lines, safe
from mlviz.figures.data_charts import commonest_labels
from mlviz.figures.palette import ACCENT, COLORS, OTHER, LineStyle, method_styles


def _styles(results: Sequence[Result]) -> dict[str, LineStyle]:
    return method_styles(result.method.name for result in results)


def by_labeled_fraction(results: Sequence[Result], metric: Metric) -> go.Figure:
    series = []
    styles = _styles(results)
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
                styles[name],
                spreads,
            )
        )
    fractions = sorted({float(result.settings["labeled"]) for result in results})
    return lines(series, "Labeled fraction", metric.heading, xaxis={"tickformat": ".0%", "tickvals": fractions})


def means(results: Sequence[Result], metric: Metric) -> go.Figure:
    trace = go.Bar(
        x=[safe(result.method.title) for result in results],
        y=[result.mean(metric.name) for result in results],
        error_y={"array": [result.std(metric.name) for result in results], "color": "gray"},
        marker_color=[_styles(results)[result.method.name].color for result in results],
        hovertemplate="%{x}: %{y:.4f}<extra></extra>",
    )
    return chart([trace], "", metric.heading, xaxis={"type": "category"})


def per_label(data: Dataset, results: Sequence[Result]) -> go.Figure:
    labels, names = commonest_labels(data)
    dots = {
        result.method.title: (f1_by_label(result)[labels], _styles(results)[result.method.name]) for result in results
    }
    return dot_plot(names, dots, "F1, commonest labels first")


def by_group(results: Sequence[Result], breakdown: Callable[[Result], pd.DataFrame], x_title: str) -> go.Figure:
    series = [
        Series(result.method.title, table["group"], table["micro_f1"], _styles(results)[result.method.name])
        for result, table in zip(results, map(breakdown, results), strict=True)
    ]
    return lines(series, x_title, "Micro-F1 ↑", 280, xaxis={"type": "category"})


def reliability(table: pd.DataFrame) -> go.Figure:
    ideal = Series("Perfectly calibrated", [0, 1], [0, 1], LineStyle(OTHER, "dot", "line-ew"))
    measured = Series("Held-out labels", table["score"], table["true"], LineStyle(ACCENT, "solid", "circle"))
    figure = lines([ideal, measured], "Score given", "Share that were true", hovermode="closest")
    hover = "Scores near %{x:.2f}: %{y:.2f} true, of %{customdata:,}<extra></extra>"
    return figure.update_traces(customdata=table["pairs"], hovertemplate=hover, selector=1)


def fold_diagram(splits: Sequence[Split], n_nodes: int = 40) -> go.Figure:
    """What each fold does with a few nodes, which are sorted by the fold that tests them."""
    nodes = np.concatenate([split.test[: n_nodes // len(splits)] for split in splits])
    tested = np.array([np.isin(nodes, split.test) for split in splits])
    known = np.array([split.train[nodes] for split in splits])
    roles = {
        "Known": (known, {"symbol": "square", "size": 9, "color": COLORS[1]}),
        "Tested": (tested, {"symbol": "circle", "size": 9, "color": ACCENT}),
        "Hidden": (~known & ~tested, {"symbol": "circle-open", "size": 5, "color": OTHER}),
    }
    traces = [
        go.Scatter(
            x=mask.nonzero()[0] + 1,
            y=mask.nonzero()[1],
            name=name,
            mode="markers",
            marker=marker,
            hoverinfo="name",
        )
        for name, (mask, marker) in roles.items()
    ]
    plain_axis = {"showgrid": False, "zeroline": False}
    return chart(
        traces,
        "Fold",
        "Nodes",
        460,
        xaxis={"dtick": 1, **plain_axis},
        yaxis={"showticklabels": False, "autorange": "reversed", **plain_axis},
    )
