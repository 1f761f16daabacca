"""Run a sweep's tasks on a Dask cluster."""

import warnings
from collections.abc import Iterator, Sequence

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.tuning.sweeps import Cell, Task, run_task

CONNECT_SECONDS = 10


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
        futures = [client.submit(run_task, shared, task, pure=False) for task in tasks]
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise DataError(f"The cluster stopped before the sweep was done: {error}") from None


def _held(data: Dataset) -> Dataset:
    return data
