"""The map: how well it keeps groups together, and against igraph's layouts, how near it draws linked nodes."""

import os
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay, KDTree

import mlviz
from benchmarks.harness import Result
from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr
from mlviz.explore.maps import graphs_behind, largest_regions, without_content
from mlviz.graph.communities import NONE
from mlviz.graph.links import degrees, link_ends, neighbors
from mlviz.graph.map_layout import map_layout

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


def share_in_one_piece(regions: Ints, positions: Floats) -> float:
    """The share of nodes in their region's largest piece. Two pieces have other regions' nodes between them."""
    positions = positions[regions != NONE]
    regions = regions[regions != NONE]
    starts, ends = Delaunay(positions).vertex_neighbor_vertices
    is_inside = np.repeat(regions, np.diff(starts)) == regions[ends]
    near = as_csr(sparse.csr_array((is_inside, ends, starts), (len(regions), len(regions))))
    pieces = pd.Series(connected_components(near, directed=False)[1])
    return float(pieces.groupby(regions).agg(lambda own: own.value_counts().max()).sum() / len(regions))


def _laid_out(data: mlviz.Dataset) -> tuple[Floats, float]:
    """Explore's map, not from the cache on disk, and the seconds that it took beside finding the regions."""
    regions = largest_regions(data)
    graph = as_csr(sum(graphs_behind(data)))
    start = time.process_time()
    return map_layout(graph, regions, without_content(data)), time.process_time() - start


def _groups(data: mlviz.Dataset, least: float) -> Result:
    positions, seconds = _laid_out(data)
    found = purity(data.labels, positions)
    chance = purity(data.labels, np.random.default_rng(0).permutation(positions))
    whole = share_in_one_piece(largest_regions(data), positions)
    detail = f"{seconds:.0f} s; {chance:.2f} at random places; {whole:.0%} in their region's largest piece"
    return Result(f"Purity of the map of {data.name}", f"{found:.3f}", f"≥ {least}", found >= least, detail)


def _texts() -> Result:
    if not (samples := os.environ.get("MLVIZ_SAMPLES")):
        return Result(
            "Purity of the map of texts", "not run", "", False, "Set MLVIZ_SAMPLES; see benchmarks/regions.py"
        )
    return _groups(replace(mlviz.load(Path(samples, "banking77", "questions.csv")), name="banking77"), 0.85)


def _grid() -> Result:
    data = mlviz.load("minesweeper")
    assert data.adjacency is not None
    positions, seconds = _laid_out(data)
    first, second = link_ends(data.adjacency)
    lengths = np.linalg.norm(positions[first] - positions[second], axis=1)
    ratio = lengths.max() / np.median(lengths)
    detail = f"recall {neighbor_recall(data.adjacency, positions):.2f} in {seconds:.0f} s"
    return Result(
        "Longest link on the map of minesweeper", f"{ratio:.1f}× the median", "at most 3×", bool(ratio <= 3), detail
    )


def _judged(layout: Callable[[Sparse], Floats], graph: Sparse) -> tuple[float, float]:
    start = time.process_time()
    positions = layout(graph)
    seconds = time.process_time() - start
    return neighbor_recall(graph, positions), seconds


def _compare(name: str) -> Result:
    data = mlviz.load(name)
    graph = data.adjacency
    assert graph is not None
    positions, seconds = _laid_out(data)
    recall = neighbor_recall(graph, positions)
    peers = {peer: _judged(layout, graph) for peer, layout in PEERS.items()}
    return Result(
        f"Layout of {name}",
        f"recall {recall:.2f} in {seconds:.0f} s",
        "no peer has more in less time",
        not any(theirs > recall and spent < seconds for theirs, spent in peers.values()),
        ", ".join(f"{peer} {theirs:.2f} in {spent:.0f} s" for peer, (theirs, spent) in peers.items()),
    )


def measure() -> Iterator[Result]:
    _laid_out(mlviz.generate(n_nodes=400))  # loads the kernels
    for name, least in LEAST_PURITY.items():
        yield _groups(mlviz.load(name), least)
    yield _texts()
    yield _grid()
    yield from map(_compare, NETWORKS)
