"""A table's roles and types as a schema, and that schema as the way to read a newer table."""

from typing import Any

from mlviz.core.schema import Column, FileSchema
from mlviz.io.options import NONE
from mlviz.io.reading import Reading
from mlviz.io.tables import headers
from mlviz.io.tables.text_table import TextTable

_ROLES = ("id", "source", "target", "member", "group", "weight", "type", "sign", "direction")
_OPTIONS = ("kind", "label_columns", "list_separator", *(f"{role}_column" for role in _ROLES))


def settled(reading: Reading, table: TextTable) -> FileSchema:
    """What the table was read as."""
    columns = []
    for name in table.cells:
        role = reading.roles.get(name, "ignored")
        kind = table.types.get(name) if role == "feature" else "text" if role in ("text", "name") else None
        kind = table.type(name) if reading.roles.get(name) == "ignored" else kind
        columns.append(Column(name, role, kind, table.spellings.get(name)))
    settings = {option: reading.settings.get(reading.option_name(option)) for option in _OPTIONS}
    # That there was no such column, or no list, says nothing about a newer file. But its rows keep their numbers.
    options = {
        option: setting.value
        for option, setting in settings.items()
        if setting and setting.value and (setting.value != NONE or option == "id_column")
    }
    return FileSchema(tuple(columns), options)


def replayed_types(table: TextTable, schema: FileSchema) -> dict[str, str]:
    used = (column for column in schema.columns if column.role in ("feature", "text"))
    return {column.name: column.type for column in used if column.type and column.name in table.cells}


def replayed_options(table: TextTable, schema: FileSchema) -> dict[str, Any]:
    """The options that give the columns their earlier roles. A new column's role is found as in any file."""
    names = set(table.cells)
    earlier = {each.name for each in schema.columns}
    new = [column for column in table.columns if column not in earlier]
    if len(new) > len(names) / 2 and schema.options:  # it is laid out another way
        return {}
    options = {name: value for name, value in schema.options.items() if _fits(name, value, names, new)}
    if headers.named(new, headers.LABELS) or any(map(table.is_flags, new)):  # they may be further labels
        options.pop("label_columns", None)
    left_out = [column.name for column in schema.columns if column.role == "ignored" and column.type]
    by_role = {
        "text_columns": schema.having("text"),
        "bookkeeping": left_out,
        "features": schema.having("feature"),
    }
    options |= {name: tuple(c for c in columns if c in names) for name, columns in by_role.items() if columns}
    for name in names.intersection(schema.having("name")):
        options["name_column"] = name
    return options


def _fits(option: str, value: Any, names: set[str], new: list[str]) -> bool:
    if option == "label_columns":
        return names.issuperset(value)
    if option.endswith("_column"):
        return not new if value == NONE else value in names
    return True
