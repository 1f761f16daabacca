"""How the selection's labels go with its links and with each other."""

import streamlit as st

from mlviz.core.wording import counted
from mlviz.explore.selection import Selection
from mlviz.figures import data_charts as charts
from mlviz.graph.profile import homophily
from mlviz.ui.shared.widgets import folded, show_chart


def show_label_charts(selection: Selection) -> None:
    data = selection.table.data
    if selection.table.graph is None or not data.labels.any():
        return
    if not (fold := folded("Homophily and label co-occurrence", "label_charts")):
        return
    data = data.revealing(selection.mask())
    with fold:
        st.caption(
            f"Among the {counted(data.known.sum(), 'known node')}{' of the selection' * bool(selection.filters)}."
        )
        if data.labels.any():
            left, right = st.columns(2, gap="medium")
            with left:
                show_chart(charts.homophily(data, homophily(data, selection.table.graph)), "homophily")
            with right:
                show_chart(charts.co_occurrence(data), "co_occurrence")
