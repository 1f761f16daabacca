"""Fits Blend to a setup, once."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from mlviz.core import progress
from mlviz.core.arrays import Floats
from mlviz.core.cache import cached_on
from mlviz.core.parallel import map_ranges
from mlviz.core.parameters import SEED, Setup
from mlviz.graph.links import degrees
from mlviz.methods.blend.descriptions import PARAMETERS, describe
from mlviz.methods.blend.evidence import Evidence, gather
from mlviz.methods.blend.stacking import Stack, smoothed_frequencies

PAIRS_PER_CHUNK = 2**14


@dataclass(frozen=True)
class Model:
    evidence: Evidence
    log_degrees: Floats
    stack: Stack
    probabilities: Floats
    """Nodes × labels."""


@cached_on(*PARAMETERS)
def fitted(setup: Setup) -> Model:
    data, frequencies = setup.data, smoothed_frequencies(setup.data)
    with _one_blas_thread():
        with progress.part("Describing the nodes", 0, 4):
            descriptions = describe(setup)
        with progress.part("Gathering evidence", 1, 4):
            evidence = gather(data, descriptions, frequencies, setup[SEED])
        signals, held_out = evidence.signals, evidence.held_out
        log_degrees = np.log1p(degrees(descriptions.walk), dtype=np.float32)
        log_degrees -= log_degrees.mean()
        stack = Stack(frequencies, evidence.sources)
        with progress.part("Weighing the evidence", 2, 4):
            stack.fit(signals[:, held_out], log_degrees[held_out], data.labels[held_out])

        def predict(start: int, stop: int) -> Floats:
            return stack.probabilities(signals[:, start:stop], log_degrees[start:stop])

        with progress.part("Predicting", 3, 4):
            chunks = map_ranges(predict, data.n_nodes, PAIRS_PER_CHUNK // data.n_labels + 1, "Predicting")
    return Model(evidence, log_degrees, stack, np.concatenate(chunks))


_lock, _limit, _running_fits = threading.Lock(), ExitStack(), 0
# threadpoolctl lets only the thread that set a limit lift it, so one thread does both.
_keeper = ThreadPoolExecutor(1, "mlviz-blas")


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """BLAS rounds differently on more threads. Its limit is process-wide, so the last fit out lifts it."""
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
