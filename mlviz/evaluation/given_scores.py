"""Scores that were computed elsewhere, as a method."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from mlviz import io
from mlviz.core.arrays import Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted, listed
from mlviz.evaluation.decisions import UNREACHED
from mlviz.io.node_table import ID_COLUMNS
from mlviz.methods.base import Method

LARGEST_LOGIT = 30  # beyond this, probabilities round to 1 and would tie
LOWEST_LOG = -600
SCORE_PREFIX = "score:"  # as in mlviz's own predictions


class GivenScores(Method):
    """Only the tested nodes need scores. Logits and log-probabilities become probabilities, in the same order."""

    summary = "Scores that were computed elsewhere."

    def __init__(self, data: Dataset, source: Any, name: str) -> None:
        self.name = self.title = name
        is_array = isinstance(source, np.ndarray | list) or sparse.issparse(source) or hasattr(source, "__dlpack__")
        values = _from_array(data, source, name) if is_array else _from_table(data, source, name)
        self.read_as = _kind_of(values)
        """What negative scores were taken for, or empty if there are none."""
        is_allowed = np.isneginf(values) & (self.read_as == "log-probabilities")
        if (np.isinf(values) & ~is_allowed).any():
            raise DataError(f"The scores of {name} must be finite.")
        if self.read_as == "logits":
            values = expit(values / max(np.nanmax(np.abs(values)) / LARGEST_LOGIT, 1))
        elif self.read_as:
            values = np.exp(_above_underflow(values))
        self.table, self.gives_probabilities = values, not (values > 1).any()
        # A row of zeros is this model's answer, and is not to be replaced.
        self._values = {UNREACHED.name: "none"}

    def caveat(self, setup: Setup) -> str | None:
        reasons = {"logits": "some are negative", "log-probabilities": "none is positive"}
        if not self.read_as:
            return None
        return f"The scores of {self.title} are read as {self.read_as}, since {reasons[self.read_as]}."

    @cached_property
    def has_ties(self) -> bool:
        """Whether some node has the same score for two labels."""
        return bool((np.diff(np.sort(self.table, axis=1), axis=1) == 0).any())

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        scores = self.table[rows]
        if len(missing := rows[np.isnan(scores).any(axis=1)]):
            ids = listed([setup.data.node_ids[node] for node in missing])
            raise DataError(
                f"The scores of {self.title} are missing for {counted(len(missing), 'test node')}: {ids}. "
                "Score every test node, or give the split that the scores were made for."
            )
        return scores


def _kind_of(values: Floats) -> str:
    if not (values < 0).any():
        return ""
    return "logits" if (values > 0).any() else "log-probabilities"


def _above_underflow(logs: Floats) -> Floats:
    """Those so low that their probability would round to 0, and tie, are drawn together in the same order."""
    return np.where(logs < LOWEST_LOG, LOWEST_LOG - np.log1p(np.maximum(LOWEST_LOG - logs, 0)), logs)


def _from_array(data: Dataset, source: Any, name: str) -> Floats:
    try:
        values = np.array(source.toarray() if sparse.issparse(source) else source, float)
    except (TypeError, ValueError) as error:
        raise DataError(f"The scores of {name} must be numbers: {error}.") from None
    if values.shape != data.labels.shape:
        raise DataError(
            f"The scores of {name} have shape {values.shape}, not {data.labels.shape}: a row for each node and a "
            "column for each label. For some of the nodes, pass a DataFrame with their ids."
        )
    return values


def _from_table(data: Dataset, source: Any, name: str) -> Floats:
    if isinstance(source, pd.DataFrame):
        source = with_ids(source, data.node_ids, f"The scores of {name}")
    table = io.read_node_table(source, data.node_ids, f"The scores of {name}")
    by_label = {column: column for column in table} | {
        column.removeprefix(SCORE_PREFIX): column for column in table if column.startswith(SCORE_PREFIX)
    }
    if missing := [label for label in data.label_names if label not in by_label]:
        raise DataError(
            f"The scores of {name} have no column for {counted(len(missing), 'label')}: {listed(missing)}. "
            f"Their columns are {listed(list(table)) or 'only the ids'}."
        )
    columns = table[[by_label[label] for label in data.label_names]]
    if words := [column for column in columns if not pd.api.types.is_numeric_dtype(columns[column])]:
        raise DataError(f"The scores of {name} must be numbers, but the column {words[0]!r} holds text.")
    values = np.full(data.labels.shape, np.nan)
    values[table.index] = columns.to_numpy(float)
    return values


def with_ids(frame: pd.DataFrame, node_ids: Sequence[str], subject: str) -> pd.DataFrame:
    """The frame with its ids in a column. An index that only counts the rows stands for the dataset's order."""
    frame = frame.rename(columns=str)
    if any(column.lower() in ID_COLUMNS for column in frame):
        return frame.reset_index(drop=True)
    ids = frame.index.map(str)
    if frame.index.name is None and frame.index.equals(pd.RangeIndex(len(frame))):
        if frame.iloc[:, 0].map(lambda cell: isinstance(cell, str)).all() and frame.iloc[:, 0].isin(node_ids).any():
            return frame
        if len(frame) != len(node_ids):
            sizes = f"{counted(len(frame), 'row')} for {counted(len(node_ids), 'node')}"
            raise DataError(f"{subject}: {sizes}, and no column called id.")
        if set(ids) == set(node_ids) and list(ids) != list(node_ids):
            raise DataError(
                f"{subject}: the index 0, 1, 2, … could be node ids or positions, which differ in this dataset. "
                "Name the index id, or set it to data.node_ids."
            )
        ids = pd.Index(node_ids)
    return frame.set_axis(ids).reset_index(names="id")
