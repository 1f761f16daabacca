"""The sweep of one parameter as a curve, or of two as a heat map."""

import streamlit as st

from mlviz import io
from mlviz.core.parameters import Setup
from mlviz.evaluation.decisions import DECISION
from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.splits import SPLIT_PARAMETERS
from mlviz.methods.base import Method
from mlviz.tuning.sweeps import sweepable
from mlviz.ui.shared import controls
from mlviz.ui.shared.live_sweep import live_sweep, plan_sweep
from mlviz.ui.shared.recipes import sweep_recipe
from mlviz.ui.shared.state import session
from mlviz.ui.shared.widgets import download, show_recipe

NOTHING = "none"


def show_sweep(method: Method, metric: Metric) -> None:
    with st.container(horizontal=True):
        names = _choose_axes(method)
    sweep = plan_sweep(method, dict.fromkeys(names))
    cells = live_sweep("sweep", sweep, metric, height=460)
    st.caption(
        "The chart looks at the hidden labels, so its best point flatters. The search of all parameters does not."
        + (" Cells that are far worse than the rest share the darkest color." if len(names) > 1 else "")
    )
    help = "Every metric at every point."
    download("Download the sweep as CSV", lambda: io.table_csv(sweep.summary(cells)), "mlviz-sweep.csv", help)
    show_recipe(sweep_recipe(session().origin, sweep))


def _choose_axes(method: Method) -> list[str]:
    """A click on the chart changes the swept settings, which must not change what is offered or chosen here."""
    current = session()
    setup = current.settings.setup(current.data, method)
    common = {each.name for each in (*SPLIT_PARAMETERS, DECISION)}
    by_default = [each.name for each in sweepable(method, Setup(current.data)) if each.name not in common]
    usual = "beta" if "beta" in by_default else by_default[0]
    titles = {each.name: each.title for each in sweepable(method, setup, beside=current.view.get("y"))}
    help = "The parameter along the bottom."
    first = controls.choose("Sweep", "x", list(titles), help, usual, format_func=titles.get)
    others = {each.name: each.title for each in sweepable(method, setup, first) if each.name != first}
    others = {NOTHING: "nothing"} | others
    help = "A second parameter, for a heat map."
    second = controls.choose("Against", "y", list(others), help, format_func=others.get)
    return [first] if second == NOTHING else [first, second]
