"""Accepting every prediction above a confidence, unseen."""

import numpy as np
import streamlit as st

from mlviz.core.arrays import Ints
from mlviz.core.wording import counted
from mlviz.prediction.cross_check import FEW_KNOWN, too_few_note
from mlviz.prediction.spot_check import ENOUGH_CHECKED, SpotCheck
from mlviz.projects.history import BULK
from mlviz.ui.live.buttons import button
from mlviz.ui.predict.desk import present_desk
from mlviz.ui.predict.trainer import Trainer, editable_project
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import popped

USUAL_CONFIDENCE = 0.8


def accept_in_bulk(trainer: Trainer) -> None:
    help = "Accept every prediction above a confidence. You see their number and precision first."
    is_off = not trainer.training.prediction
    if not (popover := popped("Accept in bulk", "bulk", icon=":material/done_all:", help=help, disabled=is_off)):
        return
    with popover, st.container(width=380):
        help = "A node's confidence is the score of its weakest predicted label."
        least = st.slider("Least confidence", 0.0, 1.0, USUAL_CONFIDENCE, 0.01, key="bulk_least", help=help)
        review = trainer.review
        nodes, n_open = review.acceptable(least), len(review.acceptable(-np.inf))
        st.markdown(f"**{len(nodes):,}** of {counted(n_open, 'unreviewed prediction')} reach it.")
        st.markdown(_expected_precision(trainer, least))
        found = SpotCheck(review).precision_from(least)
        n_checked = found.n_nodes if found else 0
        if found and n_checked >= ENOUGH_CHECKED:
            st.markdown(f"The spot check found **{found.share:.0%}** right, on {counted(n_checked, 'such node')}.")
        elif n_checked:
            st.markdown(
                f"The spot check has {counted(n_checked, 'such node')}, and needs {ENOUGH_CHECKED} for a figure."
            )
        if trainer.training.shift and n_checked < ENOUGH_CHECKED:
            st.warning(f"{plain(trainer.training.shift)} The real precision may be lower.")
        st.caption("They are marked as accepted in bulk, and are never trained on or scored as truth.")
        button(
            f"Accept {counted(len(nodes), 'node')}",
            type="primary",
            on_click=_accept,
            args=(trainer, nodes),
            disabled=not len(nodes),
            help="This is one step, which Undo takes back.",
        )


def _expected_precision(trainer: Trainer, least: float) -> str:
    if too_few := too_few_note(trainer.training.history.data):
        return too_few
    if trainer.training.history.data.incomplete:
        return "The lists are incomplete, so the precision cannot be estimated. A spot check measures it."
    if not trainer.check:
        return "The precision to expect comes with the quality check."
    if not (expected := trainer.check.precision_from(least)):
        return "No known node got a label this surely while hidden, so the precision cannot be estimated."
    basis = f"by {counted(expected.n_nodes, 'known node')} that scored as high while hidden."
    rough = " That is few, so this is a rough guess." * (expected.n_nodes < FEW_KNOWN)
    return f"Expected precision: **{expected.share:.0%}** of their labels right, {basis}{rough}"


def _accept(trainer: Trainer, shown: Ints) -> None:
    review, st.session_state["bulk"] = trainer.review, False
    # A second click finds none left.
    if nodes := np.intersect1d(shown, review.acceptable(-np.inf)).tolist():
        verdicts = [review.verdict(node, review.predicted(node)) for node in nodes]
        current = session()
        with current.noting_refusals():
            editable_project().record(BULK, verdicts, by=author(current.browser))
            if desk := present_desk():
                desk.note_edit(f"Accepted {counted(len(nodes), 'node')} in bulk.")
