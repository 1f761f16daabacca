"""Rerunning the papers' tables."""

from dataclasses import asdict

import pandas as pd
import streamlit as st

from mlviz import io
from mlviz.evaluation.published import TABLES
from mlviz.evaluation.reproduce import Reproduction, reproduce
from mlviz.ui.shared import controls
from mlviz.ui.shared.jobs import Job, job_for, start_job
from mlviz.ui.shared.text import frame_table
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
        start_job(
            "reproduction",
            Job[Reproduction](names, lambda done: map(reproduce, names[len(done) :]), len(names)),
        )
    st.code(" ".join(["mlviz reproduce", *names]), "bash")
    if not (job := job_for("reproduction", names)):
        return
    job.controls("tables")
    for name, rerun in zip(names, job.finished, strict=False):
        st.subheader(rerun.table.title, anchor=False)
        st.caption(rerun.caption)
        frame_table(rerun.side_by_side())
        figures = pd.DataFrame(map(asdict, rerun.figures)).assign(decision=rerun.rule)
        download(
            f"{name} as CSV",
            io.table_csv(figures),
            f"mlviz-{name}.csv",
            "The figures above, with deviations.",
        )
    job.advance()
