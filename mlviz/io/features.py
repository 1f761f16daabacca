"""Features from a table: the rows of a feature table, or the attributes of a network's nodes."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Floats, Ints
from mlviz.io.cells import factorize, natural_order
from mlviz.io.labels import named_label_columns, read_labels
from mlviz.io.parts import Features, Parts
from mlviz.io.reading import Reading, listing
from mlviz.io.row_ids import distinct_ids, ids_by_row, item_column, node_column
from mlviz.io.table import Table, choose_label_columns

MOST_CATEGORIES = 100
Column: TypeAlias = tuple[str, Ints, Floats]
"""A feature's name, the rows in which it is not zero, and its values there."""


def read_feature_table(table: Table, with_labels: bool) -> Parts:
    table.refuse_overflow()
    id_column = item_column(table)
    if with_labels and table.index is not None and not table.index.is_unique:
        table.index = None  # nothing is joined by it
    ids = distinct_ids(table, id_column) if id_column else table.row_ids()
    columns, labels = [column for column in table.columns if column != id_column], None
    if with_labels:
        chosen = choose_label_columns(table.reading, guess_label_columns(table, columns), columns)
        if not chosen and not table.reading.given("label_columns"):
            raise table.reading.refusal("which columns hold the labels? Set label_columns, or kind if these are links.")
        labels = read_labels(table, ids, chosen)
        columns = [column for column in columns if column not in chosen]
    features = stack(table.reading, ids, _encode(table, columns))
    return Parts(features=features, labels=labels, numbered=not id_column)


def read_attributes(table: Table, source: Parts) -> Features:
    table.refuse_overflow()
    id_column = node_column(table, source)
    ids = distinct_ids(table, id_column) if id_column else ids_by_row(table, source)
    # As features, the labels would give the answers away.
    answers = [column for column in table.columns if source.labels and column in source.labels.columns]
    table.reading.count(len(answers), "label column", f"not used as a feature: {listing(answers)}")
    columns = [column for column in table.columns if column not in (id_column, *answers)]
    return stack(table.reading, ids, _encode(table, columns))


def guess_label_columns(table: Table, columns: list[str]) -> list[str]:
    """Columns named like labels, or else the run of 0/1 columns at one end of the table."""
    flagged = {column: None for column in columns if table.share_of_flags(column) == 1}
    prefixed = [column for column in flagged if re.match(r"(?i)(label|class|tag|y)[\W\d_]", column)]
    if by_name := prefixed or named_label_columns(table, columns):
        return by_name
    last = list(takewhile(flagged.__contains__, reversed(columns)))[::-1]
    first = list(takewhile(flagged.__contains__, columns))
    return [] if len(flagged) == len(columns) else max(last, first, list(flagged) * (not last + first), key=len)


def _encode(table: Table, columns: list[str]) -> Iterator[Column]:
    unused = []
    for name in columns:
        missing = table.is_missing(name)
        if missing.all():
            unused.append(name)
        elif table.share_of_numbers(name) > 0.5:
            yield numeric(name, table.numbers(name))
        elif table.share_of_flags(name) == 1:
            yield numeric(name, table.flags(name))
        else:
            codes, categories = factorize(table[name].mask(missing))
            if len(categories) > min(MOST_CATEGORIES, len(codes) - 1):
                unused.append(name)
                continue
            table.reading.note(f"the column {name!r} became one 0/1 feature for each of its values.")
            for code in natural_order(categories):
                yield numeric(f"{name}={categories[code]}", codes == code)
    table.reading.count(len(unused), "column", f"of free text or without values not used: {listing(unused)}")


def numeric(name: str, values: np.ndarray) -> Column:
    rows = np.flatnonzero(values)
    return name, rows, values[rows]


def stack(reading: Reading, ids: pd.Series, columns: Iterable[Column]) -> Features:
    """Put the columns side by side."""
    found = list(columns)
    if not found:
        raise reading.refusal("no column is left to use as a feature.")
    names, rows, values = zip(*found, strict=True)
    starts = np.cumsum([0, *map(len, rows)])
    matrix = (np.concatenate(values, dtype=np.float64), np.concatenate(rows), starts)
    return checked(reading, ids, list(names), sparse.csc_array(matrix, (len(ids), len(names))))


def checked(reading: Reading, ids: pd.Series, names: list[str], values: sparse.sparray) -> Features:
    """Refuse infinite values, and give each missing one its feature's median."""
    limits.check("features", len(names), reading.name)
    matrix = sparse.csc_array(values, dtype=np.float64, copy=True)
    if (infinite := np.isinf(matrix.data)).any():
        raise reading.refusal("a feature is infinite.", f"row {matrix.indices[infinite].min() + 1}")
    gaps = np.flatnonzero(np.isnan(matrix.data))
    reading.count(len(gaps), "missing value", "replaced by the feature's median")
    for feature in np.unique(np.searchsorted(matrix.indptr, gaps, side="right") - 1):
        stored = matrix.data[matrix.indptr[feature] : matrix.indptr[feature + 1]]
        present = np.append(stored[~np.isnan(stored)], np.zeros(len(ids) - len(stored)))
        stored[np.isnan(stored)] = np.median(present) if len(present) else 0
    return Features(reading, ids, names, matrix.tocsr())
