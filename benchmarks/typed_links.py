"""Blend with types, direction, sign and kinds of node, against Blend on the merged network.

`MLVIZ_SAMPLES` names a folder with `debian-relations`, `acm` and `aminer`; docs/blend.md says what they hold.
"""

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import mlviz
from benchmarks.harness import Result
from mlviz.core import cache

MOST_TIME = 2
LEAST_LEAD_WITH_SIGN = 10


def _run(data: mlviz.Dataset, metric: str, **split: Any) -> tuple[float, float]:
    """The metric in percent, and the processor seconds for each fold, with nothing cached before the first."""
    cache.clear()
    start, (result,) = time.process_time(), mlviz.evaluate(data, "blend", **split)
    return 100 * result.mean(metric), (time.process_time() - start) / len(result.folds)


def _compared(name: str, data: mlviz.Dataset, metric: str, target: float | None, **split: Any) -> Iterator[Result]:
    merged = replace(data, links=None, node_kinds=None, evidence_kinds=[])
    (score, seconds), (plain, plain_seconds) = _run(data, metric, **split), _run(merged, metric, **split)
    target = target or round(plain + LEAST_LEAD_WITH_SIGN)
    yield Result(f"Blend on {name}, {metric}", f"{score:.1f}", f"{target}", score >= target, f"merged {plain:.1f}")
    ratio, detail = seconds / plain_seconds, f"{seconds:.1f} s against {plain_seconds:.1f} s"
    yield Result(
        f"Blend on {name}, time against merged", f"{ratio:.2f}×", f"≤ {MOST_TIME}×", ratio <= MOST_TIME, detail
    )


def measure() -> Iterator[Result]:
    camps = mlviz.generate(n_nodes=10_000, n_labels=2, overlap=0, homophily=0.7, degree=5, negative=0.7)
    camps = replace(camps, features=None, feature_names=[])
    _run(mlviz.generate(n_nodes=100, n_types=2), "accuracy", folds=1)  # loads the kernels
    yield from _compared("two hostile camps", camps, "accuracy", None, labeled=0.1, folds=3)
    if not (samples := os.environ.get("MLVIZ_SAMPLES")):
        yield Result(
            "Blend on typed networks", "not run", "", False, "Set MLVIZ_SAMPLES; see benchmarks/typed_links.py"
        )
        return
    folder = Path(samples, "debian-relations")
    data = mlviz.load(folder / "links.csv", folder / "packages.csv", directed=True, text_features=False)
    yield from _compared("debian-relations", data, "micro_f1", 79, labeled=0.2, folds=5)
    for name, words, target in ("acm", "words.csv", 88), ("aminer", None, 78):
        folder = Path(samples, name)
        data = mlviz.load(folder / "links.csv", folder / "labels.csv", words and folder / words)
        yield from _compared(name, data, "accuracy", target, split=folder / "split.csv")
