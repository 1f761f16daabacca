"""The finished job as one table: every node with its own columns, final labels, confidence and status."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from mlviz import io
from mlviz.core.columns import plain_table
from mlviz.core.dataset import Dataset, node_columns, require_dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Value
from mlviz.evaluation.settings import Settings
from mlviz.io.exports.excel_files import table_xlsx
from mlviz.io.roles.hand_over import ACCEPTED, STATUSES
from mlviz.prediction.predict import DEFAULT_METHOD, predict
from mlviz.prediction.review import Review
from mlviz.projects.history import History
from mlviz.projects.project import Project

WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {".csv": io.table_csv, ".xlsx": table_xlsx}
MOST_FEATURE_COLUMNS = 500


def hand_over(
    source: Project | Dataset,
    method: Any = DEFAULT_METHOD,
    settings: Settings | Mapping[str, Value] | None = None,
    **values: Value,
) -> pd.DataFrame:
    """Every node with its own columns, final labels, confidence and status. The predictions learn from every edit.

    Args:
        source: A project, or data without edits.
        method: As for `mlviz.predict`, like `settings` and `values`.

    >>> import mlviz
    >>> karate = mlviz.load("karate")
    >>> status_counts(hand_over(karate.revealing(np.isin(karate.node_ids, ["1", "34"])), "wvrn"))
    '2 given, 32 predicted'
    """
    if not isinstance(source, Project):
        require_dataset(source)
    history = source.history if isinstance(source, Project) else History.of(source)
    return hand_over_table(Review(history, predict(history.data, method, settings, **values)))


def writer_for(file_name: str | PurePath) -> Callable[[pd.DataFrame], bytes]:
    if (suffix := PurePath(file_name).suffix.lower()) not in WRITERS:
        raise DataError(f"The hand-over file is a .csv or an .xlsx file, not {file_name}.")
    return WRITERS[suffix]


def status_counts(table: pd.DataFrame) -> str:
    counts, n_in_bulk = table["status"].value_counts(), table["bulk"].sum()
    remarks = {ACCEPTED: f" ({n_in_bulk:,} in bulk)"} if n_in_bulk else {}
    return ", ".join(f"{counts[status]:,} {status}{remarks.get(status, '')}" for status in STATUSES if status in counts)


def hand_over_table(review: Review) -> pd.DataFrame:
    review = Review(review.history, review.caught_up())
    data = review.history.given
    nodes = np.arange(data.n_nodes)
    lists = (review.labels(node) or () for node in range(data.n_nodes))
    needs_quotes = any(re.search(r"""[|,;\n]|^[\["'({]""", name) for name in review.history.label_names)
    first = pd.DataFrame(node_columns(data, nodes))
    last = pd.DataFrame(
        {
            "labels": [json.dumps(each, ensure_ascii=False) if needs_quotes else "|".join(each) for each in lists],
            "confidence": review.confidence.round(4),
            "status": review.statuses,
            "bulk": review.in_bulk,
        }
    )
    own = original_columns(data)
    if "name" in first and any(cells.tolist() == data.node_names for _, cells in own.items()):
        first = first.drop(columns="name")
    taken, headings = {*first, *last}, []
    for heading in own.columns:
        while heading.lower() in taken:
            heading += " (original)"
        headings.append(heading)
    return pd.concat([first, own.set_axis(headings, axis=1), last], axis=1)


def original_columns(data: Dataset) -> pd.DataFrame:
    """The node table's cells. Data that came without one shows its features."""
    if data.rows is not None:
        return plain_table(data.rows.reset_index(drop=True))
    if (features := data.features) is None:
        return pd.DataFrame(index=range(data.n_nodes))
    if data.n_features <= MOST_FEATURE_COLUMNS:
        return pd.DataFrame(features.toarray(), columns=list(map(data.feature_name, range(data.n_features))))
    return pd.DataFrame({"attributes": ["|".join(feature_texts(data, node)) for node in range(data.n_nodes)]})


def feature_texts(data: Dataset, node: int) -> list[str]:
    """The node's features that are not 0: each one's name, and its value unless that is 1."""
    if (features := data.features) is None:
        return []
    row = slice(*features.indptr[node : node + 2])
    pairs = zip(features.indices[row].tolist(), features.data[row].tolist(), strict=True)
    return [data.feature_name(feature) + ("" if value == 1 else f": {value:g}") for feature, value in pairs]
