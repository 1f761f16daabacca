"""Blend beside a two-layer GCN and GraphSAGE on the same splits. Only they see the validation labels."""

import time
from collections.abc import Iterator

import numpy as np

import mlviz
from benchmarks import gnn
from benchmarks.harness import Result
from mlviz.core import cache
from mlviz.core.arrays import Bools, Floats
from mlviz.datasets.catalog import CATALOG
from mlviz.datasets.download import fetch

METRICS = {"cora": "accuracy", "minesweeper": "roc_auc"}
SEEDS = range(5)
MOST_BEHIND = 1.0
MOST_TIME_SHARE = 0.2


def measure() -> list[Result]:
    return [result for name in METRICS for result in _compare(mlviz.load(name))]


def split_of(data: mlviz.Dataset, seed: int) -> tuple[Bools, Bools, Bools]:
    """Training, validation and test nodes: minesweeper's own splits, or 20 of each class, 500 and the rest."""
    if data.name == "minesweeper":
        with np.load(fetch(CATALOG[data.name].files)[0]) as arrays:
            return arrays["train_masks"][seed], arrays["val_masks"][seed], arrays["test_masks"][seed]
    nodes, order = np.arange(data.n_nodes), np.random.default_rng(seed).permutation(data.n_nodes)
    train = np.isin(nodes, [order[has_label[order]][:20] for has_label in data.labels.T])
    validation = np.isin(nodes, order[~train[order]][:500])
    return train, validation, ~train & ~validation


def _score(data: mlviz.Dataset, method: str | Floats, seed: int) -> float:
    train, _, test = split_of(data, seed)
    return 100 * mlviz.evaluate(data, [method], train=train, test=test)[0].mean(METRICS[data.name])


def peer(data: mlviz.Dataset, name: str) -> tuple[list[float], float, float]:
    """Its score on each split, and the processor seconds of its search and of one run. The first split chooses."""
    tried = {choice: gnn.train(data, name, choice, *split_of(data, 0)[:2], 0) for choice in gnn.GRID}
    best = max(tried, key=lambda choice: tried[choice].validation)
    runs = [tried[best], *(gnn.train(data, name, best, *split_of(data, seed)[:2], seed) for seed in SEEDS[1:])]
    scores = [_score(data, run.scores, seed) for run, seed in zip(runs, SEEDS, strict=True)]
    return scores, sum(run.seconds for run in tried.values()), float(np.mean([run.seconds for run in runs]))


def blend(data: mlviz.Dataset) -> tuple[list[float], float]:
    _score(data, "blend", 0)  # compiles the kernels
    scores, start = [], time.process_time()
    for seed in SEEDS:
        cache.clear()
        scores.append(_score(data, "blend", seed))
    return scores, (time.process_time() - start) / len(SEEDS)


def _compare(data: mlviz.Dataset) -> Iterator[Result]:
    (ours, seconds), peers = blend(data), {name: peer(data, name) for name in gnn.MODELS}
    better = max(peers, key=lambda name: np.mean(peers[name][0]))
    theirs, search, one_run = peers[better]
    yield Result(
        f"Blend on {data.name}, {METRICS[data.name]}",
        f"{np.mean(ours):.1f} ± {np.std(ours):.1f}",
        f"{better} − {MOST_BEHIND:g}",
        bool(np.mean(ours) >= np.mean(theirs) - MOST_BEHIND),
        ", ".join(f"{name} {np.mean(scores):.1f} ± {np.std(scores):.1f}" for name, (scores, *_) in peers.items()),
    )
    yield Result(
        f"Blend on {data.name}, processor time against {better} with its search",
        f"{seconds / search:.3f}×",
        f"≤ {MOST_TIME_SHARE}×",
        seconds <= MOST_TIME_SHARE * search,
        f"{seconds:.1f} s against {search:.0f} s; {seconds / one_run:.2f}× one run of {one_run:.1f} s",
    )
