"""Run a sweep's tasks on a Dask cluster."""

import pickle
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from types import FunctionType

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.tuning.sweeps import Cell, Task, run_task

CONNECT_SECONDS = 10
_ON_EVERY_WORKER = {"mlviz", "sklearn", *sys.stdlib_module_names}


def run_on_dask(address: str, data: Dataset, tasks: Sequence[Task]) -> Iterator[list[Cell]]:
    try:
        import distributed
    except ImportError:
        raise DataError("A scheduler needs Dask. Install mlviz with its dask extra: pip install '.[dask]'") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(f"No Dask scheduler answers at {address}: {error}") from None
    with client, warnings.catch_warnings():
        # Scattered data dies with its worker. As a task it stays with the scheduler, and is still sent once.
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(_held, data, key=f"dataset-{data.digest}")
        futures = [client.submit(_run_pickled, shared, each, pure=False) for each in _pickled(tasks)]
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise DataError(f"The cluster stopped before the sweep was done: {error}") from None


def _held(data: Dataset) -> Dataset:
    return data


def _pickled(tasks: Sequence[Task]) -> list[bytes]:
    """A method from someone else's module travels with its code, since the workers may not have it."""
    import cloudpickle

    parts = [
        part for task in tasks[:1] for part in (*type(task.sweep.method).__mro__, *vars(task.sweep.method).values())
    ]
    names = {part.__module__ for part in parts if isinstance(part, type | FunctionType)}
    modules = [sys.modules[name] for name in names & sys.modules.keys() if name.split(".")[0] not in _ON_EVERY_WORKER]
    with ExitStack() as undo:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
            undo.callback(cloudpickle.unregister_pickle_by_value, module)
        return list(map(cloudpickle.dumps, tasks))


def _run_pickled(data: Dataset, task: bytes) -> list[Cell]:
    return run_task(data, pickle.loads(task))
