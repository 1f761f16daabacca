"""Tables with thousands of columns: loading one, updating a project with it, and handing that over as Excel."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

import mlviz
from benchmarks.harness import Result, processor_time, time_ratio
from mlviz.io.exports.excel_files import table_xlsx

N_ROWS = 600


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield _load(folder)
        yield from _project(folder)


def survey(n_columns: int, n_rows: int = N_ROWS, seed: int = 0) -> pd.DataFrame:
    """Decimals, whole numbers and categories in turn, some with gaps. Half of the rows have a label."""
    random = np.random.default_rng(seed)
    columns = {"id": pd.Series([f"p{row}" for row in range(n_rows)])}
    for place in range(n_columns):
        if place % 3 == 0:
            cells = pd.Series(random.normal(size=n_rows).round(3))
        elif place % 3 == 1:
            cells = pd.Series(random.integers(0, 50, n_rows), dtype="Int64")
        else:
            cells = pd.Series(random.choice(["low", "middle", "high", f"other {place}"], n_rows))
        columns[f"q{place}"] = cells.mask(random.random(n_rows) < 0.05) if place % 5 == 0 else cells
    columns["label"] = pd.Series(random.choice(["red", "green", "blue"], n_rows)).mask(np.arange(n_rows) % 2 == 1)
    return pd.DataFrame(columns)


def _load(folder: Path) -> Result:
    path = folder / "survey.csv"
    survey(3_600).to_csv(path, index=False)
    loading = processor_time(lambda: mlviz.load(path))
    parsing = processor_time(lambda: pd.read_csv(path))
    return time_ratio("Load 600 rows of 3,600 columns", loading, "pandas.read_csv", parsing, most=10)


def _project(folder: Path) -> Iterator[Result]:
    path = folder / "wider.csv"
    table = survey(5_000)
    table[:-20].to_csv(path, index=False)
    project = mlviz.Project.create(folder / "work.mlviz", mlviz.load(path))
    table.to_csv(path, index=False)
    loading = processor_time(lambda: mlviz.load(path), repeats=2)
    updating = processor_time(lambda: project.replace_data(project.read_newer(path)), repeats=1)
    yield time_ratio("Update a project of 5,000 columns", updating, "loading the file", loading, most=2)

    mlviz.hand_over(project, method="prior")  # Predicting is not timed.
    writing = processor_time(lambda: table_xlsx(mlviz.hand_over(project, method="prior")), repeats=1)
    peer = processor_time(lambda: _write_rows(table, folder / "peer.xlsx"), repeats=1)
    yield time_ratio("Hand it over as Excel", writing, "XlsxWriter alone", peer, most=1.5)


def _write_rows(table: pd.DataFrame, path: Path) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(table.to_numpy(object, na_value=None).tolist()):
            sheet.write_row(row, 0, cells)
