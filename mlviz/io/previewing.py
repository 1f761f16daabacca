"""What reading saw and assumed, for a form in which people correct it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from mlviz.core.columns import TYPES
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Question
from mlviz.io.formats import read_table
from mlviz.io.label_names import with_label_names
from mlviz.io.options import NONE, ReadOptions
from mlviz.io.reader import NO_OPTIONS, Reader
from mlviz.io.reading import Setting
from mlviz.io.roles.links import LINK_ROLES

_ABOUT_ONE_KIND = (
    *(f"{role}_column" for role in ("source", "target", "member", "group", "id", *LINK_ROLES)),
    *("text_columns", "evidence_columns", "min_shared", "largest_group", "member_separator"),
)
_ID_OPTIONS = {"source": "id_column", "labels": "label_id_column", "attributes": "attribute_id_column"}


@dataclass(frozen=True)
class FilePreview:
    role: str
    """source, labels or attributes."""
    name: str
    rows: pd.DataFrame
    """The first rows, as text."""
    settings: dict[str, Setting]
    """The options that apply to this file, by their names in `ReadOptions`."""
    roles: dict[str, str] = field(default_factory=dict)
    """What each column is read as. Empty for a file without columns."""
    possible_roles: tuple[str, ...] = ()
    types: dict[str, str] = field(default_factory=dict)
    """The type of each column that describes the nodes: number, category, list, date or text."""
    questions: list[Question] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return self.rows.columns.tolist()

    def having(self, role: str) -> list[str]:
        return [column for column, its_role in self.roles.items() if its_role == role]


@dataclass(frozen=True)
class Preview:
    """How far reading got: to a dataset, or to an error."""

    files: list[FilePreview]
    dataset: Dataset | None
    error: str | None
    questions: list[Question] = field(default_factory=list)
    options: ReadOptions = NO_OPTIONS

    @property
    def settings(self) -> dict[str, Setting]:
        return {name: setting for file in self.files for name, setting in file.settings.items()}

    def reading_as(self, kind: str) -> dict[str, Any]:
        """The options to change so that each row is of another `kind`. Roles that were given for the old one go."""
        changes: dict[str, Any] = dict.fromkeys(_ABOUT_ONE_KIND) | {"kind": kind}
        if not any(file.role == "labels" for file in self.files):
            changes["label_columns"] = None
        if self.options.separator == NONE:
            changes["separator"] = None
        return changes

    def assigning(self, file: FilePreview, column: str, role: str) -> dict[str, Any]:
        """The options to change so that `column` has `role`."""
        if "link end" in file.possible_roles or "group" in file.possible_roles:
            return _assigning_in_links(file, column, role)
        before, changes = file.roles[column], dict[str, Any]()

        def update(option: str, columns: Any, meant: str, if_empty: Any = None) -> None:
            changes[option] = (*(c for c in columns or () if c != column), *[column] * (role == meant)) or if_empty

        update("keep_columns", self.options.keep_columns, "feature")
        # A label file uses only the columns that have a role, and another file may need one of the same name.
        update("ignore_columns", self.options.ignore_columns, "ignored" if file.role != "labels" else "")
        if "label" in file.possible_roles and (file.having("label") or role == "label"):
            update("label_columns", file.having("label"), "label", (NONE,))
        if "text" in (before, role):
            update("text_columns", [c for each in self.files for c in each.having("text")], "text", (NONE,))
        for meant, option in (("name", "name_column"), ("id", _ID_OPTIONS[file.role])):
            if meant in (before, role):
                changes[option] = column if role == meant else NONE
        return changes

    def typing(self, file: FilePreview, column: str, kind: str) -> dict[str, Any]:
        """The options to change so that `column` has the type `kind`."""
        role = "text" if kind == "text" else "feature" if "feature" in file.possible_roles else "ignored"
        changes = self.assigning(file, column, role) if "text" in (kind, file.roles[column]) else {}
        changes.pop("keep_columns", None)
        for each in TYPES[:-1]:
            others = (c for c in getattr(self.options, f"{each}_columns") or () if c != column)
            changes[f"{each}_columns"] = (*others, *[column] * (each == kind)) or None
        return changes


def _assigning_in_links(file: FilePreview, column: str, role: str) -> dict[str, Any]:
    """There are always two ends: a third takes the place of the earlier, and the next column that of a lost one."""
    is_links = "link end" in file.possible_roles
    options = ("source_column", "target_column") if is_links else ("member_column", "group_column")
    ends = [file.settings[option].value for option in options]
    if role == "link end":
        ends = [ends[1], column]
    elif role in ("id", "group"):
        place = int(role == "group")
        ends = ends[::-1] if column in ends else [column if at == place else end for at, end in enumerate(ends)]
    elif column in ends:
        spare = [other for other in (*file.having("ignored"), *file.having("weight"), column) if other not in ends]
        ends[ends.index(column)] = (*spare, column)[0]
    changes = dict(zip(options, ends, strict=True))
    for meant in LINK_ROLES if is_links else ():
        # Only what changes is set, since a choice also holds for the other files of links.
        if meant == role or {*file.having(meant)} & {column, *ends}:
            changes[f"{meant}_column"] = column if meant == role and column not in ends else NONE
    return changes


def preview(
    source: Any,
    labels: Any = None,
    attributes: Any = None,
    options: ReadOptions = NO_OPTIONS,
    label_names: Any = None,
    more_links: Sequence[Any] = (),
) -> Preview:
    """Read like `read`, and tell what was seen and assumed on the way, even if it ends in an error.

    It gives no warnings, and stops at a question if going on would take long.

    >>> seen = preview(pd.DataFrame({"from": ["ada"], "to": ["bo"], "minutes": [3]}))
    >>> seen.files[0].roles
    {'from': 'link end', 'to': 'link end', 'minutes': 'weight'}
    >>> seen.questions[0].choices["No weights"]
    {'weight_column': 'none'}
    """
    reader, dataset, error = Reader(options, asks_first=True), None, None
    try:
        read = reader.run([source, *more_links] if more_links else source, labels, attributes)
        dataset = read if label_names is None else with_label_names(read, label_names)
        questions = dataset.questions
    except DataError as refusal:
        error, questions = str(refusal), refusal.questions
        for role, item in (("labels", labels), ("attributes", attributes)):
            if item is not None and (role not in reader.readings or reader.readings[role].sample.empty):
                with suppress(DataError):
                    read_table(*reader.open(role, item))
    files = []
    for role, r in reader.readings.items():
        if role.startswith("rows of") and not (error or r.questions):  # they are shown with the first table
            continue
        roles = {column: r.roles.get(column, "ignored") for column in r.sample if r.possible_roles and r.roles}
        types = {
            column: "text" if its_role == "text" else r.table.type(column)
            for column, its_role in roles.items()
            if r.table
            and "text" in r.possible_roles
            and its_role in ("feature", "text", "ignored")
            and column in r.table.cells
        }
        files.append(FilePreview(role, r.name, r.sample, r.settings, roles, r.possible_roles, types, r.questions))
    return Preview(files, dataset, error, questions, options)
