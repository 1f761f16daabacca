"""Rerun a paper's table and set the measured figures beside the published ones."""

from contextlib import nullcontext
from dataclasses import dataclass

import pandas as pd

from mlviz.core import progress
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Value
from mlviz.core.wording import counted
from mlviz.datasets import catalog
from mlviz.evaluation.cluster import Cluster, connected
from mlviz.evaluation.experiments import cross_validate
from mlviz.evaluation.metrics import METRICS
from mlviz.evaluation.published import TABLES, PaperTable
from mlviz.evaluation.results import fraction_text
from mlviz.evaluation.settings import Settings
from mlviz.methods.registry import METHODS


@dataclass(frozen=True)
class Figure:
    method: str
    remark: str
    column: Value
    metric: str
    published: float | None
    measured: float
    std: float


@dataclass(frozen=True)
class Reproduction:
    """A paper's table with published and measured figures, as `mlviz.reproduce` gives it."""

    table: PaperTable
    rule: str
    folds: int
    figures: list[Figure]

    @property
    def caption(self) -> str:
        folds = counted(self.folds, "fold")
        return f"Published / measured, {folds}, decision rule {self.rule}. {self.table.remark}".strip()

    def side_by_side(self) -> pd.DataFrame:
        """The paper's layout, with "published / measured" in each cell."""
        one_column = len(self.table.columns) == 1
        rows: dict[tuple[str, ...], dict[str, str]] = {}
        for figure in sorted(self.figures, key=lambda figure: self.table.metrics.index(figure.metric)):
            metric = METRICS[figure.metric]
            method = METHODS[figure.method].title + (f", {figure.remark}" if figure.remark else "")
            heading = {"Method": method} if one_column else {"Metric": metric.heading, "Method": method}
            column = figure.column if isinstance(figure.column, str) else fraction_text(figure.column)
            published = "–" if figure.published is None else metric.text(figure.published)
            row = rows.setdefault(tuple(heading.values()), heading)
            row[metric.heading if one_column else column] = f"{published} / {metric.text(figure.measured)}"
        return pd.DataFrame(list(rows.values()))


def find_table(name: str) -> PaperTable:
    if name.strip().lower() not in TABLES:
        raise DataError(f"There is no table called {name!r}. Choose from {', '.join(TABLES)}.")
    return TABLES[name.strip().lower()]


def reproduce(name: str, folds: int = 10, seed: int = 0, scheduler: str | None = None) -> Reproduction:
    """Rerun one of the papers' tables. Its dataset is downloaded on first use.

    Args:
        name: From "scrn-4" to "scrn-7", or from "an-2" to "an-5".
        folds: How many folds to average over.
        seed: Fixes the splits and the clustering.
        scheduler: The address of a Dask cluster to run the folds on.

    Example:
        `print(mlviz.reproduce("an-3").side_by_side())`
    """
    table = find_table(name)
    data = catalog.load(table.dataset)
    with connected(scheduler, data) if scheduler else nullcontext() as cluster:
        return _measured(table, data, {"folds": folds, "seed": seed}, cluster)


def _measured(table: PaperTable, data: Dataset, shared: dict[str, Value], cluster: Cluster | None) -> Reproduction:
    cells = [(row, index) for row in table.rows for index in range(len(table.columns))]
    figures = []
    for done, (row, index) in enumerate(cells):
        column = table.columns[index]
        settings = Settings({**table.settings, **row.settings, table.column_parameter: column})
        with progress.part(table.title, done, len(cells)):
            result = cross_validate(data, METHODS[row.method], settings.updated(shared), cluster)
        for metric in table.metrics:
            published = row.published[metric][index] if metric in row.published else None
            measured = result.mean(metric), result.std(metric)
            figures.append(Figure(row.method, row.remark, column, metric, published, *measured))
    return Reproduction(table, result.rule, len(result.folds), figures)
