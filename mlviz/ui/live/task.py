"""Long work on a thread of its own, with progress and partial results. The page stays live beside it.

    task = page_task("sweep", request, partial(run_sweep, data, sweep))  # the work yields results one by one
    task.show_count(total, "cell")
    draw(task.results)

A task stops at its next progress report once its tab is closed or cut off. It goes on, from the results that it has,
when the page asks for it again.
"""

import threading
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeAlias, TypeVar

import streamlit as st

from mlviz.core import progress
from mlviz.core.errors import DataError
from mlviz.core.wording import counted
from mlviz.ui.live import actions, internals
from mlviz.ui.live.buttons import button
from mlviz.ui.shared.text import refusal

T = TypeVar("T")
Work: TypeAlias = Callable[[list[T]], Iterable[T]]
"""Given the results so far, yields the rest. It cannot call Streamlit or read the session."""

BRIEF_SECONDS = 0.25  # a page waits this long for new work, so that quick work shows no progress bar
POLL_SECONDS = 0.5


def once(function: Callable[[], T]) -> Work[T]:
    """Work with a single result."""
    return lambda results: () if results else (function(),)


class _Canceled(BaseException):
    """Not an `Exception`, so that the work's own error handling lets it pass."""


class _Worker(threading.Thread, Generic[T]):
    def __init__(self, work: Work[T], earlier: list[T]) -> None:
        super().__init__(name="mlviz-task", daemon=True)
        self.work, self.results = work, list(earlier)
        self.activity, self.fraction_done = "Working", 0.0
        self.is_done = self.is_canceled = False
        self.is_waiting = False
        self.error: Exception | None = None
        self._is_connected = internals.connection_check()

    def run(self) -> None:
        try:
            with progress.listening(self._report):
                for result in self.work(list(self.results)):
                    self.results.append(result)
                    progress.checkpoint()
            self.is_done = True
        except _Canceled:
            pass
        except Exception as error:
            self.error = error

    def _report(self, activity: str, fraction_done: float) -> None:
        if self.is_canceled or not self._is_connected():
            raise _Canceled
        self.is_waiting = activity == progress.WAITING
        self.fraction_done = min(max(fraction_done, 0), 1)
        if not self.is_waiting:
            self.activity = activity


class Task(Generic[T]):
    """Its results change only in `collect`, so all parts of a page show the same ones."""

    def __init__(self, work: Work[T], request: object = None) -> None:
        self.request = request
        self.results: list[T] = []
        self.is_done = self.is_stopped = False
        self.failure = ""
        """The refusal that stopped it, as Markdown."""
        self._work = work
        self._worker: _Worker[T] | None = None

    @property
    def result(self) -> T | None:
        """The newest one."""
        return self.results[-1] if self.results else None

    @property
    def is_running(self) -> bool:
        return not (self.is_done or self.is_stopped)

    @property
    def progress(self) -> tuple[float, str]:
        """The share done, and the activity, as the work last reported them."""
        worker = self._worker
        return (worker.fraction_done, worker.activity) if worker else (0, "Working")

    def start(self) -> _Worker[T]:
        self.pause()
        worker = self._worker = _Worker(self._work, self.results)
        worker.start()
        return worker

    def collect(self) -> "Task[T]":
        """Start the work if it is due, and take in its results. An error that is no refusal is raised here."""
        if not self.is_running:
            return self
        worker = self._worker
        if worker and not (worker.is_alive() or worker.is_done or worker.error):  # it was paused, or cut off
            self.results, worker = list(worker.results), None
        if not worker:
            worker = self.start()
            worker.join(BRIEF_SECONDS)
        worker.is_canceled = False
        self.is_done, error = worker.is_done, worker.error
        self.results = list(worker.results)
        if error:
            self.stop()
            if not isinstance(error, DataError | MemoryError):
                raise error
            self.failure = refusal(error)
        return self

    def pause(self) -> None:
        """End the work at its next report. The next `collect` goes on with it."""
        if worker := self._worker:
            worker.is_canceled = True

    def stop(self) -> None:
        """End the work, and keep the results that were collected."""
        self.pause()
        self.is_stopped, self._worker = True, None

    def go_on(self) -> None:
        self.is_stopped, self.failure = False, ""

    def watch(self, draw: Callable[[], object]) -> None:
        """Draw the progress again and again, and rerun the page when the task has news."""

        @st.fragment(run_every=POLL_SECONDS)
        def poll() -> None:
            worker = self._worker
            is_unchanged = worker and worker.is_alive() and len(worker.results) == len(self.results)
            if internals.is_fragment_run() and not is_unchanged:
                actions.note_unasked_run()
                st.rerun()
            draw()
            if worker and worker.is_waiting:
                st.caption(f"{progress.WAITING}.")

        poll()

    def show_count(self, total: int, noun: str) -> None:
        """A progress bar that counts the results, with Stop or Go on."""

        def draw(state: str, label: str, action: Callable[[], None], help: str) -> None:
            with st.container(horizontal=True, vertical_alignment="center", key=f"{state.lower()}_{noun}"):
                st.progress(len(self.results) / total, f"{state}: {len(self.results):,} of {counted(total, noun)}")
                button(label, on_click=action, help=help)

        with st.container() if not self.is_done else st.empty():
            if self.failure:
                st.error(self.failure)
            if self.is_running:
                self.watch(lambda: draw("Running", "Stop", self.stop, "Stop here, and keep the results so far."))
            elif not self.is_done:
                draw("Stopped", "Go on", self.go_on, "Run the rest.")


def page_task(key: str, request: object, work: Work[T]) -> Task[T]:
    """This tab's task under `key`, collected. Another `request` replaces it. It pauses while no page asks for it."""
    tasks: dict[str, Task[Any]] = st.session_state.setdefault("tasks", {})
    st.session_state.setdefault("tasks_asked_for", set()).add(key)
    if key not in tasks or tasks[key].request != request:
        if key in tasks:
            tasks[key].stop()
        tasks[key] = Task(work, request)
    return tasks[key].collect()


def pause_unused() -> bool:
    """Pause the tasks that were not asked for since the last call, and tell if any runs on. Call it as a run ends."""
    asked_for, tasks = st.session_state.pop("tasks_asked_for", ()), st.session_state.get("tasks", {})
    for key, task in tasks.items():
        if key not in asked_for:
            task.pause()
    return any(tasks[key].is_running for key in asked_for)
