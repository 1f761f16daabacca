"""Updating the open project with the uploaded files, after a look at what would change."""

import warnings
from collections.abc import Callable
from dataclasses import asdict
from functools import cache

import pandas as pd
import streamlit as st

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, QuestionWarning
from mlviz.projects.project import Project
from mlviz.ui.data.draft import Draft
from mlviz.ui.data.overview import show_notes
from mlviz.ui.live.buttons import button
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.history_view import labels_text, show_report
from mlviz.ui.shared.shell import refusals
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import plain

MOST_CONFLICTS = 1000


def offer_update(draft: Draft) -> None:
    help = "Read these files as the open project's were, and keep its edits and other parts. First shows what changes."
    if not ((project := session().project) and button("Update the project", help=help)):
        return

    @cache
    def read(_revision: tuple[int, str], inherits: bool) -> Dataset:
        with st.spinner("Reading"), warnings.catch_warnings(action="ignore", category=QuestionWarning):
            options = ({} if inherits else dict.fromkeys(io.OPTIONS)) | draft.options
            return project.read_newer(**draft.files, more_links=draft.more_links, **options)

    _confirm(project, draft, read)


@st.dialog("Update the project with this data?", width="medium")
def _confirm(project: Project, draft: Draft, read: Callable[[tuple[int, str], bool], Dataset]) -> None:
    with refusals():
        given, inherits = project.history.given, True
        if io.OPTIONS.keys() & (given.reading | project.reading).keys():
            help = "Turn this off if the new files are laid out another way."
            inherits = st.toggle("Use the project's answers and column roles", True, help=help)
        try:
            questions = (data := read((draft.revision, given.digest), inherits)).questions
        except DataError as error:
            if not (questions := error.questions):
                raise
        for number, question in enumerate(questions):
            st.markdown(f":material/help: {plain(question.text)}")
            with st.container(horizontal=True):
                for answer, keywords in question.choices.items():
                    help = "Read the file with this answer, now and in later updates."
                    # A numbered press would run the whole page, and so close the dialog.
                    st.button(plain(answer), f"update_{number}_{answer}", help, draft.choose, (keywords,))
        if not questions:
            _show_changes(project, draft, data)


def _show_changes(project: Project, draft: Draft, data: Dataset) -> None:
    found, edits_win = project.compare(data), True
    report = st.container()
    show_notes(data)
    if len(found.added) == data.n_nodes:
        st.warning("No node of the project is in this data. Is it really a newer version?")
    if found.conflicts:
        rows = pd.DataFrame(map(asdict, found.conflicts[:MOST_CONFLICTS])).set_index("node").map(labels_text)
        st.dataframe(rows.set_axis(["The edit", "The new data"], axis=1), height=min(215, 35 * len(rows) + 38))
        # A conflict that arises meanwhile resets the choice, so that no edit is dropped unseen.
        help, key = "Which labels a node gets where they disagree.", f"conflicts_{hash(tuple(found.conflicts))}"
        choice = st.radio("In a conflict", ["Keep my edit", "Take the new data's"], help=help, key=key)
        edits_win = choice == "Keep my edit"
    with report:
        show_report(str(found.settled(edits_win)))

    def replace() -> None:
        with session().noting_refusals():
            project.replace_data(data, data.reading, edits_win=edits_win, by=author(session().browser))
            draft.saved_in = session().choice
            session().switch_to(session().choice)

    button("Replace the data", type="primary", on_click=replace, help="The Data page can undo this.")
