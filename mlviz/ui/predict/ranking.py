"""The ranking behind the Candidates queue. It holds still until it is asked for again."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from mlviz.core.arrays import Bools, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.display import node_columns
from mlviz.core.errors import Notice
from mlviz.evaluation.settings import Settings
from mlviz.prediction.candidates import FIRST, CandidateList
from mlviz.projects.history import History
from mlviz.ui.shared.state import session

INCOMPLETE = "lists_incomplete"


def is_incomplete() -> bool:
    """Whether the viewer takes the given labels as lists of only some members."""
    return INCOMPLETE in session().view


def as_viewed(history: History) -> Dataset:
    return history.as_lists if is_incomplete() else history.data


def answers_to(data: Dataset, label: str) -> tuple[Bools, Bools]:
    """The nodes known to have the label, and those known to lack it."""
    if label not in data.label_names:
        return np.zeros(data.n_nodes, bool), np.zeros(data.n_nodes, bool)
    column = data.label_names.index(label)
    return data.labels[:, column], data.lacks_label(column)


def answer_of(data: Dataset, node: int, label: str) -> bool | None:
    has, lacks = answers_to(data, label)
    return bool(has[node]) if has[node] or lacks[node] else None


@dataclass(eq=False)
class Ranking:
    label: str
    as_lists: bool
    settings: Settings
    history: History
    """What it has learned from."""
    found: CandidateList
    is_dropped: bool = False

    def holds_for(self, history: History) -> bool:
        """For as long as the data is the same, and all the steps that it has learned from stand."""
        learned = self.history.standing
        is_same_data = history.given.digest == self.history.given.digest
        return not self.is_dropped and is_same_data and history.standing[: len(learned)] == learned

    def answers(self, history: History) -> tuple[Bools, Bools]:
        return answers_to(history.as_lists if self.as_lists else history.data, self.label)

    def left(self, history: History) -> Ints:
        """The candidates without an answer, best first."""
        has, lacks = self.answers(history)
        return self.found.nodes[~(has | lacks)[self.found.nodes]]

    def candidates_table(self, history: History) -> pd.DataFrame:
        return self.found.table(explained=FIRST)[np.isin(self.found.nodes, self.left(history))]

    def answers_table(self, history: History) -> pd.DataFrame:
        has, lacks = self.answers(history)
        nodes = np.flatnonzero(has | lacks)
        return pd.DataFrame(node_columns(history.given, nodes) | {"member": has[nodes].astype(int)})


def ranking_for(label: str) -> Ranking:
    history, held = session().history, st.session_state.get("ranking")
    request = label, is_incomplete(), session().settings
    if not (held and (held.label, held.as_lists, held.settings) == request and held.holds_for(history)):
        # The settings of other methods are no mistake here.
        with warnings.catch_warnings(action="ignore", category=Notice):
            found = CandidateList(as_viewed(history), label, session().settings)
        held = st.session_state["ranking"] = Ranking(*request, history, found)
    return held
