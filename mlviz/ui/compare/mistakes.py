"""How the compared methods go wrong: confusions, curves for one label, and the worst mistakes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mlviz.core.dataset import Dataset
from mlviz.core.display import label_lists
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted
from mlviz.evaluation.diagnosis import Diagnosis
from mlviz.evaluation.results import Result
from mlviz.figures import diagnosis_charts as charts
from mlviz.figures.palette import Palette
from mlviz.graph.links import neighbors
from mlviz.methods import running
from mlviz.methods.base import Method
from mlviz.ui.live.view import remember_node, remembered_node
from mlviz.ui.shared import controls
from mlviz.ui.shared.text import chips, label_cell, name_heading, plain, row, table, tag
from mlviz.ui.shared.widgets import show_chart
from mlviz.ui.shared.worksheet import Worksheet, label_columns, show_explanation

MOST_MISTAKES = 100
MOST_NEIGHBORS = 8
LABELS_WIDTH, LONGEST_LINE = 320, 50  # in pixels, and in letters


def show(data: Dataset, results: Sequence[Result]) -> None:
    diagnoses = {result.method: Diagnosis.of(data, result) for result in results}
    _curves(data, diagnoses)
    st.header("Mistakes", anchor=False)
    titles = {result.method.name: result.method.title for result in results}
    help = "The method whose confusions and mistakes are shown."
    name = controls.choose("Mistakes of", "mistakes_of", list(titles), help, format_func=titles.get, width=260)
    result = results[list(titles).index(name)]
    diagnosis, tested = diagnoses[result.method], sum(len(fold.split.test) for fold in result.folds)
    with st.container(width=640):
        show_chart(charts.confusion_matrix(data, diagnosis), "confusion")
        count = f"{len(diagnosis.nodes):,} of the " * (len(diagnosis.nodes) < tested) + f"{tested:,} tested nodes."
        shared = "" if data.is_single_label else " A missed label is shared among the wrong ones given in its place."
        st.caption(f"The confusion matrix of {count}{shared}")
    if (place := _worst(data, diagnosis)) is not None:
        _opened(data, result, diagnosis, place)


def _curves(data: Dataset, diagnoses: dict[Method, Diagnosis]) -> None:
    st.header("Curves by label", anchor=False)
    labels, help = data.commonest_labels.tolist(), "The label that both curves are for."
    label = controls.choose("Label", "curves_among", labels, help, format_func=data.titles.__getitem__, width=260)
    drawn = {method: each for method, each in diagnoses.items() if each.has_curves(label)}
    if not drawn:
        st.info("A curve needs tested nodes with this label and without it. Choose another.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        prevalence = float(next(iter(drawn.values())).truth[:, label].mean())
        curves = {method: each.precision_recall(label) for method, each in drawn.items()}
        show_chart(charts.precision_recall_curves(curves, prevalence), "precision_recall")
    with right:
        show_chart(charts.roc_curves({method: each.roc(label) for method, each in drawn.items()}), "roc")
    st.caption("Precision–recall and ROC curves of all test nodes together. They rank the scores, and use no rule.")


def _worst(data: Dataset, diagnosis: Diagnosis) -> int | None:
    """List them, and return the place of the one to open."""
    places, margins = diagnosis.worst_mistakes(MOST_MISTAKES)
    if not len(places):
        st.success("No mistakes: every tested node got exactly its labels.")
        return None
    nodes = diagnosis.nodes[places]
    key = f"mistakes_{hash(nodes.tobytes())}"

    def on_select() -> None:
        for place, _column in st.session_state[key]["selection"]["cells"]:
            remember_node("mistake_node", int(nodes[place]), data)

    rows: dict[str, Any] = {
        "Node": [data.names[node] for node in nodes],
        "True": label_lists(data, diagnosis.truth[places]),
        "Predicted": label_lists(data, diagnosis.labels[places], diagnosis.scores[places]),
        "Wrong by": margins,
    }
    wraps = max(map(len, [*rows["True"], *rows["Predicted"]])) > LONGEST_LINE
    row_height = 70 if wraps else 35  # the table wraps its text only in tall rows
    help = "How far its best false label outscores its best true one."
    st.dataframe(
        pd.DataFrame(rows),
        key=key,
        hide_index=True,
        height=min(360, row_height * len(nodes) + 38),
        row_height=row_height,
        column_config={
            **dict.fromkeys(["True", "Predicted"], st.column_config.TextColumn(width=LABELS_WIDTH if wraps else None)),
            "Wrong by": st.column_config.NumberColumn(format="%.2f", help=help, width="small"),
        },
        on_select=on_select,
        selection_mode="single-cell",
    )
    st.caption("The worst mistakes, the most confident first. Click one to open its node below.")
    return int(places[np.argmax(nodes == remembered_node("mistake_node", data))])


def _opened(data: Dataset, result: Result, diagnosis: Diagnosis, place: int) -> None:
    node, palette, method = int(diagnosis.nodes[place]), Palette.of_labels(data), result.method
    truth, predicted = np.flatnonzero(diagnosis.truth[place]), np.flatnonzero(diagnosis.labels[place])
    seen = data.revealing(result.folds[diagnosis.folds[place]].split.train)
    with st.container(border=True, key="mistake"):
        name_heading(data.names[node])
        facts = (
            tag("b", "True: "),
            chips(palette, truth),
            tag("b", f" {method.title} predicts: "),
            chips(palette, predicted),
        )
        st.html(tag("div", *facts))
        left, right = st.columns([3, 2], gap="medium")
        with left:
            if explanation := running.explain(method, Setup(seen, result.settings), node):
                show_explanation(explanation, data.names, palette, truth)
            else:
                st.markdown(f"**{plain(method.title)}** gives no explanation, only its scores.")
                sheet = Worksheet(palette, label_columns(palette, diagnosis.scores[place], truth))
                sheet.add("Score", diagnosis.scores[place], strong=True)
                sheet.show("")
        with right:
            _neighbor_table(data, seen, node, palette)


def _neighbor_table(data: Dataset, seen: Dataset, node: int, palette: Palette) -> None:
    if data.adjacency is None:
        return
    around = neighbors(data.adjacency, node)
    around = around[np.argsort(~seen.known[around], kind="stable")]
    st.markdown(f"**{counted(len(around), 'neighbor')}**, {seen.known[around].sum():,} known in its fold")
    rows = (
        row(
            data.names[each],
            [
                label_cell(palette, data.labels[each]) if data.known[each] else "?",
                "known" if seen.known[each] else "hidden",
            ],
        )
        for each in around[:MOST_NEIGHBORS]
    )
    if len(around):
        table(["Neighbor", "True labels", "In its fold"], rows, "origins")
