"""Ranked candidates against diffusion, with a fifth of the node-label pairs hidden, and their cost against Blend's."""

import time
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.metrics import average_precision_score

import mlviz
from benchmarks.harness import Result
from mlviz.core import cache
from mlviz.core.arrays import Bools, Floats
from mlviz.core.dataset import Dataset
from mlviz.graph.links import balanced

NETWORKS = "ppi", "blogcatalog"
HIDDEN = 0.2
SPREADS, STEPS = (0.2, 0.5, 0.85), 50
LEAST_LEAD, MOST_FITS = 1.25, 3


def measure() -> Iterator[Result]:
    for name in NETWORKS:
        yield from compare(mlviz.load(name))


def compare(whole: Dataset) -> Iterator[Result]:
    given = whole.labels & (np.random.default_rng(0).random(whole.labels.shape) >= HIDDEN)
    data = whole.with_labels(given, given.sum(axis=1) > 0, incomplete=True)
    diffusion, spread = max((_auprc(whole, given, _diffused(data, each)), each) for each in SPREADS)

    mlviz.predict(mlviz.generate(n_nodes=100).revealing(np.arange(100) < 50))  # loads the compiled code
    _, fit = _timed(lambda: mlviz.Blend().scores(mlviz.Setup(whole.with_labels(given, whole.known)), np.arange(1)))
    together, seconds = _timed(lambda: np.column_stack([_scores(data, label) for label in data.label_names]))
    alone = np.column_stack([_scores(data.without_labels(), np.array(data.node_ids)[has]) for has in given.T])

    for what, scores, least in ("all labels", together, LEAST_LEAD), ("single lists", alone, 1):
        ours = _auprc(whole, given, scores)
        detail = f"mean AUPRC {ours:.3f}; diffusion {diffusion:.3f} at a = {spread}"
        work = f"Candidates on {whole.name} from {what}, against diffusion"
        yield Result(work, f"{ours / diffusion:.2f}×", f"≥ {least}×", ours >= least * diffusion, detail)
    detail = f"{seconds:.1f} and {fit:.1f} processor seconds; a further label takes {_further(data) * 1000:.0f} ms"
    work = f"Candidates for all labels of {whole.name}, in Blend fits"
    yield Result(work, f"{seconds / fit:.2f}", f"≤ {MOST_FITS}", seconds <= MOST_FITS * fit, detail)


def _scores(data: Dataset, label: object) -> Floats:
    return mlviz.candidates(data, label).set_index("node")["score"].reindex(data.node_ids, fill_value=1).to_numpy()


def _diffused(data: Dataset, spread: float) -> Floats:
    """F = Y + a S F (Zhou and others, 2004)."""
    assert data.adjacency is not None
    links, scores = balanced(data.adjacency), data.labels.astype(float)
    for _ in range(STEPS):
        scores = data.labels + spread * (links @ scores)
    return scores


def _auprc(whole: Dataset, given: Bools, scores: Floats) -> float:
    """The mean over labels, among the known nodes that were not given the label."""
    columns = zip(whole.labels.T, ~given.T & whole.known, scores.T, strict=True)
    areas = [average_precision_score(has[rows], each[rows]) for has, rows, each in columns if has[rows].any()]
    return float(np.mean(areas))


def _timed(work: Callable[[], Floats]) -> tuple[Floats, float]:
    cache.clear()
    start = time.process_time()
    return work(), time.process_time() - start


def _further(data: Dataset) -> float:
    cache.clear()
    mlviz.candidates(data, data.label_names[0])
    start = time.process_time()
    mlviz.candidates(data, data.label_names[1])
    return time.process_time() - start
