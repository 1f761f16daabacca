"""A visitor's own split and scores. They are kept in the session, since an uploader forgets on a page change."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import streamlit as st

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.wording import counted
from mlviz.evaluation.given_scores import GivenScores
from mlviz.evaluation.given_split import given_split, split_columns
from mlviz.evaluation.splits import Split
from mlviz.methods.base import Method
from mlviz.methods.registry import METHODS
from mlviz.ui.shared import controls
from mlviz.ui.shared.text import plain


@dataclass
class OwnFiles:
    """What was uploaded for one dataset."""

    split_name: str = ""
    uploaded_split: Split | None = None
    scores: dict[str, Method] = field(default_factory=dict)
    """By file name."""
    errors: list[str] = field(default_factory=list)
    uploads: int = 0
    """Part of the uploaders' keys, so that each upload leaves them empty."""


@dataclass(frozen=True)
class Own:
    split: Split | None
    split_name: str
    """A file's or a column's."""
    scores: dict[str, Method]


def own_files(data: Dataset) -> Own:
    files: OwnFiles = st.session_state.setdefault(f"own_files_{data.digest}", OwnFiles())
    with st.expander("Your own split and scores", icon=":material/upload:"):
        left, right = st.columns(2, gap="medium")
        with left:
            help = "A table with a column of node ids, and one that says train or test."
            _uploader("Split", "split", help, data, files)
        with right:
            help = "Tables with a column of node ids, and a column of scores for each label."
            _uploader("Scores", "scores", help, data, files, accept_multiple_files=True)
        with st.container(horizontal=True):
            for name in [*filter(None, [files.split_name]), *files.scores]:
                help = "Take this file out of the comparison."
                st.button(plain(name), on_click=_remove, args=(files, name), icon=":material/close:", help=help)
        column = None
        if (columns := split_columns(data)) and not files.uploaded_split:
            help = "A column of this data that says train or test, instead of random folds."
            column = controls.choose(
                "Split by", "split_among", [None, *columns], help, format_func=lambda each: each or "Random folds"
            )
    for error in files.errors:
        st.error(plain(error))
    split = given_split(data, split=column) if column else files.uploaded_split
    if split:
        known, tested = counted(split.train.sum(), "training node"), counted(len(split.test), "test node")
        st.caption(f"One split, from {plain(column or files.split_name)}: {known} and {tested}, all with labels.")
    return Own(split, column or files.split_name, files.scores)


def _uploader(label: str, role: str, help: str, data: Dataset, files: OwnFiles, **options: Any) -> None:
    key = f"own_{role}_{files.uploads}"

    def take() -> None:
        given, files.errors, files.uploads = st.session_state[key], [], files.uploads + 1
        for file in given if isinstance(given, list) else filter(None, [given]):
            upload = io.Upload(file.name, file.getvalue())
            try:
                if role == "split":
                    files.uploaded_split, files.split_name = given_split(data, split=upload), file.name
                else:
                    files.scores[file.name] = GivenScores(data, upload, _free_name(file.name))
            except DataError as error:
                files.errors.append(str(error))

    st.file_uploader(label, key=key, on_change=take, help=help, **options)


def _free_name(file_name: str) -> str:
    stem = PurePath(file_name).stem
    return file_name if stem.lower() in METHODS else stem


def _remove(files: OwnFiles, name: str) -> None:
    files.errors = []
    if not files.scores.pop(name, None):
        files.uploaded_split, files.split_name = None, ""
