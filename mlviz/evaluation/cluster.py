"""Run folds, or a sweep's tasks, on a Dask cluster."""

import pickle
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from queue import Empty, SimpleQueue
from types import FunctionType
from typing import Any, TypeVar

from mlviz.core import progress
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.methods.base import Method

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10
WORKER_SECONDS = 15
"""How long a cluster may be without workers: enough to replace one that died."""
_ON_EVERY_WORKER = {"mlviz", "sklearn", *sys.stdlib_module_names}


@dataclass(frozen=True)
class Cluster:
    """A connection to a cluster that holds a dataset."""

    address: str
    client: Any
    data: Any

    def run(
        self, function: Callable[[Dataset, T], R], tasks: Sequence[T], methods: Iterable[Method]
    ) -> Iterator[tuple[int, R]]:
        """Each task's place and `function(data, task)`, as they finish. `methods` are those that the tasks hold."""
        import distributed

        futures = (self.client.submit(_call, self.data, call, pure=False) for call in _calls(function, tasks, methods))
        places, finished = {future: place for place, future in enumerate(futures)}, SimpleQueue[Any]()
        for future in places:
            future.add_done_callback(finished.put)
        try:
            for n_done in range(len(places)):
                future = self._next(finished, n_done / len(places))
                yield places[future], future.result()
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise DataError(f"The cluster stopped before the work was done: {error}") from None

    def _next(self, finished: SimpleQueue[Any], share_done: float) -> Any:
        """Dask itself would wait forever for a worker."""
        had_workers = time.monotonic()
        while time.monotonic() - had_workers <= WORKER_SECONDS:
            progress.report("Running on the cluster", share_done)
            with suppress(Empty):
                return finished.get(timeout=0.5)
            had_workers = time.monotonic() if self.client.nthreads() else had_workers
        raise DataError(f"The cluster has no workers. Start some with: dask worker {self.address}")


@contextmanager
def connected(address: str, data: Dataset) -> Iterator[Cluster]:
    try:
        import distributed
    except ImportError:
        raise DataError("A scheduler needs Dask. Install mlviz with its dask extra: pip install '.[dask]'") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(f"No Dask scheduler answers at {address}: {error}") from None
    with client, warnings.catch_warnings():
        _check_installed(client)
        # Scattered data dies with its worker. As a task it stays with the scheduler, and is still sent once.
        warnings.filterwarnings("ignore", "Sending large graph")
        yield Cluster(address, client, client.submit(_held, data, key=f"dataset-{data.digest}"))


def _check_installed(client: Any) -> None:
    """The scheduler unpickles the tasks too."""

    def has_mlviz() -> bool:  # a local function travels with its code
        return find_spec("mlviz") is not None

    found = {"the scheduler": client.run_on_scheduler(has_mlviz)}
    found |= {f"the worker {worker}": is_there for worker, is_there in client.run(has_mlviz).items()}
    if lacking := [machine for machine, is_there in found.items() if not is_there]:
        raise DataError(f"mlviz is not installed on {lacking[0]}. The scheduler and every worker need it.")


def _held(data: Dataset) -> Dataset:
    return data


def _calls(function: Callable[..., Any], tasks: Iterable[Any], methods: Iterable[Method]) -> list[bytes]:
    """A method from someone else's module travels with its code, since the workers may not have it."""
    import cloudpickle

    parts = [part for method in methods for part in (*type(method).__mro__, *vars(method).values())]
    names = {part.__module__ for part in parts if isinstance(part, type | FunctionType)}
    modules = [sys.modules[name] for name in names & sys.modules.keys() if name.split(".")[0] not in _ON_EVERY_WORKER]
    with ExitStack() as undo:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
            undo.callback(cloudpickle.unregister_pickle_by_value, module)
        return [cloudpickle.dumps((function, task)) for task in tasks]


def _call(data: Dataset, call: bytes) -> Any:
    function, task = pickle.loads(call)
    return function(data, task)
