"""The map: how well it keeps groups together, and against igraph's layouts, how near it draws linked nodes."""

import random
import time
from collections.abc import Callable
from functools import partial

import igraph
import numpy as np
from scipy.spatial import KDTree

import mlviz
from benchmarks.harness import Result
from mlviz.core.arrays import Bools, Floats, Sparse
from mlviz.graph.links import degrees, neighbors
from mlviz.graph.whole_layout import whole_layout

NETWORKS = "dblp", "films"
SAMPLE = 2000
GENERATED = "synthetic:n_labels=20,overlap=0,n_nodes="
LEAST_PURITY = {
    "films": 0.64,
    "blogcatalog": 0.21,
    "youtube": 0.43,
    f"{GENERATED}100000": 0.95,
    f"{GENERATED}1000000": 0.95,
}


def _by_igraph(name: str, graph: Sparse) -> Floats:
    random.seed(0)
    links = [(a, b) for a, b in zip(*graph.nonzero(), strict=True) if a < b]
    return np.array(igraph.Graph(graph.shape[0], links).layout(name).coords)


PEERS = {"Fruchterman–Reingold": partial(_by_igraph, "fr"), "DrL": partial(_by_igraph, "drl")}


def neighbor_recall(graph: Sparse, positions: Floats) -> float:
    """Of a node's k neighbors, the share among the k nodes drawn nearest to it. The mean over a sample."""
    tree, shares = KDTree(positions), []
    for node in np.random.default_rng(0).permutation(np.flatnonzero(degrees(graph)))[:SAMPLE]:
        linked = neighbors(graph, node)
        shares.append(np.isin(linked, tree.query(positions[node], len(linked) + 1)[1]).mean())
    return float(np.mean(shares))


def purity(labels: Bools, positions: Floats) -> float:
    """The share of a labeled node's ten nearest labeled nodes that share a label with it."""
    labels, positions = labels[labels.any(axis=1)], positions[labels.any(axis=1)]
    nodes = np.random.default_rng(0).permutation(len(labels))[:50_000]
    nearest = KDTree(positions).query(positions[nodes], 11)[1][:, 1:]
    return float((labels[nearest] & labels[nodes, None]).any(axis=2).mean())


def _groups(name: str, least: float) -> Result:
    data = mlviz.load(name)
    assert data.adjacency is not None
    start = time.process_time()
    positions = whole_layout(data.adjacency)
    seconds, found = time.process_time() - start, purity(data.labels, positions)
    chance = purity(data.labels, np.random.default_rng(0).permutation(positions))
    detail = f"{seconds:.0f} s; {chance:.2f} at random places"
    return Result(f"Purity of the map of {name}", f"{found:.3f}", f"≥ {least}", found >= least, detail)


def _judged(layout: Callable[[Sparse], Floats], graph: Sparse) -> tuple[float, float]:
    start = time.process_time()
    positions = layout(graph)
    seconds = time.process_time() - start
    return neighbor_recall(graph, positions), seconds


def _compare(name: str) -> Result:
    graph = mlviz.load(name).adjacency
    assert graph is not None
    recall, seconds = _judged(whole_layout, graph)
    peers = {peer: _judged(layout, graph) for peer, layout in PEERS.items()}
    return Result(
        f"Layout of {name}",
        f"recall {recall:.2f} in {seconds:.0f} s",
        "no peer has more in less time",
        not any(theirs > recall and spent < seconds for theirs, spent in peers.values()),
        ", ".join(f"{peer} {theirs:.2f} in {spent:.0f} s" for peer, (theirs, spent) in peers.items()),
    )


def measure() -> list[Result]:
    whole_layout(mlviz.generate(n_nodes=200).adjacency)  # loads the kernels
    return [*map(_groups, LEAST_PURITY, LEAST_PURITY.values()), *map(_compare, NETWORKS)]
