"""The columns of a node table that are neither labels nor features: names, free text and splits."""

import pandas as pd

from mlviz.io.parts import NodeColumns
from mlviz.io.reading import listing
from mlviz.io.tables import headers
from mlviz.io.tables.cells import mostly_contain
from mlviz.io.tables.column_types import holds_sentences, parse, typed
from mlviz.io.tables.table import SourceTable

NODE_ROLES = ("id", "name", "label", "feature", "text", "ignored")
MOST_KEPT_CELLS = 20_000_000
"""Past this, the features' columns are not kept beside the feature matrix."""


def open_columns(table: SourceTable, id_column: str | None) -> list[str]:
    """The columns that may hold labels or features."""
    kept = table.pick("keep_columns")
    texts = [
        column for column in table.pick("text_columns") if table.reading.options.text_columns or column not in kept
    ]
    taken = {id_column, *table.pick("name_column"), *texts, *table.pick("kind_column")}
    splits = [column for column in table.columns if headers.SPLITS.fullmatch(column) and column not in kept]
    return [column for column in table.columns if column not in taken and column not in splits]


def own_rows(table: SourceTable, ids: pd.Series, has_text: bool = False) -> list[NodeColumns]:
    """Give the columns that are left their roles, and keep the cells if each node has one row.

    With `has_text`, any column of prose is text. Otherwise, as in a label file, it has to be named like text.
    """
    reading = table.reading
    left = [column for column in table.columns if column not in reading.roles and not headers.SPLITS.fullmatch(column)]
    left = [column for column in left if column not in reading.bookkeeping]
    names = [c for c in left if c.lower() in ("name", "label") and table.share_of_numbers(c) <= 0.5]
    has_row_for_each = ids.is_unique
    if has_row_for_each:
        names = table.pick("name_column") if reading.given("name_column") else names
        reading.assign("name", *(name for name in names[:1] if reading.roles.get(name) != "id"))
        texts = [c for c in left if c not in reading.roles and _is_text(table, c, has_text)]
        if reading.options.text_columns:
            texts = table.pick("text_columns")
        elif has_text:
            found = {*texts, *table.pick("text_columns")}
            texts = [column for column in table.columns if column in found]
        reading.assign("text", *(column for column in texts if column not in reading.roles))
    elif chosen := [
        column
        for column in (*table.pick("name_column"), *table.pick("text_columns"))
        if has_text or reading.options.text_columns or reading.options.name_column
    ]:
        raise reading.refusal(f"{listing(chosen, 1)} cannot be a name or a text, since a node has several rows here.")
    dropped = {"id", "label", *["feature"] * (table.cells.size > MOST_KEPT_CELLS)}
    # A table of texts may have nothing else to call its rows by.
    both = [c for c in table.cells if has_text and reading.roles.get(c) == "id" and holds_sentences(table.cells[c])]
    columns = [column for column in table.cells if reading.roles.get(column) not in dropped or column in both]
    if not (columns and has_row_for_each):
        return []
    return [NodeColumns(reading, ids, pd.DataFrame({column: _values(table, column) for column in columns}, copy=False))]


def _values(table: SourceTable, column: str) -> pd.Series:
    """A column that no method uses is never a reason to refuse the file."""
    cells = table.stored(column)
    if column in table.parsed:
        return table.parsed[column]
    if table.reading.roles.get(column) in ("id", "name", "text"):
        return parse(cells, "category" if table.is_bulky(column) and cells.nunique() < len(cells) / 2 else "text")
    return typed(cells, table.type(column))


def _is_text(table: SourceTable, column: str, by_content: bool) -> bool:
    cells = table.head(column, 200)
    cells = cells[cells != ""]
    if cells.empty or table.share_of_numbers(column) > 0.5:
        return False
    is_prose = mostly_contain(cells.tolist(), r"\pL \pL|[\p{Han}\p{Hiragana}\p{Thai}]{4}")
    return headers.is_text_name(column) or (by_content and is_prose)
