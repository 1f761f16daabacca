"""Watch methods label the network, and move their parameters."""

from contextlib import suppress

import streamlit as st

from mlviz.core.parameters import SEED
from mlviz.evaluation.decisions import DECISION, DECISION_PARAMETERS, THRESHOLD
from mlviz.evaluation.experiments import caveats
from mlviz.evaluation.metrics import metrics_of
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.splits import LABELED
from mlviz.graph.edge_clustering import N_CLUSTERS
from mlviz.graph.link_similarity import LINK_SIMILARITY
from mlviz.methods.registry import METHODS
from mlviz.methods.relational.class_propagation import FEATURE_SIMILARITY
from mlviz.methods.relational.inference import ALPHA, BETA, INFERENCE, MAX_ITER
from mlviz.methods.relational.typed_links import LINK_PARAMETERS
from mlviz.methods.tabular.an import LAM
from mlviz.ui.live.channel import Outdated, channel
from mlviz.ui.live.view import DISPUTES, ViewState
from mlviz.ui.playground.panels import BOARD, CURVE, MetricPanels, region_panel
from mlviz.ui.playground.publisher import PLAYER, Publisher, RunStore
from mlviz.ui.shared import chosen_methods, controls
from mlviz.ui.shared.drawn_nodes import drawn_subgraph, sample_controls
from mlviz.ui.shared.graph_player import mount_player, mount_stepped, offline_download
from mlviz.ui.shared.lineup import choose_lineup
from mlviz.ui.shared.node_panel import describe_node
from mlviz.ui.shared.recipes import evaluation_recipe
from mlviz.ui.shared.selection import chosen_filters, current_selection
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import page_heading, plain
from mlviz.ui.shared.widgets import show_recipe

MAIN = MAX_ITER, BETA, ALPHA, LAM, N_CLUSTERS
MOST_OF_LINKS = 9  # the other types' weights are under More settings
MENUS = INFERENCE, LINK_SIMILARITY, FEATURE_SIMILARITY

current = session()
state = ViewState(PLAYER, current.data)
data, settings, moved_at = current.data, current.settings, current.moved_at

page_heading("Playground", f"**{plain(data.name)}**: {data.size_text}. Squares are known; watch their labels spread.")
selection = current_selection() if chosen_filters() else None
picture, beside = st.columns([62, 38], gap="medium")
with picture.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom", gap=None):
    lineup = choose_lineup("show")
    with st.popover("Sample", help="Draw the whole network, or a part of it."):
        sample = sample_controls("drawn", default_size=120, is_whole=True)
chosen_methods.note(lineup.drawn)
methods = list(dict.fromkeys([*lineup.scored, METHODS["prior"]]))

with st.sidebar:
    of_links = lineup.in_use(LINK_PARAMETERS[::-1], current.setup)[:MOST_OF_LINKS]
    sliders = (
        LABELED,
        *of_links,
        *lineup.own_parameters(current.setup),
        *lineup.in_use(MAIN, current.setup),
        THRESHOLD,
        SEED,
    )
    menus = DECISION, *lineup.in_use(MENUS, current.setup)
    controls.settings(*sliders, *menus)
    controls.more_settings(methods, DECISION_PARAMETERS, shown=sliders + menus)

trials = [single_trial(data, method, settings) for method in lineup.scored]
place = picture.container()
with picture:
    subgraph = drawn_subgraph(current.setup, sample, state)
if state.view.only == DISPUTES and len(lineup.drawn) < 2:
    state.change(only=None)
view, metric, metrics = state.view, None, metrics_of(data, live=True)
with place:
    mount_player(state, "clamp(420px, 100vh - 205px, 900px)")
with beside:
    mount_stepped(state, BOARD)
    if trials[0].split.train.sum() < 2 < data.known.sum():
        st.info("One known node gives every method the same answer. Raise the labeled fraction.")
    for caveat in caveats(data, lineup.drawn, settings):
        st.info(plain(caveat))
    if view.node is None and view.region is None and not selection:
        metric = controls.choose_metric(metrics)
        mount_stepped(state, CURVE)
        st.caption("Click a node, or search for one, to see why it got its labels.")
    else:
        panel = st.container(border=True, key="side_panel")

store = RunStore.of(channel(), data)
panels = MetricPanels(
    metrics if metric else metrics[:2], metric, view, store.last, selection.mask() if selection else None
)
publisher = Publisher(data, subgraph, lineup.drawn, methods, view, panels, store)
title = f"{' and '.join(each.title for each in lineup.drawn)} on {data.name}"
offline_download(state, lambda: publisher.scene(settings), title)
show_recipe(evaluation_recipe(current.origin, [method.name for method in methods], [settings.updated({"folds": 1})]))
if data.credit:
    st.caption(plain(data.credit))

channel().preview = lambda update: publisher.show(settings.updated(update.channel.moves_since(moved_at)), update)
with suppress(Outdated):
    publisher.fade_outdated(settings, update := channel().start_update(moved_at))
    publisher.show(settings, update)
    publisher.redraw(settings, update)
if not metric:
    scene = publisher.scene(settings)
    with panel:
        describe_node(state, scene, trials, first=lineup.drawn[0])
        if view.region or selection:
            filters = selection.descriptions() if selection else []
            region_panel(state, scene, current.setup, panels.members(scene, view.step), filters)
