"""A visitor's own split and scores."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import PurePath
from typing import Any, Generic, TypeVar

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
from mlviz.ui.live.buttons import button
from mlviz.ui.shared import controls
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import MOST_MEGABYTES

T = TypeVar("T")


@dataclass
class UploadBox(Generic[T]):
    """One uploader's files by upload id, kept in the session, since Streamlit forgets them on a page change."""

    key: str
    kept: dict[str, tuple[str, T]] = field(default_factory=dict)
    """A file's name, and what was read from it."""
    errors: dict[str, str] = field(default_factory=dict)
    listed: set[str] = field(default_factory=set)
    """Those that the uploader itself shows."""

    def show(self, label: str, help: str, read: Callable[[io.Upload], T]) -> list[tuple[str, T]]:
        """Return the files that could be read, oldest first."""
        # Emptying the uploader by a new key would drop a file that is still on its way.
        st.file_uploader(
            label,
            key=self.key,
            on_change=self._take,
            args=(read,),
            help=help,
            accept_multiple_files=True,
            max_upload_size=MOST_MEGABYTES,
        )
        self.listed = set(self._uploads())
        with st.container(horizontal=True):
            for upload, (name, _) in self.kept.items():
                if upload not in self.listed:
                    button(
                        plain(name),
                        key=f"remove_{upload}",
                        on_click=self._remove,
                        args=(upload,),
                        icon=":material/close:",
                        help="Take this file out of the comparison.",
                    )
        return list(self.kept.values())

    def problems(self) -> list[str]:
        return [error for upload, error in self.errors.items() if upload in self.listed]

    def _uploads(self) -> dict[str, Any]:
        return {file.file_id: file for file in st.session_state.get(self.key) or []}

    def _take(self, read: Callable[[io.Upload], T]) -> None:
        uploads = self._uploads()
        for upload in self.listed - uploads.keys():
            self._remove(upload)
        for upload, file in uploads.items():
            if upload not in self.listed:
                try:
                    self.kept[upload] = file.name, read(io.Upload(file.name, file.getvalue()))
                except DataError as error:
                    self.errors[upload] = str(error)
        self.listed = set(uploads)

    def _remove(self, upload: str) -> None:
        self.kept.pop(upload, None)


def _upload_box(key: str) -> UploadBox[Any]:
    box: UploadBox[Any] = st.session_state.setdefault(f"kept_{key}", UploadBox(key))
    return box


@dataclass(frozen=True)
class OwnFiles:
    split: Split | None
    split_name: str
    """A file's or a column's."""
    scores: list[tuple[str, Method]]
    """With each file's name."""


def own_files(data: Dataset) -> OwnFiles:
    splits: UploadBox[Split | None] = _upload_box(f"own_split_{data.digest}")
    scorers: UploadBox[Method] = _upload_box(f"own_scores_{data.digest}")
    with st.expander("Your own split and scores", icon=":material/upload:"):
        left, right = st.columns(2, gap="medium")
        with left:
            help = "A table with a column of node ids, and one that says train or test. The latest is used."
            uploaded = splits.show("Split", help, lambda file: given_split(data, split=file))
        with right:
            help = "Tables with a column of node ids, and a column of scores for each label."
            scores = scorers.show("Scores", help, lambda file: GivenScores(data, file, _free_name(file.name, scorers)))
        name, split = uploaded[-1] if uploaded else ("", None)
        if (columns := split_columns(data)) and not split:
            help = "A column of this data that says train or test, instead of random folds."
            if column := controls.choose(
                "Split by", "split_among", [None, *columns], help, format_func=lambda each: each or "Random folds"
            ):
                name, split = column, given_split(data, split=column)
    for error in splits.problems() + scorers.problems():
        st.error(plain(error))
    if split:
        known, tested = counted(split.train.sum(), "training node"), counted(len(split.test), "test node")
        st.caption(f"One split, from {plain(name)}: {known} and {tested}, all with labels.")
    return OwnFiles(split, name, scores)


def _free_name(file_name: str, earlier: UploadBox[Method]) -> str:
    """Results go by name, so no two methods may share one."""
    methods = [*METHODS.values(), *(method for _, method in earlier.kept.values())]
    taken = {name.lower() for method in methods for name in (method.name, method.title)}
    is_repeated = any(name == file_name for name, _ in earlier.kept.values())
    numbered = (f"{file_name} ({number})" for number in count(2))
    names = chain([] if is_repeated else [PurePath(file_name).stem, file_name], numbered)
    return next(name for name in names if name.lower() not in taken)
