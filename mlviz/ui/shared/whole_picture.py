"""Laying out a whole network as a task, while the page goes on with a sample."""

import threading
from contextvars import copy_context
from functools import partial

import streamlit as st

from mlviz.core import progress
from mlviz.core.cache import cached_on
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted
from mlviz.datasets.pictured import is_quick, pictured_whole
from mlviz.graph.subgraph import Subgraph
from mlviz.graph.whole_layout import LAYING_OUT
from mlviz.methods import inputs
from mlviz.ui.live.task import once, page_task

WAIT_SECONDS = 0.2


class _SharedLayout:
    """One tab computes it, and the others wait and show its progress. If that tab closes, another takes over."""

    def __init__(self) -> None:
        self.subgraph: Subgraph | None = None
        self.fraction_done = 0.0
        self._lock = threading.Lock()

    def make(self, setup: Setup) -> Subgraph:
        task = copy_context()

        def on_progress(activity: str, fraction_done: float) -> None:
            task.run(progress.checkpoint)
            if activity == LAYING_OUT:
                self.fraction_done = fraction_done

        while not self._lock.acquire(timeout=WAIT_SECONDS):
            progress.checkpoint()
        try:
            with progress.listening(on_progress):
                self.subgraph = self.subgraph or pictured_whole(setup.data, inputs.graph(setup))
            return self.subgraph
        finally:
            self._lock.release()


@cached_on(*inputs.GRAPH_PARAMETERS, labels=False)
def _layout(setup: Setup) -> _SharedLayout:
    layout, graph = _SharedLayout(), inputs.graph(setup)
    if is_quick(setup.data, graph):
        layout.subgraph = pictured_whole(setup.data, graph)
    return layout


def whole_if_ready(setup: Setup) -> Subgraph | None:
    """If it is not, this shows the progress, and reruns the page at the end."""
    layout = _layout(setup)
    if layout.subgraph:
        return layout.subgraph
    request = setup.data.unlabeled_digest, setup.limited_to(inputs.GRAPH_PARAMETERS).values
    task = page_task("layout", request, once(partial(layout.make, setup)))
    if not task.is_done:
        with st.container(key="laying_out"):
            if task.is_running:
                text = f"Laying out all {counted(setup.data.n_nodes, 'node')}, once. A sample shows meanwhile."
                task.watch(lambda: st.progress(layout.fraction_done, text))
            else:
                st.error(task.failure or "The network could not be laid out, so a sample is shown.")
    return task.result
