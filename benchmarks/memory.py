"""The estimates of core/memory.py against the peak memory of a fresh process, on networks of three shapes."""

import mlviz
from benchmarks.harness import Result, peak_memory
from mlviz.core import memory
from mlviz.methods.registry import METHODS

SHAPES = {"nodes": (400_000, 2, 2), "links": (40_000, 2, 60), "labels": (8_000, 1_000, 4)}  # nodes, labels, degree
NAMES = "scrn", "wvrn", "blend", "spreading", "nbc", "ica", "sgc"
LEAST_RATIO, MOST_RATIO = 0.6, 4


def _run(name: str, n_nodes: int, n_labels: int, degree: float) -> memory.Size:
    data = mlviz.generate(n_nodes, n_labels, degree=degree)
    mlviz.evaluate(data, name, folds=1)
    return data.size


def measure() -> list[Result]:
    results = []
    for name in NAMES:
        _run(name, 200, 2, 4)  # compiling would count
        _, idle = peak_memory(_run, name, 200, 2, 4)
        ratios = {}
        for shape, values in SHAPES.items():
            size, peak = peak_memory(_run, name, *values)
            estimate = max(memory.for_dataset(size), memory.for_method(METHODS[name].memory_rates, size, {}))
            ratios[shape] = estimate / 1e9 / (peak - idle)
        least, most = min(ratios.values()), max(ratios.values())
        results.append(
            Result(
                f"The memory estimate for {METHODS[name].title}",
                f"{least:.1f}× to {most:.1f}× the peak",
                f"{LEAST_RATIO}× to {MOST_RATIO}×",
                least >= LEAST_RATIO and most <= MOST_RATIO,
                ", ".join(f"many {shape} {ratio:.1f}×" for shape, ratio in ratios.items()),
            )
        )
    return results
