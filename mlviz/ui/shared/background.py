"""Work on a thread of its own, beside which the page stays live."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mlviz.core import progress

T = TypeVar("T")

BRIEF_SECONDS = 0.25


class _Dropped(Exception):
    pass


class Background(Generic[T]):
    """It stops at its next progress report when told to, or when its tab is gone. Quick work is done on return."""

    def __init__(self, work: Callable[[], T]) -> None:
        self.fraction_done = 0.0
        self.is_stopped = False
        self._work = work
        self._result: T | None = None
        self._error: Exception | None = None
        self._start()
        self._thread.join(BRIEF_SECONDS)

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive() and not self.is_stopped

    def result(self) -> T | None:
        """None until it is done. Work that was dropped with a lost connection starts again."""
        if self._thread.is_alive() or self.is_stopped:
            return None
        if self._error:
            self.stop()
            raise self._error
        if self._result is None:
            self._start()
        return self._result

    def stop(self) -> None:
        self.is_stopped = True

    def _start(self) -> None:
        context, server = get_script_run_ctx(), runtime.get_instance()

        def on_progress(_activity: str, fraction_done: float) -> None:
            if self.is_stopped or (context and not server.is_active_session(context.session_id)):
                raise _Dropped
            self.fraction_done = min(max(fraction_done, 0), 1)

        def run() -> None:
            try:
                with progress.listening(on_progress):
                    self._result = self._work()
            except _Dropped:
                pass
            except Exception as error:
                self._error = error

        self._thread = threading.Thread(target=run, name="mlviz-background", daemon=True)
        self._thread.start()
