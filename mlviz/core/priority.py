"""Interactive work goes first.

All work counts as interactive for its first moment. Once it is older, it pauses wherever it reports progress, for as
long as younger work runs. So nobody has to know in advance how long a job will take.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

YOUNG_SECONDS = 0.75
LONGEST_PAUSE = 0.4  # so that a busy class slows a long job, and does not halt it


@dataclass(eq=False)
class _Work:
    young_until: float


_current: ContextVar[_Work | None] = ContextVar("work", default=None)
_running: set[_Work] = set()
_changed = threading.Condition()


@contextmanager
def working() -> Iterator[None]:
    """One piece of work, such as a page's run. Inside another, it is part of that."""
    if _current.get():
        yield
        return
    token = _current.set(work := _Work(time.monotonic() + YOUNG_SECONDS))
    with _changed:
        _running.add(work)
    try:
        yield
    finally:
        _current.reset(token)
        with _changed:
            _running.remove(work)
            _changed.notify_all()


def give_way() -> None:
    if (work := _current.get()) and work.young_until < time.monotonic():
        with _changed:
            _changed.wait_for(lambda: all(each.young_until < time.monotonic() for each in _running), LONGEST_PAUSE)
