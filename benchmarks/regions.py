"""How well Explore's largest regions match labels that they never saw, by adjusted mutual information.

`MLVIZ_SAMPLES` names a folder with `banking77/questions.csv` (id, text, label), and with `debian-relations/links.csv`
and `packages.csv` (id, section, description).
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

import mlviz
from benchmarks.harness import Result


def _agreement(name: str, data: mlviz.Dataset, hidden: pd.Series, target: float) -> Result:
    """`hidden` has each node's label, by id. The nodes without a region count as one more group."""
    start = time.process_time()
    found = mlviz.regions(data.without_labels())
    seconds = time.process_time() - start
    score = adjusted_mutual_info_score(hidden[found["node"]], found["region"])
    detail = f"{found['region'].nunique()} groups, {seconds:.1f} s"
    return Result(
        f"Regions of {name}, adjusted mutual information", f"{score:.3f}", f"≥ {target}", score >= target, detail
    )


def _read(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, dtype=str, keep_default_na=False)


def measure() -> Iterator[Result]:
    mlviz.regions(mlviz.load("karate"))  # loads the kernels
    cora = mlviz.load("cora")
    yield _agreement("cora", cora, pd.Series(cora.labels.argmax(axis=1), cora.node_ids), 0.42)
    if not (samples := os.environ.get("MLVIZ_SAMPLES")):
        yield Result("Regions of the samples", "not run", "", False, "Set MLVIZ_SAMPLES; see benchmarks/regions.py")
        return

    questions = _read(Path(samples, "banking77", "questions.csv"))
    data = mlviz.load(questions[["id", "text"]], label_columns="none")
    yield _agreement("banking77", data, questions.set_index("id")["label"], 0.75)

    folder = Path(samples, "debian-relations")
    packages = _read(folder / "packages.csv")
    data = mlviz.load(folder / "links.csv", attributes=packages[["id", "description"]], directed=True)
    yield _agreement("debian-relations", data, packages.set_index("id")["section"], 0.35)
