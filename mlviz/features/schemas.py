"""A dataset's schema, and other rows with the features that it describes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.arrays import as_csr
from mlviz.core.columns import cell_texts, column_type
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.schema import GIVEN, Column, Encoding, FileSchema, Schema
from mlviz.core.wording import listed
from mlviz.features import columns, text


def schema_of(data: Dataset) -> Schema:
    """`data.schema`, with what it lacks fitted now: data from an older project, or built in, has none."""
    vocabulary = data.schema.vocabulary if data.n_text_features else None
    if data.n_text_features and vocabulary is None:
        vocabulary = text.with_text_features(data).schema.vocabulary
    return Schema(file_schemas(data), encodings_of(data), vocabulary)


def with_features_of(schema: Schema, data: Dataset) -> Dataset:
    """`data`, with exactly the features of `schema`. Nothing is fitted, so a row's do not depend on the other rows.

    Raises:
        DataError: If a column that features are made from is missing.
    """
    rows = pd.DataFrame(index=range(data.n_nodes)) if data.rows is None else data.rows
    vocabulary = schema.vocabulary
    present = set(rows.columns.tolist())
    lacking = [each.column for each in schema.encodings if each.kind != GIVEN and each.column not in present]
    if lacking:  # the dataset may have a column's features without the column
        lacking = sorted(set(lacking) - {encoding.column for encoding in encodings_of(data)})
    lacking += [column for column in (vocabulary.columns if vocabulary else ()) if column not in present]
    if lacking:
        raise DataError(f"{data.name} lacks columns that features are made from: {listed(lacking)}.")
    blocks = []
    for is_column, run in groupby(schema.encodings, lambda each: each.kind != GIVEN and each.column in present):
        if is_column:
            blocks.append(_from_columns(run, rows, data.is_network))
        else:
            blocks.append(_by_name(Schema(encodings=tuple(run)).feature_names, rows, data))
    if vocabulary:
        data = replace(data, text_columns=list(vocabulary.columns))
        blocks.append(text.encode(vocabulary, text.joined_texts(data, vocabulary.with_names)))
    no_features = None if data.is_network else as_csr((data.n_nodes, 0))
    return replace(
        data,
        features=sparse.hstack(blocks, "csr") if blocks else no_features,
        feature_names=schema.feature_names,
        n_text_features=len(vocabulary.counts) if vocabulary else 0,
        schema=schema,
    )


def _from_columns(encodings: Iterable[Encoding], rows: pd.DataFrame, is_network: bool) -> sparse.sparray:
    blocks = []
    for is_number, run in groupby(encodings, lambda each: each.kind == "number"):
        encode = columns.encode_numbers if is_number else _encoded
        blocks.append(encode(list(run), rows))
    matrix = blocks[0] if len(blocks) == 1 else sparse.hstack(blocks, "csc")
    if not is_network:
        return matrix
    # As in reading, a node of a network that has no row gets zeros.
    has_row = rows.notna().any(axis=1).to_numpy(float)
    return sparse.diags_array(has_row) @ matrix


def _encoded(encodings: Iterable[Encoding], rows: pd.DataFrame) -> sparse.sparray:
    features = (feature for each in encodings for feature in columns.encode(each, rows[each.column]))
    return columns.side_by_side(features, len(rows))


def _by_name(names: list[str], rows: pd.DataFrame, data: Dataset) -> sparse.sparray:
    """Features that were not made from a column here: the dataset's own of those names, or columns of numbers."""
    if not data.n_column_features and set(names) <= set(rows.columns):
        return sparse.csr_array(rows[names].to_numpy(float, na_value=0))
    own_names = column_feature_names(data)
    if data.features is not None and own_names == names and data.n_features == len(names):
        return data.features
    places = pd.Index(own_names).get_indexer(names)
    if data.features is None or (places < 0).all():
        raise DataError(f"{data.name} lacks the features {listed(names)}.")
    return data.features[:, places.clip(0)] @ sparse.diags_array((places >= 0).astype(float))


def column_feature_names(data: Dataset) -> list[str]:
    """The names of the features that are not made from text. Those without one go by their number."""
    return data.feature_names[: data.n_column_features] or [str(n + 1) for n in range(data.n_column_features)]


def encodings_of(data: Dataset) -> tuple[Encoding, ...]:
    """The schema's, if they still describe the features. Otherwise they are found again from the node table."""
    names = column_feature_names(data)
    if names == Schema(encodings=data.schema.encodings).feature_names:
        return data.schema.encodings
    known = set(names)
    fitting = [each for each in _possible_encodings(data, known) if known.issuperset(each.feature_names)]
    owners = {name: each.column for each in fitting for name in each.feature_names}
    return in_order(names, map(owners.get, names), {each.column: each for each in fitting})


def _possible_encodings(data: Dataset, names: set[str]) -> Iterator[Encoding]:
    for column, values in () if data.rows is None else data.rows.items():
        kind = column_type(values)
        if kind == "category" and column not in names:
            yield columns.fit(column, columns.without_placeholders(cell_texts(values).astype("category")))
        elif values.notna().any() and (kind != "text" or column in names):
            yield columns.fit(column, values, is_flag=kind in ("category", "text"))


def in_order(names: list[str], owners: Iterable[str | None], fitted: Mapping[str, Encoding]) -> tuple[Encoding, ...]:
    """Encodings for all features, given the column that each was made from and the encodings of some columns."""
    pairs = zip(names, (owner if owner in fitted else None for owner in owners), strict=True)
    encodings = []
    for owner, run in groupby(pairs, lambda pair: pair[1]):
        own_names = [name for name, _ in run]
        is_fitted = owner is not None and fitted[owner].feature_names == own_names
        encodings.append(fitted[owner] if owner and is_fitted else Encoding("", GIVEN, tuple(own_names)))
    return tuple(encodings)


def feature_columns(data: Dataset) -> list[str]:
    """For each feature that is not made from text, the column that it was made from, or else its own name."""
    return [
        name.partition("=")[0] if encoding.kind == GIVEN else encoding.column
        for encoding in encodings_of(data)
        for name in encoding.feature_names
    ]


def file_schemas(data: Dataset) -> dict[str, FileSchema]:
    """The schema's, or else the roles and types that the node table shows."""
    if data.schema.files or data.rows is None:
        return data.schema.files
    roles = {encoding.column: "feature" for encoding in encodings_of(data)} | dict.fromkeys(data.text_columns, "text")
    if data.node_names:
        shown = {name: np.array(cell_texts(cells)) for name, cells in data.rows.items() if name not in roles}
        captions = [
            name
            for name, texts in shown.items()
            if np.where(texts == "", data.node_ids, texts).tolist() == data.node_names
        ]
        roles |= dict.fromkeys(captions[:1], "name")
    found = tuple(
        Column(name, roles[name], column_type(cells) if roles[name] == "feature" else "text")
        for name, cells in data.rows.items()
        if name in roles
    )
    return {"attributes" if data.is_network else "source": FileSchema(found)}
