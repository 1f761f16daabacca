"""Charts of a dataset's labels."""

import numpy as np
import plotly.graph_objects as go
from scipy import sparse

from mlviz.core.arrays import Ints
from mlviz.core.dataset import Dataset
from mlviz.figures.charts import bars, dot_plot, heat_map
from mlviz.figures.palette import ACCENT, OTHER, LineStyle, Palette
from mlviz.graph.profile import Homophily

MOST_LABELS = 25


def commonest_labels(data: Dataset) -> tuple[Ints, list[str]]:
    labels = data.commonest_labels[:MOST_LABELS]
    return labels, [data.titles[label] for label in labels]


def label_counts(data: Dataset, title: str = "Known nodes", colors_of: Dataset | None = None) -> go.Figure:
    (labels, names), palette = commonest_labels(data), Palette.of_labels(colors_of or data)
    counts = np.rint(data.label_frequencies[labels] * data.known.sum())
    figure = bars(names, counts, title, [palette.color(label) for label in labels])
    figure.update_traces(text=[f"{count:,.0f}" for count in counts], textposition="outside", cliponaxis=False)
    return figure.update_layout(margin_r=40)


def homophily(data: Dataset, found: Homophily) -> go.Figure:
    labels, names = commonest_labels(data)
    dots = {
        "Observed": (found.observed[labels], LineStyle(ACCENT, "solid", "circle")),
        "By chance": (found.chance[labels], LineStyle(OTHER, "solid", "diamond-open")),
    }
    return dot_plot(names, dots, "How often a neighbor shares the label")


def co_occurrence(data: Dataset) -> go.Figure:
    labels, names = commonest_labels(data)
    members = sparse.csr_array(data.labels[:, labels], dtype=float)
    both = (members.T @ members).toarray()
    shares = both / np.maximum(both.diagonal(), 1)[:, None]
    np.fill_diagonal(shares, np.nan)
    highest = np.nan_to_num(shares).max() or 1
    title = "Share of the row's nodes<br>with the column's label"
    figure = heat_map(shares, names, names, title, ".0%", zmin=0, zmax=highest, colorbar_tickformat=".0%")
    return figure.update_yaxes(autorange="reversed").update_layout(height=max(figure.layout.height, 380))
