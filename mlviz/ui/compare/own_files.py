"""A visitor's own split and scores."""

from dataclasses import dataclass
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
class Own:
    split: Split | None
    split_name: str
    """A file's or a column's."""
    scores: dict[str, Method]


def own_files(data: Dataset) -> Own:
    splits: UploadBox[Split | None] = upload_box(f"own_split_{data.digest}")
    scorers: UploadBox[Method] = upload_box(f"own_scores_{data.digest}")
    with st.expander("Your own split and scores", icon=":material/upload:"):
        left, right = st.columns(2, gap="medium")
        with left:
            help = "A table with a column of node ids, and one that says train or test. The latest is used."
            uploaded = splits.show("Split", help, lambda file: given_split(data, split=file))
        with right:
            help = "Tables with a column of node ids, and a column of scores for each label."
            scores = scorers.show("Scores", help, lambda file: GivenScores(data, file, _free_name(file.name)))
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
    return Own(split, name, dict(scores))


def _free_name(file_name: str) -> str:
    stem = PurePath(file_name).stem
    return file_name if stem.lower() in METHODS else stem
