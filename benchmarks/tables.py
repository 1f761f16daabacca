"""Ordinary tables: prediction as the rows grow, repeated rows, nearest neighbors, and Blend with many labels."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.neighbors import NearestNeighbors

import mlviz
from benchmarks.harness import Result, best_time, peak_memory
from mlviz.core.arrays import as_csr
from mlviz.graph.nearby import nearby_rows
from mlviz.graph.nearest import nearest_rows

SIZES = 2_000, 20_000, 200_000
MOST_GROWTH = 15


def dense_table(n_rows: int, n_distinct: int | None = None) -> mlviz.Dataset:
    """100 measurements that mix 10 hidden causes with as much noise, 8 labels that follow those, and a fifth known."""
    rng = np.random.default_rng(0)
    causes = rng.standard_normal((n_rows, 10))
    features = causes @ rng.standard_normal((10, 100)) / 10**0.5 + rng.standard_normal((n_rows, 100))
    rows, known = np.arange(n_rows) % (n_distinct or n_rows), rng.random(n_rows) < 0.2
    return mlviz.Dataset(
        name="dense",
        node_ids=list(map(str, range(n_rows))),
        label_names=list("abcdefgh"),
        labels=(causes[rows, :8] > 0.7) & known[:, None],
        known=known,
        features=as_csr(features[rows]),
    )


def many_labels(n_nodes: int, n_labels: int) -> mlviz.Dataset:
    """Each of 20 communities has its own share of the labels, of which each member has three."""
    network, rng = mlviz.generate(n_nodes=n_nodes, n_labels=20), np.random.default_rng(0)
    chosen = network.labels.argmax(axis=1)[:, None] + 20 * rng.integers(n_labels // 20, size=(n_nodes, 3))
    labels, known = np.zeros((n_nodes, n_labels), bool), rng.random(n_nodes) < 0.2
    np.put_along_axis(labels, chosen, known[:, None], axis=1)
    return replace(network, features=None).with_labels(labels, known, list(map(str, range(n_labels))))


def _seconds_to_predict(data: mlviz.Dataset, graph: str | None = None) -> float:
    values = {"graph": graph} if graph else {}
    mlviz.predict(dense_table(100), settings=values)  # loads the kernels
    start = time.process_time()
    mlviz.predict(data, settings=values)
    return time.process_time() - start


def _on_table(n_rows: int, n_distinct: int | None = None, graph: str | None = None) -> float:
    return _seconds_to_predict(dense_table(n_rows, n_distinct), graph)


def _on_labels(n_nodes: int, n_labels: int) -> float | str:
    try:
        return _seconds_to_predict(many_labels(n_nodes, n_labels))
    except mlviz.DataError as refusal:
        return str(refusal)


def growth() -> Iterator[Result]:
    runs = {size: peak_memory(_on_table, size) for size in SIZES}
    for size in SIZES[1:]:
        (before, _), (seconds, memory) = runs[size // 10], runs[size]
        work = f"Predict {size:,} dense rows, against a tenth"
        detail = f"{seconds:.1f} s and {memory:.1f} GB against {before:.1f} s"
        yield Result(work, f"{seconds / before:.1f}×", f"≤ {MOST_GROWTH}×", seconds <= MOST_GROWTH * before, detail)


def repeats() -> Iterator[Result]:
    for graph in ("adaptive", "nearest"):
        seconds, memory = peak_memory(_on_table, 20_000, 4, graph)
        yield Result(
            f"20,000 rows, 4 distinct, {graph} graph", f"{memory:.2f} GB", "< 1 GB", memory < 1, f"{seconds:.1f} s"
        )


def neighbors() -> Iterator[Result]:
    rows = dense_table(20_000).features
    assert rows is not None
    dense = rows.toarray()
    theirs = best_time(lambda: NearestNeighbors(n_neighbors=10).fit(dense).kneighbors(), 3)
    ours = best_time(lambda: nearest_rows(rows, None, 10), 3)
    recall = (nearby_rows(rows, 10)[:, :, None] == nearest_rows(rows, None, 10)[0][:, None]).any(axis=2).mean()
    detail = f"{ours:.2f} s against {theirs:.2f} s; the graph's approximate search finds {recall:.0%} of them"
    work = "10 nearest of 20,000 dense rows, against scikit-learn"
    yield Result(work, f"{ours / theirs:.2f}×", "", True, detail)


def labels() -> Iterator[Result]:
    (few, _), (many, memory) = (peak_memory(_on_labels, 10_000, count) for count in (300, 3000))
    ratio, work = float(many) / float(few), "Blend with 3,000 labels on 10,000 nodes"
    yield Result(f"{work}, against 300", f"{ratio:.1f}×", "≤ 10×", ratio <= 10, f"{many:.1f} s against {few:.1f} s")
    yield Result(work, f"{memory:.2f} GB", "< 1.5 GB", memory < 1.5)
    answer, memory = peak_memory(_on_labels, 100_000, 4900)
    yield Result("Blend with 4,900 labels on 100,000 nodes", f"{memory:.1f} GB", "< 1.5 GB", memory < 1.5, str(answer))


def measure() -> list[Result]:
    return [*growth(), *repeats(), *neighbors(), *labels()]
