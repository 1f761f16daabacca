"""AN's memory on sparse tables whose Gram matrix would take 20 and 80 GB."""

import time

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from benchmarks.harness import Result, peak_memory
from mlviz.core.arrays import Sparse, as_csr
from mlviz.methods.tabular.an import AdaptiveNeighborhood

LIMIT_GB = 2


def _texts(n_rows: int, n_words: int, length: int) -> Sparse:
    """Unit-length rows of words drawn by Zipf's law, less the hundred most common."""
    ranks = 100 * (1 + n_words / 100) ** np.random.default_rng(0).random(n_rows * length)
    cells = np.repeat(np.arange(n_rows), length), ranks.astype(int) - 100
    return as_csr(normalize(sparse.csr_array((np.ones(len(ranks)), cells), shape=(n_rows, n_words))))


def _classify(n_rows: int, n_words: int, length: int, n_queries: int) -> tuple[float, float]:
    """Return the seconds taken and the mean size of a neighborhood."""
    rows = _texts(n_rows + n_queries, n_words, length)
    labels = np.random.default_rng(1).random((n_rows, 50)) < 0.05
    AdaptiveNeighborhood().fit(rows[:2], labels[:2]).neighborhoods(rows[:2])  # Compiling is not timed.
    start = time.perf_counter()
    weights = AdaptiveNeighborhood(lam=0.1).fit(rows[:n_rows], labels).neighborhoods(rows[n_rows:])
    return time.perf_counter() - start, weights.nnz / n_queries


def measure() -> list[Result]:
    results = []
    for n_rows, n_words, length, n_queries in (50_000, 20_000, 50, 1_000), (100_000, 1_000_000, 10, 20_000):
        (seconds, size), gigabytes = peak_memory(_classify, n_rows, n_words, length, n_queries)
        work = f"AN, {n_rows:,} sparse training rows × {n_words:,} features"
        detail = f"{n_queries:,} queries in {seconds:.1f} s, with {size:.0f} neighbors on average"
        results.append(Result(work, f"{gigabytes:.2f} GB", f"under {LIMIT_GB} GB", gigabytes < LIMIT_GB, detail))
    return results
