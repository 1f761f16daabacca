"""Features from a table: the rows of a feature table, or the attributes of a network's nodes."""

import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.io.feature_matrix import Column, checked, encode, numeric, stack
from mlviz.io.parts import Features, Labels, Parts
from mlviz.io.reading import listing
from mlviz.io.roles.labels import ask_label_columns, named_label_columns, read_labels
from mlviz.io.roles.node_columns import NODE_ROLES, open_columns, own_rows
from mlviz.io.roles.row_ids import distinct_ids, ids_by_row, item_column, node_column
from mlviz.io.tables import headers
from mlviz.io.tables.cells import MISSING, factorize, is_missing, mask, natural_order
from mlviz.io.tables.column_types import MOST_CATEGORIES, holds_sentences
from mlviz.io.tables.table import SourceTable

_KEYS = frozenset({"feature", "attribute", "variable", "word", "term", "token", "property"})


def read_feature_table(table: SourceTable) -> Parts:
    with_labels = table.reading.with_labels
    table.reading.possible_roles = tuple(role for role in NODE_ROLES if with_labels or role != "label")
    table.check_widths()
    id_column = item_column(table)
    if with_labels and table.index is not None and not table.index.is_unique:
        table.index = None  # nothing is joined by it
    ids = distinct_ids(table, id_column) if id_column else table.row_ids()
    columns = open_columns(table, id_column)
    labels = _own_labels(table, ids, columns) if with_labels else None
    features = read_features(table, ids, [column for column in columns if column not in table.reading.roles])
    features = features or Features.none(table.reading, ids)
    return Parts(features=features, labels=labels, rows=own_rows(table, ids, has_text=True), numbered=not id_column)


def _own_labels(table: SourceTable, ids: pd.Series, columns: list[str]) -> Labels | None:
    """Columns named like labels, or else the run of 0/1 columns at one end of the table."""
    reading, kept = table.reading, table.pick("keep_columns")
    columns = [column for column in columns if column not in kept]
    flagged = {column: None for column in columns if table.share_of_flags(column) == 1}
    by_name = [column for column in flagged if re.match(r"(?i)(label|class|tag|y)[\W\d_]", column)]
    by_name = by_name or named_label_columns(table, columns)
    last = list(takewhile(flagged.__contains__, reversed(columns)))[::-1]
    first = list(takewhile(flagged.__contains__, columns))
    run = [] if len(flagged) == len(columns) else max(last, first, list(flagged) * (not last + first), key=len)
    chosen = table.choose_labels(by_name or run)
    if not reading.given("label_columns"):
        _ask_about_spoiled_flags(table, chosen, columns)
        is_unsure = len(flagged) > len(run) if chosen else any(map(table.may_be_classes, columns[-12:])) or flagged
        if is_unsure and not (by_name or reading.questions):
            ask_label_columns(table, chosen, columns)
    return read_labels(table, ids, chosen) if chosen else None


def _ask_about_spoiled_flags(table: SourceTable, chosen: list[str], columns: list[str]) -> None:
    """One slip in a 0/1 column would turn it, and the labels beyond it, into features."""
    places = [columns.index(column) for column in chosen] or [len(columns)]
    if chosen and not table.is_flags(chosen[0]):
        return
    for place in {min(places) - 1, max(places) + 1} & set(range(len(columns))):
        values = table.flags(column := columns[place])
        wrong = values < 0
        if 0 < wrong.sum() <= max(1, len(values) / 100) and (values >= 0).sum() > 2:
            cell, row = table.cells[column].iloc[wrong.argmax()], table.cells.index[wrong.argmax()]
            table.reading.ask(
                f"{listing([cell])} in {column!r} is neither 0 nor 1, so that column is read as a feature. "
                "If it is a label, correct the cell.",
                {f"{column!r} is a feature": {"label_columns": tuple(chosen) or ("none",)}},
                f"{table.unit} {row}",
            )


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
        source.features = _from_long_form(table, id_column, *columns)
        return
    way_out = {"Each row is a node, a feature and its value": {"layout": "long"}} if may_be_long else None
    ids = distinct_ids(table, id_column, way_out) if id_column else ids_by_row(table, source)
    answers = reading.layout.get("label_columns", ()) if not table.has_header else ()
    answers = {*answers, *source.label_headings(reading)} - set(table.pick("keep_columns"))
    answers = [column for column in columns if column in answers]
    reading.assign("label", *answers)
    source.features = read_features(table, ids, [column for column in columns if column not in answers])
    source.rows[:0] = own_rows(table, ids, has_text=True)
    if not {"name", "text", "feature"} & set(reading.roles.values()):
        choices = {
            f"{column!r} holds categories": {"keep_columns": (column,)}
            for column in columns[:8]
            if column not in answers
        }
        reading.doubt("no-features", "no column of this file is used as a feature.", "That is right", choices)


def _from_long_form(table: SourceTable, id_column: str, key: str, value: str | None = None) -> Features:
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
    found = list(_encode(table, columns))
    table.reading.assign("feature", *(column for column, *_ in found))
    return stack(table.reading, ids, found) if found else None


def _encode(table: SourceTable, columns: list[str]) -> Iterator[Column]:
    kept, has_text = set(table.pick("keep_columns")), table.reading.options.text_features is not False
    for name in columns:
        kind, cells = table.type(name), table.cells[name]
        if kind in ("category", "text"):
            if (missing := is_missing(cells)).all():
                continue
            if table.share_of_flags(name) == 1:
                yield numeric(name, table.flags(name))
                continue
            n_values = cells[~missing].nunique()
            # Without text features, sentences that recur can still serve as categories.
            may_be_text = not has_text and holds_sentences(cells) and n_values < np.count_nonzero(~missing)
            are_few = n_values <= MOST_CATEGORIES and (kind == "category" or may_be_text)
            if not (are_few or name in kept or (kind == "category" and name in table.declared)):
                continue
            table.types[name] = "category"
        values = table.values(name)
        if table.type(name) == "category":
            values = values.cat.set_categories([each for each in values.cat.categories if each.lower() not in MISSING])
        if values.notna().any():
            yield from encode(name, values)
