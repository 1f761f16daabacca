"""Reading the files that are added. They may be too small to guess from, so the project says what they are."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.schema import FileSchema
from mlviz.features.schemas import feature_columns, file_schemas
from mlviz.io import outcome
from mlviz.io.files import Upload, file_name, is_file, open_file
from mlviz.io.formats import read_table
from mlviz.io.options import NONE, OPTIONS, ReadOptions
from mlviz.io.parts import Parts
from mlviz.io.reader import Reader
from mlviz.io.reading import Reading
from mlviz.io.tables import headers
from mlviz.io.tables.cells import as_text, share_among, split
from mlviz.io.tables.table import SourceTable
from mlviz.projects.updating import ROLES, file_of, inherited_options, schemas_to_replay

_ABOUT_ONE_FILE = ("overlap", "confirmed")
"""The project does not remember these answers."""
_OPTIONAL_COLUMNS = {
    "source": ("id_column", "weight_column", "type_column", "sign_column", "direction_column"),
    "labels": ("label_id_column",),
    "attributes": ("attribute_id_column",),
}


class AddedFiles:
    """The files, each in its role, and a reader with the options that the project implies for them."""

    def __init__(
        self, old: Dataset, recorded: Mapping[str, Any], files: Mapping[str, Any], options: Mapping[str, Any]
    ) -> None:
        self._old = old
        self._recorded = recorded
        self._options = options
        self._old_ids = as_text(old.node_ids)
        self._schemas = file_schemas(old)
        self._notes: list[str] = []
        self._tables: dict[str, SourceTable | None] = {}
        self._files = {role: _readable_twice(item) for role, item in files.items()}
        self._place_source()
        self.reader = self._new_reader()

    @property
    def name(self) -> str:
        return self.reader.readings[next(iter(self._files))].name

    @property
    def has_several_sources(self) -> bool:
        return isinstance(self._files.get("source"), list | tuple | Mapping)

    def read(self) -> Parts:
        """What the files hold, and nothing of the project."""
        files, old = self._files, self._old
        parts = self.reader.read_parts(files.get("source", old), files.get("labels"), files.get("attributes"))
        readings = list(self.reader.readings.values())
        for reading in readings:
            outcome.check_input(reading, readings)
        source = self.reader.readings["source"]
        if "source" not in files:
            labels = parts.labels if "labels" in files else None
            features = parts.features if parts.features and parts.features.reading is not source else None
            return Parts(labels=labels, features=features, rows=parts.rows)
        if old.is_network and not parts.links:
            raise source.refusal("this is a table, and the project has a network. Give it as node attributes instead.")
        if parts.links and not old.is_network:
            raise source.refusal("this is a network, and the project has a table.")
        return parts

    def recorded_in(self, data: Dataset) -> Dataset:
        """With the notes and questions of reading, and with the answers that later files are read by."""
        readings = self.reader.readings.values()
        notes = [*self._notes, *(note for reading in readings for note in reading.notes)]
        roles = {"source", *self._recorded}
        answers = {
            name: getattr(self.reader.options, name)
            for name, value in self._options.items()
            if value is not None and name not in _ABOUT_ONE_FILE and file_of(name) in roles
        }
        return replace(
            data,
            notes=list(dict.fromkeys(notes)),
            questions=self.reader.questions,
            reading={**self._recorded, **answers},
        )

    def _place_source(self) -> None:
        """The one file that a command is given may just as well hold labels or attributes."""
        if list(self._files) != ["source"] or self._options.get("kind"):
            return
        table = self._table("source")
        roles = self._roles_of(table) if table else []
        if roles:
            source = self._files.pop("source")
            self._files = dict.fromkeys(roles, source)
            name = file_name(source) if is_file(source) else "table"
            self._notes.append(f"{name}: read as the nodes' {' and '.join(roles)}.")

    def _roles_of(self, table: SourceTable) -> list[str]:
        """Empty for a table of the same sort as the project's source."""
        columns = set(table.columns)
        has_evidence = not columns.isdisjoint(self._evidence_columns()) and table.has_header
        if not self._old.is_network:
            is_narrow = table.has_header or len(columns) < len(self._schemas.get("source", FileSchema()).columns)
            return ["labels"] if is_narrow and not has_evidence and self._holds_labels(table) else []
        ends = self._ends()
        if table.has_header and (headers.link_ends(table.columns) or (ends and columns >= ends)):
            return []
        if has_evidence:
            return ["labels", "attributes"] if self._earlier_label_columns(table) else ["attributes"]
        return ["labels"] if self._holds_labels(table) else []

    def _ends(self) -> set[str]:
        """The columns that the project's links were read from."""
        options = self._schemas.get("source", FileSchema()).options
        names = ("source_column", "target_column", "member_column", "group_column")
        return {options[name] for name in names if name in options}

    def _evidence_columns(self) -> set[str]:
        columns = {*feature_columns(self._old), *self._old.text_columns}
        if "attributes" in self._schemas:
            columns.update(self._schemas["attributes"].having("feature"), self._schemas["attributes"].having("name"))
        return columns

    def _holds_labels(self, table: SourceTable) -> bool:
        """Whether a column is called like the labels or names them, or the table only lists nodes."""
        if table.has_header and (self._earlier_label_columns(table) or headers.named(table.columns, headers.LABELS)):
            return True
        last = table.head(table.columns[-1])
        share_of_nodes = share_among(last, self._old_ids)
        if len(table.columns) == 1:
            return share_of_nodes > 0.5
        return share_among(split(last, "|"), as_text(self._old.label_names)) > max(share_of_nodes, 0.5)

    def _earlier_label_columns(self, table: SourceTable) -> list[str]:
        earlier = set(self._recorded.get("label_headings", ()))
        earlier.update(set(self._old.label_names) - self._evidence_columns())
        if not table.has_header and not self._old.is_network and "labels" not in self._files:
            earlier.update(self._schemas.get("source", FileSchema()).having("label"))
        return [column for column in table.columns if column in earlier]

    def _table(self, role: str) -> SourceTable | None:
        """A first look at a file, or None if it is no single table. Reading it in earnest finds its faults."""
        if role not in self._tables:
            self._tables[role] = None
            prefix = {"source": "", "labels": "label_", "attributes": "attribute_"}[role]
            options = {name: value for name, value in self._recorded.items() if name in OPTIONS}
            reading = Reading(role, ReadOptions(**options | dict(self._options)), prefix)
            reading.schema = self._schemas.get(role)
            item = self._files[role]
            with suppress(DataError):
                content = open_file(reading, item) if is_file(item) else item
                self._tables[role] = read_table(reading, content, self._old_ids if prefix else None)
        return self._tables[role]

    def _new_reader(self) -> Reader:
        absent = {role for role in ROLES if role not in self._files and role in (*self._recorded, "source")}
        implied = inherited_options(self._recorded, self._files, absent)
        for role in self._files:
            if table := self._table(role):
                lacking = [name for name in _OPTIONAL_COLUMNS[role] if implied.get(name) not in (NONE, *table.cells)]
                implied = {name: value for name, value in implied.items() if name not in lacking}
        if not self._old.is_network and not self._schemas.get("source", FileSchema()).options:
            implied.setdefault("kind", "table")
        holder = "labels" if "labels" in self._files else "source"
        has_labels = True
        if holder in self._files and not self._options.get("label_columns") and (table := self._table(holder)):
            implied.pop("label_columns", None)
            about_labels = self._label_options(table, holder)
            has_labels = bool(about_labels)
            implied |= about_labels
        reader = Reader(ReadOptions(**implied | dict(self._options)))
        if not self._options.keys() >= OPTIONS.keys():
            reader.schemas = schemas_to_replay(self._old, self._files, self._options)
        reader.optional = set(implied) - set(self._options)
        reader.label_headings = self._recorded.get("label_headings", ())
        reader.source_has_labels = has_labels
        reader.earlier_ids = self._old_ids
        return reader

    def _label_options(self, table: SourceTable, role: str) -> dict[str, Any]:
        """Which columns hold the labels, and how. Empty if none is known to."""
        if role == "source" and self._old.is_network:
            return {}
        columns = self._earlier_label_columns(table)
        earlier = {column.name for schema in self._schemas.values() for column in schema.columns}
        earlier |= self._evidence_columns()
        new = [column for column in table.columns if column not in earlier and column not in columns]
        names = set(self._old.label_names)
        if columns and names.issuperset(columns):
            further = [column for column in new if table.is_flags(column)]
            return {"label_columns": (*columns, *further), "label_layout": "columns"}
        if not columns and role == "labels":
            return {}
        words = set(map(headers.word, columns)) or headers.LABELS
        columns += headers.named(new, words)
        if not columns:
            return {}
        options: dict[str, Any] = {"label_columns": tuple(columns)}
        if names:
            options["label_layout"] = "names"
        if all(table[column].isin([*names, ""]).all() for column in columns):  # a label may have a comma
            options["list_separator"] = NONE
        return options


def _readable_twice(item: Any) -> Any:
    """A pipe gives its content only once."""
    if isinstance(item, Dataset):
        raise DataError("Only files and frames can be added to a project, since it reads them by its own schema.")
    is_path = isinstance(item, str | os.PathLike)
    if hasattr(item, "read") or (is_path and Path(item).is_fifo()):
        name = file_name(item)
        return Upload(name, open_file(Reading(name, ReadOptions()), item).content)
    return item
