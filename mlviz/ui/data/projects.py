"""This browser's projects, and what can be done with the open one."""

import streamlit as st

from mlviz.core.wording import counted
from mlviz.projects.project import SUFFIX, Project
from mlviz.projects.shelf import Shelf
from mlviz.ui.data.update import offer_undo
from mlviz.ui.live.buttons import button
from mlviz.ui.shared.controls import synced
from mlviz.ui.shared.dialogs import close_dialog, dialog_button
from mlviz.ui.shared.history_view import show_history
from mlviz.ui.shared.sidebar import ADDRESS_IS_KEY, project_titles, request_dataset
from mlviz.ui.shared.state import DEFAULT_DATA, session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import download_project


def listing() -> None:
    own, opening = st.columns([3, 2], gap="medium")
    with own:
        titles = project_titles()
        st.caption(
            "The projects that this browser has made or opened."
            if titles
            else "No project yet. An upload makes one, and so does the first edit of built-in data on Predict."
        )
        with st.container(horizontal=True):
            for key, title in titles.items():
                is_open = key == session().choice
                button(
                    plain(title),
                    key=f"open_{key}",
                    on_click=request_dataset,
                    args=(key,),
                    disabled=is_open,
                    icon=":material/check:" if is_open else ":material/folder_open:",
                    help="Go on with this project.",
                )
    help = f"A {SUFFIX} file that was downloaded here or made in Python. It becomes a project of its own."
    opening.file_uploader("Upload a project", key="upload_project", on_change=_take_upload, help=help)


def _take_upload() -> None:
    if file := st.session_state["upload_project"]:
        take_in(file.getvalue(), file.name)


def take_in(content: bytes, file_name: str) -> None:
    with session().noting_refusals():
        request_dataset(Shelf.usual().add_copy(content, file_name))


def actions(project: Project) -> None:
    current = session()
    with st.container(border=True, key="project", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            help = "What this project is called. Press Enter to rename it."
            synced(
                st.text_input,
                "Project",
                "project_name",
                current.data.name,
                _rename,
                is_shared=True,
                help=help,
                width=260,
            )
            download_project(project, current.data.name)
            if update := current.history.last_update:
                offer_undo(update)
            help = "Remove the project and its edits. It asks first."
            dialog_button("Delete", "Delete this project?", _confirm_deletion, icon=":material/delete:", help=help)
        st.caption(
            f"Saved, with {counted(current.history.n_edits, 'edit')}. Review its predictions on Predict. "
            f"Upload further rows, links or labels to **add** them to it, or newer files to **update** it. "
            f"{ADDRESS_IS_KEY}"
        )
        show_history()


def _rename(name: str) -> None:
    current = session()
    with current.noting_refusals():
        if current.project:
            current.project.rename(name)


def _confirm_deletion() -> None:
    current, shelf = session(), Shelf.usual()
    key = current.choice
    name, edits = plain(current.data.name), counted(current.history.n_edits, "edit")
    st.markdown(
        f"**{name}** and its {edits} will be gone for everyone who has its address. This cannot be undone."
        if shelf.owns(key)
        else f"**{name}** will lose its address. Its file, which `mlviz serve` was given, stays where it is."
    )
    button("Delete the project", key=key, type="primary", on_click=_delete, args=(key,), help="Delete it now.")


def _delete(key: str) -> None:
    close_dialog()
    with session().noting_refusals():
        Shelf.usual().delete(key)
        session().switch_to(DEFAULT_DATA)
