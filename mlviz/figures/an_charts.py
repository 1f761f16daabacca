"""Charts of adaptive neighborhoods."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from mlviz.core.arrays import Floats
from mlviz.evaluation.decisions import Decision
from mlviz.figures.charts import Series, chart, lines, mark_x, named_axis, safe, shorten
from mlviz.figures.palette import COLORS, OTHER, Palette, line_style
from mlviz.methods.tabular.two_lines import TwoLines

MOST_LINES = 6
MOST_BARS = 8
MOST_SEGMENTS = 15


def score_stack(parts: Floats, neighbor_names: Sequence[str], palette: Palette, decision: Decision) -> go.Figure:
    """Each label's score as a bar with a segment per neighbor. `parts` is neighbors × labels, heaviest first."""
    scores, (is_given,) = parts.sum(axis=0), decision.labels
    count = min(max(MOST_BARS, is_given.sum()), np.count_nonzero(scores))
    labels = np.lexsort((~is_given, -scores))[:count]
    segments = [(f"{rank}", name, part) for rank, (name, part) in enumerate(zip(neighbor_names, parts, strict=True), 1)]
    if len(segments) > MOST_SEGMENTS:
        segments[MOST_SEGMENTS:] = [("rest", "The lighter neighbors", parts[MOST_SEGMENTS:].sum(axis=0))]
    traces = [
        go.Bar(
            x=part[labels],
            y=np.arange(len(labels)),
            orientation="h",
            marker={
                "color": [palette.color(label) for label in labels],
                "line": {"color": "white", "width": 1},
            },
            text=[rank if value > 0.035 else "" for value in part[labels]],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            hovertemplate=f"{safe(name)}: %{{x:.3f}}<extra></extra>",
        )
        for rank, name, part in segments
    ]
    totals = go.Scatter(
        x=scores[labels],
        y=np.arange(len(labels)),
        text=[f" {score:.3f}" for score in scores[labels]],
        mode="text",
        textposition="middle right",
        hoverinfo="skip",
    )
    names = [f"{'✓ ' * bool(is_given[label])}{palette.names[label]}" for label in labels]
    axes = {"xaxis": {"range": [0, 1.16]}, "yaxis": named_axis(names, range=[len(names) - 0.5, -1.1])}
    title = "Score: the weights of the neighbors that have the label"
    figure = chart([*traces, totals], title, "", 290, barmode="stack", showlegend=False, **axes)
    if not (cutoff := decision.cutoff) or not np.isfinite(cutoff.value):
        return figure
    needed = cutoff.value * (scores.sum() if cutoff.on_shares else 1)
    return mark_x(figure, needed, f"cut-off{', as a score' * cutoff.on_shares}: {needed:.3f}")


def weight_paths(lams: Sequence[float], weights: Floats, names: Sequence[str], lam: float) -> go.Figure:
    """`weights` is λ values × neighbors, heaviest first."""
    series = [
        Series(shorten(name), lams, weights[:, index], line_style(index))
        for index, name in enumerate(names[:MOST_LINES])
    ]
    figure = lines(series, "λ", "Weight before scaling", 380, xaxis={"type": "log", "dtick": 1}, hovermode="closest")
    figure.update_traces(marker_size=4)
    if (rest := weights[:, MOST_LINES:]).size:
        # One trace with gaps between the lines, since there can be hundreds.
        x, y = (
            np.tile([*lams, np.nan], rest.shape[1]),
            np.vstack([rest, np.full(rest.shape[1], np.nan)]).T.ravel(),
        )
        figure.add_scatter(x=x, y=y, mode="lines", line={"color": OTHER, "width": 0.7}, name="others", hoverinfo="skip")
    return mark_x(figure, lam, "now") if lam > 0 else figure


def two_lines(example: TwoLines) -> go.Figure:
    points, (x, y) = example.points, example.query
    shares = example.weights / (example.weights.sum() or 1)

    def ties(name: str, neighbors: Sequence[int], **line: object) -> go.Scatter:
        path = [each for neighbor in neighbors for each in (example.query, points[neighbor], (None, None))]
        return go.Scatter(
            x=[p[0] for p in path],
            y=[p[1] for p in path],
            mode="lines",
            name=name,
            line=line,
            hoverinfo="skip",
        )

    def dots(name: str, is_lower: int, color: str, symbol: str) -> go.Scatter:
        own = example.is_lower == is_lower
        return go.Scatter(
            x=points[own, 0],
            y=points[own, 1],
            name=name,
            mode="markers+text",
            text=[f"{share:.2f}" if share else "" for share in shares[own]],
            textposition="bottom center" if is_lower else "top center",
            marker={"color": color, "symbol": symbol, "size": 15},
            hoverinfo="x+y",
        )

    traces = [
        ties("AN, with its weights", np.flatnonzero(shares).tolist(), color=COLORS[3], width=3),
        ties(f"{len(example.nearest)} nearest", example.nearest.tolist(), color=COLORS[2], width=3, dash="dash"),
        dots("Lower line", 1, COLORS[0], "circle"),
        dots("Upper line", 0, COLORS[1], "square"),
        go.Scatter(
            x=[x],
            y=[y],
            name="Query",
            mode="markers",
            marker={"symbol": "star", "size": 22, "color": COLORS[4]},
        ),
    ]
    equal_scales = {"scaleanchor": "x", "range": [4, 7], "tickvals": [5, 6], "zeroline": False}
    return chart(
        traces,
        "x",
        "y",
        360,
        xaxis={"range": [-5.4, 5.4], "zeroline": False, "constrain": "domain"},
        yaxis=equal_scales,
    )
