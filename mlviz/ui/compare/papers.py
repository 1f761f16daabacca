"""Rerunning the papers' tables."""

import time
from dataclasses import asdict

import pandas as pd
import streamlit as st

from mlviz import io
from mlviz.core.errors import DataError
from mlviz.evaluation.published import TABLES
from mlviz.evaluation.reproduce import Reproduction, reproduce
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
    help = "Run these tables, which takes from seconds to a minute or two each."
    if st.button("Reproduce", type="primary", disabled=not names, help=help):
        st.session_state["reproducing"] = names, time.monotonic()  # each click starts anew
    st.code(" ".join(["mlviz reproduce", *names]), "bash", wrap_lines=True)
    request = st.session_state.get("reproducing")
    if not request or request[0] != names:
        return
    task = page_task("reproduction", request, lambda done: map(_attempt, names[len(done) :]))
    task.show_count(len(names), "table")
    for name, outcome in zip(names, task.results, strict=False):
        st.header(TABLES[name].title, anchor=False)
        if isinstance(outcome, DataError):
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
