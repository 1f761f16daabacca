"""See the data before any method: a map, a chart for each column and a table, which all follow one selection."""

import streamlit as st

from mlviz.explore.table import PREDICTED
from mlviz.ui.explore.actions import show_actions
from mlviz.ui.explore.explorer import mount_explorer
from mlviz.ui.explore.label_charts import show_label_charts
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared.graph_player import offline_download
from mlviz.ui.shared.selection import current_selection
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import page_heading, plain

current = session()
data, state = current.data, ViewState("map", current.data)

page_heading("Explore", f"**{plain(data.name)}**: {data.size_text}.")
selection = current_selection(with_map=True, with_prediction=current.view.get("color") in PREDICTED)
on_screen = mount_explorer(state, selection)
with st.sidebar, st.container(key="selection_actions"):
    show_actions(selection, lambda: on_screen().selection)
show_label_charts(selection)
if selection.table.drawn:
    offline_download(state, lambda: on_screen().scene(), data.name, "map")
if data.credit:
    st.caption(plain(data.credit))
