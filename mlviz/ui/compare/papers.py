"""Rerunning the papers' tables."""

import time
from dataclasses import asdict

import pandas as pd
import streamlit as st

from mlviz import io
from mlviz.core.errors import DataError
from mlviz.evaluation.published import TABLES
from mlviz.evaluation.reproduce import Reproduction, reproduce
from mlviz.ui.live.buttons import button
from mlviz.ui.live.task import page_task
from mlviz.ui.shared import controls
from mlviz.ui.shared.text import frame_table, refusal
from mlviz.ui.shared.widgets import download


def show() -> None:
    help = "The tables to rerun, with the papers' settings. Their datasets download on first use."
    names = controls.choose_many(
        "Tables",
        "tables",
        list(TABLES),
        help,
        ["scrn-5", "an-3"],
        format_func=lambda name: TABLES[name].title,
    )
    outcomes: dict[str, Reproduction | DataError] = st.session_state.setdefault("reproduced", {})
    missing = [name for name in names if not isinstance(outcomes.get(name), Reproduction)]
    help = "Run the tables that are not shown yet, which takes from seconds to a minute or two each."
    if button("Reproduce", type="primary", disabled=not missing, help=help):
        st.session_state["reproducing"] = missing, time.monotonic()  # each click starts anew
    st.code(" ".join(["mlviz reproduce", *names]), "bash", wrap_lines=True)
    asked, _ = request = st.session_state.get("reproducing", ([], 0))
    if set(asked) & set(missing):
        task = page_task("reproduction", request, lambda done: map(_attempt, asked[len(done) :]))
        task.show_count(len(asked), "table")
        outcomes.update(zip(asked, task.results, strict=False))
    for name in filter(outcomes.__contains__, names):
        st.header(TABLES[name].title, anchor=False)
        if isinstance(outcome := outcomes[name], DataError):
            st.error(refusal(outcome))
        else:
            _show_table(name, outcome)


def _attempt(name: str) -> Reproduction | DataError:
    """A table whose data cannot be had must not hold up the others."""
    try:
        return reproduce(name)
    except DataError as error:
        return error


def _show_table(name: str, rerun: Reproduction) -> None:
    st.caption(rerun.caption)
    frame_table(rerun.side_by_side())
    figures = pd.DataFrame(map(asdict, rerun.figures)).assign(decision=rerun.rule)
    download(f"{name} as CSV", io.table_csv(figures), f"mlviz-{name}.csv", "The figures above, with deviations.")
