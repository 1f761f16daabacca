"""Tune for me."""

import streamlit as st

from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.splits import SPLIT_PARAMETERS
from mlviz.tuning.search import Tuned, tune_with
from mlviz.tuning.sweeps import Sweep
from mlviz.ui.shared.live_sweep import adopt, values_text
from mlviz.ui.shared.recipes import sweep_recipe
from mlviz.ui.shared.shell import refusals
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import row, table
from mlviz.ui.shared.widgets import show_recipe


def tune_for_me(sweep: Sweep, metric: Metric) -> None:
    current = session()
    request = current.data.digest, sweep, metric
    st.subheader("Tune for me", anchor=False)
    st.caption(
        "The best point in the chart was picked by looking at held-out labels, so its score flatters it. "
        "This searches among the known nodes only, then tests its choice once."
    )
    if any(parameter.name in sweep.axes for parameter in SPLIT_PARAMETERS):
        st.info("The seed and the labeled fraction set the split, so they cannot be tuned. Sweep another parameter.")
        return
    if st.button("Tune for me", type="primary", help="Search this grid among the known nodes of one split."):
        st.session_state["tune_request"] = request
    if st.session_state.get("tune_request") != request:
        return
    with refusals():
        if st.session_state.get("tuned", (None,))[0] != request:
            st.session_state["tuned"] = (
                request,
                tune_with(current.data, sweep.method, sweep.axes, sweep.settings, metric),
            )
        _report(sweep, st.session_state["tuned"][1])
        show_recipe(sweep_recipe(current.origin, sweep, metric.name), "tuned_recipe")


def _report(sweep: Sweep, tuned: Tuned) -> None:
    metric = tuned.metric
    runs = {values_text(tuned.choice): tuned.chosen, "Defaults": tuned.default}
    rows = [row(name, [metric.text(run.mean(metric.name)), run.rule]) for name, run in runs.items()]
    table(["Held out", metric.heading, "Decision"], rows, "tuned")
    gain = metric.text(abs(tuned.gain))
    if float(gain) == 0:
        st.markdown("The choice is **no better** than the defaults.")
    else:
        st.markdown(
            f"The choice is **{'better' if tuned.gain > 0 else 'worse'}** than the defaults by {gain}, on one split."
        )
    st.button("Use this choice", on_click=adopt, args=(sweep, tuned.choice), help="Use these values on every page.")
