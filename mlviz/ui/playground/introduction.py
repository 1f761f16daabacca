"""What the Playground tells a newcomer: the task, the methods' names, and where to go next."""

from collections.abc import Sequence

import streamlit as st

from mlviz.core.dataset import Dataset
from mlviz.datasets.builtin import BUILT_IN
from mlviz.methods.base import Method
from mlviz.ui.live.buttons import button
from mlviz.ui.shared.state import SEARCH_START, remember, session
from mlviz.ui.shared.text import page_heading, plain, tag

# The question, what the nodes are, and what links them.
TASKS = {
    "world": ("Which airlines serve this airport?", "airports", "the routes"),
    "airlines": ("Which airlines serve this airport?", "airports", "the routes"),
    "films": ("Which genres does this film have?", "films", "shared directors and writers"),
    "karate": ("Which side did this member take?", "members", "the friendships"),
    "toy": ("In which fields does this author work?", "authors", "the links"),
}


def state_task(data: Dataset) -> None:
    question, nodes, evidence = _task(data)
    lead = f"The squares are the {nodes} that are known. A method predicts the rest from {evidence}."
    page_heading(question, f"{lead}  \n**{plain(data.name)}**: {data.size_text}.")


def _task(data: Dataset) -> tuple[str, str, str]:
    for name, task in TASKS.items():
        if data.credit == BUILT_IN[name]:
            return task
    node = "node" if data.is_network else "row"
    question = f"Which {'class' if data.is_single_label else 'labels'} does this {node} have?"
    return question, f"{node}s", "the links" if data.is_network else "rows that are alike"


def spell_out(methods: Sequence[Method]) -> None:
    """What each abbreviation stands for, or else what the method does."""
    entries = []
    for method in methods:
        meaning = method.full_title[:1].upper() + method.full_title[1:] or method.summary.removesuffix(".")
        entries += [tag("dt", method.title), tag("dd", meaning, title=method.summary)]
    st.html(tag("dl", *entries, class_="method-key"))


def ways_on(method: Method) -> None:
    with st.container(horizontal=True, gap="small", key="ways_on"):
        if button("Learn it", icon=":material/school:", help="Short lessons on how these methods work."):
            st.switch_page("pages/learn.py")
        if button("Tune it", icon=":material/tune:", help=f"Search all of {method.title}'s parameters."):
            remember("tune_method", method.name)
            remember("way", "search")
            session().keep_settings(SEARCH_START)
            st.switch_page("pages/tune.py")
        if button("Use your own data", icon=":material/upload:", help="Upload a network or a table."):
            remember("source", "Upload")
            st.switch_page("pages/data.py")
