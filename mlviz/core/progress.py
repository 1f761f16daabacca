"""Progress reports from library code to whoever is listening.

A listener may raise to abandon the work, which is how the dashboard drops a stale run.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Listener: TypeAlias = Callable[[str, float], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send this thread's reports to `listener(activity, fraction_done)`, or nowhere."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(activity: str, fraction_done: float) -> None:
    if listener := _listener.get():
        listener(activity, fraction_done)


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
    with listening(outer and (lambda _, fraction_done: outer(activity, (index + fraction_done) / total))):
        yield
