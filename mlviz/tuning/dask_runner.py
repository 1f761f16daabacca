"""Run a sweep's tasks on a Dask cluster."""

from collections.abc import Iterator, Sequence

from mlviz.core.dataset import Dataset
from mlviz.evaluation.cluster import connected
from mlviz.tuning.sweeps import Cell, Task, run_task


def run_on_dask(address: str, data: Dataset, tasks: Sequence[Task]) -> Iterator[list[Cell]]:
    with connected(address, data) as cluster:
        for _, cells in cluster.run(run_task, tasks, [task.sweep.method for task in tasks[:1]]):
            yield cells
