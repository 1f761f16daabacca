"""Watch methods label the network, and move their parameters."""

from contextlib import suppress

import streamlit as st

from mlviz.evaluation.experiments import caveats
from mlviz.evaluation.metrics import metrics_of
from mlviz.evaluation.playback import single_trial
from mlviz.methods.registry import METHODS
from mlviz.ui.learn.maker import current_subject, offer_lesson
from mlviz.ui.live.channel import Outdated, channel
from mlviz.ui.live.view import CHANGE_FILTERS, DISPUTES, ViewState
from mlviz.ui.playground import introduction
from mlviz.ui.playground.baseline import baseline_controls, held_baseline
from mlviz.ui.playground.control_curves import ControlCurves
from mlviz.ui.playground.grouped_controls import show_controls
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
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import show_recipe

current = session()
data = current.data
settings = current.settings
moved_at = current.moved_at
state = ViewState(PLAYER, data)
baseline = held_baseline()

introduction.state_task(data)
selection = current_selection() if chosen_filters() else None
picture, beside = st.columns([62, 38], gap="medium")
with picture.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom", gap="xsmall"):
    lineup = choose_lineup("show", has_baseline=baseline is not None)
    with st.container(horizontal=True, width="content", gap="xsmall"):
        baseline_controls(baseline)
        with st.popover("Sample", help="Draw the whole network, or a part of it."):
            sample = sample_controls("drawn", default_size=120, is_whole=True)
chosen_methods.note(lineup.drawn)
setup = current.setup_of(lineup.drawn[0])
methods = list(dict.fromkeys([*lineup.scored, METHODS["prior"]]))
with st.sidebar:
    all_controls = show_controls(lineup, setup, state)

trials = [single_trial(data, method, settings) for method in lineup.scored]
place = picture.container()
with picture:
    subgraph = drawn_subgraph(setup, sample, state)
has_two_panels = len(lineup.drawn) > 1 or lineup.has_baseline_beside
if (state.view.only == DISPUTES and not has_two_panels) or (state.view.only in CHANGE_FILTERS and not baseline):
    state.change(only=None)
view = state.view
metrics = metrics_of(data, live=True)
metric = controls.chosen_metric(metrics)
has_panel = view.node is not None or view.region is not None or bool(selection)
shows_all_metrics = False
with place:
    mount_player(state, "clamp(420px, 100vh - 215px, 900px)")
with beside:
    mount_stepped(state, BOARD)
    if trials[0].split.train.sum() < 2 < data.known.sum():
        st.info("One known node gives every method the same answer. Raise the labeled fraction.")
    for caveat in caveats(data, lineup.drawn, settings):
        st.info(plain(caveat))
    if has_panel:
        panel = st.container(border=True, key="side_panel")
    else:
        introduction.spell_out(methods)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            controls.choose_metric(metrics)
            shows_all_metrics = controls.switch("All metrics", "all_metrics", "Give every metric a row in the table.")
        mount_stepped(state, CURVE)
        st.caption("Click a node, or search for one, to see why it got its labels.")
        introduction.ways_on(lineup.drawn[0])

store = RunStore.of(channel(), data)
panels = MetricPanels(
    metrics=metrics if shows_all_metrics else list(dict.fromkeys([*metrics[:2], metric.name])),
    has_unreached=shows_all_metrics,
    curve_metric=None if has_panel else metric,
    view=view,
    last=store.last,
    selected=selection.mask() if selection else None,
)
publisher = Publisher(data, subgraph, lineup.drawn, methods, view, panels, store, baseline, lineup.has_baseline_beside)
curves = ControlCurves(all_controls, settings, baseline, metric, store.curves)
title = f"{' and '.join(each.title for each in lineup.drawn)} on {data.name}"
offline_download(state, lambda: publisher.scene(settings), title)
offer_lesson(current_subject(lineup.drawn, sample, state), state)
show_recipe(evaluation_recipe(current.origin, [method.name for method in methods], [settings.updated({"folds": 1})]))
if data.credit:
    st.caption(plain(data.credit))

channel().preview = lambda update: publisher.show(settings.updated(update.channel.moves_since(moved_at)), update)
with suppress(Outdated):
    update = channel().start_update(moved_at)
    publisher.fade_outdated(settings, update)
    curves.publish(update)
    publisher.show(settings, update)
    curves.measure_soon(update)
    publisher.redraw(settings, update)
if has_panel:
    scene = publisher.scene(settings)
    with panel:
        describe_node(state, scene, trials, first=lineup.drawn[0])
        if view.region or selection:
            filters = selection.descriptions() if selection else []
            region_panel(state, scene, setup, panels.members(scene, view.step), filters)
