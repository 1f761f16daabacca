"""Charts of how a method goes wrong."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from mlviz.core.dataset import Dataset
from mlviz.evaluation.diagnosis import Curve, Diagnosis
from mlviz.figures.charts import chart, heat_map, safe
from mlviz.figures.palette import OTHER, method_styles
from mlviz.methods.base import Method

MOST_CONFUSED_LABELS = 12


def confusion_matrix(data: Dataset, diagnosis: Diagnosis) -> go.Figure:
    """The commonest labels, with the others summed. Each cell's color is its share of the row."""
    order = data.commonest_labels.tolist()
    groups = [(data.titles[label], [label]) for label in order[:MOST_CONFUSED_LABELS]]
    groups += [("(other labels)", order[MOST_CONFUSED_LABELS:]), ("(none)", [data.n_labels])]
    whole = diagnosis.confusion()
    groups = [(name, labels) for name, labels in groups if whole[labels].any() or whole[:, labels].any()]
    counts = np.array([[whole[np.ix_(row, column)].sum() for _, column in groups] for _, row in groups], ndmin=2)
    names = [name for name, _ in groups]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    figure = heat_map(shares, names, names, "Share of the row", ".0%", zmin=0, zmax=1, text=counts)
    figure.update_traces(
        texttemplate="%{text:,.0f}",
        hovertemplate="True × predicted, %{customdata}: %{text:,.0f} (%{z:.0%})<extra></extra>",
    )
    figure.update_layout(height=max(figure.layout.height + 70, 340))
    figure.update_xaxes(title_text="Predicted")
    return figure.update_yaxes(title_text="True", autorange="reversed")


def precision_recall_curves(curves: Mapping[Method, Curve], prevalence: float) -> go.Figure:
    return _curves(curves, "Recall", "Precision", "AP", [prevalence, prevalence], "vh")


def roc_curves(curves: Mapping[Method, Curve]) -> go.Figure:
    return _curves(curves, "False positive rate", "True positive rate", "AUC", [0, 1], "linear")


def _curves(
    curves: Mapping[Method, Curve], x_title: str, y_title: str, area: str, chance: list[float], shape: str
) -> go.Figure:
    styles = method_styles(method.name for method in curves)
    traces = [
        go.Scatter(
            x=curve.x,
            y=curve.y,
            name=f"{safe(method.title)}, {area} {curve.area:.3f}",
            mode="lines",
            line={"color": styles[method.name].color, "dash": styles[method.name].dash, "shape": shape},
            hovertemplate=f"{x_title} %{{x:.2f}}, {y_title.lower()} %{{y:.2f}}",
        )
        for method, curve in curves.items()
    ]
    traces.append(go.Scatter(x=[0, 1], y=chance, name="Chance", mode="lines", line={"color": OTHER, "width": 1}))
    unit = {"range": [-0.02, 1.02]}
    return chart(traces, x_title, y_title, 380, xaxis=unit, yaxis=unit)
