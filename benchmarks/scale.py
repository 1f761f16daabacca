"""Reading, clustering and ten SCRN steps on a million nodes, against the same on a tenth of them."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import mlviz
from benchmarks.harness import Result, peak_memory
from mlviz import io

N_NODES = 1_000_000


def write(folder: Path, n_nodes: int) -> None:
    data = mlviz.generate(n_nodes, n_labels=50, degree=10)
    (folder / "links.csv").write_bytes(io.links_csv(data))
    (folder / "labels.csv").write_bytes(io.labels_csv(data.revealing(np.random.default_rng(0).random(n_nodes) < 0.1)))


def pipeline(folder: Path) -> list[float]:
    """Seconds to read, to cluster and to infer, once the kernels are loaded."""
    toy = mlviz.load("toy")
    mlviz.SCRN().fit(toy.adjacency, toy.labels, toy.known)
    marks = [time.perf_counter()]
    data = mlviz.load(folder / "links.csv", labels=folder / "labels.csv")
    marks.append(time.perf_counter())
    features = mlviz.EdgeClustering(1000).fit(data.adjacency).social_features_
    marks.append(time.perf_counter())
    mlviz.SCRN(max_iter=10).fit(data.adjacency, data.labels, data.known, features)
    return np.diff([*marks, time.perf_counter()]).tolist()


def run(n_nodes: int) -> tuple[list[float], float]:
    with TemporaryDirectory() as folder:
        peak_memory(write, Path(folder), n_nodes)
        return peak_memory(pipeline, Path(folder))


def measure() -> list[Result]:
    (small, _), (large, gigabytes) = run(N_NODES // 10), run(N_NODES)
    ratio = sum(large) / sum(small)
    parts = (
        f"{name} {a:.1f} s against {b:.2f} s"
        for name, a, b in zip(("read", "cluster", "SCRN"), large, small, strict=True)
    )
    work = "1M nodes, 5M links, 50 labels: read, cluster, ten SCRN steps"
    measured = f"{ratio:.1f}× the time of a tenth, {gigabytes:.1f} GB"
    return [Result(work, measured, "at most 15×, under 4 GB", ratio <= 15 and gigabytes < 4, "; ".join(parts))]
