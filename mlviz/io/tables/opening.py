"""One table from any of the formats that hold rows and columns."""

from typing import Any

import pandas as pd

from mlviz.io.files import File
from mlviz.io.formats import delimited, excel, gaf, json, line_lists, parquet
from mlviz.io.reading import Reading
from mlviz.io.roles.hand_over import without_predictions
from mlviz.io.tables.grids import table_in
from mlviz.io.tables.table import Table

_ADVICE = {
    "pickle": "pickles are not read, since they can run code. Save the data as CSV, Parquet or .npz.",
    "archive": "tar, 7z and RAR archives are not opened. Unpack it, and give the files inside.",
    "other graph": "this graph format is not read. Gephi and igraph can save it as GraphML.",
    "failed download": "this stands in for a file that was not downloaded. Get the raw file again.",
    "web page": "this is a web page, not data. Download the raw file, or save the table as CSV.",
}
_MEMBER_LISTS = ("gmt", "circles", "communities")
_FRAMES = {"parquet": parquet.read_parquet, "json": json.read_json, "gaf": gaf.read_gaf}


def read_table(reading: Reading, source: Any, node_ids: pd.Series | None = None) -> Table:
    """`node_ids`, the ids that the rows are about, help to tell a header from data."""
    return without_predictions(_read_table(reading, source, node_ids))


def _read_table(reading: Reading, source: Any, node_ids: pd.Series | None) -> Table:
    if isinstance(source, pd.DataFrame):
        return Table.from_frame(reading, source)
    if not isinstance(source, File):
        raise reading.refusal(f"a {type(source).__name__} cannot be read here. Give a path or a DataFrame.")
    lists_members = source.format == "text" and reading.given("label_layout") in ("members", "groups")
    if reading.prefix == "label_" and (lists_members or source.format in _MEMBER_LISTS):
        return Table.from_frame(reading, line_lists.read_members(reading, source))
    if source.format == "text":
        return delimited.read_delimited(reading, source, node_ids)
    if source.format == "excel":
        return table_in(reading, excel.read_sheet(reading, source), node_ids)
    if source.format in _FRAMES:
        return Table.from_frame(reading, _FRAMES[source.format](reading, source))
    if source.format in _MEMBER_LISTS:
        raise reading.refusal("this file holds labels. Give it as labels, beside the links.")
    raise reading.refusal(_ADVICE.get(source.format, f"a table is needed here, not {source.format}."))
