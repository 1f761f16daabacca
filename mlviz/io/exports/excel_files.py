"""A table as an Excel workbook. The limits are Excel's own."""

import io
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core.errors import DataError
from mlviz.io.tables.cells import TEXT, all_match

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_575, 16_384, 32_767
# Numbers that Excel gives back digit for digit, unlike 007, 1.50 or a long id.
_EXACT = r"(?:0|-?[1-9][0-9]{0,7}|-?(?:0|[1-9][0-9]{0,7})\.[0-9]{0,5}[1-9])?"


def check_fits_excel(frame: pd.DataFrame) -> None:
    texts = [pd.Series(frame.columns), *(cells for _, cells in frame.items() if cells.dtype.kind not in "biuf")]
    texts = [cells.astype(TEXT) for cells in texts]
    longest = max((_excel_lengths(cells).max() for cells in texts if cells.array.nbytes > MOST_CHARACTERS), default=0)
    sizes = (len(frame), MOST_ROWS, "rows"), (frame.shape[1], MOST_COLUMNS, "columns")
    for size, most, what in (*sizes, (longest, MOST_CHARACTERS, "characters in a cell, an emoji counting as two")):
        if size > most:
            raise DataError(f"Excel holds {most:,} {what}, and this table has {int(size):,}. Write it as CSV.")


def _excel_lengths(texts: pd.Series) -> pd.Series:
    """Excel counts UTF-16 units, of which an emoji takes two."""
    return (texts.str.len() + texts.str.count("[\U00010000-\U0010ffff]")).fillna(0)


def table_xlsx(frame: pd.DataFrame, text_columns: tuple[str, ...] = ("node", "name", "labels")) -> bytes:
    """The table without its index. No text becomes a formula, a link or a date.

    A column of plain numbers becomes numbers, unless it is one of `text_columns`.
    """
    import xlsxwriter

    check_fits_excel(frame)
    columns = [cells if name in text_columns else _as_numbers(cells) for name, cells in frame.items()]
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"constant_memory": True}) as book:
        sheet, bold = book.add_worksheet("nodes"), book.add_format({"bold": True})

        def write_text(row: int, place: int, text: str, *style: object) -> None:
            if text.startswith("<r>") and text.endswith("</r>"):  # the library would take it for its own markup
                sheet.write_rich_string(row, place, text[:1], text[1:2], text[2:], *style)
            else:
                sheet.write_string(row, place, text, *style)

        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(frame), len(columns) - 1)
        sheet.set_column(0, len(columns) - 1, 16)
        for place, name in enumerate(frame.columns):
            write_text(0, place, str(name), bold)
        writers = {"b": sheet.write_boolean} | dict.fromkeys("iuf", sheet.write_number)
        write = [writers.get(cells.dtype.kind, write_text) for cells in columns]
        for row, values in enumerate(zip(*map(_with_none_for_gaps, columns), strict=True), 1):
            for place, value in enumerate(values):
                if value is not None and value != "":
                    write[place](row, place, value)
    return output.getvalue()


def _with_none_for_gaps(cells: pd.Series) -> list[Any]:
    values = cells.tolist()
    for row in np.flatnonzero(cells.array.isna()):
        values[row] = None
    return values


def _as_numbers(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "biuf" or not all_match(cells, _EXACT):
        return cells
    return pd.to_numeric(cells.astype(str), errors="coerce")
