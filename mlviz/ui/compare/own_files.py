"""A visitor's own split and scores."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import PurePath
from typing import Any, Generic, TypeVar
from weakref import WeakSet

import streamlit as st

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.wording import counted
from mlviz.evaluation.given_scores import GivenScores
from mlviz.evaluation.given_split import given_split, split_columns
from mlviz.evaluation.splits import Split
from mlviz.methods.registry import METHODS
from mlviz.ui.live.buttons import button
from mlviz.ui.shared import controls
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import MOST_MEGABYTES

T = TypeVar("T")
UPLOADED = "uploaded"
TIES = (
    "As in scikit-learn, its tied labels all get the worst of their places. "
    "The built-in methods break a tie for the commoner label."
)


@dataclass
class UploadBox(Generic[T]):
    """One uploader's files by upload id, kept in the session, since Streamlit forgets them on a page change."""

    key: str
    kept: dict[str, tuple[str, T]] = field(default_factory=dict)
    """A file's name, and what was read from it."""
    errors: dict[str, str] = field(default_factory=dict)
    listed: set[str] = field(default_factory=set)
    """Those that the uploader itself shows."""
    was_used: bool = False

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
        self.was_used = True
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
    scores: list[tuple[str, GivenScores]]
    """With each file's name."""


def own_files(data: Dataset) -> OwnFiles:
    splits: UploadBox[Split | None] = _upload_box(f"own_split_{data.digest}")
    scorers: UploadBox[GivenScores] = _upload_box(f"own_scores_{data.digest}")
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
    with st.container():  # as remarks come and go, the results keep their place, and are not drawn twice
        for error in splits.problems() + scorers.problems():
            st.error(plain(error))
        _say_if_lost([name for name, _ in (*uploaded, *scores)], is_fresh=not (splits.was_used or scorers.was_used))
        if scores and not split and not _may_use_random_folds(scores):
            scores = []
        if tied := [method.title for _, method in scores if method.has_ties and data.n_labels > 1]:
            st.caption(f"{plain(', '.join(tied))} has tied scores. {TIES}")
        if split:
            known, tested = counted(split.train.sum(), "training node"), counted(len(split.test), "test node")
            st.caption(f"One split, from {plain(name)}: {known} and {tested}, all with labels.")
    return OwnFiles(split, name, scores)


def _say_if_lost(names: list[str], is_fresh: bool) -> None:
    """The address names the uploads, so that a tab that was reloaded, or given the link, can tell what it lacks."""
    lost = session().view.get(UPLOADED) if is_fresh else None
    if not lost:
        remember(UPLOADED, ", ".join(names), default="")
        return
    st.warning(
        f"This comparison had {plain(lost)}. Uploads do not outlast a reload, and links do not carry them. "
        "Upload again under **Your own split and scores**."
    )
    button("Go on without", on_click=remember, args=(UPLOADED, None), help="Compare the other methods only.")


def _may_use_random_folds(scores: list[tuple[str, GivenScores]]) -> bool:
    """Scores that come without their split wait for it, or for the word that they need none."""
    vouched: WeakSet[GivenScores] = st.session_state.setdefault("scores_without_split", WeakSet())
    waiting = {method: name for name, method in scores if method not in vouched}
    if waiting:
        names = plain(", ".join(waiting.values()))
        st.warning(
            f"**Which nodes were the scores in {names} trained on?** Upload that split too. "
            "Until then they are left out, since random folds would test them on nodes that they have seen."
        )
        help = (
            "For scores that were made without these labels, or by cross-validation. They are tested on random folds."
        )
        key = repr([method.title for method in waiting])
        button("No node's score saw its label", key=key, on_click=vouched.update, args=(list(waiting),), help=help)
    return not waiting


def _free_name(file_name: str, earlier: UploadBox[GivenScores]) -> str:
    """Results go by name, so no two methods may share one."""
    methods = [*METHODS.values(), *(method for _, method in earlier.kept.values())]
    taken = {name.lower() for method in methods for name in (method.name, method.title)}
    is_repeated = any(name == file_name for name, _ in earlier.kept.values())
    numbered = (f"{file_name} ({number})" for number in count(2))
    names = chain([] if is_repeated else [PurePath(file_name).stem, file_name], numbered)
    return next(name for name in names if name.lower() not in taken)
