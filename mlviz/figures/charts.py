"""The few kinds of Plotly chart that every figure is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlviz.core.arrays import Floats, Matrix
from mlviz.figures.palette import ACCENT, SEQUENTIAL, LineStyle

LONGEST_NAME = 28
FAR = 4  # times the gap between the median and the best
NEAR_SHARE = 0.1  # of the best value: what is this near it is never far


def safe(text: str) -> str:
    """Plotly reads tags and templates in any text, so names are escaped."""
    return escape(text, quote=False).replace("%{", "%&#123;")


def shorten(name: str) -> str:
    """Keep the end too, where long names often differ."""
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 8]}…{name[-7:]}"


def chart(traces: Sequence[Any], x_title: str, y_title: str, height: int = 320, **layout: Any) -> go.Figure:
    return go.Figure(
        traces,
        {
            "template": "none",
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
            "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0, "traceorder": "normal"},
            "dragmode": False,
            **layout,
            "xaxis": {
                "title": {"text": x_title, "standoff": 6},
                "automargin": True,
                **layout.get("xaxis", {}),
            },
            "yaxis": {
                "title": {"text": y_title, "standoff": 6},
                "automargin": True,
                **layout.get("yaxis", {}),
            },
        },
    )


def named_axis(names: Sequence[str], **extra: Any) -> dict[str, Any]:
    """An axis of positions 0, 1, … with names on them. Names that look like numbers or repeat stay apart."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [safe(shorten(name)) for name in names],
        "showgrid": False,
        "zeroline": False,
        **extra,
    }


@dataclass(frozen=True)
class Series:
    name: str
    x: Matrix
    y: Matrix
    style: LineStyle
    spread: Matrix | None = None
    """Half the width of a band around the line."""


def lines(series: Sequence[Series], x_title: str, y_title: str, height: int = 320, **layout: Any) -> go.Figure:
    bands, curves = [], []
    for each in series:
        x, y, style = list(each.x), np.asarray(each.y, float), each.style
        if each.spread is not None:
            edge = np.concatenate([y + np.asarray(each.spread), (y - np.asarray(each.spread))[::-1]])
            band = {
                "fill": "toself",
                "fillcolor": style.color,
                "opacity": 0.16,
                "mode": "none",
                "hoverinfo": "skip",
            }
            bands.append(go.Scatter(x=x + x[::-1], y=edge, showlegend=False, legendgroup=each.name, **band))
        curves.append(
            go.Scatter(
                x=x,
                y=y,
                name=safe(each.name),
                legendgroup=each.name,
                mode="lines+markers",
                line={"color": style.color, "dash": style.dash, "width": 2},
                marker={"symbol": style.marker, "size": 7},
                hovertemplate="%{y:.4f}",
            )
        )
    if all(0 <= value <= 1 for each in series for value in each.y):
        # Plotly would give a level line of shares an axis from −1 or up to 2.
        layout["yaxis"] = {"autorangeoptions": {"clipmin": -0.05, "clipmax": 1.05}, **layout.get("yaxis", {})}
    return chart([*bands, *curves], x_title, y_title, height, **{"hovermode": "x unified", **layout})


def bars(names: Sequence[str], values: Matrix, title: str, colors: Sequence[str] | str = ACCENT) -> go.Figure:
    """Horizontal bars, in the order given."""
    trace = go.Bar(
        x=np.asarray(values, float),
        y=np.arange(len(names)),
        orientation="h",
        marker_color=colors,
        customdata=[safe(name) for name in names],
        hovertemplate="%{customdata}: %{x:,.4~g}<extra></extra>",
    )
    return chart([trace], title, "", rows_height(len(names)), yaxis=named_axis(names, autorange="reversed"))


def dot_plot(names: Sequence[str], dots: Mapping[str, tuple[Floats, LineStyle]], title: str) -> go.Figure:
    """A row for each name, with a dot for each series."""
    traces = [
        go.Scatter(
            x=values,
            y=np.arange(len(names)),
            name=safe(series),
            mode="markers",
            marker={"color": style.color, "symbol": style.marker, "size": 9},
            customdata=[safe(name) for name in names],
            hovertemplate="%{customdata}: %{x:.3f}",
        )
        for series, (values, style) in dots.items()
    ]
    axis = named_axis(names, range=[len(names) - 0.5, -0.5], showgrid=True)
    return chart(traces, title, "", rows_height(len(names)) + 20, yaxis=axis, showlegend=True)


def histogram(values: Matrix, x_title: str, y_title: str, height: int = 280) -> go.Figure:
    """Of whole numbers. Where the tail is long, the bins widen."""
    top = int(np.max(values, initial=0))
    edges = (
        np.arange(top + 2) if top <= 30 else np.append([0, 1, 2], 1 + 2 ** np.arange(1, np.log2(top) + 1)).astype(int)
    )
    names = [str(low) if high == low + 1 else f"{low:,}–{high - 1:,}" for low, high in pairwise(edges)]
    counts = np.bincount(np.digitize(values, edges) - 1, minlength=len(names))
    trace = go.Bar(x=names, y=counts, marker_color=ACCENT, hovertemplate="%{x}: %{y:,}<extra></extra>")
    return chart([trace], x_title, y_title, height, xaxis={"type": "category"})


def heat_map(
    values: Floats, columns: Sequence[str], rows: Sequence[str], title: str, text_format: str, **trace: Any
) -> go.Figure:
    """Rows × columns, with the values written in where they fit."""
    hover = [[f"{safe(row)} × {safe(column)}" for column in columns] for row in rows]
    cells = go.Heatmap(
        z=values,
        customdata=hover,
        colorscale=SEQUENTIAL,
        colorbar={"title": {"text": title, "side": "right"}, "thickness": 12},
        texttemplate=f"%{{z:{text_format}}}" if len(columns) <= 14 else None,
        hovertemplate=f"%{{customdata}}: %{{z:{text_format}}}<extra></extra>",
        hoverongaps=False,
        xgap=1,
        ygap=1,
        **trace,
    )
    return chart([cells], "", "", rows_height(len(rows)) + 90, xaxis=named_axis(columns), yaxis=named_axis(rows))


def useful_range(values: Floats, higher_is_better: bool) -> tuple[float, float]:
    """The lowest and highest value, less those that are far worse than the better half.

    A few ruinous ones would leave all others the same color.

    >>> useful_range(np.array([0.2, 0.76, 0.77, 0.78, 0.79, 0.8]), higher_is_better=True)
    (0.76, 0.8)
    """
    merits = values[~np.isnan(values)] * (1 if higher_is_better else -1)
    if not len(merits):
        return 0.0, 1.0
    best = merits.max()
    reach = max(FAR * (best - np.median(merits)), NEAR_SHARE * abs(best))
    kept = merits[merits >= best - reach] * (1 if higher_is_better else -1)
    return float(kept.min()), float(kept.max())


def rows_height(n_rows: int) -> int:
    return max(150, 70 + 20 * n_rows)


def mark_x(figure: go.Figure, x: Any, text: str) -> go.Figure:
    """A labeled vertical line."""
    is_log = figure.layout.xaxis.type == "log"
    line = {"color": "gray", "dash": "dot", "width": 1.5}
    figure.add_shape(type="line", x0=x, x1=x, y0=0, y1=1, yref="paper", line=line)
    place = np.log10(x) if is_log else x
    return figure.add_annotation(x=place, y=1, yref="paper", text=text, showarrow=False, xanchor="left", yanchor="top")
