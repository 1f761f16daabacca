"""Every method and the map on hubs, stars, chains and dense networks: how their cost grows with the links."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np

import mlviz
from benchmarks.harness import Result
from mlviz.core import cache, parallel
from mlviz.core.arrays import Ints
from mlviz.graph.links import from_links
from mlviz.graph.whole_layout import whole_layout
from mlviz.methods.registry import BUILT_IN

MOST_GROWTH = 1.5  # times the growth of the links
LEAST_SECONDS, LEAST_MEGABYTES = 0.05, 1  # below these, a ratio is noise


def star(n_nodes: int) -> tuple[Ints, Ints]:
    return np.zeros(n_nodes - 1, int), np.arange(1, n_nodes)


def hub(n_nodes: int) -> tuple[Ints, Ints]:
    """A star whose leaves also have six links among themselves."""
    others = np.random.default_rng(0).integers(1, n_nodes, (2, 3 * n_nodes))
    first, second = np.hstack([star(n_nodes), others[:, others[0] != others[1]]])
    return first, second


def chain(n_nodes: int) -> tuple[Ints, Ints]:
    return np.arange(n_nodes - 1), np.arange(1, n_nodes)


def dense(n_nodes: int) -> tuple[Ints, Ints]:
    """A third of all pairs."""
    first, second = np.nonzero(np.triu(np.random.default_rng(0).random((n_nodes, n_nodes)) < 1 / 3, 1))
    return first, second


SIZES = {star: (5000, 50_000), hub: (5000, 50_000), chain: (5000, 50_000), dense: (750, 3000)}


def network(shape: Callable[[int], tuple[Ints, Ints]], n_nodes: int) -> mlviz.Dataset:
    return mlviz.Dataset(
        name=shape.__name__,
        node_ids=list(map(str, range(n_nodes))),
        label_names=list("abcd"),
        labels=np.eye(4, dtype=bool)[np.random.default_rng(1).integers(4, size=n_nodes)],
        known=np.ones(n_nodes, bool),
        adjacency=from_links(*shape(n_nodes), n_nodes).sign(),
    )


def cost(work: Callable[[mlviz.Dataset], object], data: mlviz.Dataset) -> tuple[float, float]:
    """Processor seconds, and the peak of allocated megabytes."""
    cache.clear()
    tracemalloc.start()
    start = time.process_time()
    work(data)
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def predict(method: str, data: mlviz.Dataset) -> mlviz.Prediction:
    """From every tenth node. A fold would flatter large networks, since it tests only some of their nodes."""
    return mlviz.predict(data.revealing(np.arange(data.n_nodes) % 10 == 1), method)


WORK: dict[str, Callable[[mlviz.Dataset], object]] = {
    **{method.title: partial(predict, method.name) for method in BUILT_IN},
    "The map": lambda data: whole_layout(data.adjacency),
}


def _growth(title: str, small: mlviz.Dataset, large: mlviz.Dataset) -> Result:
    before, after = cost(WORK[title], small), cost(WORK[title], large)
    seconds, memory = after / np.maximum(before, (LEAST_SECONDS, LEAST_MEGABYTES)) * small.n_links / large.n_links
    return Result(
        f"{title} on a {small.name} of {small.n_nodes:,} and {large.n_nodes:,} nodes",
        f"time grows {seconds:.1f}×, memory {memory:.1f}× as fast as the links",
        f"≤ {MOST_GROWTH}×",
        bool(max(seconds, memory) <= MOST_GROWTH),
        f"{before[0]:.2f} and {after[0]:.2f} s, {before[1]:.0f} and {after[1]:.0f} MB",
    )


def measure() -> list[Result]:
    threads, parallel.THREADS = parallel.THREADS, 1
    for work in WORK.values():
        work(network(hub, 500))  # loads the kernels
    pairs = [[network(shape, size) for size in sizes] for shape, sizes in SIZES.items()]
    results = [_growth(title, *pair) for pair in pairs for title in WORK]
    results.append(_growth("AN", network(hub, 10_000), network(hub, 100_000)))
    parallel.THREADS = threads
    return results
