"""What the server does as it starts."""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import numpy as np
import streamlit as st

from mlviz.evaluation.playback import play, single_trial
from mlviz.evaluation.settings import Settings
from mlviz.graph.sampling import snowball
from mlviz.graph.subgraph import Subgraph
from mlviz.methods.inputs import graph
from mlviz.methods.registry import find_methods
from mlviz.ui.shared import state


def _warm_up() -> None:
    # glibc keeps freed blocks up to the largest it has seen freed, 32 MB at most. Without this one,
    # each step's arrays go back to the system and fault in again, which is a fifth of the computing.
    np.empty(30 * 2**20, np.uint8)
    data, settings = state.shared_dataset(state.DEFAULT_DATA), Settings()
    drawn = Subgraph.of(graph(settings.setup(data)), snowball(graph(settings.setup(data)), 20))
    for method in find_methods("scrn,wvrn,an"):
        play(single_trial(data, method, settings), drawn.nodes)


warming = threading.Thread(target=_warm_up, daemon=True)


def _open_browser() -> None:
    host = st.get_option("server.address")
    host = "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    webbrowser.open(f"http://{host}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath').strip('/')}")


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """Open the browser, which Streamlit does not do for an `App`, and compile the kernels meanwhile."""
    if not st.get_option("server.headless"):
        threading.Thread(target=_open_browser, daemon=True).start()
    warming.start()
    yield
