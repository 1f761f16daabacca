"""Files that would be huge in memory cost no more than a million links that are read."""

import gzip
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import mlviz
from benchmarks.harness import Result, peak_memory
from mlviz.core.limits import LIMITS

MOST_TIME, MOST_MEMORY = 2, 2


def _load(path: Path, options: dict[str, Any]) -> tuple[float, str]:
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        try:
            outcome = mlviz.load(path, **options).size_text
        except mlviz.DataError:
            outcome = "refused"
    return time.process_time() - start, outcome


def _files(folder: Path) -> Iterator[tuple[str, Path, dict[str, Any]]]:
    path = folder / "data"
    np.savetxt(path, np.random.default_rng(0).integers(200_000, size=(1_000_000, 2)), "%d", ",")
    yield "A million links", path, {}
    path.write_bytes(b"1,2\n" * (LIMITS["links"] + 1))
    yield "One link past the limit", path, {}
    path.write_bytes((b"1," * 999 + b"1\n") * (LIMITS["cells"] // 1000 + 1))
    yield "One row past the limit on cells", path, {}
    path.write_bytes(gzip.compress(b"1,2\n" * 250_000) * (LIMITS["bytes after decompression"] // 10**6 + 1))
    yield "gzip of over 1 GB", path, {}
    ends, remark = np.arange(1_000_000), pd.Categorical.from_codes(np.zeros(1_000_000, int), ["text " * 1920])
    pd.DataFrame({"source": ends % 997, "target": ends % 991, "remark": remark}).to_parquet(path, store_schema=False)
    yield "Parquet with a 9.6 kB text in each of a million rows", path, {}
    members = np.arange(10_001)
    pd.DataFrame({"member": [*members, *members], "group": [*members * 0, *members // 2 + 1]}).to_csv(path, index=False)
    yield "A group of 10,001 members", path, {"kind": "memberships"}
    yield "The same with min_shared=2", path, {"min_shared": 2}


def measure() -> list[Result]:
    with TemporaryDirectory() as folder:
        costs = {work: peak_memory(_load, path, options) for work, path, options in _files(Path(folder))}
    (usual_seconds, _), usual_gigabytes = costs.pop("A million links")
    return [
        Result(
            work,
            f"{seconds / usual_seconds:.1f}× the time, {gigabytes / usual_gigabytes:.1f}× the memory",
            f"at most {MOST_TIME}× and {MOST_MEMORY}×",
            seconds <= MOST_TIME * usual_seconds and gigabytes <= MOST_MEMORY * usual_gigabytes,
            f"{outcome} in {seconds:.1f} s with {gigabytes:.2f} GB",
        )
        for work, ((seconds, outcome), gigabytes) in costs.items()
    ]
