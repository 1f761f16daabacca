"""What the server does as it starts."""

import ctypes
import os
import platform
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import numpy as np
import streamlit as st

from mlviz.core import turns
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.figures.run import Run
from mlviz.graph.subgraph import Subgraph
from mlviz.methods.registry import find_methods
from mlviz.ui.live import internals
from mlviz.ui.shared import state
from mlviz.ui.shared.lineup import USUAL

M_ARENA_MAX = -8  # as in malloc.h

internals.stay_offline()


def _tune_allocator() -> None:
    """Have glibc reuse what is freed. Call it before the threads start, since it only limits new arenas."""
    if platform.libc_ver()[0] != "glibc":
        return
    # Each page run has new threads. With an arena for each, every arena would keep the most that it ever held.
    if "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    # glibc keeps freed blocks up to the largest it has seen freed, 32 MB at most. Without this one,
    # each step's arrays go back to the system and fault in again, which is a fifth of the computing.
    np.empty(30 * 2**20, np.uint8)


def _warm_up() -> None:
    data, settings = state.shared_dataset(state.DEFAULT_DATA), Settings()
    # In the order in which the first screen needs them.
    for method in find_methods(USUAL):
        for _ in Run(single_trial(data, method, settings), np.arange(data.n_nodes)).advance(every=False):
            pass
    Subgraph.of(data.adjacency, np.arange(20))


warming = threading.Thread(target=_warm_up, daemon=True)


def _open_browser() -> None:
    host = st.get_option("server.address")
    host = "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    webbrowser.open(f"http://{host}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath').strip('/')}")


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """Open the browser, which Streamlit does not do for an `App`, and compile the kernels meanwhile."""
    _tune_allocator()
    if not st.get_option("server.headless"):
        threading.Thread(target=_open_browser, daemon=True).start()
    internals.hide_advertisement()
    internals.keep_downloads()
    turns.enforce()
    warming.start()
    yield
