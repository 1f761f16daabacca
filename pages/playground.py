"""Watch SCRN, wvRN and AN label the network, and move their parameters."""

import streamlit as st

from mlviz.core.parameters import SEED
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import DECISION, DECISION_PARAMETERS, THRESHOLD
from mlviz.evaluation.playback import play, single_trial
from mlviz.evaluation.splits import LABELED
from mlviz.figures.graph_scenes import playback_scene
from mlviz.figures.result_charts import by_iteration
from mlviz.graph.edge_clustering import N_CLUSTERS
from mlviz.graph.link_similarity import LINK_SIMILARITY
from mlviz.methods.registry import find_methods
from mlviz.methods.relational.class_propagation import FEATURE_SIMILARITY
from mlviz.methods.relational.relaxation import ALPHA, BETA, MAX_ITER
from mlviz.methods.tabular.an import LAM
from mlviz.ui.shared import controls
from mlviz.ui.shared.graph_player import offline_download, show_player
from mlviz.ui.shared.node_choice import sample_controls, sampled_subgraph
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.recipes import evaluation_recipe
from mlviz.ui.shared.scoreboard import scoreboard
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import page_heading, plain
from mlviz.ui.shared.widgets import show_chart, show_recipe

NAMES = ["scrn", "wvrn", "an", "prior"]
MAIN = LABELED, MAX_ITER, BETA, ALPHA, LAM, N_CLUSTERS, SEED
MENUS = LINK_SIMILARITY, FEATURE_SIMILARITY, DECISION, THRESHOLD

current, methods = session(), find_methods(NAMES)
data = current.data
with st.sidebar:
    controls.settings(*MAIN, *MENUS)
    controls.more_settings(methods, DECISION_PARAMETERS, shown=MAIN + MENUS)

page_heading("Playground", f"**{plain(data.name)}**: {data.size_text}. Squares are known; watch their labels spread.")
picture, figures = st.columns([63, 37], gap="medium")
with picture.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom", gap=None):
    shown = controls.choose_views("show")
    with st.popover("Sample", help="Choose which nodes are drawn."):
        sample = sample_controls("drawn", default_size=120)

trials = [single_trial(data, method, current.settings) for method in methods]
subgraph = sampled_subgraph(current.setup, sample)
playbacks = [play(trial, subgraph.nodes) for trial in trials]
scene = playback_scene(data, subgraph, [each for each in playbacks if each.method.title in shown])

with picture:
    show_player("graph", scene, height=590, autoplay=True)
with figures:
    split = trials[0].split
    rules = " or ".join(dict.fromkeys(playback.rule for playback in playbacks))
    scoreboard(playbacks)
    known, hidden = counted(split.train.sum(), "node"), counted(len(split.test), "hidden one")
    st.caption(f"{known} known, {hidden} scored. Decision rule: **{rules}**.")
    if split.train.sum() < 2 < data.known.sum():
        st.info("One known node gives every method the same answer. Raise the labeled fraction.")
    show_chart(by_iteration(playbacks, controls.choose_metric(), height=250), "by_iteration")

node_panel("graph", subgraph, trials[:3], playbacks[:3])
offline_download(scene, f"{' and '.join(shown)} on {data.name}")
show_recipe(evaluation_recipe(current.origin, NAMES, [current.settings.updated({"folds": 1})]))
