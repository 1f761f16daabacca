"""Progress reports from library code to whoever is listening.

A listener may raise to abandon the work, which is how the dashboard drops a stale run.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

from mlviz.core import priority

T = TypeVar("T")
Listener: TypeAlias = Callable[[str, float], None]

WAITING = "Waiting for its turn, since other work is using the server's memory"

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_repeat: ContextVar[Callable[[], None] | None] = ContextVar("repeat", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send this thread's reports to `listener(activity, fraction_done)`, or nowhere."""
    if listener is None:
        with _holding(_listener, None):
            yield
        return
    last = ("Working", 0.0)

    def remembering(activity: str, fraction_done: float) -> None:
        nonlocal last
        last = activity, fraction_done
        repeat()

    def repeat() -> None:
        activity, fraction_done = last
        listener(WAITING if is_waiting() else activity, fraction_done)

    with priority.working(), _holding(_listener, remembering), _holding(_repeat, repeat):
        yield


def is_waiting() -> bool:
    """Whether this thread's work waits for memory. Its listener then hears `WAITING` in place of an activity."""
    work = priority.current()
    return bool(work and work.is_waiting)


@contextmanager
def _holding(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def report(activity: str, fraction_done: float) -> None:
    if listener := _listener.get():
        priority.give_way()
        listener(activity, fraction_done)
    else:
        checkpoint()


def checkpoint() -> None:
    """A place where the work may be paused or abandoned, with nothing new to report."""
    if repeat := _repeat.get():
        priority.give_way()
        repeat()


def tracked(items: Iterable[T], total: int, activity: str) -> Iterator[T]:
    """Yield the items, and report the share of `total` that is done before each."""
    for done, item in enumerate(items):
        report(activity, done / total)
        yield item


@contextmanager
def part(activity: str, index: int, total: int) -> Iterator[None]:
    """Report the work inside as part `index` of `total`, so that nested work moves one bar forward."""
    outer = _listener.get()
    report(activity, index / total)
    with _holding(_listener, outer and (lambda _, fraction_done: outer(activity, (index + fraction_done) / total))):
        yield
