"""Blend from one known node a label upward: against the simple methods, and against the quality that it promises."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import f1_score

import mlviz
from benchmarks.harness import Result
from mlviz.core.arrays import Bools
from mlviz.datasets.loading import NAMES
from mlviz.prediction.cross_check import cross_check, too_few_note

DATASETS = [
    "synthetic:n_nodes=1500,n_labels=30,overlap=0",
    *(name for name in NAMES if name not in ("toy", "synthetic")),
]
SIMPLE = "spreading", "wvrn", "prior", "attributes"
COUNTS, N_DRAWS = (1, 2, 5), 2
MOST_BEHIND, LEAST_KEPT = 2, 0.9


def measure(names: list[str] = DATASETS) -> Iterator[Result]:
    kept = []
    for name in names:
        data = mlviz.load(name)
        for count in COUNTS:
            draws = [_draw(data, count, seed) for seed in range(N_DRAWS)]
            scores = {method: [_micro_f1(data, known, method) for known in draws] for method in ("blend", *SIMPLE)}
            means = {method: float(np.mean(values)) for method, values in scores.items()}
            best = max(SIMPLE, key=means.__getitem__)
            detail = f"{best} {means[best]:.1f}"
            if count == COUNTS[-1] and not too_few_note(seen := data.revealing(draws[0])):
                promised, error = 100 * np.array(cross_check(seen, mlviz.Blend(), mlviz.Settings()).expected)
                kept.append(abs(scores["blend"][0] - promised) <= error)
                detail += f"; promised {promised:.0f} ± {error:.0f}, delivered {scores['blend'][0]:.0f}"
            least = means[best] - MOST_BEHIND
            work = f"Blend on {name}, {count} a label, Micro-F1"
            yield Result(work, f"{means['blend']:.1f}", f"≥ {least:.1f}", means["blend"] >= least, detail)
    yield Result("Promises kept", f"{sum(kept)} of {len(kept)}", "9 of 10", bool(np.mean(kept) >= LEAST_KEPT))


def _draw(data: mlviz.Dataset, count: int, seed: int) -> Bools:
    """Random members, until each label has `count` of them or half of its own."""
    rng, known = np.random.default_rng([seed, count]), np.zeros(data.n_nodes, bool)
    for has in data.labels.T[data.commonest_labels[::-1]]:
        n_missing = min(count, has.sum() // 2) - (has & known).sum()
        known[rng.permutation(np.flatnonzero(has & ~known))[: max(n_missing, 0)]] = True
    return known


def _micro_f1(data: mlviz.Dataset, known: Bools, method: str) -> float:
    hidden, labels = data.known & ~known, mlviz.predict(data.revealing(known), method).labels
    return 100 * float(f1_score(data.labels[hidden], labels[hidden], average="micro"))
