"""A visitor's own split and scores."""

from dataclasses import dataclass
from itertools import chain, count
from pathlib import PurePath

import streamlit as st

from mlviz.core.dataset import Dataset
from mlviz.core.wording import counted
from mlviz.evaluation.given_scores import GivenScores
from mlviz.evaluation.given_split import given_split, split_columns
from mlviz.evaluation.splits import Split
from mlviz.methods.base import Method
from mlviz.methods.registry import METHODS
from mlviz.ui.compare.upload_box import UploadBox, upload_box
from mlviz.ui.shared import controls
from mlviz.ui.shared.text import plain


@dataclass(frozen=True)
class OwnFiles:
    split: Split | None
    split_name: str
    """A file's or a column's."""
    scores: list[tuple[str, Method]]
    """With each file's name."""


def own_files(data: Dataset) -> OwnFiles:
    splits: UploadBox[Split | None] = upload_box(f"own_split_{data.digest}")
    scorers: UploadBox[Method] = upload_box(f"own_scores_{data.digest}")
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
