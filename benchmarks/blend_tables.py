"""Blend against two untuned forests on tables, and on a network whose neighbors are unlike.

`MLVIZ_SAMPLES` names a folder with `tables/phoneme.csv`, `wine.csv` and `adult.csv`, each with a column `label`, and
with `chameleon/chameleon_filtered.npz`.
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

import mlviz
from benchmarks.harness import Result

FEW_KNOWN, DRAWS_OF_FEW = 200, 3
MOST_BEHIND = 3
ON_CHAMELEON = 46.5
METHODS = {
    "Blend": "blend",
    "extra trees": ExtraTreesClassifier(200, min_samples_leaf=2, max_features=0.5, random_state=0),
    "boosting": HistGradientBoostingClassifier(learning_rate=0.05, max_iter=150, early_stopping=False, random_state=0),
}


def measure() -> Iterator[Result]:
    if not (samples := os.environ.get("MLVIZ_SAMPLES")):
        yield Result("Blend on tables", "not run", "", False, "Set MLVIZ_SAMPLES; see benchmarks/blend_tables.py")
        return
    tables = {name: mlviz.load(Path(samples, "tables", f"{name}.csv")) for name in ("phoneme", "wine", "adult")}
    digits = load_digits(as_frame=True).frame.astype({"target": str})
    tables["digits"] = mlviz.load(digits, label_columns=["target"], kind="table")
    leads = []
    for name, data in tables.items():
        for n_known, n_draws in (FEW_KNOWN, DRAWS_OF_FEW), (data.n_nodes // 2, 1):
            ours, *forests = np.mean([_scores(data, n_known, seed) for seed in range(n_draws)], axis=0)
            leads.append(ours - max(forests))
            detail = f"extra trees {forests[0]:.1f}, boosting {forests[1]:.1f}"
            target = f"≥ {max(forests) - MOST_BEHIND:.1f}"
            yield Result(f"Blend on {name}, {n_known:,} known", f"{ours:.1f}", target, leads[-1] > -MOST_BEHIND, detail)
    mean = float(np.mean(leads))
    yield Result("Blend's mean lead over the better forest", f"{mean:+.1f}", "≥ 0", round(mean, 1) >= 0)
    yield on_chameleon(Path(samples, "chameleon", "chameleon_filtered.npz"))


def _scores(data: mlviz.Dataset, n_known: int, seed: int) -> list[float]:
    """Two classes go by ROC AUC, and more by accuracy."""
    train = np.random.default_rng([seed, 7]).permutation(data.n_nodes) < n_known
    metric = "roc_auc" if data.n_labels <= 2 else "accuracy"
    return [100 * result.mean(metric) for result in mlviz.evaluate(data, METHODS, train=train)]


def on_chameleon(file: Path) -> Result:
    data, masks = mlviz.load(file, directed=False), np.load(file)
    start = time.process_time()
    splits = zip(masks["train_masks"], masks["test_masks"], strict=True)
    scores = [100 * mlviz.evaluate(data, "blend", train=train, test=test)[0].mean("accuracy") for train, test in splits]
    detail = f"± {np.std(scores):.1f}; {(time.process_time() - start) / len(scores):.1f} processor seconds a split"
    mean = float(np.mean(scores))
    return Result(
        "Blend on chameleon, its ten splits", f"{mean:.1f}", f"≥ {ON_CHAMELEON}", mean >= ON_CHAMELEON, detail
    )
