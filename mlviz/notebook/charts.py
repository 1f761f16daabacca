"""The dashboard's chart for whatever the library returns."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.evaluation.metrics import find_metric
from mlviz.evaluation.results import Result
from mlviz.figures import data_charts, result_charts
from mlviz.figures.search_charts import best_so_far
from mlviz.figures.sweep_charts import grid_figure
from mlviz.notebook.pictures import as_results
from mlviz.prediction.predict import Prediction
from mlviz.tuning.tuned import Tuned


def chart(
    subject: Dataset | Result | Sequence[Result] | pd.DataFrame | Prediction | Tuned, metric: str | None = None
) -> go.Figure:
    """A Plotly figure.

    Args:
        subject: A dataset, for its labels' counts; results, for their means, along the labeled fraction if that
            varies; the table of `mlviz.sweep`, for a curve or a heat map; the result of `mlviz.tune`, for its trials;
            or a prediction, for the labels it gave.
        metric: What results and sweeps are measured by: Micro-F1 by default, or AUPRC for incomplete lists.

    >>> import mlviz
    >>> chart(mlviz.evaluate(mlviz.load("karate"), "wvrn,prior"), "accuracy").data[0].x
    ('wvRN', 'Prior')
    """
    if isinstance(subject, Dataset):
        return data_charts.label_counts(subject)
    if isinstance(subject, Tuned):
        return best_so_far(subject.tried, subject.metric)
    if isinstance(subject, Prediction):
        predicted = subject.data.with_labels(subject.labels, subject.data.unknown)
        return data_charts.label_counts(predicted, "Predicted nodes", colors_of=subject.data)
    if isinstance(subject, pd.DataFrame):
        has_no_f1 = "micro_f1" in subject and subject["micro_f1"].isna().all()
        measure = find_metric(metric or ("auprc" if has_no_f1 else None))
        names = list(subject.columns)
        if "folds" not in names[1:3] or not {measure.name, f"{measure.name}_std"} <= set(names) or subject.empty:
            raise DataError("Of tables, only one from mlviz.sweep has a chart, with its columns as they came.")
        return grid_figure(subject, names[: names.index("folds")], measure)
    results = as_results(subject)
    measure = find_metric(metric, results[0].data)
    if len({result.settings["labeled"] for result in results}) > 1:
        return result_charts.by_labeled_fraction(results, measure)
    return result_charts.means(results, measure)
