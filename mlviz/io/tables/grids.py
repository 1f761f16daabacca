"""Finding the table in the cells of a sheet or a text file: below its titles, and without its totals."""

import re

import pandas as pd

from mlviz.core.columns import MISSING
from mlviz.io.reading import Reading, listing
from mlviz.io.tables import headers
from mlviz.io.tables.cells import ERROR, holds_prose, is_filled
from mlviz.io.tables.table import SourceTable, distinct_names, rows_equal_to, without_blank_rows

_VALUE = r"[-+\d.,:/ TZ]*"
"""A number, a date, or nothing."""
_TOTAL = r"(?i)((grand )?totals?|sum|summe|gesamt):?"


def table_in(reading: Reading, grid: pd.DataFrame, widths: pd.Series | None = None) -> SourceTable:
    """`widths` is how many cells each line of a text file has."""
    node_ids, lines = reading.node_ids, grid.index
    grid = without_blank_rows(reading, grid)
    filled = [column for column, cells in grid.items() if is_filled(cells)]
    if len(filled) < grid.shape[1]:
        grid = grid[filled]
    if reading.prefix == "label_" and widths is not None:
        _ask_about_members(reading, grid, node_ids)
    grid = _from_first_row(reading, grid, node_ids)
    has_header = not grid.empty and reading.choose("header", _has_header(reading, grid))
    n_header_rows = 0
    if has_header:
        n_header_rows = reading.choose("header_rows", reading.given("header_rows") or _count_header_rows(reading, grid))
    has_header = n_header_rows > 0
    if len(grid) <= n_header_rows:
        raise reading.refusal("the file has no rows of data.")
    names = _column_names(grid.iloc[:n_header_rows]) if has_header else [""] * grid.shape[1]
    if len(names) == 1 and not has_header:
        names = [_only_text_column(reading)]
    width = headers.usual_width([names] if has_header else grid.head(200).to_numpy().tolist())
    has_every_cell = widths is not None and widths[grid.index[0]] > grid.columns[-1]
    # Beside texts, a column may have no name, or be nearly empty.
    if has_every_cell and width < grid.shape[1] and any(holds_prose(grid[c]) for c in grid.columns[:width]):
        width = grid.shape[1]
    body = _without_total(reading, _without_repeated(reading, names, grid.iloc[n_header_rows:]) if has_header else grid)
    short = body.index[:0] if widths is None else widths.index[widths <= grid.columns[width - 1]]
    short = short[short.isin(body.index)] if len(short) else short
    if 0 < len(short) < len(body) and reading.given("short_rows") == "skip":
        reading.count(len(short), "short row", "left out")
        body = body.drop(short)
    return SourceTable(
        reading=reading,
        cells=body.set_axis(distinct_names(names), axis=1),
        has_header=has_header,
        width=width,
        unit="row" if widths is None else "line",
        places=(grid.columns - grid.columns[0] + 1).tolist(),
        short=short,
        lines=lines[lines > (grid.index[0] if has_header else reading.given("skip_lines") or 0)]
        if width == 1
        else None,
    )


def _only_text_column(reading: Reading) -> str:
    """If a model or a project has learned from one text alone, its name, which bare lines then get. Otherwise ""."""
    schema = reading.schema
    texts = schema.having("text") if schema and not schema.having("feature") else []
    return texts[0] if len(texts) == 1 else ""


def _has_header(reading: Reading, grid: pd.DataFrame) -> bool:
    if reading.schema and {column.name for column in reading.schema.columns}.issuperset(grid.iloc[0]):
        return True
    return headers.is_header(grid, reading.node_ids)


