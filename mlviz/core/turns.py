"""On a server, the memory limit holds for the sum of all work. Work that does not fit waits its turn.

Work claims its estimate only while it computes, and a claim covers whatever is called inside it. So work that holds
memory does not wait for more, except between the steps of `each_claiming`.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from mlviz.core import memory, priority, progress

T = TypeVar("T")

SMALL_SHARE = 0.02  # of the limit. Such work goes ahead of the line where it fits, so that sliders stay quick
POLL_SECONDS = 0.1


@dataclass(eq=False)
class _Claim:
    n_bytes: float
    work: priority.Work | None = None
    is_computing: bool = False
    """False between two steps."""


_is_enforced = False
_held: set[_Claim] = set()
_line: list[_Claim] = []
_changed = threading.Condition()
_is_covered: ContextVar[bool] = ContextVar("is_covered", default=False)


def enforce() -> None:
    """Have all work in this process take turns. A program or a command has one user, and does without."""
    global _is_enforced
    _is_enforced = True


@contextmanager
def claiming(n_bytes: float) -> Iterator[None]:
    """Wait until so much memory is free, and hold it. More than the limit counts as all of it."""
    claim = _Claim(n_bytes)
    try:
        with _computing(claim):
            yield
    finally:
        _release(claim)


def each_claiming(n_bytes: float, steps: Iterator[T]) -> Iterator[T]:
    """The `steps`, whose memory stays claimed between them, until they or the work that takes them end."""
    claim = _Claim(n_bytes)
    try:
        while True:
            with _computing(claim):
                try:
                    step = next(steps)
                except StopIteration:
                    return
            if claim.work:
                claim.work.at_end[claim] = lambda: _release(claim)
            else:
                _release(claim)
            yield step
    finally:
        _release(claim)


@contextmanager
def _computing(claim: _Claim) -> Iterator[None]:
    if not _is_enforced or _is_covered.get():
        yield
        return
    claim.work = priority.current()
    if claim not in _held:
        _wait_for_turn(claim)
    claim.is_computing = True
    token = _is_covered.set(True)
    try:
        yield
    finally:
        _is_covered.reset(token)
        claim.is_computing = False


def _wait_for_turn(claim: _Claim) -> None:
    with _changed:
        _line.append(claim)
        if _admit(claim):
            return
    try:
        while True:
            progress.checkpoint()  # says that the work waits, and lets it be abandoned
            with _changed:
                if _changed.wait_for(lambda: _admit(claim), POLL_SECONDS):
                    break
    except BaseException:
        _release(claim)
        raise
    progress.checkpoint()


def _admit(claim: _Claim) -> bool:
    """Move the claim from the line to those that are held, if its turn has come."""
    is_admitted = _has_turn(claim)
    if is_admitted:
        _line.remove(claim)
        _held.add(claim)
        claim.is_computing = True
        _changed.notify_all()
    _note_waiting(claim.work)
    return is_admitted


def _has_turn(claim: _Claim) -> bool:
    limit = memory.limit_in_bytes()
    held = tuple(_held)  # the garbage collector may release one at any time
    holders = {each.work for each in held if not each.is_computing}
    # Work that is between steps goes first, since its end frees what it holds.
    first = next((each for each in _line if each.work in holders), _line[0])
    if sum(each.n_bytes for each in held) + claim.n_bytes <= limit:
        return claim is first or claim.n_bytes <= SMALL_SHARE * limit
    waiting = {each.work for each in _line}
    will_be_freed = any(each.is_computing or each.work not in waiting for each in held)
    return claim is first and not will_be_freed


def _release(claim: _Claim) -> None:
    with _changed:
        _held.discard(claim)
        if claim in _line:
            _line.remove(claim)
        if claim.work:
            claim.work.at_end.pop(claim, None)
        _note_waiting(claim.work)
        _changed.notify_all()


def _note_waiting(work: priority.Work | None) -> None:
    """Work of which one part computes while another waits is not said to wait."""
    if work:
        is_computing = any(each.work is work and each.is_computing for each in tuple(_held))
        work.is_waiting = not is_computing and any(each.work is work for each in _line)
