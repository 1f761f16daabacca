"""Adding cells to the node table. The features are then made of all rows, as if they had come in one file."""

from dataclasses import replace
from itertools import chain, groupby

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Bools, Sparse
from mlviz.core.columns import cell_texts, column_type, flags, is_vector
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.schema import GIVEN, Encoding, Schema
from mlviz.features.columns import encode, fit, side_by_side, without_placeholders
from mlviz.features.schemas import column_feature_names, encodings_of, file_schemas
from mlviz.io.joining import features_in_order, rows_in_order
from mlviz.io.leaks import without_leaks
from mlviz.io.parts import Features, LabelPart, Parts
from mlviz.io.reading import Reading, listing
from mlviz.io.tables.cells import as_text, mask, positions
from mlviz.io.tables.column_types import typed


def with_rows(data: Dataset, parts: Parts) -> Dataset:
    """`data` has all nodes already. A filled cell of its own stays, unless `overlap` is `replace`.

    The result's text features are out of date.
    """
    first = parts.features or next(iter(parts.rows), None)
    if first is None:
        return data
    reading = first.reading
    ids = as_text(data.node_ids)
    added = parts.features or Features.none(reading, ids[:0])
    before = pd.DataFrame(index=ids.index) if data.rows is None else data.rows.reset_index(drop=True)
    encodings = list(encodings_of(data))
    further = _further_encodings(data, parts, added, before)
    cells, roles = rows_in_order(parts.rows, ids)
    if parts.features:
        _check_columns(reading, data, {*cells, *added.columns, *added.names})

    # The features of a very large table have no cells beside them.
    without_cells = {each.column for each in encodings if each.column not in before}
    without_cells |= {column for column in added.encodings if column not in cells}
    replaces = reading.given("overlap") == "replace"
    names = [name for name in dict.fromkeys([*before, *cells]) if name not in without_cells]
    rows = pd.DataFrame({name: _merged(before.get(name), cells.get(name), replaces) for name in names})

    new_texts = [name for name in names if roles.get(name) == "text" and _is_blank(before, name)]
    earlier = {each.column for each in encodings}
    text_columns = [*data.text_columns, *(name for name in new_texts if name not in {*data.text_columns, *earlier})]
    captions = [name for name in names if roles.get(name) == "name"]
    node_names = _names(data, rows[captions[0]]) if captions else data.node_names
    schema = replace(data.schema, files=file_schemas(data))
    data = replace(data, rows=rows if names else None, text_columns=text_columns, node_names=node_names, schema=schema)
    return _with_features(data, encodings + further, added, replaces) if added.names else data


def _is_blank(rows: pd.DataFrame, name: str) -> bool:
    return name not in rows or bool(rows[name].isna().all())


def _check_columns(reading: Reading, data: Dataset, given: set[str]) -> None:
    """A column that was renamed would leave the new rows without their evidence."""
    needed = [each.column for each in encodings_of(data) if each.kind != GIVEN] + data.text_columns
    lacking = [column for column in needed if column not in given]
    if not data.is_network and given.isdisjoint([*needed, *column_feature_names(data)]):
        expected = listing(needed or column_feature_names(data), 6)
        raise reading.refusal(f"it has none of the project's columns, which are {expected}.")
    if lacking and not data.is_network:
        cause = f"it lacks the project's {listing(lacking, 6)}. The new rows have empty cells there."
        reading.doubt("empty-columns", cause, "That is right", {})
    else:
        reading.count(len(lacking), "column", f"of the project not in this file: {listing(lacking, 6)}")


def _further_encodings(data: Dataset, parts: Parts, added: Features, before: pd.DataFrame) -> list[Encoding]:
    """For the features that the project lacks. A column that it has, and does not use, stays unused."""
    used = {*(each.column for each in encodings_of(data)), *column_feature_names(data), *data.text_columns}
    places = [place for place, column in enumerate(added.columns) if column not in used and _is_blank(before, column)]
    if not places:
        return []
    names = [added.names[place] for place in places]
    columns = [added.columns[place] for place in places]
    further = replace(added, names=names, columns=columns, values=added.values[:, places])
    labels = LabelPart(added.reading, as_text(data.node_ids), data.label_names, data.labels, data.known)
    kept = without_leaks(features_in_order(further, labels.ids), parts, labels)
    if kept is None:
        return []
    fitted = [added.encodings[column] for column in dict.fromkeys(kept.columns) if column in added.encodings]
    given = tuple(name for name, column in zip(kept.names, kept.columns, strict=True) if column not in added.encodings)
    return [*fitted, Encoding("", GIVEN, given)] if given else fitted


