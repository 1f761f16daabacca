"""The sentence that an upload opens with: what each row is, and where its labels are. Its choices are controls."""

from typing import Any

import streamlit as st

from mlviz import io
from mlviz.core.errors import Question
from mlviz.io.options import NONE
from mlviz.io.roles.kinds import ROW_MEANINGS
from mlviz.ui.data.draft import draft
from mlviz.ui.data.file_view import chooser
from mlviz.ui.live.buttons import button
from mlviz.ui.shared.text import plain

_OPTIONS = {"kind", "label_columns"}


def is_in_sentence(question: Question, preview: io.Preview) -> bool:
    """Whether confirming the sentence answers the question. Where no labels are assumed, its buttons serve better."""
    assumed = next(iter(question.choices.values()))
    if question.text == preview.error or assumed.get("label_columns") == (NONE,):
        return False
    return assumed.keys() <= _OPTIONS & preview.settings.keys()


def show_sentence(preview: io.Preview) -> None:
    if not preview.files:
        return
    source = preview.files[0]
    with_labels = next((file for file in reversed(preview.files) if "label_columns" in file.settings), None)
    has_rows = bool(source.settings.keys() & {"kind", "separator"}) and not draft().base
    if not (has_rows or with_labels):
        return
    doubts = [(file, each) for file in preview.files for each in file.questions if is_in_sentence(each, preview)]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="sentence"):
        if has_rows:
            _words("Each row is")
            _kind(preview, source)
        if with_labels:
            start = "and its labels are in" if with_labels is source else "and the labels are in"
            _words(start if has_rows else "The labels are in")
            _label_columns(with_labels)
            if with_labels is not source:
                _words(f"of {plain(with_labels.name)}")
        elif source.having("link end") and "labels" not in draft().files:
            _words("and the labels come in a file of their own")
        if doubts:
            help = "Confirm this sentence. If it is wrong, change its choices."
            button(
                "That is right", key="confirm_sentence", type="primary", on_click=_confirm, args=(doubts,), help=help
            )
    for _, question in doubts:
        st.caption(plain(question.text))


def _words(text: str) -> None:
    st.markdown(text, width="content")


def _kind(preview: io.Preview, file: io.FilePreview) -> None:
    kind = file.settings["kind"].value if "kind" in file.settings else None
    kinds = [each for each in ROW_MEANINGS if each != "neighbors" or "separator" in file.settings]
    key = f"kind_{draft().revision}"
    st.selectbox(
        "What each row is",
        kinds,
        kinds.index(kind) if kind in kinds else None,
        format_func=ROW_MEANINGS.__getitem__,
        key=key,
        on_change=chooser(file, key, kind, preview.reading_as),
        help="What one row of the file stands for. The columns' roles follow from it.",
        label_visibility="collapsed",
        width=250,
    )


def _label_columns(file: io.FilePreview) -> None:
    setting = file.settings["label_columns"]
    chosen = [column for column in setting.value or () if column != NONE]
    key = f"label_columns_{draft().revision}"

    def options_for(columns: list[str]) -> dict[str, Any]:
        return {"label_columns": tuple(columns) or (NONE,), "label_layout": None, "list_separator": None}

    st.multiselect(
        "Columns with the labels",
        list(dict.fromkeys([*setting.choices, *chosen])),
        chosen,
        key=key,
        on_change=chooser(file, key, chosen, options_for),
        help="The columns with what is to be predicted. Type a pattern such as is_* for many.",
        placeholder="no column",
        accept_new_options=True,
        label_visibility="collapsed",
        width=320,
    )


def _confirm(doubts: list[tuple[io.FilePreview, Question]]) -> None:
    for file, question in doubts:
        draft().choose(next(iter(question.choices.values())), file.role)
