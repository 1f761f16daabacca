"""Draw a small graph and watch the methods respond."""

import streamlit as st

from mlviz.datasets.sketch import LABELS, MOST_NODES
from mlviz.ui.sandbox.drawing import current_sketch, example_buttons, keep_sketch, run_sketch, sandbox_settings
from mlviz.ui.shared.graph_player import offline_download, show_player
from mlviz.ui.shared.lineup import choose_lineup
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.scoreboard import headline
from mlviz.ui.shared.text import page_heading

page_heading("Sandbox", "Pick a tool and edit the graph. The page's address holds it, ready to hand out.")
sketch = current_sketch()
lineup = choose_lineup("sandbox_show", default="SCRN | wvRN")
with st.sidebar:
    example_buttons()
    settings = sandbox_settings(lineup, sketch)
run = run_sketch(sketch, settings, lineup)
show_player("sandbox", run.scene, height=500, on_sketch=keep_sketch, sketch=vars(sketch), mostNodes=MOST_NODES)
if not run.playbacks:
    st.info(f"Add nodes, link them, and give some a label with the tools {', '.join(LABELS)}.")
else:
    details, figures = st.columns([63, 37], gap="medium")
    with details:
        node_panel("sandbox", run.trials, run.scene.palette)
    with figures:
        if len(run.trials[0].split.test):
            headline(run.playbacks, ["micro_f1"])  # Macro-F1 would count an unused label as a failure
        else:
            st.caption("Label a node and hide it to see whether the methods get it right.")
        offline_download(run.scene, "Sandbox")
if len(sketch.nodes) == MOST_NODES:
    st.caption(f"The sandbox is full: it holds {MOST_NODES} nodes.")
