"""How often a lead is called real: between methods that tie in the long run, and where one is ahead."""

import numpy as np

import mlviz
from benchmarks.harness import Result
from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import Setup
from mlviz.evaluation.comparison import leads
from mlviz.evaluation.metrics import METRICS
from mlviz.methods.registry import METHODS

SEEDS = 60
MOST_FALSE, LEAST_FOUND = 0.07, 0.9


class HalfInformed(mlviz.Method):
    """wvRN, told of a random half of the known nodes. Two halves tie exactly, and differ by the luck of the draw."""

    parameters = METHODS["wvrn"].parameters

    def __init__(self, half: int) -> None:
        self.half, self.name = half, f"half {half}"

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        known = setup.data.known
        halves = np.random.default_rng(np.flatnonzero(known)).integers(2, size=len(known))
        return METHODS["wvrn"].scores(setup.on(setup.data.revealing(halves == self.half)), rows)


def _measure(name: str, title: str, methods: object, least: float = 0, most: float = 1) -> Result:
    data = mlviz.load(name)
    runs = [mlviz.evaluate(data, methods, folds=1, seed=seed) for seed in range(SEEDS)]
    share = np.mean([leads(results, METRICS["micro_f1"])[0].is_real for results in runs])
    gaps = np.array([first.mean("micro_f1") - second.mean("micro_f1") for first, second in runs])
    target = f"≥ {least:.0%}" if least else f"≤ {most:.0%}" if most < 1 else "none: a small true lead"
    detail = f"mean difference {gaps.mean():+.4f}, standard error {gaps.std(ddof=1) / SEEDS**0.5:.4f}, {SEEDS} seeds"
    work = f"Seeds that call a lead real: {title} on {name}"
    return Result(work, f"{share:.0%}", target, bool(least <= share <= most), detail)


def measure() -> list[Result]:
    halves, names = [HalfInformed(0), HalfInformed(1)], ("world", "airlines", "karate", "dblp")
    return [
        _measure("world", "SCRN and wvRN", "scrn,wvrn", most=MOST_FALSE),
        *(_measure(name, "two halves of the known nodes", halves, most=MOST_FALSE) for name in names),
        *(_measure(name, "SCRN and wvRN", "scrn,wvrn") for name in ("airlines", "dblp")),
        _measure("world", "AN and wvRN", "an,wvrn", least=LEAST_FOUND),
    ]
