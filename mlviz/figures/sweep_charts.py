"""A sweep as a curve or a heat map. Each clickable point carries its place in `Sweep.points`."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import TypeAlias

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlviz.core.parameters import Value
from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.settings import PARAMETERS
from mlviz.figures.charts import Series, heat_map, lines, mark_x, safe, useful_range
from mlviz.figures.palette import ACCENT, LineStyle, method_styles
from mlviz.tuning.sweeps import Point, Sweep

Axes: TypeAlias = Mapping[str, Sequence[Value]]

MARK_SHIFT = 0.36  # of a cell's width, to the left of its figure


def value_axis(values: Sequence[Value]) -> dict[str, object]:
    """Logarithmic where the values span decades."""
    if isinstance(values[0], str):
        return {"type": "category", "categoryarray": list(values)}
    low, high = float(values[0]), float(values[-1])
    return {"type": "log", "dtick": "D2"} if low > 0 and high / low > 150 else {"type": "linear"}


def sweep_figure(
    sweep: Sweep, grid: pd.DataFrame, metric: Metric, current: Point | None, best: Sequence[Point], height: int = 420
) -> go.Figure:
    """`best` is the best point, and then those within noise of it."""
    (style,) = method_styles([sweep.method.name]).values()
    return _figure(sweep.axes, grid, metric, current, best, style, height)


def grid_figure(grid: pd.DataFrame, names: Sequence[str], metric: Metric) -> go.Figure:
    """From a sweep's summary alone, where `names` are the swept columns. Without the folds, only the best is marked."""
    axes = {name: sorted(set(grid[name].tolist())) for name in names}
    ranked = grid.dropna(subset=metric.name).sort_values(metric.name, ascending=not metric.higher_is_better)
    best = list(ranked[list(names)].head(1).itertuples(index=False, name=None))
    return _figure(axes, grid.sort_values(list(names)), metric, None, best, LineStyle(ACCENT, "solid", "circle"), 420)


def _figure(
    axes: Axes,
    grid: pd.DataFrame,
    metric: Metric,
    current: Point | None,
    best: Sequence[Point],
    style: LineStyle,
    height: int,
) -> go.Figure:
    place = {point: index for index, point in enumerate(product(*axes.values()))}
    grid = grid.assign(place=[place[point] for point in grid[list(axes)].itertuples(index=False, name=None)])
    if len(axes) == 1:
        figure = _curve(axes, grid, metric, current, style)
        means = grid.set_index("place")[metric.name]
        spots = [(point[0], means[place[point]]) for point in best]
    else:
        figure = _heat_map(axes, grid, metric, place.get(current or ()))
        n_rows = len(list(axes.values())[1])
        spots = [(place[point] // n_rows - MARK_SHIFT, place[point] % n_rows) for point in best]
    _mark(figure, spots[1:], "Within noise of the best", {"symbol": "circle", "size": 6, "color": "white"})
    _mark(figure, spots[:1], "Best", {"symbol": "diamond", "size": 13, "color": "black"})
    # However far the pointer is from the nearest point, a click goes to it.
    return figure.update_layout(height=height, showlegend=False, hoverdistance=-1)


def _mark(figure: go.Figure, spots: Sequence[tuple[Value, float]], name: str, marker: dict[str, object]) -> None:
    outline = {"color": "white" if marker["color"] == "black" else "black", "width": 1}
    if spots:
        x, y = zip(*spots, strict=True)
        steady = {"marker": {"opacity": 1}}
        figure.add_scatter(
            x=x, y=y, name=name, mode="markers", marker=marker | {"line": outline}, hoverinfo="skip", unselected=steady
        )


def _title(name: str) -> str:
    return PARAMETERS[name].title if name in PARAMETERS else name


def _text(name: str, value: Value) -> str:
    return PARAMETERS[name].text(value) if name in PARAMETERS else str(value)


def _curve(axes: Axes, grid: pd.DataFrame, metric: Metric, current: Point | None, style: LineStyle) -> go.Figure:
    ((name, values),) = axes.items()
    series = Series(metric.title, grid[name], grid[metric.name], style, grid[f"{metric.name}_std"])
    figure = lines([series], _title(name), metric.heading, xaxis=value_axis(values), hovermode="x")
    if isinstance(values[0], str):
        figure.update_xaxes(tickvals=list(values), ticktext=[safe(_text(name, value)) for value in values])
    steady = {"unselected_marker_opacity": 1, "line_dash": "solid", "marker_size": 10}
    figure.update_traces(
        customdata=grid["place"].tolist(), hovertemplate="%{y:.4f}<extra></extra>", selector=1, **steady
    )
    if current is None:
        return figure
    within = isinstance(current[0], str) or float(values[0]) <= current[0] <= float(values[-1])
    return mark_x(figure, current[0], "now") if within else figure


def _heat_map(axes: Axes, grid: pd.DataFrame, metric: Metric, current_place: int | None) -> go.Figure:
    (x_name, x_values), (y_name, y_values) = axes.items()
    places = np.arange(len(x_values) * len(y_values))
    columns, rows = np.divmod(places, len(y_values))
    cells = np.full((len(y_values), len(x_values)), np.nan)
    cells[rows, columns] = grid.set_index("place")[metric.name].reindex(places)
    x_texts = [_text(x_name, value) for value in x_values]
    y_texts = [_text(y_name, value) for value in y_values]
    low, high = useful_range(cells.ravel(), metric.higher_is_better)
    colors = {"reversescale": not metric.higher_is_better} | ({"zmin": low, "zmax": high} if low < high else {})
    figure = heat_map(cells, x_texts, y_texts, metric.heading, ".3f", **colors)
    figure.update_traces(hovertemplate=None, hoverinfo="skip")
    # A heat map's cells cannot be selected, so an unseen marker lies on each.
    figure.add_scatter(
        x=columns,
        y=rows,
        mode="markers",
        marker={"symbol": "square", "size": 1, "color": "rgba(0,0,0,0)"},
        customdata=places.tolist(),
        text=[
            safe(f"{x_texts[x]} and {y_texts[y]}: {cells[y, x]:.4f}").replace(": nan", "")
            for x, y in zip(columns, rows, strict=True)
        ],
        hoverinfo="text",
    )
    if current_place is not None:
        x, y = divmod(current_place, len(y_values))
        figure.add_shape(
            type="rect", x0=x - 0.5, x1=x + 0.5, y0=y - 0.5, y1=y + 0.5, line={"color": "#D55E00", "width": 3}
        )
    return figure.update_layout(
        xaxis={"title_text": _title(x_name), "range": [-0.5, len(x_values) - 0.5]},
        yaxis={"title_text": _title(y_name), "range": [-0.5, len(y_values) - 0.5]},
        hovermode="closest",
    )
