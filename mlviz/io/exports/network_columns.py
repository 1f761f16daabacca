"""A network's links and attributes, as columns to write."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from mlviz.core.columns import column_type, plain_table
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.links import Links
from mlviz.io.node_kinds import EXPORTED
from mlviz.io.tables.cells import TEXT, mask

MOST_FEATURE_COLUMNS = 200
_PLAIN_NUMBER = r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?"


def links_of(dataset: Dataset) -> Links:
    if (graph := dataset.adjacency) is None:
        raise DataError(f"{dataset.name} is a feature table, and has no links to write.")
    return dataset.links or Links.of_matrix(graph)


def node_attributes(dataset: Dataset) -> Iterator[tuple[str, pd.Series]]:
    """The node table's own cells, and then the features that they do not cover."""
    if dataset.node_kinds is not None:
        yield EXPORTED, pd.Series(dataset.node_kinds).astype(TEXT)
    rows = pd.DataFrame() if dataset.rows is None else dataset.rows
    for name, cells in plain_table(rows).items():
        if column_type(cells) == "number":
            yield name, cells
            continue
        is_numeric = cells.str.fullmatch(_PLAIN_NUMBER).all()  # but 007 stays as it is
        text = cells.mask(mask(cells == ""))
        yield name, pd.to_numeric(text) if is_numeric else text
    yield from _features(dataset, set(rows))


def _features(dataset: Dataset, written: set[str]) -> Iterator[tuple[str, pd.Series]]:
    """Features such as `cast: Ada` and `cast: Bo` become one list. A bag of many others is left out."""
    if dataset.features is None:
        return
    groups: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for feature in range(dataset.n_column_features):
        column, *value = re.split(": |=", dataset.feature_name(feature), maxsplit=1)
        groups[column][feature] = "".join(value)
    if len(groups.keys() - written) > MOST_FEATURE_COLUMNS:
        return
    for column in (column for column in groups if column not in written):
        block, values = dataset.features[:, list(groups[column])], np.array(list(groups[column].values()), object)
        if values.all() and (block.data == 1).all():
            lists = np.split(values[block.indices], block.indptr[1:-1])
            yield column, pd.Series(["|".join(each) or None for each in lists], dtype=TEXT)
        elif len(values) == 1:
            yield dataset.feature_name(*groups[column]), pd.Series(block.toarray().ravel())
