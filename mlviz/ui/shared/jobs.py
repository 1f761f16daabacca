"""Long work that fills the page in as it goes: it runs in slices, with a rerun after each."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import streamlit as st

from mlviz.core import turns
from mlviz.core.errors import DataError
from mlviz.core.wording import counted
from mlviz.ui.shared.text import refusal

T = TypeVar("T")

SLICE_SECONDS = 0.7


@dataclass
class Job(Generic[T]):
    request: object
    """What was asked for. A page starts a new job when this changes."""
    resume: Callable[[list[T]], Iterator[T]]
    """Given the finished items, yields the rest."""
    total: int
    finished: list[T] = field(default_factory=list)
    running: bool = True
    failure: str = ""
    """Why it stopped by itself, as Markdown."""
    _rest: Iterator[T] | None = None

    def controls(self, noun: str) -> None:
        """The progress bar, with Stop or Go on. `noun` names one item."""
        if len(self.finished) == self.total:
            st.empty()
            return
        place = st.container()
        if self.failure and not self.running:
            place.error(self.failure)
        with place.container(horizontal=True, vertical_alignment="center"):
            text = f"{'Running' if self.running else 'Stopped'}: {len(self.finished):,} of {counted(self.total, noun)}"
            st.progress(len(self.finished) / self.total, text)
            label, help = (
                ("Stop", "Stop here, and keep the results so far.") if self.running else ("Go on", "Run the rest.")
            )
            st.button(label, on_click=setattr, args=(self, "running", not self.running), help=help)

    def advance(self) -> None:
        """Work for a moment and rerun. Call this last."""
        if not self.running or len(self.finished) == self.total:
            return
        # Taken out while in use: a generator that is interrupted is dead, and must be made again.
        rest, self._rest = self._rest or self.resume(list(self.finished)), None
        self.failure = ""
        turns.step_back()
        deadline = time.monotonic() + SLICE_SECONDS
        try:
            while len(self.finished) < self.total and time.monotonic() < deadline:
                self.finished.append(next(rest))
            self._rest = rest
        except (DataError, MemoryError) as error:
            self.running, self.failure = False, refusal(error)
        except Exception:
            self.running = False
            raise
        st.rerun()


def job_for(key: str, request: object) -> Job[Any] | None:
    job = st.session_state.get(key)
    return job if job and job.request == request else None


def start_job(key: str, job: Job[T]) -> Job[T]:
    st.session_state[key] = job
    return job
