"""Encoding a dataset's texts, with progress."""

from functools import partial

import streamlit as st

from mlviz.core.dataset import Dataset
from mlviz.features.meaning import NONE, can_have_meaning, usual_model, with_meaning
from mlviz.methods.inputs import has_meaning
from mlviz.ui.live.buttons import button
from mlviz.ui.live.task import once, page_task
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import plain

ASKED = "encoding_asked_for"


def is_due(data: Dataset) -> bool:
    """Whether it has texts that a model could encode."""
    return can_have_meaning(data) and not has_meaning(data) and usual_model() != NONE


def encoded(data: Dataset, model: str | None = None) -> Dataset | None:
    """`with_meaning` as a task. Until it ends, this draws its progress and gives None."""
    task = page_task("meaning", (data.digest, model), once(partial(with_meaning, data, model)))
    if task.is_running:
        task.watch(lambda: st.progress(task.progress[0], f"{task.progress[1]}, once. No text leaves this machine."))
    elif task.failure:
        st.error(task.failure)
    return task.result


def offer_encoding() -> None:
    """For a project whose texts were not encoded when it was made."""
    current = session()
    given = current.history.given
    if not (current.project and is_due(given)):
        return
    if st.session_state.get(ASKED) != given.digest:
        help = "Compare the texts by their meaning too. This is an update of the data, which you can undo."
        button("Encode the texts", on_click=_ask, args=(given,), icon=":material/translate:", help=help)
        return
    if not (result := encoded(given, usual_model())):
        return
    del st.session_state[ASKED]
    if result.meaning and result.meaning.why_not:
        st.warning(plain(result.meaning.why_not))
        return
    with current.noting_refusals():
        project = current.project
        project.replace_data(result, project.reading, by=author(current.browser), seen=current.history)
    st.rerun()


def _ask(data: Dataset) -> None:
    st.session_state[ASKED] = data.digest
