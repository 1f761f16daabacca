"""Draw a small graph and watch the methods respond."""

import streamlit as st

from mlviz.datasets.sketch import LABELS, MOST_NODES
from mlviz.ui.learn.maker import offer_lesson
from mlviz.ui.learn.own import Subject
from mlviz.ui.live.view import ViewState
from mlviz.ui.sandbox.drawing import current_sketch, example_buttons, keep_sketch, run_sketch, sandbox_settings
from mlviz.ui.shared.graph_player import offline_download, show_player
from mlviz.ui.shared.lineup import choose_lineup
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.scoreboard import show_scoreboard
from mlviz.ui.shared.text import page_heading

page_heading("Sandbox", "Pick a tool and edit the graph. The page's address holds it, ready to hand out.")
sketch = current_sketch()
lineup = choose_lineup("sandbox_show", default="SCRN | wvRN")
with st.sidebar:
    example_buttons()
    settings = sandbox_settings(lineup, sketch)
scene, runs = run_sketch(sketch, settings, lineup)
state = ViewState("sandbox", scene.data)
show_player(state, scene, height=540, on_sketch=keep_sketch, mostNodes=MOST_NODES)
if not runs:
    st.info(f"Add nodes, link them, and give some a label with the tools {', '.join(LABELS)}.")
else:
    details, figures = st.columns([63, 37], gap="medium")
    with details:
        node_panel(state, scene, [run.trial for run in runs])
    with figures:
        if len(runs[0].trial.split.test):
            show_scoreboard(state, scene, runs, ["micro_f1"])  # Macro-F1 would count an unused label as a failure
        else:
            st.caption("Label a node and hide it to see whether the methods get it right.")
        offline_download(state, lambda: scene, "Sandbox")
    offer_lesson(
        Subject(tuple(method.name for method in lineup.drawn), dict(settings.values), sketch=str(sketch)), state
    )
if len(sketch.nodes) == MOST_NODES:
    st.caption(f"The sandbox is full: it holds {MOST_NODES} nodes.")
