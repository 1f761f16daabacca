"""One memory-bounded cache for derived results, shared by all threads.

Keys hold digests of whole content, so an entry can be reached only with the data that made it.
"""

import functools
import os
import sys
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import cachetools
import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

CAPACITY = int(os.environ.get("MLVIZ_CACHE_MB") or 1024) * 2**20
# Small entries count as this much, so that slider moves on small data stop at a few hundred entries.
SMALLEST_ENTRY = 4 * 2**20


def _bytes_held(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        sample = value[:100]
        return sum(map(_bytes_held, sample)) * len(value) // max(len(sample), 1)
    if hasattr(value, "__dict__") and not callable(value):
        return _bytes_held(vars(value))
    return sys.getsizeof(value)


_entries: cachetools.LRUCache[Hashable, Any] = cachetools.LRUCache(
    CAPACITY, getsizeof=lambda value: max(_bytes_held(value), SMALLEST_ENTRY)
)
_lock = threading.Lock()


def cached(key: Callable[..., Hashable]) -> Callable[[F], F]:
    """Remember a function's results under `key(*args)`. Callers must not modify what they get.

    Two threads that miss together both compute. Making one wait could deadlock the thread pool,
    and would tie one visitor's page to another's run.
    """

    def decorate(function: F) -> F:
        def full_key(*args: Any, **kwargs: Any) -> Hashable:
            return function.__module__, function.__qualname__, key(*args, **kwargs)

        remembered = cachetools.cached(_entries, full_key, _lock)(function)
        return cast(F, functools.wraps(function)(remembered))

    return decorate


def clear() -> None:
    with _lock:
        _entries.clear()
