"""Run a sweep's batches on a Dask cluster."""

from collections.abc import Iterator, Sequence

from mlviz.core.dataset import Dataset
from mlviz.evaluation.cluster import connected
from mlviz.tuning.sweeps import Batch, Cell, run_batch


def run_on_dask(address: str, data: Dataset, batches: Sequence[Batch]) -> Iterator[list[Cell]]:
    with connected(address, data) as cluster:
        for _, cells in cluster.run(run_batch, batches, [batch.sweep.method for batch in batches[:1]]):
            yield cells
