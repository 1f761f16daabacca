"""Rerunning the papers' tables."""

from dataclasses import asdict

import pandas as pd
import streamlit as st

from mlviz import io
from mlviz.core.errors import DataError
from mlviz.evaluation.published import TABLES
from mlviz.evaluation.reproduce import Reproduction, reproduce
from mlviz.ui.shared import controls
from mlviz.ui.shared.jobs import Job, job_for, start_job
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
        start_job("reproduction", Job(names, lambda done: map(_attempt, names[len(done) :]), len(names)))
    st.code(" ".join(["mlviz reproduce", *names]), "bash", wrap_lines=True)
    if not (job := job_for("reproduction", names)):
        return
    job.controls("table")
    for name, outcome in zip(names, job.finished, strict=False):
        st.header(TABLES[name].title, anchor=False)
        if isinstance(outcome, DataError):
            st.error(refusal(outcome))
        else:
            _show_table(name, outcome)
    job.advance()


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
