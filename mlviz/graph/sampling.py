"""Pick a part of a graph that is small enough to draw."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from mlviz.core.arrays import Bools, Ints, Sparse
from mlviz.graph.links import degrees, neighbors

SNOWBALL_FANOUT = 3  # new neighbors per visit; more would fill the sample with one hub's links
WALK_PATIENCE = 200  # steps without a new node before the walk starts elsewhere


def snowball(graph: Sparse, size: int, seed: int = 0, among: Bools | None = None) -> Ints:
    """Grow outward a few neighbors at a time, optionally `among` some nodes only."""
    rng = np.random.default_rng(seed)
    free = np.ones(graph.shape[0], bool) if among is None else among.copy()

    def visit() -> Iterator[int]:
        for start in _starts(graph, free, rng):
            free[start] = False
            yield start
            queue = deque([start])
            while queue:
                node = queue.popleft()
                around = neighbors(graph, node)
                fresh = rng.permutation(around[free[around]])
                taken = fresh[:SNOWBALL_FANOUT]
                free[taken] = False
                yield from taken
                queue.extend(taken)
                if len(fresh) > len(taken):
                    queue.append(node)

    return _first(visit(), size)


def random_walk(graph: Sparse, size: int, seed: int = 0) -> Ints:
    rng = np.random.default_rng(seed)
    free = np.ones(graph.shape[0], bool)

    def visit() -> Iterator[int]:
        for node in _starts(graph, free, rng):
            idle = 0
            while idle < WALK_PATIENCE:
                idle += 1
                if free[node]:
                    free[node], idle = False, 0
                    yield node
                around = neighbors(graph, node)
                if not len(around):
                    break
                node = around[rng.integers(len(around))]

    return _first(visit(), size)


def ego_network(graph: Sparse, size: int, center: int, hops: int = 2) -> Ints:
    """A node and the rings around it. Where a ring does not fit, its best-tied nodes are kept."""
    nodes = np.array([center])
    for _ in range(hops):
        ties = graph[nodes].sum(axis=0)
        ties[nodes] = 0
        ring = np.flatnonzero(ties)
        nodes = np.concatenate([nodes, ring[np.argsort(-ties[ring], kind="stable")]])[:size]
    return np.sort(nodes)


def _starts(graph: Sparse, free: Bools, rng: np.random.Generator) -> Iterator[int]:
    """Nodes that are still free, in a random order that favors those with many free neighbors."""
    pull = np.minimum(graph.sign() @ free if not free.all() else degrees(graph), 20)
    order = np.argsort(rng.exponential(size=len(free)) / (pull**3 + 1e-9))
    return (int(node) for node in order if free[node])


def _first(nodes: Iterator[int], size: int) -> Ints:
    return np.sort(np.fromiter(islice(nodes, size), np.int64))
