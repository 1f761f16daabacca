"""The finished job as one table: every node with its own columns, final labels, confidence and status."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from mlviz import io
from mlviz.core.columns import cell_texts, plain_table
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.display import node_columns
from mlviz.core.errors import DataError
from mlviz.core.parameters import Value
from mlviz.evaluation.settings import Settings
from mlviz.io.exports.excel_files import table_xlsx
from mlviz.io.roles.hand_over import ANSWER_COLUMNS, STATUSES
from mlviz.prediction.answer_columns import answer_columns
from mlviz.prediction.predict import DEFAULT_METHOD, chosen_for, predict, predict_with
from mlviz.prediction.review import Review
from mlviz.projects.history import History
from mlviz.projects.project import Project

WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": io.table_csv,
    ".xlsx": partial(table_xlsx, text_columns=("node", "name", "labels", *ANSWER_COLUMNS)),
}
MOST_FEATURE_COLUMNS = 500
NEW, CHANGED, SAME = "new", "changed", "same"


def hand_over(
    source: Project | Dataset,
    method: Any = None,
    settings: Settings | Mapping[str, Value] | None = None,
    **values: Value,
) -> pd.DataFrame:
    """Every node with its own columns, final labels, confidence and status. The predictions learn from every edit.

    After a project's update, the column `change` compares each node's labels with the last hand-over before it.

    Args:
        source: A project, or data without edits.
        method: As for `mlviz.predict`, like `settings` and `values`. A project's own are the default.

    >>> import mlviz
    >>> karate = mlviz.load("karate")
    >>> status_counts(hand_over(karate.revealing(np.isin(karate.node_ids, ["1", "34"])), "wvrn"))
    '2 given, 32 predicted'
    """
    if not isinstance(source, Project):
        require_dataset(source)
        prediction = predict(source, DEFAULT_METHOD if method is None else method, settings, **values)
        return hand_over_table(Review(History.of(source), prediction))
    history = source.history
    chosen, given = chosen_for(source, method, settings, values)
    return hand_over_table(Review(history, predict_with(history.data, chosen, given)), source)


def writer_for(file_name: str | PurePath) -> Callable[[pd.DataFrame], bytes]:
    if (suffix := PurePath(file_name).suffix.lower()) not in WRITERS:
        raise DataError(f"The hand-over file is a .csv or an .xlsx file, not {file_name}.")
    return WRITERS[suffix]


def status_counts(table: pd.DataFrame) -> str:
    """How many rows of a hand-over table have each status, in words."""
    counts, in_bulk = table["status"].value_counts(), table["status"][table["bulk"]].value_counts()
    remarks = {status: f" ({count:,} in bulk)" for status, count in in_bulk.items()}
    text = ", ".join(f"{counts[status]:,} {status}{remarks.get(status, '')}" for status in STATUSES if status in counts)
    if table.columns[-1] == "change":
        n_new, n_changed = ((table["change"] == each).sum() for each in (NEW, CHANGED))
        text += f"; {n_new:,} new and {n_changed:,} changed"
    return text


def hand_over_table(review: Review, project: Project | None = None) -> pd.DataFrame:
    """With `project`, this counts as one of its hand-overs."""
    review = Review(review.history, review.caught_up())
    data = review.history.given
    nodes = np.flatnonzero(data.is_predicted)
    labels = _final_labels(review)
    answers = review.history.answers
    as_cell = _cell_writer(answers.names)
    first = pd.DataFrame(node_columns(data, nodes))
    last = pd.DataFrame(
        {
            "labels": list(map(as_cell, labels.values())),
            "confidence": review.confidence[nodes].round(4),
            "status": review.statuses[nodes],
            **answer_columns(answers, nodes, list(labels.values()), as_cell),
            **({"incomplete": True} if answers.are_all_lists else {}),
            "bulk": review.in_bulk[nodes],
        }
    )
    if project:
        if (earlier := _earlier_labels(project, review)) is not None:
            last["change"] = [
                NEW if node not in earlier else SAME if set(names) == set(earlier[node]) else CHANGED
                for node, names in labels.items()
            ]
        with suppress(DataError):  # a read-only project is handed over all the same
            project.save_hand_over(review.history, labels)
    own = original_columns(data).iloc[nodes].reset_index(drop=True)
    if "name" in first and any(cell_texts(cells).tolist() == first["name"].tolist() for _, cells in own.items()):
        first = first.drop(columns="name")
    taken, headings = {*first, *last}, []
    for heading in own.columns:
        while heading.lower() in taken:
            heading += " (original)"
        headings.append(heading)
    return pd.concat([first, own.set_axis(headings, axis=1), last], axis=1)


def _cell_writer(label_names: list[str]) -> Callable[[Sequence[str]], str]:
    """Names go between bars, or into a JSON list if any could be misread."""
    if any(re.search(r"""[|,;\n]|^[\["'({]""", name) for name in label_names):
        return partial(json.dumps, ensure_ascii=False)
    return "|".join


def _final_labels(review: Review) -> dict[str, Sequence[str]]:
    data = review.history.given
    return {data.node_ids[node]: review.labels(node) or () for node in np.flatnonzero(data.is_predicted).tolist()}


def _earlier_labels(project: Project, review: Review) -> Mapping[str, Sequence[str]] | None:
    """Those of the last hand-over before the last update, or else those that it would have had."""
    if (noted := project.last_hand_over(review.history)) is not None:
        return noted
    if not (history := project.before_update(review.history)):
        return None
    held, prediction = review.prediction, None
    if held and history.data.labels.any():
        prediction = predict_with(history.data, held.method, Settings(held.setup.values, (held.method,)))
    return _final_labels(Review(history, prediction))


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
