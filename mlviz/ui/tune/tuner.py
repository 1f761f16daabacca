"""Tune for me."""

from dataclasses import dataclass

import streamlit as st

from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import SPLIT_PARAMETERS
from mlviz.tuning.search import tune_on_grid
from mlviz.tuning.sweeps import Sweep
from mlviz.tuning.tuned import Tuned
from mlviz.ui.live.buttons import button
from mlviz.ui.shared.controls import values_text
from mlviz.ui.shared.live_sweep import adopt
from mlviz.ui.shared.recipes import tuning_recipe
from mlviz.ui.shared.shell import refusals
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import row, table
from mlviz.ui.shared.widgets import show_recipe


@dataclass
class _Search:
    request: object
    had: Settings
    """The user's settings when the search was asked for, which the choice is measured against."""
    tuned: Tuned | None = None

    def is_adopted(self) -> bool:
        return self.tuned is not None and self.tuned.settings == session().settings


def tune_for_me(sweep: Sweep, metric: Metric) -> None:
    current = session()
    request = current.data.digest, sweep, metric
    st.header("Tune for me", anchor=False)
    st.caption(
        "The best point in the chart was picked by looking at held-out labels, so its score flatters it. "
        "This searches among the known nodes only, then tests its choice on the hidden ones."
    )
    if any(parameter.name in sweep.axes for parameter in SPLIT_PARAMETERS):
        st.info("The seed and the labeled fraction set the split, so they cannot be tuned. Sweep another parameter.")
        return
    if button("Tune for me", type="primary", help="Search this grid among the known nodes of one split."):
        st.session_state["search"] = _Search(request, current.settings)
    search: _Search | None = st.session_state.get("search")
    if not (search and search.request == request and (search.had == current.settings or search.is_adopted())):
        return
    with refusals():
        search.tuned = tuned = search.tuned or tune_on_grid(current.data, sweep.method, sweep.axes, search.had, metric)
        _report(tuned)
        if search.is_adopted():
            st.caption("The choice is now in use on every page.")
        else:
            help = "Use these values on every page."
            label = "Use it anyway" if tuned.gain < 0 else "Use this choice"
            button(label, on_click=adopt, args=(sweep, tuned.choice), help=help)
        show_recipe(tuning_recipe(current.origin, sweep, search.had, metric.name), "tuned_recipe")


def _report(tuned: Tuned) -> None:
    metric = tuned.metric
    had = {name: value for name, value in tuned.default.settings.items() if name in tuned.choice}
    runs = {f"Choice: {values_text(tuned.choice)}": tuned.chosen, f"You had: {values_text(had)}": tuned.default}
    rows = [row(name.removesuffix(": "), [metric.text(run.mean(metric.name)), run.rule]) for name, run in runs.items()]
    table(["Held out", metric.heading, "Decision"], rows, "tuned")
    st.markdown(tuned.verdict)
