"""Updating the open project with the uploaded files, or adding them to it, after a look at what would change."""

import warnings
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Question, QuestionWarning
from mlviz.core.wording import counted
from mlviz.projects.changes import Changes
from mlviz.projects.history import History, HistoryStep
from mlviz.projects.project import Project
from mlviz.ui.data.draft import Draft
from mlviz.ui.data.overview import show_notes
from mlviz.ui.live.buttons import button
from mlviz.ui.predict.queue_choice import NEW, open_queue
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.dialogs import close_dialog, dialog_button, open_dialog, this_visit
from mlviz.ui.shared.history_view import answers_text, change_step, labels_now, show_report, when, who
from mlviz.ui.shared.shell import refusals
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import plain

MOST_CONFLICTS = 1000
KEEP_EDIT, TAKE_NEW = "Keep my edit", "Take the new data's"
_UPDATE_TITLE = "Update the project with this data?"
_ADD_TITLE = "Add this data to the project?"


@dataclass(frozen=True)
class _Outcome:
    """What this tab has last done to the project's data."""

    heading: str
    report: str
    holds_for: object
    has_new_nodes: bool


def offer_update(draft: Draft) -> None:
    if not (project := session().project):
        return

    def confirm_adding() -> None:
        _confirm(project, draft, adds=True)

    def confirm_update() -> None:
        _confirm(project, draft, adds=False)

    help = "Append these rows, links or labels to the open project, and remove nothing. First shows what changes."
    dialog_button("Add to the project", _ADD_TITLE, confirm_adding, "medium", help=help)
    help = "Put these files in place of the open project's, and keep its edits. First shows what changes."
    dialog_button("Update the project", _UPDATE_TITLE, confirm_update, "medium", help=help)


def offer_undo(update: HistoryStep) -> None:
    def undo() -> None:
        close_dialog()
        if change_step(update, restore=False):
            _note_outcome("The update is undone, and the project has its earlier data again.")

    def confirm() -> None:
        st.markdown(f"It was made by {plain(who(update))} {when(update)}, with these changes:")
        show_report(update.report)
        help = "The history can restore the update."
        button("Go back to the earlier data", key=f"{update.number}", type="primary", on_click=undo, help=help)

    help = "Go back to the data as it was before the last update. Edits made since are kept."
    dialog_button("Undo the update", "Undo the last update?", confirm, icon=":material/undo:", help=help)


def show_outcome() -> None:
    """Confirm an update or its undoing, for as long as that is true."""
    outcome = st.session_state.get("update_outcome")
    if outcome and outcome.holds_for == _situation():
        lines = "".join(f"\n- {plain(line)}" for line in outcome.report.splitlines())
        st.success(f"**{outcome.heading}**\n{lines}", icon=":material/check:")
        if outcome.has_new_nodes:
            n_new = counted(session().history.is_new.sum(), "new node")
            help = "Go to the desk on Predict, with the queue of the nodes that were just added."
            if button(f"Review the {n_new}", key="review_new", type="primary", help=help):
                open_queue(NEW)
                st.switch_page("pages/predict.py")


def _note_outcome(heading: str, report: str = "", has_new_nodes: bool = False) -> None:
    session().refresh()
    st.session_state["update_outcome"] = _Outcome(heading, report, _situation(), has_new_nodes)


def _situation() -> object:
    return this_visit(), session().history.last_update


def _read(project: Project, draft: Draft, inherits: bool, adds: bool) -> Dataset:
    """The dialog is drawn many times, and the files are read once."""
    request = draft.revision, project.history.given.digest, inherits, adds
    held = st.session_state.get("update_reading")
    if not held or held[0] != request:
        with draft.reading(), warnings.catch_warnings(action="ignore", category=QuestionWarning):
            options = ({} if inherits else dict.fromkeys(io.OPTIONS)) | draft.options
            held = request, project.read_newer(**draft.files, more_links=draft.more_links, add=adds, **options)
        st.session_state["update_reading"] = held
    return held[1]


def _confirm(project: Project, draft: Draft, adds: bool) -> None:
    with refusals():
        seen = project.history
        inherits = True
        if io.OPTIONS.keys() & (seen.given.reading | project.reading).keys():
            help = "Turn this off if the new files are laid out another way."
            inherits = st.toggle("Use the project's answers and column roles", True, help=help)
        try:
            data = _read(project, draft, inherits, adds)
        except DataError as error:
            if not error.questions:
                raise
            _ask(error.questions, draft)
            return
        found = project.compare(data)
        if found.great_loss:
            _offer_to_add(found)
        _ask(data.questions, draft)
        if not data.questions:
            _show_changes(project, draft, data, seen, found, adds)


def _offer_to_add(found: Changes) -> None:
    st.warning(f"This update {found.great_loss}. If the files hold only new data, add them instead.")
    help = "Append these rows, links or labels, and remove nothing. First shows what changes."
    button("Add instead", type="primary", on_click=open_dialog, args=(_ADD_TITLE,), help=help)


def _ask(questions: list[Question], draft: Draft) -> None:
    for number, question in enumerate(questions):
        st.markdown(f":material/help: {plain(question.text)}")
        with st.container(horizontal=True):
            for answer, keywords in question.choices.items():
                help = "Read the file with this answer. Guess again takes it back."
                # A numbered press would run the whole page, which reads the files once more.
                st.button(plain(answer), f"update_{number}_{answer}", help, draft.choose, (keywords,))


def _show_changes(project: Project, draft: Draft, data: Dataset, seen: History, found: Changes, adds: bool) -> None:
    report = st.container()
    show_notes(data)
    # A conflict that arises meanwhile resets the choice, so that no edit is dropped unseen.
    side = f"conflicts_{hash(tuple(found.conflicts))}"
    if found.conflicts:
        # Above the table, since the button's tooltip would cover it below.
        st.radio("In a conflict", [KEEP_EDIT, TAKE_NEW], help="Which labels a node gets where they disagree.", key=side)
        ids = pd.Index([each.node for each in found.conflicts[:MOST_CONFLICTS]], name="node")
        sides = {
            "The edit": [labels_now(seen, seen.positions[node]) for node in ids],
            "The new data": [answers_text(data.answers, place) for place in pd.Index(data.node_ids).get_indexer(ids)],
        }
        st.dataframe(pd.DataFrame(sides, ids), height=min(215, 35 * len(ids) + 38))

    def edits_win() -> bool:
        """Read at the press, which may come before the dialog has been drawn again."""
        return st.session_state.get(side) != TAKE_NEW

    def replace() -> None:
        current = session()
        close_dialog()
        with current.noting_refusals():
            project.replace_data(data, data.reading, edits_win=edits_win(), by=author(current.browser), seen=seen)
            current.switch_to(current.choice)
            draft.note_saved(current.choice)
            st.session_state.pop("update_reading", None)
            update = current.history.last_update
            heading = "The data is added to the project." if adds else "The project is updated."
            has_new_nodes = bool(found.added) and bool(current.history.is_new.any())
            _note_outcome(heading, update.report if update else "", has_new_nodes)

    with report:
        show_report(str(found.settled(edits_win())))
    label = "Add the data" if adds else "Replace the data"
    button(
        label,
        type="secondary" if found.great_loss else "primary",
        on_click=replace,
        help="The Data page can undo this.",
    )
