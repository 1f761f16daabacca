"""SCRN's step against one sparse product, and wvRN against scikit-network."""

from collections import deque

import numpy as np
from scipy import sparse
from sknetwork.classification import DiffusionClassifier

import mlviz
from benchmarks.harness import Result, best_time

STEPS = 10
REPEATS = 15


def compare(name: str) -> list[Result]:
    data = mlviz.load(name)
    graph, known = data.adjacency, np.random.default_rng(0).random(data.n_nodes) < 0.1
    assert graph is not None
    features = mlviz.EdgeClustering().fit(graph).social_features_

    scores = mlviz.SCRN().fit(graph, data.labels, known, features).scores_
    run = mlviz.SCRN(max_iter=STEPS * (REPEATS + 1)).steps(graph, data.labels, known, features)
    next(run)
    step = best_time(lambda: deque((next(run) for _ in range(STEPS)), 0), REPEATS) / STEPS
    product = best_time(lambda: graph @ scores, STEPS * REPEATS)

    # The peer takes one label a node. Each known node gives one at random, so that all columns are in use.
    one_label = (data.labels * np.random.default_rng(0).random(data.labels.shape)).argmax(axis=1)
    seeds, matrix = np.where(known, one_label, -1), sparse.csr_matrix(graph)
    ours = best_time(lambda: mlviz.WvRN(max_iter=STEPS).fit(graph, data.labels, known), REPEATS)
    theirs = best_time(lambda: DiffusionClassifier(n_iter=STEPS).fit(matrix, seeds))
    return [
        Result(
            f"One SCRN step, {name}",
            f"{step / product:.2f}× SciPy's `adjacency @ scores`",
            "at most 2×",
            step <= 2 * product,
            f"{step * 1000:.1f} ms against {product * 1000:.1f} ms",
        ),
        Result(
            f"wvRN, {STEPS} steps, {name}",
            f"{theirs / ours:.1f}× faster than DiffusionClassifier",
            "faster",
            ours < theirs,
            f"{ours * 1000:.0f} ms against {theirs * 1000:.0f} ms",
        ),
    ]


def measure() -> list[Result]:
    return [*compare("youtube"), *compare("imdb")]
