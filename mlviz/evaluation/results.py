"""A method's results, and their tables: numbers for programs, text for people, LaTeX for papers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.display import table_html
from mlviz.core.parameters import Value
from mlviz.core.wording import counted
from mlviz.evaluation.metrics import METRICS, Metric, Tally, find_metric, headline, metrics_of
from mlviz.evaluation.splits import Split
from mlviz.methods.base import Method

Parts: TypeAlias = Sequence[Mapping[str, float]]
"""The metrics on disjoint parts of one split's test nodes."""


def defined_mean(values: Floats | Sequence[float]) -> float:
    """The mean of the values that are not NaN. Unlike `np.nanmean`, it gives NaN without a warning if none is left."""
    return float(pd.Series(values, dtype=float).mean())


class ScoredNodes(NamedTuple):
    """What a method said of a fold's test nodes, or of an even sample of very many."""

    nodes: Ints
    scores: Floats
    labels: Bools


@dataclass(frozen=True)
class FoldResult:
    """One method on one split."""

    split: Split
    metrics: dict[str, float]
    by_label: Tally
    by_node: Tally
    unreached: float
    seconds: float
    sample: ScoredNodes
    n_twins: int = 0
    """The test nodes that have a twin in training."""
    without_twins: dict[str, float] | None = None
    """The metrics of nodes that have none, if there are both kinds."""
    parts: Parts = ()
    """Only where the split was given, and so cannot be drawn again."""


@dataclass(frozen=True)
class Result:
    """A method's results on the folds that have finished, as `mlviz.evaluate` gives them.

    >>> import mlviz
    >>> (result,) = mlviz.evaluate(mlviz.load("karate"), "wvrn", folds=3)
    >>> result.values("accuracy").shape
    (3,)
    """

    method: Method
    settings: dict[str, Value]
    """Every value that had an effect, defaults included."""
    rule: str
    folds: tuple[FoldResult, ...]
    data: Dataset | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        metric = headline(self.data)
        score = f"{metric.title} {self.mean(metric.name):.3f} over {counted(len(self.folds), 'fold')}"
        twins = f". {self.twin_note}" if self.twins else ""
        return f"<Result {self.method.name}: {score}, {self.rule} rule{twins}>"

    def _repr_html_(self) -> str:
        return Results([self])._repr_html_()

    def values(self, metric: str) -> Floats:
        """A metric, such as "micro_f1", "accuracy" or "auprc", on each fold. Incomplete lists give NaN for F1."""
        return np.array([fold.metrics[find_metric(metric).name] for fold in self.folds])

    def mean(self, metric: str) -> float:
        """Over the folds on which it is defined: AUPRC is not where no test node has a label."""
        return defined_mean(self.values(metric))

    def std(self, metric: str) -> float:
        """Over the same folds as `mean`."""
        return float(pd.Series(self.values(metric)).std(ddof=0))

    @property
    def unreached(self) -> float:
        return float(np.mean([fold.unreached for fold in self.folds]))

    @property
    def twins(self) -> int:
        """How many test nodes, over all folds, had a training node with identical features."""
        return sum(fold.n_twins for fold in self.folds)

    def mean_without_twins(self, metric: str) -> float:
        """For test nodes that have no twin in training, or NaN if there are none."""
        found = [fold.without_twins if fold.n_twins else fold.metrics for fold in self.folds]
        values = [each[find_metric(metric).name] for each in found if each]
        return defined_mean(values)

    @property
    def twin_note(self) -> str:
        metric = headline(self.data)
        n_tested, figure = sum(len(fold.split.test) for fold in self.folds), self.mean_without_twins(metric.name)
        note = f"{self.twins:,} of {counted(n_tested, 'test row')} have a twin in training."
        return (
            note if np.isnan(figure) else f"{note} Without them, {self.method.title} has {metric.title} {figure:.3f}."
        )

    @property
    def seconds(self) -> float:
        """The median over folds, which leaves out set-up that the first fold does for all."""
        return float(np.median([fold.seconds for fold in self.folds]))

    def as_json(self) -> dict[str, Any]:
        names = [name for name in metrics_of(self.data) if not np.isnan(self.mean(name))]  # JSON has no NaN
        without = {name: mean for name in names if not np.isnan(mean := self.mean_without_twins(name))}
        return {
            "method": self.method.name,
            "metrics": {name: {"mean": self.mean(name), "std": self.std(name)} for name in names},
            "decision": self.rule,
            "folds": len(self.folds),
            "unreached": self.unreached,
            "settings": self.settings,
            "twins": self.twins,
        } | ({"without_twins": without} if self.twins else {})


