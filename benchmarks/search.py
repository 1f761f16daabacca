"""What `mlviz.tune` gains on hidden nodes, against random search in the same processor time."""

import time
from collections.abc import Iterator

import numpy as np
import optuna

import mlviz
from benchmarks.harness import Result
from mlviz.core import cache
from mlviz.evaluation.metrics import METRICS
from mlviz.methods.registry import METHODS
from mlviz.tuning.study import TRIALS, Budget, SearchTrial, Study, best_trial

# The labeled fraction, and the least mean gain in points of Micro-F1.
TARGETS = {"world": (0.1, 5), "airlines": (0.2, 10), "dblp": (0.1, -0.5)}
SEEDS = range(10, 20)  # the search's own settings were chosen on seeds 0 to 5
METRIC = METRICS["micro_f1"]


def _timed(trials: Iterator[SearchTrial], most_seconds: float = np.inf) -> tuple[list[SearchTrial], float]:
    cache.clear()
    start = time.process_time()
    tried = []
    for trial in trials:
        tried.append(trial)
        if time.process_time() - start > most_seconds:
            break
    return tried, time.process_time() - start


def _one_seed(data: mlviz.Dataset, labeled: float, seed: int) -> list[float]:
    """Our gain, random search's gain, our seconds, and its number of trials."""
    given = mlviz.Settings({"labeled": labeled, "seed": seed, "folds": 1})

    def points(values: dict) -> float:
        return 100 * mlviz.evaluate(data, "scrn", given.updated(values))[0].mean(METRIC.name)

    study = Study.plan(data, METHODS["scrn"], given, METRIC)
    ours, seconds = _timed(study.run(Budget()))
    at_random, _ = _timed(study.run(Budget(int(TRIALS.high)), sampler=optuna.samplers.RandomSampler(seed)), seconds)
    gains = [points(best_trial(tried, METRIC).values) - points({}) for tried in (ours, at_random)]
    return [*gains, seconds, len(at_random)]


def measure() -> Iterator[Result]:
    mlviz.tune(mlviz.load("karate"), "scrn", labeled=0.5, trials=20)  # loads the kernels
    for name, (labeled, least) in TARGETS.items():
        data = mlviz.load(name)
        runs = np.array([_one_seed(data, labeled, seed) for seed in SEEDS])
        ours, theirs, seconds, n_theirs = runs.mean(axis=0)
        yield Result(
            f"Tuning SCRN on {name} at {labeled:.0%} labeled, over {len(SEEDS)} seeds",
            f"{ours:+.1f} points of Micro-F1; random search {theirs:+.1f}",
            f"at least {least:+g}",
            ours >= least,
            f"{TRIALS.default} trials against {n_theirs:.0f}, in {seconds:.1f} s; worst seed {runs[:, 0].min():+.1f}",
        )
