"""Features from a table: the rows of a feature table, or the attributes of a network's nodes."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.columns import natural_order
from mlviz.core.schema import Encoding
from mlviz.features.columns import count_missing, encode, fit, without_placeholders
from mlviz.io.feature_matrix import checked, stack
from mlviz.io.options import NONE
from mlviz.io.parts import Features, Parts
from mlviz.io.roles.bookkeeping import leave_out_bookkeeping
from mlviz.io.roles.label_columns import choose_own_labels
from mlviz.io.roles.labels import read_labels
from mlviz.io.roles.node_columns import NODE_ROLES, open_columns, own_rows
from mlviz.io.roles.row_ids import distinct_ids, ids_by_row, item_column, node_column
from mlviz.io.tables import headers
from mlviz.io.tables.cells import distinct_values, factorize, is_missing, mask
from mlviz.io.tables.column_types import MOST_CATEGORIES, holds_sentences
from mlviz.io.tables.table import SourceTable

_KEYS = frozenset({"feature", "attribute", "variable", "word", "term", "token", "property"})


def read_feature_table(table: SourceTable, are_texts: bool) -> Parts:
    reading = table.reading
    reading.possible_roles = tuple(role for role in NODE_ROLES if reading.with_labels or role != "label")
    table.check_widths()
    id_column = item_column(table)
    if reading.with_labels and table.index is not None and not table.index.is_unique:
        table.index = None  # nothing is joined by it
    ids = table.ids(id_column).reset_index(drop=True) if id_column else table.row_ids()
    columns = open_columns(table, id_column)
    chosen = choose_own_labels(table, columns, are_texts) if reading.with_labels else []
    if id_column and not ids.is_unique:
        _check_repeated_rows(table, id_column, chosen)
    labels = read_labels(table, ids, chosen) if chosen else None
    if not ids.is_unique:
        table = table.only(~mask(ids.duplicated()))
        ids = ids.drop_duplicates().reset_index(drop=True)
    earlier_labels = [column for column in columns if column in reading.label_headings and not reading.with_labels]
    reading.assign("label", *(column for column in earlier_labels if column not in table.pick("keep_columns")))
    leave_out_bookkeeping(table, ids, columns, labels)
    features = read_features(table, ids, [column for column in columns if column not in reading.roles])
    features = features or Features.none(reading, ids)
    return Parts(features=features, labels=labels, rows=own_rows(table, ids, has_text=True), numbered=not id_column)


def _check_repeated_rows(table: SourceTable, id_column: str, label_columns: list[str]) -> None:
    """An item may have a row for each label or annotator. What else differs between its rows is about those."""
    reading = table.reading
    n_items = table[id_column].nunique()
    others = [column for column in table.columns if column != id_column and column not in label_columns]
    varying = [column for column in others if len(table.cells[[id_column, column]].drop_duplicates()) > n_items]
    has_judges = reading.given("repeated_rows") or headers.named(others, headers.JUDGES)
    if any(holds_sentences(table.cells[column]) for column in varying) and not headers.named(others, headers.JUDGES):
        has_judges = False
    if varying and not has_judges:
        distinct_ids(table, id_column, {"The column holds no ids": {"id_column": NONE}})
    reading.assign("ignored", *varying, *headers.named(others, headers.JUDGES))
    reading.count(len(table.cells) - n_items, "row", "merged with an earlier one for the same id")


def read_attributes(table: SourceTable, source: Parts) -> None:
    """Give `source` the table's features and rows."""
    reading = table.reading
    reading.possible_roles = tuple(role for role in NODE_ROLES if role != "label")
    table.check_widths()
    id_column = node_column(table, source)
    columns = open_columns(table, id_column)
    may_be_long = id_column and len(columns) in (1, 2) and not table[id_column].is_unique
    is_long = may_be_long and bool(headers.named(columns[:1], _KEYS))
    if id_column and may_be_long and reading.choose("layout", "long" if is_long else "wide") == "long":
        source.features = from_long_form(table, id_column, *columns)
        return
    way_out = {"Each row is a node, a feature and its value": {"layout": "long"}} if may_be_long else None
    ids = distinct_ids(table, id_column, way_out) if id_column else ids_by_row(table, source)
    answers = reading.layout.get("label_columns", ()) if not table.has_header else ()
    answers = {*answers, *source.label_headings(reading)} - set(table.pick("keep_columns"))
    answers = [column for column in columns if column in answers]
    reading.assign("label", *answers)
    leave_out_bookkeeping(table, ids, columns, source.labels)
    source.features = read_features(table, ids, [column for column in columns if column not in reading.roles])
    source.rows[:0] = own_rows(table, ids, has_text=True)
    if not ({"name", "text", "feature"} & set(reading.roles.values()) or reading.questions):
        choices = {
            f"{column!r} holds categories": {"keep_columns": (column,)}
            for column in columns[:8]
            if column not in answers
        }
        reading.doubt("no-features", "no column of this file is used as a feature.", "That is right", choices)


def from_long_form(table: SourceTable, id_column: str, key: str, value: str | None = None) -> Features:
    table.reading.assign("feature", key, value)
    filled = mask(table[key] != "")
    (rows, ids), (places, names) = factorize(table.ids(id_column)), factorize(table[key].mask(~filled))
    if value:
        repeats = mask(table.cells.duplicated([id_column, key])) & filled
        table.refuse_rows(repeats, key, "a second value of {cell} for the same node.")
    values = table.numbers(value) if value else np.ones(len(rows))
    matrix = sparse.csc_array((values[filled], (rows[filled], places[filled])), (len(ids), len(names)))
    order = natural_order(names)
    return checked(table.reading, ids, names.take(order).tolist(), matrix[:, order])


def read_features(table: SourceTable, ids: pd.Series, columns: list[str]) -> Features | None:
    """Those of the columns whose type allows it become features."""
    fitted = list(_fitted(table, columns))
    if not fitted:
        return None
    table.reading.assign("feature", *(encoding.column for encoding, _ in fitted))
    table.reading.count(
        sum(count_missing(*each) for each in fitted), "missing value", "replaced by the feature's median"
    )
    features = chain.from_iterable(encode(*each) for each in fitted)
    return stack(table.reading, ids, features, [encoding for encoding, _ in fitted])


def _fitted(table: SourceTable, columns: list[str]) -> Iterator[tuple[Encoding, pd.Series]]:
    kept = set(table.pick("keep_columns"))
    for name in columns:
        cells = table.stored(name)
        if table.type(name) in ("category", "text"):
            if is_missing(cells).all():
                continue
            if table.is_flags(name):
                yield fit(name, cells, is_flag=True), cells
                continue
            if not (name in kept or _serves_as_category(table, name)):
                continue
            table.types[name] = "category"
        values = table.values(name)
        if table.type(name) == "category":
            values = without_placeholders(values)
        if not values.array.isna().all() and (encoding := fit(name, values)).feature_names:
            yield encoding, values


def _serves_as_category(table: SourceTable, name: str) -> bool:
    cells = table.stored(name)
    are_few = len(distinct_values(cells)) <= MOST_CATEGORIES
    if table.type(name) == "category":
        return are_few or name in table.declared
    # Without text features, sentences that recur can still serve.
    given = cells[~is_missing(cells)]
    return are_few and table.reading.options.text_features is False and holds_sentences(given) and not given.is_unique
