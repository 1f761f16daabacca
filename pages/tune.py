"""Sweep one or two parameters, adopt a point, or let the search choose."""

import streamlit as st

from mlviz import io
from mlviz.core.parameters import Setup
from mlviz.evaluation.decisions import DECISION, DECISION_PARAMETERS
from mlviz.evaluation.metrics import metrics_of
from mlviz.evaluation.splits import SPLIT_PARAMETERS
from mlviz.methods.registry import METHODS
from mlviz.tuning.sweeps import sweepable
from mlviz.ui.shared import chosen_methods, controls
from mlviz.ui.shared.live_sweep import live_sweep, plan_sweep
from mlviz.ui.shared.recipes import sweep_recipe
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import page_heading, plain
from mlviz.ui.shared.widgets import download, show_recipe
from mlviz.ui.tune.pins import pinned_runs
from mlviz.ui.tune.tuner import tune_for_me

current = session()
page_heading("Tune", f"**{plain(current.data.name)}**: one parameter gives a curve, and two a heat map.")
with st.container(horizontal=True):
    method = controls.choose_method("Method", "tune_method", list(METHODS), "The method to tune.")
    if "tune_method" in current.view:
        chosen_methods.follow(method)
    # A click on the chart changes the swept settings, which must not change what is offered or chosen here.
    setup, common = current.settings.setup(current.data, method), {each.name for each in (*SPLIT_PARAMETERS, DECISION)}
    titles = {each.name: each.title for each in sweepable(method, setup, beside=current.view.get("y"))}
    by_default = [each.name for each in sweepable(method, Setup(current.data)) if each.name not in common]
    usual = "beta" if "beta" in by_default else by_default[0]
    first = controls.choose(
        "Sweep", "x", list(titles), "The parameter along the bottom.", usual, format_func=titles.get
    )
    others = {"none": "nothing"} | {
        each.name: each.title for each in sweepable(method, setup, first) if each.name != first
    }
    second = controls.choose(
        "Against", "y", list(others), "A second parameter, for a heat map.", format_func=others.get
    )
    metric = controls.choose_metric(metrics_of(current.data))
with st.sidebar:
    controls.settings(*SPLIT_PARAMETERS, *DECISION_PARAMETERS)
    controls.more_settings([method], [], shown=SPLIT_PARAMETERS)

sweep = plan_sweep(method, dict.fromkeys([first] if second == "none" else [first, second]))
chart, tuner = st.columns([68, 32], gap="medium")
with chart:
    cells = live_sweep("sweep", sweep, metric)
    download(
        "Download the sweep as CSV",
        lambda: io.table_csv(sweep.summary(cells)),
        "mlviz-sweep.csv",
        "Every metric at every point.",
    )
    show_recipe(sweep_recipe(current.origin, sweep))
with tuner:
    tune_for_me(sweep, metric)
with st.container():
    pinned_runs(method)
