"""One table from any of the formats that hold rows and columns."""

import io
import json
import re
import warnings
from itertools import zip_longest
from typing import Any

import pandas as pd
import pyarrow as pa

from mlviz.core import limits
from mlviz.io.cells import as_text
from mlviz.io.delimited import read_delimited
from mlviz.io.files import File, decode
from mlviz.io.reading import Reading
from mlviz.io.table import Table

_ADVICE = {
    "old excel": "the old Excel format and workbooks with a password are not read. Save it as .xlsx or CSV.",
    "pickle": "pickles are not read, since they can run code. Save the data as CSV or Parquet.",
}
_SHEET_NAMES = {"": "edge|link|network|data", "label_": "label|node", "attribute_": "attribute|feature|node"}


def read_table(reading: Reading, source: Any, node_ids: pd.Series | None = None) -> Table:
    """`node_ids`, the ids that the rows are about, help to tell a header from data."""
    if isinstance(source, pd.DataFrame):
        return Table.from_frame(reading, source)
    if not isinstance(source, File):
        raise reading.refusal(f"a {type(source).__name__} cannot be read here. Give a path or a DataFrame.")
    match source.format:
        case "text":
            return Table.from_grid(reading, read_delimited(reading, decode(reading, source)), "line", node_ids)
        case "excel":
            return Table.from_grid(reading, _read_sheet(reading, source), "row", node_ids)
        case "parquet":
            return Table.from_frame(reading, _read_parquet(reading, source))
        case "json":
            return Table.from_frame(reading, _read_json(reading, source))
    raise reading.refusal(_ADVICE.get(source.format, f"a table is needed here, not {source.format}."))


def has_label_sheet(reading: Reading) -> bool:
    """Whether the workbook that was just read holds the labels too."""
    if (sheet := reading.settings.get("sheet")) is None:
        return False
    others = [name for name in sheet.choices if name != sheet.value]
    return bool(reading.options.label_sheet) or any("label" in name.lower() for name in others)


def _read_sheet(reading: Reading, file: File) -> pd.DataFrame:
    import openpyxl

    with reading.parsing("an Excel workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and other things that are not read
        book = openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs write them wrong
        filled = [sheet.title for sheet in book.worksheets if _is_table(sheet)]
        hints = _SHEET_NAMES[reading.prefix].split("|")
        likely = [name for hint in hints for name in filled if hint in name.lower()] or filled
        names = [sheet.title for sheet in book.worksheets]
        rows, width = [], 1
        for row in book[reading.choose_among("sheet", (likely or names)[0], names)].values:
            rows.append(row or (None,))
            width = max(width, len(row))
            limits.check("cells", len(rows) * width, reading.name)
    grid = pd.DataFrame(dict(enumerate(map(as_text, zip_longest(*rows or [[None]])))))
    return grid.set_axis(grid.index + 1)


def _is_table(sheet: Any) -> bool:
    """A cover sheet has its notes in one column."""
    rows = sheet.iter_rows(max_row=30, values_only=True)
    return any(sum(cell is not None for cell in row) > 1 for row in rows)


def _read_parquet(reading: Reading, file: File) -> pd.DataFrame:
    import pyarrow.parquet

    with reading.parsing("Parquet"):
        parquet = pyarrow.parquet.ParquetFile(pa.BufferReader(file.content))
        about = parquet.metadata
        limits.check("cells", about.num_rows * about.num_columns, reading.name)
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.check("bytes after decompression", size, reading.name)
        return parquet.read().to_pandas(integer_object_nulls=True)


def _read_json(reading: Reading, file: File) -> pd.DataFrame:
    """An object of lists becomes rows of a node and its labels; an array of objects is a table."""
    text = decode(reading, file)
    with reading.parsing("JSON"):
        if re.match(r"\s*\[", text):
            return pd.DataFrame(json.loads(text, parse_int=str, parse_float=str))
        pairs = json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=tuple)
        if reading.prefix != "label_":
            raise reading.refusal("a JSON object is read as labels only. Give links as CSV or GraphML.")
        return label_lists(reading, pairs)


def label_lists(reading: Reading, pairs: Any) -> pd.DataFrame:
    """A table of (node, labels) pairs, in which each node has one label or a list of them."""
    rows = []
    for node, labels in pairs:
        if isinstance(labels, str | int | float | None):
            labels = [labels]
        items = list(labels) if pd.api.types.is_list_like(labels) else [labels]
        if isinstance(labels, dict) or not all(map(pd.api.types.is_scalar, items)):
            raise reading.refusal(f"the node {node!r} needs a list of label names.")
        rows.append((node, items))
    return pd.DataFrame(rows, columns=["node", "labels"], dtype=object)
