"""Watch methods label the network, and move their parameters."""

import streamlit as st

from mlviz.core.parameters import SEED
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import DECISION, DECISION_PARAMETERS, THRESHOLD
from mlviz.evaluation.experiments import caveats
from mlviz.evaluation.metrics import LIVE_METRICS
from mlviz.evaluation.playback import play, single_trial
from mlviz.evaluation.splits import LABELED
from mlviz.figures.graph_scenes import playback_scene
from mlviz.figures.result_charts import by_iteration
from mlviz.graph.edge_clustering import N_CLUSTERS
from mlviz.graph.link_similarity import LINK_SIMILARITY
from mlviz.methods.registry import METHODS
from mlviz.methods.relational.class_propagation import FEATURE_SIMILARITY
from mlviz.methods.relational.inference import ALPHA, BETA, INFERENCE
from mlviz.methods.relational.iteration import MAX_ITER
from mlviz.methods.tabular.an import LAM
from mlviz.ui.shared import chosen_methods, controls
from mlviz.ui.shared.graph_player import offline_download, show_player
from mlviz.ui.shared.lineup import choose_lineup
from mlviz.ui.shared.node_choice import sample_controls, sampled_subgraph
from mlviz.ui.shared.node_panel import node_panel
from mlviz.ui.shared.recipes import evaluation_recipe
from mlviz.ui.shared.scoreboard import scoreboard
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import page_heading, plain
from mlviz.ui.shared.widgets import show_chart, show_recipe

MAIN = MAX_ITER, BETA, ALPHA, LAM, N_CLUSTERS
MENUS = INFERENCE, LINK_SIMILARITY, FEATURE_SIMILARITY

current = session()
data = current.data

page_heading("Playground", f"**{plain(data.name)}**: {data.size_text}. Squares are known; watch their labels spread.")
picture, figures = st.columns([63, 37], gap="medium")
with picture.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom", gap=None):
    lineup = choose_lineup("show")
    with st.popover("Sample", help="Choose which nodes are drawn."):
        sample = sample_controls("drawn", default_size=120)
chosen_methods.note(lineup.drawn)
methods = list(dict.fromkeys([*lineup.scored, METHODS["prior"]]))

with st.sidebar:
    sliders = LABELED, *lineup.own_parameters(current.setup), *lineup.in_use(MAIN, current.setup), SEED
    menus = *lineup.in_use(MENUS, current.setup), DECISION, THRESHOLD
    controls.settings(*sliders, *menus)
    controls.more_settings(methods, DECISION_PARAMETERS, shown=sliders + menus)

trials = [single_trial(data, method, current.settings) for method in methods]
subgraph = sampled_subgraph(current.setup, sample)
playbacks = [play(trial, subgraph.nodes) for trial in trials]
scene = playback_scene(data, subgraph, [playbacks[methods.index(method)] for method in lineup.drawn])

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
    for caveat in caveats(data, lineup.drawn, current.settings):
        st.info(plain(caveat))
    show_chart(by_iteration(playbacks, controls.choose_metric(LIVE_METRICS), height=250), "by_iteration")

node_panel("graph", subgraph, trials[:3], playbacks[:3])
offline_download(scene, f"{' and '.join(method.title for method in lineup.drawn)} on {data.name}")
show_recipe(
    evaluation_recipe(current.origin, [method.name for method in methods], [current.settings.updated({"folds": 1})])
)
