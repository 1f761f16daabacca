"""Compiled kernels, and the threads that run them.

Numba's own `parallel=True` can abort the process when two dashboard sessions enter it at once, so kernels release the
GIL and run on plain threads. Each caller has a pool of its own, so that nobody queues behind another's tasks. Work is
cut up by its size alone, never by the number of threads, which keeps results the same on any machine.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar, cast

import numba
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from mlviz.core import progress

T = TypeVar("T")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

THREADS = max(1, int(os.environ.get("MLVIZ_THREADS") or cpu_count()))

POLL_SECONDS = 0.1

_thread = threading.local()


def kernel(function: F) -> F:
    """Compile a function to machine code that runs without the GIL and is cached on disk."""
    return _compiled(function)


def vector_kernel(function: F, inline: str = "never") -> F:
    """Like `kernel`, but sums may be regrouped, which lets short rows use vector instructions."""
    return _compiled(function, inline=inline, fastmath={"reassoc", "nsz", "nnan"})


def _compiled(function: F, **options: Any) -> F:
    compile = partial(numba.njit, function, nogil=True, error_model="numpy", **options)
    try:
        return cast(F, compile(cache=True))
    except RuntimeError:  # no cache folder is writable, so each launch compiles anew
        return cast(F, compile())


def inlined_kernel(function: F) -> F:
    """A `vector_kernel` that others call for each row. A real call would count references to every array."""
    return vector_kernel(function, inline="always")


def imap(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Map on threads, in order. When the caller gives up, running tasks end at their next progress report."""
    if THREADS == 1 or getattr(_thread, "in_pool", False):
        for item in items:
            progress.checkpoint()
            yield function(item)
        return
    pool, is_dropped = _own_pool(), False

    def stop_if_dropped(*_: object) -> None:
        if is_dropped:
            raise CancelledError

    def run(item: T) -> R:
        with progress.listening(stop_if_dropped):
            progress.checkpoint()
            return function(item)

    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, run, item))
            if len(pending) >= 4 * THREADS:
                yield _awaited(pending.popleft())
        while pending:
            yield _awaited(pending.popleft())
    finally:
        is_dropped = True


def _own_pool() -> ThreadPoolExecutor:
    """Its threads end when the calling thread has."""
    if not hasattr(_thread, "pool"):
        _thread.pool = ThreadPoolExecutor(THREADS, "mlviz", initializer=setattr, initargs=(_thread, "in_pool", True))
    return _thread.pool


def _awaited(future: Future[R]) -> R:
    while wait([future], POLL_SECONDS).not_done:
        progress.checkpoint()
    return future.result()


def map_ranges(function: Callable[[int, int], R], total: int, size: int, activity: str = "") -> list[R]:
    """Call `function(start, stop)` on consecutive ranges of at most `size` that cover `total`."""
    if total <= size:
        return [function(0, total)]
    starts = range(0, total, size)
    results = imap(lambda start: function(start, min(start + size, total)), starts)
    return list(progress.tracked(results, len(starts), activity) if activity else results)


_lock, _limit, _running_fits = threading.Lock(), ExitStack(), 0
# threadpoolctl lets only the thread that set a limit lift it, so one thread does both.
_keeper = ThreadPoolExecutor(1, "mlviz-blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS rounds differently on more threads, and they fight with the pool's.

    Its limit is process-wide, so the last fit out lifts it.
    """
    global _running_fits
    with _lock:
        if not _running_fits:
            _keeper.submit(lambda: _limit.enter_context(threadpool_limits(1, "blas"))).result()
        _running_fits += 1
    try:
        yield
    finally:
        with _lock:
            _running_fits -= 1
            if not _running_fits:
                _keeper.submit(_limit.close).result()


def _start_anew() -> None:
    """A forked child has none of its parent's threads, and would wait for them forever."""
    global _thread, _lock, _limit, _running_fits, _keeper
    _thread, _lock, _limit, _running_fits = threading.local(), threading.Lock(), ExitStack(), 0
    _keeper = ThreadPoolExecutor(1, "mlviz-blas")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_anew)
