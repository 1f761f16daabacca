"""Blend with text, against a logistic regression on the same n-grams and their neighbors' mean.

`MLVIZ_TEXT_DATA` names a folder with `links.csv`, and `packages.csv` with an id, a description and tags in each row.
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize

import mlviz
from benchmarks.harness import Result, peak_memory
from mlviz.core import cache
from mlviz.core.arrays import Floats, Ints

SEEDS = range(3)
LEAST_LEAD = 2
N_ABSTRACTS, WORDS_EACH, MOST_GB = 100_000, 150, 4


class Regression(mlviz.Method):
    """scikit-learn's, with one for each label."""

    gives_probabilities = True

    def __init__(self, strength: float) -> None:
        self.strength = strength

    def scores(self, setup: mlviz.Setup, rows: Ints) -> Floats:
        data = setup.data
        features = sparse.hstack([data.features, normalize(data.adjacency, "l1") @ data.features], "csr")
        model = OneVsRestClassifier(LogisticRegression(C=self.strength, solver="liblinear"))
        return model.fit(features[data.known], data.labels[data.known]).predict_proba(features[rows])


def _run(data: mlviz.Dataset, method: mlviz.Method, seeds: range = SEEDS) -> tuple[float, float]:
    """Micro-F1 in percent and processor seconds, as means over splits with nothing cached."""
    scores, start = [], time.process_time()
    for seed in seeds:
        cache.clear()
        scores.append(100 * mlviz.evaluate(data, method, labeled=0.2, folds=1, seed=seed)[0].mean("micro_f1"))
    return float(np.mean(scores)), (time.process_time() - start) / len(seeds)


def quality() -> Iterator[Result]:
    if not (folder := os.environ.get("MLVIZ_TEXT_DATA")):
        yield Result("Blend with text", "not run", "", False, "Set MLVIZ_TEXT_DATA; see benchmarks/text.py")
        return
    nodes = Path(folder, "packages.csv")
    data = mlviz.load(Path(folder, "links.csv"), labels=nodes, attributes=nodes)
    _run(mlviz.generate(n_nodes=100), mlviz.Blend())  # loads the kernels
    # The peer picks its penalty by the test nodes of the first split, which can only favor it.
    strength = max((1, 10, 100, 1000), key=lambda each: _run(data, Regression(each), SEEDS[:1])[0])
    (ours, seconds), (theirs, their_seconds) = _run(data, mlviz.Blend()), _run(data, Regression(strength))
    detail = f"regression {theirs:.1f}, with C = {strength}"
    yield Result("Blend with text, Micro-F1", f"{ours:.1f}", f"+{LEAST_LEAD}", ours >= theirs + LEAST_LEAD, detail)
    ratio, detail = seconds / their_seconds, f"{seconds:.1f} s against {their_seconds:.1f} s"
    yield Result("Blend with text, processor time against the regression", f"{ratio:.2f}×", "≤ 1×", ratio <= 1, detail)


def _predict_abstracts(is_network: bool) -> float:
    """Words follow Zipf's law over 200,000 made-up ones, in an order that differs in part between 20 topics."""
    rng, network = np.random.default_rng(0), mlviz.generate(n_nodes=N_ABSTRACTS, n_labels=20)
    letters = np.array(list("eeeettaaooiinnsshrrdlcumwfgypbvk"))
    words = np.array(["".join(rng.choice(letters, size)) for size in rng.integers(3, 12, 200_000)], object)
    topics, chances = network.labels.argmax(axis=1), 1 / np.arange(1, len(words) + 1)
    ranks = rng.choice(len(words), (N_ABSTRACTS, WORDS_EACH), p=chances / chances.sum())
    ranks[:, :5] = (ranks[:, :5] + 5000 * (1 + topics[:, None])) % len(words)
    nodes = pd.DataFrame({"id": network.node_ids, "abstract": [" ".join(words[row]) for row in ranks]})
    labels = {network.node_ids[node]: [f"topic {topics[node]}"] for node in range(0, N_ABSTRACTS, 5)}
    start = time.process_time()
    mlviz.predict(mlviz.load(network, labels, nodes) if is_network else mlviz.load(nodes, labels))
    return time.process_time() - start


def memory() -> Iterator[Result]:
    for is_network in (True, False):
        seconds, peak = peak_memory(_predict_abstracts, is_network)
        work = f"Read and predict {N_ABSTRACTS:,} abstracts, {'linked' if is_network else 'as a table'}"
        yield Result(work, f"{peak:.1f} GB", f"≤ {MOST_GB} GB", peak <= MOST_GB, f"{seconds:.0f} s")


def measure() -> list[Result]:
    return [*quality(), *memory()]
