"""Search all of a method's parameters, or sweep one or two."""

import streamlit as st

from mlviz.evaluation.decisions import DECISION_PARAMETERS
from mlviz.evaluation.metrics import metrics_of
from mlviz.evaluation.splits import SPLIT_PARAMETERS
from mlviz.methods.registry import METHODS
from mlviz.ui.shared import chosen_methods, controls, shell
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.text import page_heading, plain
from mlviz.ui.tune.pins import pinned_runs
from mlviz.ui.tune.search import show_search
from mlviz.ui.tune.sweep import show_sweep

WAYS = {"search": "Search all parameters", "sweep": "Sweep one or two"}

current = session()
page_heading("Tune", f"**{plain(current.data.name)}**: which settings suit a method best?")
with st.container(horizontal=True, vertical_alignment="bottom"):
    way = "sweep" if current.view.get("way") == "sweep" else "search"
    current.spell_out("way", way)
    controls.synced(
        st.segmented_control,
        "How",
        "way",
        way,
        lambda picked: remember("way", picked),
        options=list(WAYS),
        format_func=WAYS.get,
        required=True,
        help="Let a search choose among the known nodes, or see a curve or a heat map.",
    )
    method = controls.choose_method("Method", "tune_method", list(METHODS), "The method to tune.")
    if "tune_method" in current.view:
        chosen_methods.follow(method)
    metric = controls.choose_metric(metrics_of(current.data))
with st.sidebar:
    controls.settings(*SPLIT_PARAMETERS, *DECISION_PARAMETERS, method=method)
    controls.more_settings([method], [], shown=SPLIT_PARAMETERS)

with st.container(), shell.refusals():
    if way == "search":
        show_search(method, metric)
    else:
        show_sweep(method, metric)
with st.container():
    pinned_runs(method)
