"""Workbooks of Excel and LibreOffice, through calamine."""

import io
import re
import zipfile
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mlviz.core import limits
from mlviz.io.files import File
from mlviz.io.reading import Reading
from mlviz.io.tables.cells import as_text
from mlviz.io.tables.grids import table_in
from mlviz.io.tables.table import SourceTable

_SHEET_NAMES = {"": "edge|link|network|data", "label_": "label|node", "attribute_": "attribute|feature|node"}
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:[^>]* )?r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read_sheet(reading: Reading, file: File) -> SourceTable:
    with reading.parsing("a workbook"):
        _check_size(reading, file.content)
        book = CalamineWorkbook.from_filelike(_with_errors_as_text(file.content))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        given = reading.given("sheet")
        hints = _SHEET_NAMES[reading.prefix].split("|")
        filled = [name for name in names if given or len(names) == 1 or _is_table(book, name)]
        hinted = [name for hint in hints for name in filled if hint in name.lower()]
        if len(unnamed := [name for name in filled if "label" not in name.lower()]) > 1 and not hinted:
            choices = {name: {"sheet": name} for name in unnamed}
            reading.ask(f"several sheets hold a table, and {unnamed[0]!r} is read.", choices)
        guess = (hinted or unnamed or filled or names)[0]
        name = reading.choose_among("sheet", guess, [sheet.name for sheet in sheets] if given else names)
        for other in filled if hinted and not (given or reading.prefix) else ():
            reading.offer(other, "sheet")
        sheet = book.get_sheet_by_name(name)
        limits.check("cells", sheet.height * sheet.width, reading.name)
        columns = zip(*sheet.to_python() or [[""]], strict=True)
        errors = _errors_in_xls(file.content, name)
    grid = pd.DataFrame({place: as_text(cells).str.replace("\r\n", "\n") for place, cells in enumerate(columns)})
    top, left = sheet.start or (0, 0)
    for (row, column), error in errors.items():
        grid.loc[row - top, column - left] = error
    return table_in(reading, grid.set_axis(grid.index + top + 1))


def _errors_in_xls(content: bytes, sheet_name: str) -> dict[tuple[int, int], str]:
    """By row and column. calamine gives them as empty cells, and xlrd tells them apart."""
    import xlrd

    if content.startswith(b"PK"):
        return {}
    book = xlrd.open_workbook(file_contents=content, on_demand=True, ragged_rows=True, logfile=io.StringIO())
    sheet = book.sheet_by_name(sheet_name)
    return {
        (row, column): xlrd.error_text_from_code[sheet.cell_value(row, column)]
        for row in range(sheet.nrows)
        for column, kind in enumerate(sheet.row_types(row))
        if kind == xlrd.XL_CELL_ERROR
    }


def _with_errors_as_text(content: bytes) -> io.BytesIO:
    """calamine gives an error cell as an empty one."""
    if not content.startswith(b"PK"):
        return io.BytesIO(content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(copy := io.BytesIO(), "w") as changed:
        for name in archive.namelist():
            xml = archive.read(name)
            if re.search(r"(worksheets/[^/]+|^content)\.xml$", name):
                xml = re.sub(rb' t="e"(?=[^<>]*>)', b' t="str"', xml)
                xml = re.sub(rb' (office:string-value=""|calcext:value-type="error")(?=[^<>]*>)', b"", xml)
            changed.writestr(name, xml)
    return io.BytesIO(copy.getvalue())


def has_label_sheet(reading: Reading) -> bool:
    """Whether the workbook that was just read holds the labels too."""
    if (sheet := reading.settings.get("sheet")) is None:
        return False
    others = [name for name in sheet.choices if name != sheet.value]
    return bool(reading.options.label_sheet) or any("label" in name.lower() for name in others)


def _is_table(book: Any, name: str) -> bool:
    """A cover sheet has its notes in one column."""
    return any(sum(cell != "" for cell in row) > 1 for row in book.get_sheet_by_name(name).to_python(nrows=30))


def _check_size(reading: Reading, content: bytes) -> None:
    """calamine fills the rectangle around a sheet's cells, and copies a shared text into each cell that has it."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        shared = b"".join(archive.read(name) for name in archive.namelist() if name.endswith("sharedStrings.xml"))
        lengths = np.array([len(text) for text in re.split(rb"</(?:\w+:)?si>", shared)])
        for xml in (archive.read(name) for name in archive.namelist() if re.search(r"worksheets/[^/]+\.xml$", name)):
            letters, n_rows = b"  A", 0
            for cell in _FILLED_CELL.finditer(xml):
                letters, n_rows = max(letters, cell[1].rjust(3)), max(n_rows, int(cell[2]))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(letters.strip()[::-1]))
            limits.check("cells", n_rows * width, reading.name)
            if lengths.max() * n_rows * width > limits.LIMITS["bytes after decompression"]:
                uses = np.array(re.findall(rb't="s"[^>]*>\s*<[\w:]+>(\d+)', xml), int)
                limits.check("bytes after decompression", lengths[uses].sum(), reading.name)