class Results(list[Result]):
    """What `mlviz.evaluate` gives: a list, which a notebook shows as a table."""

    def table(self) -> pd.DataFrame:
        """The same as `mlviz.results_table`."""
        return results_table(self)

    def _repr_html_(self) -> str:
        return table_html(readable_table(self).drop(columns="Seconds per fold", errors="ignore"))


def results_table(results: Iterable[Result]) -> pd.DataFrame:
    """One row per result, with each metric's mean and deviation as numbers.

    >>> import mlviz
    >>> results_table(mlviz.evaluate(mlviz.load("karate"), "wvrn,prior"))["method"].tolist()
    ['wvrn', 'prior']
    """
    return pd.DataFrame(
        {
            "method": result.method.name,
            "labeled": result.settings["labeled"],
            "decision": result.rule,
            "folds": len(result.folds),
            **{name: result.mean(name) for name in metrics_of(result.data)},
            **{f"{name}_std": result.std(name) for name in metrics_of(result.data)},
            "unreached": result.unreached,
            "seconds": result.seconds,
            "twins": result.twins,
            **{f"{name}_without_twins": result.mean_without_twins(name) for name in metrics_of(result.data)[:1]},
        }
        for result in results
    )


def readable_table(results: Iterable[Result]) -> pd.DataFrame:
    """One row per result, with each metric as "mean ± deviation"."""
    results = list(results)
    has_twins = any(result.twins for result in results)
    return pd.DataFrame(
        {
            "Method": result.method.title,
            "Labeled": fraction_text(float(result.settings["labeled"])),
            "Decision": result.rule,
            **{METRICS[name].heading: _result_text(result, METRICS[name]) for name in metrics_of(result.data)},
            "Unreached": f"{result.unreached:.1%}",
            **(_twin_cells(result) if has_twins else {}),
            "Folds": str(len(result.folds)),
            "Seconds per fold": f"{result.seconds:.3f}",
        }
        for result in results
    )


def _twin_cells(result: Result) -> dict[str, str]:
    metric = headline(result.data)
    figure = metric.text(result.mean_without_twins(metric.name))
    return {"Twins": f"{result.twins:,}", f"{metric.title} without twins": figure}


def _result_text(result: Result, metric: Metric) -> str:
    return mean_text(metric, result.mean(metric.name), result.std(metric.name), len(result.folds))


def mean_text(metric: Metric, mean: float, deviation: float, n_folds: int) -> str:
    return metric.text(mean) + (f" ± {metric.text(deviation)}" if n_folds > 1 else "")


def latex_table(results: Iterable[Result]) -> str:
    """The readable table as a `tabular` for the booktabs package."""
    table = readable_table(results)
    specials = {sign: f"\\{sign}" for sign in "%&_#${}"} | {sign: rf"\symbol{{{ord(sign)}}}" for sign in "\\~^"}
    symbols = str.maketrans(specials | {"±": r"$\pm$", "↑": r"$\uparrow$", "↓": r"$\downarrow$"})
    header, *rows = (
        " & ".join(cell.translate(symbols) for cell in cells) + r" \\" for cells in [table.columns, *table.to_numpy()]
    )
    begin = rf"\begin{{tabular}}{{lrl{'r' * (table.shape[1] - 3)}}}"
    return "\n".join([begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])


def fraction_text(labeled: float) -> str:
    return "all" if labeled == 1 else f"{100 * labeled:g}%"
