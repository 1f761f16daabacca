"""Which sources and types of link help Blend on this data."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mlviz.methods.blend import Blend
from mlviz.prediction.what_helps import what_helps
from mlviz.ui.live.task import once, page_task
from mlviz.ui.predict.trainer import Trainer
from mlviz.ui.shared.widgets import folded


def show_what_helps(trainer: Trainer) -> None:
    prediction = trainer.training.prediction
    if not (prediction and isinstance(prediction.method, Blend)):
        return
    if not (fold := folded("Which evidence helps", "what_helps")):
        return
    setup = prediction.setup
    with fold:
        task = page_task("what_helps", (setup.data.digest, dict(setup.values)), once(partial(what_helps, setup)))
        if task.is_running:
            task.watch(lambda: st.progress(*task.progress))
        elif task.result is None:
            st.info(task.failure)
        else:
            _show_table(task.result, dict(zip(setup.data.label_names, setup.data.titles, strict=True)))


def _show_table(table: pd.DataFrame, titles: dict[str, str]) -> None:
    choices = {"loss": "All labels"} | {f"loss:{name}": titles[name] for name in titles if f"loss:{name}" in table}
    help = "Show what helps on average, or for one label."
    column = st.selectbox("For", list(choices), format_func=choices.__getitem__, key="helps_for", help=help, width=320)
    if table[column].isna().all():
        st.caption("Too few known nodes have this label.")
        return
    st.caption(
        "Each kind of evidence was left out in turn, and the known nodes were predicted while hidden. "
        "A loss near 0 means that it does not help, or that the others make up for it."
    )
    points = (100 * table[column]).round(1) + 0.0  # or a tiny gain would show as -0.0
    shown = table.assign(loss=points).sort_values("loss", ascending=False)
    loss = st.column_config.ProgressColumn(
        "Points of AUPRC lost", format="%.1f", min_value=0, max_value=max(float(shown["loss"].max()), 1)
    )
    columns: dict[str, Any] = {"left out": "Without", "kind": "Kind", "loss": loss}
    if table["kind"].nunique() == 1:
        del columns["kind"]
    st.dataframe(shown[list(columns)], hide_index=True, column_config=columns)
