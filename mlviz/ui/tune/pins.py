"""Runs that the user keeps, to compare and to go back to."""

from math import isfinite, nan
from typing import Any

import streamlit as st

from mlviz.evaluation.metrics import METRICS
from mlviz.evaluation.results import fraction_text, mean_text
from mlviz.methods.base import Method
from mlviz.projects.database import decoding
from mlviz.tuning.pinned import PinnedRun
from mlviz.ui.live.buttons import button
from mlviz.ui.shared import chosen_methods
from mlviz.ui.shared.controls import values_text
from mlviz.ui.shared.sidebar import restore
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import Html, row, table, tag


def pinned_runs(method: Method) -> None:
    current = session()
    st.header("Pinned runs", anchor=False)
    actions = st.container(horizontal=True, vertical_alignment="bottom")
    help = f"Cross-validate {method.title} with the current settings, and keep the result below."
    with actions:
        is_pinning = button("Pin the current settings", icon=":material/push_pin:", help=help)
    if is_pinning:
        _pin(PinnedRun.measure(current.data, method, current.settings).as_json())
    stored = current.pins
    with decoding("The list of pinned runs"):
        pins = list(map(PinnedRun.of_json, stored))
    if not pins:
        return
    # After Unpin no run is chosen, so that the second click of a double click finds none to remove.
    n_unpinned = st.session_state.get("n_unpinned", 0)
    index = actions.selectbox(
        "Run",
        range(len(pins)),
        None if n_unpinned else 0,
        format_func=lambda index: f"Run {index + 1}",
        key=f"pinned_run_{n_unpinned}",
        placeholder="Choose",
        help="The run to restore or unpin.",
        width=130,
    )
    help, is_off, index = "Go back to this run's data, method and settings.", index is None, index or 0
    with actions:
        restored = pins[index].saved, chosen_methods.choose_for_tuning
        button("Restore", on_click=restore, args=restored, help=help, disabled=is_off)
        run, help = (stored[index], n_unpinned), "Forget this run."
        button("Unpin", key=repr(run), on_click=_unpin, args=run, help=help, disabled=is_off)
    names = [name for name in METRICS if any(isfinite(pin.means.get(name, nan)) for pin in pins)]
    headings = ["Run", "Changed settings", "Labeled", "Folds", *(METRICS[name].heading for name in names)]
    table(headings, (_row(number, pin, names) for number, pin in enumerate(pins, 1)), "pins")


def _pin(run: dict[str, Any]) -> None:
    if run in (pins := session().pins):
        st.caption(f"These settings are already pinned, as run {pins.index(run) + 1}.")
    else:
        session().pin(run)


def _unpin(run: dict[str, Any], n_unpinned: int) -> None:
    if st.session_state.get("n_unpinned", 0) == n_unpinned:
        st.session_state["n_unpinned"] = n_unpinned + 1
        with session().noting_refusals():
            session().unpin(run)


def _row(number: int, pin: PinnedRun, names: list[str]) -> Html:
    figures = (
        mean_text(METRICS[name], pin.means[name], pin.deviations[name], pin.folds) if name in pin.means else "–"
        for name in names
    )
    changed = tag("td", values_text(pin.changed) or "none", class_="text")
    heading = f"{number}. {pin.method_title} on {pin.saved.dataset_name}"
    return row(heading, [changed, fraction_text(pin.labeled), str(pin.folds), *figures])
