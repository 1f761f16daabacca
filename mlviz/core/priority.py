"""Interactive work goes first.

All work counts as interactive for its first moment. Once it is older, it pauses wherever it reports progress, for as
long as younger work runs. So nobody has to know in advance how long a job will take.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

YOUNG_SECONDS = 0.75
LONGEST_PAUSE = 0.4  # so that a busy class slows a long job, and does not halt it


@dataclass(eq=False)
class Work:
    """One piece of work, with the tasks of its pool."""

    young_until: float
    is_waiting: bool = False
    """Whether it waits for memory, in turns.py."""
    at_end: dict[object, Callable[[], None]] = field(default_factory=dict)
    """What to call when it ends."""


_current: ContextVar[Work | None] = ContextVar("work", default=None)
_running: set[Work] = set()
_changed = threading.Condition()


@contextmanager
def working() -> Iterator[None]:
    """One piece of work, such as a page's run. Inside another, it is part of that."""
    if _current.get():
        yield
        return
    token = _current.set(work := Work(time.monotonic() + YOUNG_SECONDS))
    with _changed:
        _running.add(work)
    try:
        yield
    finally:
        _current.reset(token)
        with _changed:
            _running.remove(work)
            _changed.notify_all()
        for finish in tuple(work.at_end.values()):
            finish()


def current() -> Work | None:
    return _current.get()


def give_way() -> None:
    if (work := _current.get()) and work.young_until < time.monotonic():
        with _changed:
            _changed.wait_for(lambda: all(each.young_until < time.monotonic() for each in _running), LONGEST_PAUSE)
