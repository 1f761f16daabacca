"""Reading rows and links for a model. Its schema says what each column is, so no other row changes how one is read."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.arrays import as_csr
from mlviz.core.columns import cell_texts
from mlviz.core.dataset import Dataset
from mlviz.core.labels import Labels
from mlviz.core.schema import GIVEN, FileSchema, Schema
from mlviz.core.wording import counted
from mlviz.features.columns import unknown_values
from mlviz.features.schemas import with_features_of
from mlviz.io.formats import read_content
from mlviz.io.options import NONE, OPTIONS, ReadOptions
from mlviz.io.parts import ListedLinks, Parts
from mlviz.io.reader import NO_OPTIONS, Reader, is_matrix, parts_of_content
from mlviz.io.reading import Reading, listing
from mlviz.io.roles.features import from_long_form
from mlviz.io.roles.row_ids import item_column
from mlviz.io.tables import headers
from mlviz.io.tables.cells import as_text, factorize, row_numbers
from mlviz.io.tables.table import SourceTable

LINK_OPTIONS = "evidence_columns", "target_separator"
"""The answers about a file of links that hold for later files too, and that no schema has."""
_PARSED_AS = {"vector": "list", "flag": "category", GIVEN: "number"}
_LINK_ROLES = "weight", "type", "sign"
_PLAIN_ROLES = "source", "target", "weight", "type"


class NewReader(Reader):
    """Reads the inputs of one prediction. Labels are not looked for."""

    def __init__(self, model_data: Dataset, options: ReadOptions) -> None:
        """`model_data` is what the model learned from."""
        super().__init__(options)
        self.schema = model_data.schema
        self.schemas = self.schema.files
        self.source_has_labels = False
        self.optional = set(OPTIONS)
        self.new_categories: dict[str, pd.Series] = {}
        """By column, the values that have no feature, indexed by their rows."""
        self._is_network = model_data.is_network
        self._link_options = {name: value for name, value in model_data.reading.items() if name in LINK_OPTIONS}
        self._row_file = self.schemas.get("attributes" if self._is_network else "source", FileSchema())

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for reading in self.readings.values() for note in reading.notes))

    def rows(self, role: str, item: Any, first_number: int = 1) -> Dataset:
        """With exactly the schema's features. Rows without ids are numbered from `first_number`."""
        reading, item = self.open(role, item)
        reading.schema = self._row_file
        reading.layout["kind"] = self._row_file.options.get("kind", "table")
        if isinstance(item, pd.DataFrame) and not isinstance(item.columns, pd.RangeIndex):
            data = self._from_frame(reading, item)
        elif isinstance(content := read_content(reading, item), SourceTable):
            data = self._from_table(content, None, first_number)
        elif is_matrix(content):
            data = self._from_matrix(reading, content)
        else:
            data = self._from_parts(parts_of_content(reading, content))
        return self.with_features(data)

    def links(self, source: Any) -> tuple[ListedLinks, Dataset | None]:
        """The links, and the nodes' attributes if they come in the same file, as in GraphML."""
        if isinstance(source, pd.DataFrame) and (plain := self._plain_links(source)):
            return plain, None
        parts = self.read_parts(source, None, None)
        reading = self.readings["source"]
        if not parts.links:
            raise reading.refusal("the model learned from a network, so it needs links. Rows go in as attributes.")
        if parts.links.columns and "source" in self.schemas:
            for role in _LINK_ROLES:
                if (column := self.schemas["source"].having(role)) and role not in reading.roles.values():
                    raise reading.refusal(f"the column {column[0]!r} is missing, which gives each link's {role}.")
        if not (self.schema.feature_names and (parts.features or parts.rows)):
            return parts.links, None
        return parts.links, self.with_features(self._from_parts(parts))

    def start(self, role: str, name: str) -> Reading:
        reading = super().start(role, name)
        if self._is_network and role != "attributes":
            reading.layout |= {"kind": "links", **self._link_options}
            earlier = reading.schema or FileSchema()
            if earlier.having("ignored") and not earlier.having("weight"):  # what was left out is no weight now
                reading.layout["weight_column"] = NONE
        return reading

    def with_features(self, data: Dataset) -> Dataset:
        """Notes the values that the schema has no feature for."""
        rows = pd.DataFrame() if data.rows is None else data.rows
        for encoding in self.schema.encodings:
            has_categories = encoding.kind in ("category", "list") and encoding.column in rows
            if has_categories and len(unknown := unknown_values(encoding, rows[encoding.column])):
                self.new_categories[encoding.column] = unknown
        return with_features_of(self.schema, data)

    def _plain_links(self, frame: pd.DataFrame) -> ListedLinks | None:
        """From a frame with just the expected columns and nothing to ask about, in a fraction of the usual time."""
        names = self._link_columns(frame.columns.tolist())
        if not names or frame.empty or self._link_options or self.options != NO_OPTIONS:
            return None
        ends, ids = factorize(as_text(pd.concat([frame[names["source"]], frame[names["target"]]], ignore_index=True)))
        weights = frame[names["weight"]].to_numpy() if "weight" in names else np.ones(len(frame))
        types = as_text(frame[names["type"]]) if "type" in names else None
        has_gaps = "" in ids.array or (types is not None and "" in types.array)
        if has_gaps or weights.dtype.kind not in "iuf" or not np.isfinite(weights).all():
            return None
        entries = sparse.coo_array((weights.astype(float), tuple(np.split(ends, 2))), (len(ids), len(ids)))
        reading, _ = self.open("source", frame)
        return ListedLinks(reading, ids, entries, types=None if types is None else pd.Categorical(types))

    def _link_columns(self, columns: list[Any]) -> dict[str, str]:
        """By role, if these columns are all of the model's own that have a role, and no others."""
        if "source" in self.schemas:
            options = self.schemas["source"].options
            expected = {role: options[f"{role}_column"] for role in _PLAIN_ROLES if f"{role}_column" in options}
            if self.schemas["source"].having("sign"):
                return {}
        else:
            expected = {role: role for role in _PLAIN_ROLES if role in columns}
        has_ends = "source" in expected and "target" in expected
        return expected if has_ends and sorted(map(str, columns)) == sorted(expected.values()) else {}

    def _from_frame(self, reading: Reading, frame: pd.DataFrame) -> Dataset:
        """Numbers stay as they are, since writing them out and parsing them would take most of the time."""
        names = frame.columns.tolist()
        if not all(isinstance(name, str) and name.isidentifier() for name in names):
            names = as_text(names).tolist()
            frame = frame.set_axis(names, axis=1)
        if len(names) in (2, 3) and self._given_features:  # it may be the long form
            return self._from_table(SourceTable.from_frame(reading, frame), None, 1)
        kinds = self._kinds(reading, names)
        pairs = zip(names, frame.dtypes.tolist(), strict=True)
        is_number = np.array([kinds.get(name) == "number" and dtype.kind in "iuf" for name, dtype in pairs], bool)
        numbers = frame.loc[:, is_number].to_numpy(float, na_value=np.nan)
        if not is_number.any() or frame.empty or not frame.columns.is_unique or np.isinf(numbers).any():
            return self._from_table(SourceTable.from_frame(reading, frame), None, 1)
        own = pd.DataFrame(numbers, columns=frame.columns[is_number])
        others = frame.loc[:, ~is_number]
        if ids := self._plain_ids(others):
            return _dataset(reading, ids, rows=own)
        # A row whose other cells are all empty must not be dropped as blank.
        table = SourceTable.from_frame(reading, others.assign(**{own.columns[0]: 0}))
        return self._from_table(table, own, 1)

    def _plain_ids(self, others: pd.DataFrame) -> list[str] | None:
        """If the ids are all that a frame holds beside its numbers, and none is missing."""
        if self.options.id_column is not None or others.index.nlevels > 1:
            return None
        if others.columns.empty:
            ids = as_text(others.index.to_series()).tolist()
        elif others.columns.tolist() == self._row_file.having("id"):
            ids = as_text(others.iloc[:, 0]).tolist()
        else:
            return None
        return ids if all(ids) else None

    def _from_table(self, table: SourceTable, numbers: pd.DataFrame | None, first_number: int) -> Dataset:
        """`numbers` are columns that need no parsing."""
        reading = table.reading
        table.check_widths()
        ids = self._ids(table, first_number)
        if self._is_long_form(table):
            features = from_long_form(table, *table.columns)
            return _dataset(reading, features.ids.tolist(), features=features.values, feature_names=features.names)
        given = set() if numbers is None else set(numbers.columns.tolist())
        kinds = self._kinds(reading, [*table.columns, *given])
        kinds = {name: kind for name, kind in kinds.items() if name not in given}
        reading.assign("feature", *kinds)
        table.check_errors(*kinds)
        rows = pd.DataFrame({name: table.values(name, kind).array for name, kind in kinds.items()}, range(len(ids)))
        if numbers is not None:
            rows = pd.concat([numbers, rows], axis=1)
        names = None
        for column in [name for name in (*self._row_file.having("name"), "name") if name in table.columns][:1]:
            names = cell_texts(table[column]).reset_index(drop=True).replace("", None).fillna(ids).tolist()
        return _dataset(reading, ids.tolist(), rows=rows, node_names=names)

    def _ids(self, table: SourceTable, first_number: int) -> pd.Series:
        """A column that the model learned from is not taken for ids because its few values happen to differ."""
        column = table.reading.given("id_column")
        if column is None or (column == NONE and table.reading.options.id_column is None):
            used = {each.column for each in self.schema.encodings}
            named = [name for name in headers.named(table.columns, {"id", "node"}) if name not in used]
            guess = table.columns[0] if self._is_long_form(table) else NONE
            table.reading.layout["id_column"] = next(iter([*self._own_ids(table), *named]), guess)
        if column := item_column(table):
            return table.ids(column).reset_index(drop=True)
        if table.index is None:
            return row_numbers(len(table.cells), first_number)
        if np.array_equal(table.index, np.arange(len(table.index))):  # each batch of a Parquet file counts from 0
            table.index += first_number - 1
        return table.row_ids()

    def _own_ids(self, table: SourceTable) -> list[str]:
        return [name for name in self._row_file.having("id") if name in table.columns]

    @property
    def _given_features(self) -> set[str]:
        return {name for each in self.schema.encodings if each.kind == GIVEN for name in each.values}

    def _is_long_form(self, table: SourceTable) -> bool:
        """A row for each node and feature, as the model's own attributes may have come."""
        given = self._given_features
        is_narrow = len(table.columns) in (2, 3) and given and given.isdisjoint(table.columns)
        return bool(is_narrow and table[table.columns[1]].isin(given).any())

    def _kinds(self, reading: Reading, columns: list[str]) -> dict[str, str]:
        """The type of each column that features are made from. A table that lacks one is refused."""
        kinds: dict[str, str] = {}
        for encoding in self.schema.encodings:
            names = encoding.values if encoding.kind == GIVEN else [encoding.column]
            kinds |= dict.fromkeys(names, _PARSED_AS.get(encoding.kind, encoding.kind))
        if vocabulary := self.schema.vocabulary:
            kinds |= dict.fromkeys(vocabulary.columns, "text")
        if vocabulary and vocabulary.with_names:  # nodes without a column of names go by their ids
            names = self._row_file.having("name") or self._row_file.having("id")
            kinds |= dict.fromkeys(names, "text")
        missing = kinds.keys() - set(columns)
        if missing:
            lacking = listing((name for name in kinds if name in missing), 8)
            raise reading.refusal(f"it lacks {counted(len(missing), 'column')} that the model learned from: {lacking}.")
        return kinds

    def _from_matrix(self, reading: Reading, matrix: Any) -> Dataset:
        names = Schema(encodings=self.schema.encodings).feature_names
        if matrix.ndim != 2 or matrix.shape[1] != len(names) or not matrix.shape[0] or matrix.dtype.kind not in "biuf":
            raise reading.refusal(f"a matrix needs rows of {counted(len(names), 'number')}, one for each feature.")
        features = as_csr(matrix)
        if not np.isfinite(features.data).all():
            raise reading.refusal("the matrix holds a value that is missing or infinite.")
        return _dataset(reading, row_numbers(matrix.shape[0]).tolist(), features=features, feature_names=names)

    def _from_parts(self, parts: Parts) -> Dataset:
        """From a format that says itself what the features are."""
        if parts.base:
            return parts.base
        return self.join(replace(parts, labels=None))


def _dataset(reading: Reading, ids: list[str], **parts: Any) -> Dataset:
    no_labels = Labels.complete([], np.zeros((len(ids), 0), bool), np.zeros(len(ids), bool))
    parts.setdefault("features", as_csr((len(ids), 0)))
    return Dataset(name=reading.name, node_ids=ids, answers=no_labels, **parts)
