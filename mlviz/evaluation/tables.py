"""Results as tables: numbers for programs, text for people, LaTeX for papers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

from mlviz.evaluation.metrics import METRICS, Metric, headline, metrics_of

if TYPE_CHECKING:
    from mlviz.evaluation.experiments import Result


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
