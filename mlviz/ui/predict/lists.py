"""The Predict page's lists of nodes, and its downloads."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.evaluation.settings import Settings
from mlviz.figures.result_charts import reliability
from mlviz.methods.base import Method
from mlviz.prediction.cross_check import CrossCheck
from mlviz.prediction.predict import Prediction, next_to_label, predict_with
from mlviz.prediction.prediction_file import prediction_file
from mlviz.ui.shared import controls
from mlviz.ui.shared.node_choice import matching_nodes, search_box
from mlviz.ui.shared.state import remember, remembered_number, session
from mlviz.ui.shared.widgets import download, show_chart

LISTS = PREDICTIONS, NEXT, DOUBTS, RELIABILITY = "Predictions", "Label next", "Doubts", "Reliability"
MOST_ROWS = 5000
SUGGESTIONS = 25


@cached
def cached_prediction(data: Dataset, method: Method, settings: Settings) -> Prediction:
    return predict_with(data, method, settings)


def node_list(data: Dataset, settings: Settings, prediction: Prediction | None, check: CrossCheck | None) -> int | None:
    """Show the chosen list. Return the selected node, or else the list's first."""
    help = "Predictions, nodes worth labeling, known labels that look wrong, or how far scores can be trusted."
    loaded = session().data
    usual = NEXT if not loaded.labels.any() else DOUBTS if loaded.known.all() else PREDICTIONS
    kind = controls.tabs("List", "list", LISTS, help, usual)
    rows = pd.DataFrame()
    if kind == PREDICTIONS and prediction:
        rows = _predictions(prediction)
    elif kind == NEXT and not data.known.all():
        st.caption("The nodes whose labels would teach the most: uncertain ones that inform many others.")
        scores = prediction.scores if prediction else data.labels.astype(float)
        rows = next_to_label(settings.setup(data), scores, SUGGESTIONS)
    elif kind == DOUBTS and check:
        st.caption("Known nodes that, when held out, get another label with a higher score than any of their own.")
        rows = check.doubts()
        rows = rows[[_is_unedited(data, check.data, node) for node in rows.index]] if len(rows) else rows
    elif kind == RELIABILITY and check:
        st.caption("Where the curve follows the diagonal, a score of 0.8 is right 80% of the time.")
        show_chart(reliability(check.reliability()), "reliability")

    if len(rows):
        _selectable(rows, f"list_{LISTS.index(kind)}_{hash(tuple(rows.index))}")
    elif kind != RELIABILITY or not check:
        st.info(
            "No node is unknown. Search for one to correct it."
            if data.known.all() and kind in (PREDICTIONS, NEXT)
            else "Nothing to list."
        )
    # Otherwise the editor would stay on a node that the list no longer shows.
    showing = kind, session().view.get("predict_search")
    if st.session_state.get("predict_showing", showing) != showing:
        remember("predict_node", None)
    st.session_state["predict_showing"] = showing
    selected = remembered_number("predict_node", below=data.n_nodes)
    return int(rows.index[0]) if selected is None and len(rows) else selected


def _is_unedited(data: Dataset, checked: Dataset, node: int) -> bool:
    return data.known[node] and np.array_equal(np.flatnonzero(data.labels[node]), np.flatnonzero(checked.labels[node]))


def _predictions(prediction: Prediction) -> pd.DataFrame:
    data, query = (
        prediction.data,
        search_box("predict_search", "Part of a name. Known nodes are found too, to correct them."),
    )
    nodes = matching_nodes(data, query) if query else prediction.unknown
    if len(nodes) > MOST_ROWS:
        st.caption(f"The first {MOST_ROWS:,} of {len(nodes):,}. Search for others, or download them all.")
    nodes = nodes[:MOST_ROWS]
    rows = prediction.table(nodes).set_axis(nodes)
    rows.insert(rows.columns.get_loc("reached"), "top score", prediction.scores[nodes].max(axis=1))
    if query:
        rows.insert(rows.columns.get_loc("top score"), "known", data.known[nodes])
    return rows


def _selectable(rows: pd.DataFrame, key: str) -> None:
    def on_select() -> None:
        for place, _column in st.session_state[key]["selection"]["cells"]:
            remember("predict_node", int(rows.index[place]))

    shown = rows.drop(columns="node") if "name" in rows else rows
    decimals = {name: st.column_config.NumberColumn(format="%.2f") for name in shown.select_dtypes(float)}
    widths = {name: st.column_config.TextColumn(width=165) for name in ("name", "labels", "given", "suggested")}
    if "node" in shown and shown["node"].str.len().max() > 8:
        widths["node"] = widths["name"]
    st.dataframe(
        shown,
        key=key,
        hide_index=True,
        height=min(420, 35 * len(rows) + 38),
        column_config=decimals | widths,
        on_select=on_select,
        selection_mode="single-cell",
    )
    st.caption("Click a row to see why, and to correct it.")


def exports(prediction: Prediction) -> None:
    for_gephi = "The whole graph with predictions and edge clusters, for Gephi."
    formats = {"CSV": "Each unknown node's labels and scores.", "GraphML": for_gephi, "GEXF": for_gephi}
    with st.container(horizontal=True):
        for title, help in formats.items():
            download(title, partial(prediction_file, prediction, title), f"mlviz-predictions.{title.lower()}", help)
