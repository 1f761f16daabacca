"""Uploading files: what they were read as, the questions that they raise, and every choice open to change."""

import re
from pathlib import Path
from typing import Any

import streamlit as st

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.errors import Question
from mlviz.core.locations import DATA_FOLDER
from mlviz.core.wording import counted
from mlviz.datasets.loading import is_name
from mlviz.projects.project import is_project
from mlviz.ui.data import meaning, projects
from mlviz.ui.data.draft import draft
from mlviz.ui.data.file_view import control_name, show_file
from mlviz.ui.data.overview import show_notes
from mlviz.ui.data.sentence import is_in_sentence, show_sentence
from mlviz.ui.data.update import offer_update
from mlviz.ui.live.buttons import button
from mlviz.ui.shared.sidebar import request_dataset
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import MOST_MEGABYTES, download

FILES = {
    "source": (
        "Links or table",
        "Texts, a table or links, as CSV, text, Excel, Parquet, JSON, RIS, GraphML, GEXF, MATLAB, ARFF and more.",
    ),
    "labels": ("Labels (optional)", "A table or JSON of each node's labels, GMT, GAF, or an ARFF file's XML."),
    "attributes": (
        "Node attributes (optional)",
        "A table with a column of node ids, or an .npy file with a vector for each row.",
    ),
    "label_names": (
        "Label names (optional)",
        "A table with a row for each label: a name to show, its parents, or both.",
    ),
}


def form() -> None:
    if st.session_state.pop("has_uploaded", False):
        st.switch_page("pages/explore.py")
    st.html(Path(__file__).with_suffix(".css"))
    current = draft()
    for column, role in zip(st.columns(len(FILES)), FILES, strict=True):
        with column:
            _uploader(role)
    if "source" not in current.files and not current.base:
        if current.files and session().project:
            st.info("Give this file to the open project, or upload the links or table that it belongs to.")
            offer_update(current)
        elif current.files:
            _offer_base()
        _examples()
        return

    preview = current.preview
    if current.more_links or (not current.base and preview.dataset):
        _more_files(preview)
    show_sentence(preview)
    _result(preview)
    _encode_and_use(preview.dataset)
    asked = [
        (file.role, each) for file in preview.files for each in file.questions if not is_in_sentence(each, preview)
    ]
    if preview.error and all(question.text != preview.error for _, question in asked):
        _refuse(preview.error)
    for number, (role, question) in enumerate(asked):
        _ask(question, role, f"question_{number}", is_refusal=question.text == preview.error)
    offered: set[str] = set()
    for file in preview.files[bool(current.base) :]:
        show_file(file, offered)
    if preview.dataset:
        show_notes(preview.dataset)


def _uploader(role: str) -> None:
    current, key = draft(), f"upload_{role}"

    def take() -> None:
        file = st.session_state[key]
        if file and is_project(file.name):
            projects.take_in(file.getvalue(), file.name)
        else:
            current.set_file(role, file and io.Upload(file.name, file.getvalue()))

    label, help = FILES[role]
    # An uploader forgets its file on a change of page.
    if (
        not st.file_uploader(label, key=key, help=help, on_change=take, max_upload_size=MOST_MEGABYTES)
        and role in current.files
    ):
        button(
            plain(current.files[role].name),
            key=f"remove_{role}",
            on_click=current.set_file,
            args=(role, None),
            icon=":material/close:",
            icon_position="right",
            help="Remove this file, which you uploaded earlier.",
        )


def _more_files(preview: io.Preview) -> None:
    current, key = draft(), "upload_more_links"

    def take(files: list[Any]) -> None:
        current.set_more_links([io.Upload(file.name, file.getvalue()) for file in files])

    title, name = "More files of links, one for each type", "More links"
    help = "Each file's name, the first one's too, becomes the type of its links."
    if "kind" in preview.settings and preview.settings["kind"].value in ("table", "texts"):
        title, name = "More tables with the same columns", "More rows"
        help = "Their rows are added to the first table's, as a test set's to a training set's."
    with st.expander(title, bool(current.more_links)):
        held = st.file_uploader(
            name,
            accept_multiple_files=True,
            key=key,
            help=help,
            on_change=lambda: take(st.session_state[key]),
            max_upload_size=MOST_MEGABYTES,
        )
        if current.more_links and not held:
            names = plain(", ".join(file.name for file in current.more_links))
            button(f"Remove {names}", on_click=take, args=([],), help="Remove the files that you uploaded earlier.")


