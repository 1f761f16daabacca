"""One memory-bounded cache for derived results, shared by all threads.

Keys are made from a function's arguments, with digests of whole content, so an entry can be reached only with what
made it.
"""

import functools
import os
import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, cast

import cachetools
import numpy as np
from scipy import sparse

from mlviz.core.arrays import digest
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Parameter, Setup

F = TypeVar("F", bound=Callable[..., Any])

CAPACITY = int(os.environ.get("MLVIZ_CACHE_MB") or 1024) * 2**20
# Small entries count as this much, so that slider moves on small data stop at about a hundred entries.
SMALLEST_ENTRY = 8 * 2**20


def _bytes_held(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        sample = value[:100]
        return sum(map(_bytes_held, sample)) * len(value) // max(len(sample), 1)
    if hasattr(value, "__dict__") and not callable(value):
        return _bytes_held(vars(value)) + getattr(value, "hidden_bytes", 0)
    return sys.getsizeof(value)


_entries: cachetools.LRUCache[Hashable, Any] = cachetools.LRUCache(
    CAPACITY, getsizeof=lambda value: max(_bytes_held(value), SMALLEST_ENTRY)
)
_lock = threading.Lock()


def key_of(value: Any) -> Hashable:
    """Equal for two values only if they have the same content. An object may offer its own `cache_key`."""
    if isinstance(value, Dataset):
        return value.digest
    if isinstance(value, np.ndarray) or sparse.issparse(value):
        return str(value.dtype), digest(value)
    if hasattr(value, "cache_key"):
        return key_of(value.cache_key)
    if is_dataclass(value) and not isinstance(value, type):
        return type(value), *(key_of(getattr(value, each.name)) for each in fields(value) if each.compare)
    if isinstance(value, Mapping):
        return frozenset((name, key_of(item)) for name, item in value.items())
    return tuple(map(key_of, value)) if isinstance(value, list | tuple) else value


def cached(function: F) -> F:
    """Remember a function's results under its arguments. Callers must not modify what they get."""

    @functools.wraps(function)
    def remembering(*args: Any, **kwargs: Any) -> Any:
        return _remembered(function, key_of((args, kwargs)), lambda: function(*args, **kwargs))

    return cast(F, remembering)


def cached_on(*parameters: Parameter[Any], labels: bool = True) -> Callable[[F], F]:
    """Like `cached`, for a function of a `Setup` that depends on these parameters alone.

    It can read no others, and with `labels=False` it gets the data without labels. So the key cannot miss
    anything, and the result outlives a change to the rest.
    """

    def decorate(function: F) -> F:
        @functools.wraps(function)
        def remembering(setup: Setup, *args: Any) -> Any:
            own, data = setup.limited_to(parameters), setup.data
            key = data.digest if labels else data.unlabeled_digest, key_of((own.values, args))
            return _remembered(function, key, lambda: function(own if labels else own.on(data.without_labels()), *args))

        return cast(F, remembering)

    return decorate


def _remembered(function: Callable[..., Any], key: Hashable, compute: Callable[[], Any]) -> Any:
    # Two threads that miss together both compute. Making one wait could deadlock the thread pool, and would
    # tie one visitor's page to another's run.
    with _lock, suppress(KeyError):
        return _entries[function, key]
    value = compute()
    with _lock, suppress(ValueError):  # larger than the whole cache
        _entries[function, key] = value
    return value


def clear() -> None:
    with _lock:
        _entries.clear()