def _count_header_rows(reading: Reading, grid: pd.DataFrame) -> int:
    """Qualtrics and SurveyMonkey have their marks. Any other second row of names above values is asked about."""
    if len(grid) < 4 or grid.shape[1] < 2:
        return 1
    first, second, third = grid.iloc[:3].to_numpy().tolist()
    for n_rows, row in ((3, third), (2, second)):
        if all(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row):
            return n_rows
    is_surveymonkey = "Open-Ended Response" in second or {"Response", ""} <= set(second)
    if is_surveymonkey or (first[0] == "StartDate" and second[0] == "Start Date"):
        return 2
    body = grid.iloc[2:200, :50]
    are_values = [body[place].str.fullmatch(_VALUE).all() and (body[place] != "").any() for place in body]
    above_values = [cell for cell, is_values in zip(second, are_values, strict=False) if is_values]
    are_names = not any(re.fullmatch(_VALUE, cell) and cell for cell in second[:50])
    is_new = not any(cell and (body[place] == cell).any() for place, cell in zip(body, second, strict=False))
    fills_gaps = any(below and not above for above, below in zip(first[1:], second[1:], strict=True))
    n_named = sum(cell.lower() not in MISSING and not re.fullmatch(ERROR, cell) for cell in above_values)
    if not (len(body) >= 5 and above_values and are_names and (fills_gaps or (is_new and n_named > bool(second[0])))):
        return 1
    choices = {"It is part of the header": {"header_rows": 2}, "It is data": {"header_rows": 1}}
    reading.ask(
        f"{listing(filter(None, second))} is read as a second row of the header.", choices, f"row {grid.index[1]}"
    )
    return 2


def _column_names(header: pd.DataFrame) -> list[str]:
    """The first row's. Where one of its cells stands above several columns, the second row tells them apart."""
    if len(header) == 1:
        return header.to_numpy()[0].tolist()
    above = header.iloc[0].replace("", None).ffill().fillna("")
    pairs = zip(above, header.iloc[1], above.duplicated(keep=False), strict=True)
    return [f"{top}: {below}" if top and below and is_shared else top or below for top, below, is_shared in pairs]


def _ask_about_members(reading: Reading, grid: pd.DataFrame, node_ids: pd.Series | None) -> None:
    if layout := headers.member_layout(grid, node_ids):
        meaning = "A label and its members" if layout == "members" else "The members of one label"
        choices = {"A node and its labels": {"label_layout": "names"}, meaning: {"label_layout": layout}}
        reading.ask("each row is read as a node and its labels, but most of its cells name nodes.", choices)


def _from_first_row(reading: Reading, grid: pd.DataFrame, node_ids: pd.Series | None) -> pd.DataFrame:
    start = headers.find_start(grid, node_ids)
    if n_skipped := reading.choose("skip_lines", int(grid.index[start]) - 1 if start else 0):
        grid = grid.loc[n_skipped + 1 :]
    separator = reading.settings.get(reading.option_name("separator"))
    has_commas = separator is not None and separator.value == "comma"
    if len(grid) and reading.given("header") is not False and headers.lacks_corner(grid, node_ids, has_commas):
        reading.note("the header is one cell short, so the first column is taken as row names.")
        grid = grid.copy()
        grid.iloc[0] = ["", *grid.iloc[0, :-1]]
    return grid


def _without_repeated(reading: Reading, header: list[str], body: pd.DataFrame) -> pd.DataFrame:
    """Files that were joined end to end repeat their header."""
    repeats = rows_equal_to(body, header)
    if len(header) == 1 or not 0 < len(repeats) < len(body):
        return body
    reading.count(len(repeats), "repeated header", "skipped")
    return body.drop(repeats)


def _without_total(reading: Reading, body: pd.DataFrame) -> pd.DataFrame:
    word = body.iloc[-1, 0]
    if len(body) < 3 or not re.fullmatch(_TOTAL, word) or (body.iloc[:, 0] == word).sum() > 1:
        return body
    choices = {"It is data": {"total_row": "keep"}, "Leave it out": {"total_row": "skip"}}
    reading.ask(f"the last row, {word!r}, is read as data.", choices)
    return body if reading.choose("total_row", "keep") == "keep" else body[:-1]
