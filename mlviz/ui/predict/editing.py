"""Correcting and adding labels."""

import numpy as np
import streamlit as st

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.edits import Edit
from mlviz.core.wording import counted
from mlviz.figures.palette import Palette
from mlviz.prediction.predict import Prediction
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.text import chips, name_heading, tag
from mlviz.ui.shared.widgets import download


def current_edits() -> list[Edit]:
    return st.session_state.setdefault(f"edits_{session().data.digest}", [])


def label_editor(data: Dataset, node: int, prediction: Prediction | None, palette: Palette) -> None:
    labels = np.flatnonzero((prediction or data).labels[node])
    name_heading(data.names[node])
    st.html(tag("div", tag("b", "Given: " if data.known[node] else "Predicted: "), chips(palette, labels)))
    key = f"labels_{node}_{data.digest[:8]}_{'_'.join(map(str, labels))}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Its labels",
            data.label_names,
            [data.label_names[label] for label in labels],
            key=key,
            accept_new_options=True,
            help="Pick this node's true labels, or type a new one.",
        )
        help = "Make the node known with these labels, and predict again."
        st.button("Save labels", type="primary", on_click=_save, args=(data, node, key), help=help)
        if data.known[node]:
            st.button(
                "Make unknown",
                on_click=_edit,
                args=(node, None),
                help="Drop its labels, and predict them instead.",
            )


def _save(data: Dataset, node: int, key: str) -> None:
    if data.n_labels or any(map(str.strip, st.session_state[key])):
        _edit(node, st.session_state[key])
    else:
        session().notices.append("Type the node's label first, and press Enter.")


def _edit(node: int, labels: list[str] | None) -> None:
    names = None if labels is None else tuple(filter(None, map(str.strip, labels)))
    current_edits().append(Edit(node, names))
    # A node that was just labeled needs no more attention, so the page moves on to the next.
    remember("predict_node", node if labels is None else None)


def _undo() -> None:
    if current_edits():
        remember("predict_node", current_edits().pop().node)


def edit_history(data: Dataset) -> None:
    edits = current_edits()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Undo",
            on_click=_undo,
            disabled=not edits,
            icon=":material/undo:",
            help="Take back the last edit.",
        )
        help = "All known labels with your edits, as a label file that mlviz reads."
        download("Edited labels", lambda: io.labels_csv(data), "mlviz-labels.csv", help)
        st.caption(counted(len(edits), "edit"))
    if edits:
        st.caption("Edits count on this page only, until the tab closes or reloads. Download them to keep them.")
