"""Uploading files: a preview of how they were read, with every guess open to change."""

from typing import Any

import streamlit as st

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.locations import DATA_FOLDER
from mlviz.ui.data.overview import show_notes
from mlviz.ui.shared.recipes import Origin
from mlviz.ui.shared.sidebar import request_dataset
from mlviz.ui.shared.state import UPLOAD, session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import download

ROLES = {
    "source": (
        "Links or table",
        "CSV, text, Excel, Parquet, GraphML, GEXF, GML, MATLAB, Matrix Market, ARFF or SVMlight.",
    ),
    "labels": ("Labels (optional)", "A table or JSON of each node's labels, or an ARFF file's XML."),
    "attributes": ("Node attributes (optional)", "A table with a column of node ids."),
}
CONTROLS_PER_ROW = 4


def form() -> None:
    files = {}
    for column, (role, (label, help)) in zip(st.columns(len(ROLES)), ROLES.items(), strict=True):
        if file := column.file_uploader(label, key=f"upload_{role}", help=help):
            files[role] = file
    if "source" not in files:
        if files:
            st.info("Add the links or table that this file belongs to. They are read together.")
        _examples()
        return

    # Corrections belong to one set of files, and the reading is kept until either changes.
    identity = "_".join(file.file_id for file in files.values())
    if st.session_state.get("reading_of") != identity:
        st.session_state.update(reading_of=identity, corrections={}, preview=None)
    if st.session_state["preview"] is None:
        uploads = {role: io.Upload(file.name, file.getvalue()) for role, file in files.items()}
        with st.spinner("Reading"):
            st.session_state["preview"] = io.preview(
                **uploads, options=io.ReadOptions(**st.session_state["corrections"])
            )
    preview: io.Preview = st.session_state["preview"]

    if preview.dataset:
        names = {role: file.name for role, file in files.items()}
        origin = Origin(names.pop("source"), names | st.session_state["corrections"])
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Use this data",
                type="primary",
                on_click=_use,
                args=(preview.dataset, origin),
                help="Make this the current dataset.",
            )
            st.markdown(f"Read as {preview.dataset.size_text}, with {preview.dataset.known.sum():,} known.")
        show_notes(preview.dataset)
    else:
        st.error(f"{plain(preview.error or '')}\n\nThe current dataset is unchanged.")
    if st.session_state["corrections"]:
        st.button(
            "Guess again",
            on_click=lambda: st.session_state.update(corrections={}, preview=None),
            help="Drop your changes to the options.",
        )
    offered: set[str] = set()
    for file_preview in preview.files:
        _show_file(file_preview, identity, offered)


def _use(data: Dataset, origin: Origin) -> None:
    session().upload = data, origin
    request_dataset(UPLOAD)


def _show_file(file: io.FilePreview, identity: str, offered: set[str]) -> None:
    st.markdown(f"**{plain(file.name)}**")
    rows, options = st.columns([2, 3], gap="medium")
    if len(file.rows):
        rows.dataframe(file.rows, hide_index=True, height=min(215, 35 * len(file.rows) + 38))
    names = [name for name in file.settings if name not in offered]
    offered.update(names)
    for start in range(0, len(names), CONTROLS_PER_ROW):
        for column, name in zip(options.columns(CONTROLS_PER_ROW), names[start:], strict=False):
            with column:
                _option_control(io.OPTIONS[name], file.settings[name], identity)


def _option_control(option: io.Option, setting: io.Setting, identity: str) -> None:
    # The value is in the key, since a guess may change when another option does.
    key, value = f"{option.name}_{identity}_{setting.value}", setting.value

    def correct() -> None:
        st.session_state["corrections"][option.name] = option.check(st.session_state[key])
        st.session_state["preview"] = None

    label = option.name.replace("_", " ").capitalize()
    common: dict[str, Any] = {"key": key, "on_change": correct, "help": option.help}
    if option.type is bool:
        st.selectbox(label, [True, False], int(not value), format_func=lambda yes: "yes" if yes else "no", **common)
    elif option.type is int:
        st.number_input(label, 0, value=value, **common)
    elif option.type is tuple:
        chosen = list(value or ())
        st.multiselect(
            label, list(dict.fromkeys([*setting.choices, *chosen])), chosen, accept_new_options=True, **common
        )
    elif setting.choices:
        choices = list(dict.fromkeys([*setting.choices, *([] if value is None else [value])]))
        st.selectbox(
            label,
            choices,
            None if value is None else choices.index(value),
            accept_new_options=option.is_open,
            **common,
        )
    else:
        st.text_input(label, value or "", **common)


def _examples() -> None:
    st.caption("Files stay in this tab's memory, and no other visitor can see them. Examples to try or to copy:")
    with st.container(horizontal=True):
        for path in sorted((DATA_FOLDER / "examples").iterdir()):
            if path.suffix != ".md":
                download(path.name, path.read_bytes, path.name, "Download this example file.")