def _offer_base() -> None:
    st.info("Add the links or table that this file belongs to. They are read together.")
    if is_name(name := session().choice):
        help = "Keep that dataset's nodes and links, and take the labels or attributes from your file."
        button(f"Lay it over {plain(name)}", on_click=draft().lay_over, args=(name,), help=help)


def _result(preview: io.Preview) -> None:
    current, data, n_open = draft(), preview.dataset, len(preview.questions)
    with st.container(horizontal=True, vertical_alignment="center", key="reading_result"):
        if current.is_in_use:
            st.page_link("pages/explore.py", label="In use. Explore it", icon=":material/check:")
        else:
            _ways_to_use(None if n_open else data)
        if current.options:
            button("Guess again", on_click=current.forget_choices, help="Drop your answers and changes.")
        said = "Not read yet."
        if data:
            features = f", {counted(data.n_features, 'feature')}" if data.is_network and data.n_features else ""
            known = f", with {data.known.sum():,} known" if data.n_labels else ""
            said = f"Read as {data.size_text}{features}{known}."
        st.markdown(said + (_next_step(preview)))


def _next_step(preview: io.Preview) -> str:
    n_others = sum(not is_in_sentence(question, preview) for question in preview.questions)
    steps = ["confirm the sentence above"] if n_others < len(preview.questions) else []
    steps += [f"answer {counted(n_others, 'question')}"] if n_others else []
    return f" **{' and '.join(steps).capitalize()} to go on.**" if steps else ""


def _ways_to_use(data: Dataset | None) -> None:
    help = "Save it as a new project, use it on every page, and explore it."
    button("Use this data", type="primary", on_click=_use, args=(data,), disabled=not data, help=help)
    offer_update(draft())


def _refuse(error: str) -> None:
    named = re.sub(
        r"\b\w+(?= (is|has) ')", lambda word: control_name(word[0]) if word[0] in io.OPTIONS else word[0], error
    )
    st.error(f"{plain(named)}\n\nThe current dataset is unchanged.")


def _ask(question: Question, role: str, key: str, is_refusal: bool) -> None:
    with st.container(border=True, key=key, gap="xsmall"):
        if is_refusal:
            _refuse(question.text)
        else:
            st.markdown(f":material/help: {plain(question.text)}")
        with st.container(horizontal=True):
            for number, (answer, keywords) in enumerate(question.choices.items()):
                help = "Read the file with this answer. Guess again takes it back."
                button(plain(answer), key=f"{key}_{number}", on_click=draft().choose, args=(keywords, role), help=help)


def _use(data: Dataset) -> None:
    if meaning.is_due(data):
        st.session_state["to_encode"] = data.digest
    else:
        _make_project(data)


def _encode_and_use(data: Dataset | None) -> None:
    """Texts are encoded between the press of Use this data and the new project."""
    if data and st.session_state.get("to_encode") == data.digest and (encoded := meaning.encoded(data)):
        del st.session_state["to_encode"]
        _make_project(encoded)
        st.rerun()


def _make_project(data: Dataset) -> None:
    with session().noting_refusals():
        request_dataset(draft().project_key(data))
        st.session_state["has_uploaded"] = True


def _examples() -> None:
    st.caption("An upload is saved as a project, which only its address opens. Examples to try or to copy:")
    with st.container(horizontal=True):
        for path in sorted((DATA_FOLDER / "examples").iterdir()):
            if path.suffix != ".md":
                download(path.name, path.read_bytes, path.name, "Download this example file.")
