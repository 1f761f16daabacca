"""Laying out a whole network in the background, while the page goes on with a sample."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field

import streamlit as st

from mlviz.core import progress
from mlviz.core.cache import cached_on
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted
from mlviz.datasets.pictured import is_quick, pictured_whole
from mlviz.graph.subgraph import Subgraph
from mlviz.graph.whole_layout import LAYING_OUT
from mlviz.methods import inputs

POLL_SECONDS = 1


@dataclass
class _Layout:
    subgraph: Future[Subgraph] = field(default_factory=Future)
    fraction_done: float = 0

    def make(self, setup: Setup) -> None:
        try:
            with _one_at_a_time, progress.listening(self._note):
                self.subgraph.set_result(pictured_whole(setup.data, inputs.graph(setup)))
        except Exception as error:  # raised again on the page
            self.subgraph.set_exception(error)

    def _note(self, activity: str, fraction_done: float) -> None:
        if activity == LAYING_OUT:
            self.fraction_done = fraction_done


_one_at_a_time = threading.Lock()


@cached_on(*inputs.GRAPH_PARAMETERS, labels=False)
def _layout(setup: Setup) -> _Layout:
    """Shared by all visitors."""
    layout, graph = _Layout(), inputs.graph(setup)
    if is_quick(setup.data, graph):
        layout.subgraph.set_result(pictured_whole(setup.data, graph))
    else:
        threading.Thread(target=layout.make, args=(setup,), daemon=True).start()
    return layout


def whole_if_ready(setup: Setup) -> Subgraph | None:
    """If it is not, this shows the progress, and reruns the page at the end."""
    layout = _layout(setup)
    if layout.subgraph.done():
        return layout.subgraph.result()

    @st.fragment(run_every=POLL_SECONDS)
    def wait() -> None:
        if layout.subgraph.done():
            st.rerun()
        nodes = counted(setup.data.n_nodes, "node")
        st.progress(layout.fraction_done, f"Laying out all {nodes}, once. A sample shows meanwhile.")

    with st.container(key="laying_out"):
        wait()
    return None