def _merged(before: pd.Series | None, after: pd.Series | None, replaces: bool) -> pd.Series | None:
    """One column, from two that have a cell for each node."""
    if before is None or after is None:
        return after if before is None else before
    is_taken = mask(after.notna()) & (replaces | mask(before.isna()))
    if not is_taken.any():
        return before
    if before.isna().all():
        return after
    kinds = {column_type(before), column_type(after)}
    if kinds == {"number"}:
        return _merged_numbers(before, after, is_taken)
    if before.dtype == after.dtype and kinds != {"category"}:
        places = np.arange(len(before)) + len(before) * is_taken
        merged = pd.concat([before, after]).take(places).reset_index(drop=True)
        if is_vector(merged) and merged.list.len().nunique() > 1:
            raise DataError(f"The vectors in {before.name!r} are not as long as the project's.")
        return merged
    texts = cell_texts(before).mask(is_taken, cell_texts(after))
    if len(kinds) == 1:
        return typed(texts, kinds.pop())
    return typed(texts, "text" if "text" in kinds else "category")


def _merged_numbers(before: pd.Series, after: pd.Series, is_taken: Bools) -> pd.Series:
    """Whole numbers stay whole, since a float would round a long one."""
    dtype = "Int64" if before.dtype.kind == after.dtype.kind == "i" else float
    merged = before.astype(dtype).mask(is_taken, after.astype(dtype))
    return merged.astype(np.int64) if dtype == "Int64" and not merged.hasnans else merged


def _names(data: Dataset, captions: pd.Series) -> list[str] | None:
    texts = cell_texts(captions)
    names = texts.mask(texts == "", as_text(data.names)).tolist()
    return None if names == data.node_ids else names


def _with_features(data: Dataset, encodings: list[Encoding], added: Features, replaces: bool) -> Dataset:
    """Those with cells are fitted again, so that a new category gets a feature. The others are found by name."""
    rows = pd.DataFrame() if data.rows is None else data.rows
    before = sparse.csr_array((data.n_nodes, 0)) if data.features is None else data.features
    has_row = positions(as_text(data.node_ids), added.ids) >= 0
    has_row |= (np.diff(before[:, : data.n_column_features].indptr) > 0) | (not data.is_network)
    fitted: list[Encoding] = []
    blocks = []
    for has_cells, run in groupby(encodings, lambda each: each.kind != GIVEN and each.column in rows):
        if has_cells:
            own = [_refitted(each, rows[each.column]) for each in run]
            features = chain.from_iterable(encode(each, rows[each.column]) for each in own)
            blocks.append(sparse.diags_array(has_row.astype(float)) @ side_by_side(features, data.n_nodes))
        else:
            own = list(run)
            blocks.append(_by_name(data, added, Schema(encodings=tuple(own)).feature_names, replaces))
        fitted += own
    if not blocks:
        return data
    schema = replace(data.schema, encodings=tuple(fitted), vocabulary=None)
    names = schema.feature_names
    limits.check("features", len(names), f"With {added.reading.name}, the project")
    # The words keep their place until they are counted again.
    blocks.append(before[:, data.n_column_features :])
    return replace(
        data,
        features=sparse.hstack(blocks, "csr"),
        feature_names=names + data.feature_names[data.n_column_features :],
        schema=replace(schema, vocabulary=data.schema.vocabulary),
    )


def _refitted(encoding: Encoding, values: pd.Series) -> Encoding:
    if encoding.kind == "flag" and not (flags(cell_texts(values)) < 0).any():
        return fit(encoding.column, values, is_flag=True)
    if column_type(values) in ("category", "text"):
        values = without_placeholders(values.astype("category"))
    return fit(encoding.column, values)


def _by_name(data: Dataset, added: Features, names: list[str], replaces: bool) -> Sparse:
    """Nodes × `names`. A node that has some of these features keeps its own, unless the file `replaces` them."""
    ids = as_text(data.node_ids)
    before = _columns_called(data.features, column_feature_names(data), names, data.n_nodes)
    after = _columns_called(features_in_order(added, ids).values, added.names, names, data.n_nodes)
    has_own = np.diff(before.indptr) > 0
    is_taken = (np.diff(after.indptr) > 0) & (replaces | ~has_own)
    return sparse.vstack([before, after], "csr")[np.arange(len(ids)) + len(ids) * is_taken]


def _columns_called(matrix: Sparse | None, own_names: list[str], names: list[str], n_rows: int) -> Sparse:
    """With zeros for a name that the matrix lacks."""
    places = positions(as_text(names), as_text(own_names))
    if matrix is None or (places < 0).all():
        return sparse.csr_array((n_rows, len(names)))
    found = sparse.csr_array(matrix[:, places.clip(0)] @ sparse.diags_array((places >= 0).astype(float)))
    found.eliminate_zeros()
    return found
