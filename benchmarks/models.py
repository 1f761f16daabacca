"""A saved model against a refit on old and new nodes together: quality, one row's time, the file, a million rows.

A tenth of the nodes are new. `MLVIZ_SAMPLES` names a folder with `banking77/questions.csv`, and with
`tables/phoneme.csv`, `wine.csv` and `adult.csv`, each with a column `label`.
"""

import io
import os
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import mlviz
from benchmarks.harness import Result, best_time, peak_memory
from mlviz.cli import main
from mlviz.core.arrays import Bools
from mlviz.core.more_nodes import part_of

NEW_SHARE = 0.1
KNOWN_SHARES = {"cora": 0.05, "films": 0.2, "blogcatalog": 0.2}
TABLES = {
    "banking77/questions.csv": 0.04,
    "tables/phoneme.csv": 0.5,
    "tables/wine.csv": 0.5,
    "tables/adult.csv": 0.5,
}
MOST_BEHIND = 2
MOST_TIME = 1 / 100
FEW_ROWS, MANY_ROWS = 200_000, 1_000_000
MOST_GROWTH = 1.2


@dataclass
class Case:
    name: str
    old: mlviz.Dataset
    whole: mlviz.Dataset
    """Old and new nodes, with the same labels known."""
    is_new: Bools
    truth: Bools
    new: tuple[Any, ...]
    """What the model is given of all new nodes, and then of one."""
    one: tuple[Any, ...]


def measure() -> Iterator[Result]:
    warnings.simplefilter("ignore", mlviz.Notice)
    mlviz.predict(mlviz.load("synthetic").revealing(np.arange(mlviz.load("synthetic").n_nodes) % 2 == 0))  # compiles
    for name, known_share in KNOWN_SHARES.items():
        yield from against_a_refit(network_case(name, known_share))
    if not (samples := os.environ.get("MLVIZ_SAMPLES")):
        yield Result("Models of tables", "not run", "", False, "Set MLVIZ_SAMPLES; see benchmarks/models.py")
        return
    for file, known_share in TABLES.items():
        yield from against_a_refit(table_case(Path(samples, file), known_share))
    yield on_many_rows(Path(samples, "tables", "adult.csv"))


def _drawn(n_nodes: int, known_share: float, seed: int) -> tuple[Bools, Bools]:
    """The new nodes and the known ones."""
    random = np.random.default_rng(seed)
    is_new = random.random(n_nodes) < NEW_SHARE
    return is_new, ~is_new & (random.random(n_nodes) < known_share)


def network_case(name: str, known_share: float, seed: int = 0) -> Case:
    data = mlviz.load(name)
    is_new, is_known = _drawn(data.n_nodes, known_share, seed)
    is_new &= data.known
    whole = data.revealing(is_known & data.known)
    old = part_of(whole, np.flatnonzero(~is_new), name)
    # A node as a program would send it: a row of links to the old nodes, and one of attributes.
    first = np.flatnonzero(is_new)[:1]
    assert data.adjacency is not None
    to_old = data.adjacency[first][:, ~is_new]
    links = pd.DataFrame({"source": "new 1", "target": np.array(old.node_ids)[to_old.indices]})
    one = (links,) if data.features is None else (to_old, data.features[first])
    return Case(name, old, whole, is_new, data.labels[is_new], (whole,), one)


def table_case(file: Path, known_share: float, seed: int = 0) -> Case:
    rows = pd.read_csv(file, dtype={"label": str})
    is_new, is_known = _drawn(len(rows), known_share, seed)
    shown = rows.assign(label=rows["label"].where(is_known))
    options = {"label_columns": "label", "label_layout": "names"}
    old, whole = mlviz.load(shown[~is_new], **options), mlviz.load(shown, **options)
    truth = rows["label"][is_new].to_numpy(object)[:, None] == np.array(whole.label_names, object)
    new = rows[is_new].drop(columns="label")
    name = file.stem if file.parent.name == "tables" else file.parent.name
    return Case(name, old, whole, is_new, truth, (new,), (new[:1],))


def against_a_refit(case: Case) -> Iterator[Result]:
    start = time.perf_counter()
    refit = mlviz.predict(case.whole)
    refit_seconds = time.perf_counter() - start
    content = mlviz.fit(case.old, check=False).to_bytes()
    fit_seconds = time.perf_counter() - start - refit_seconds
    model = mlviz.Model.load(io.BytesIO(content))

    of_refit = 100 * f1_score(case.truth, refit.labels[case.is_new], average="micro")
    of_model = 100 * f1_score(case.truth, model.predict(*case.new).labels, average="micro")
    least = of_refit - MOST_BEHIND
    detail = f"refit {of_refit:.1f}"
    yield Result(f"Model of {case.name}, Micro-F1", f"{of_model:.1f}", f"≥ {least:.1f}", of_model >= least, detail)

    seconds = best_time(lambda: model.predict(*case.one), repeats=30)
    detail = f"{1000 * seconds:.1f} ms; refit {refit_seconds:.1f} s; fitting the model {fit_seconds:.1f} s"
    is_quick = seconds <= MOST_TIME * refit_seconds
    yield Result(
        f"{case.name}, one warm row", f"1/{refit_seconds / seconds:.0f} of a refit", "≤ 1/100", is_quick, detail
    )

    with tempfile.TemporaryDirectory() as folder:
        of_project = mlviz.Project.create(Path(folder, "work.mlviz"), case.old).path.stat().st_size
    share = len(content) / of_project
    yield Result(
        f"{case.name}, the file", f"{share:.2f}× the project", "≤ 1", share <= 1, f"{len(content) / 1e6:.2f} MB"
    )


def on_many_rows(table: Path) -> Result:
    """Through the command, each size in a process of its own."""
    rows = pd.read_csv(table).drop(columns="label")
    measured = {}
    with tempfile.TemporaryDirectory() as folder:
        mlviz.fit(mlviz.load(table), check=False).save(Path(folder, "table.model"))
        for n_rows in FEW_ROWS, MANY_ROWS:
            rows.sample(n_rows, replace=True, random_state=0).to_csv(Path(folder, "rows.csv"), index=False)
            measured[n_rows] = peak_memory(_run_command, Path(folder))
    seconds, gigabytes = measured[MANY_ROWS]
    growth = gigabytes / measured[FEW_ROWS][1]
    work = f"{MANY_ROWS:,} rows from a file, peak memory against {FEW_ROWS:,}"
    return Result(
        work, f"{growth:.2f}×", f"≤ {MOST_GROWTH}×", growth <= MOST_GROWTH, f"{gigabytes:.2f} GB, {seconds:.0f} s"
    )


def _run_command(folder: Path) -> float:
    start = time.perf_counter()
    files = folder / "rows.csv", "--model", folder / "table.model", "--out", folder / "labels.csv"
    with suppress(SystemExit):
        main(["predict", *map(str, files)])
    if not (folder / "labels.csv").exists():
        raise RuntimeError("the command failed")
    return time.perf_counter() - start
