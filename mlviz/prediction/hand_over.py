"""The finished job as one table: every node with its own columns, final labels, confidence and status."""

import json
import re
from pathlib import PurePath

import numpy as np
import pandas as pd

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.io.exports.excel_files import table_xlsx
from mlviz.prediction.predict import node_columns
from mlviz.prediction.review import Review

WRITERS = {".csv": io.table_csv, ".xlsx": table_xlsx}
MOST_FEATURE_COLUMNS = 500


def check_name(file_name: str | PurePath) -> str:
    if (suffix := PurePath(file_name).suffix.lower()) not in WRITERS:
        raise DataError(f"The hand-over file is a .csv or an .xlsx file, not {file_name}.")
    return suffix


def hand_over_file(review: Review, file_name: str | PurePath) -> bytes:
    return WRITERS[check_name(file_name)](hand_over(review))


def hand_over(review: Review) -> pd.DataFrame:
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
        return data.rows.reset_index(drop=True)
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
