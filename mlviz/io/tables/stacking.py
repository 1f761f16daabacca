"""Several tables with the same columns as one, such as a training and a test set, or the parts in a folder."""

import re

import pandas as pd

from mlviz.io.reading import listing
from mlviz.io.tables import headers
from mlviz.io.tables.cells import TEXT
from mlviz.io.tables.table import SourceTable

_SPLIT = re.compile(r"(?i)(?<![a-z])(train|test|val|dev)(ing|id|idation)?(?![a-z])")


def stacked(tables: dict[str, SourceTable]) -> SourceTable:
    """The rows of all, read as the first is. A table may lack columns, as a test set lacks the labels."""
    first = next(iter(tables.values()))
    widest = max(tables.values(), key=lambda table: table.cells.shape[1])
    for table in tables.values():
        table.check_widths()
        if strange := [column for column in table.cells if column not in widest.cells]:
            cause = f"its columns differ from those of {widest.reading.name}, which lacks {listing(strange)}."
            raise table.reading.refusal(cause)
    frames = {name: _cells(name, table) for name, table in tables.items()}
    _tell_ids_apart(first, frames)
    splits = {name: found[1].lower() for name in frames if (found := _SPLIT.search(name))}
    if len(splits) == len(frames) and len(set(splits.values())) > 1 and "split" not in widest.cells:
        frames = {name: frame.assign(split=splits[name]) for name, frame in frames.items()}
    cells = pd.concat(frames.values(), ignore_index=True).astype(TEXT).fillna("")
    first.reading.note(f"the rows of {listing(tables, 6)} are read as one table.")
    first.reading.layout = widest.reading.layout | first.reading.layout
    types = {column: kind for column, kind in widest.types.items() if column in widest.declared}
    return SourceTable(
        reading=first.reading, cells=cells.set_axis(cells.index + 1), has_header=first.has_header, types=types
    )


def _cells(name: str, table: SourceTable) -> pd.DataFrame:
    """As the file has them. Spark moves a column into the names of folders, as in `year=2020/part-0`."""
    cells = pd.DataFrame({column: table[column] for column in table.cells})
    for column, errors in table.errors.items():
        cells.update(errors.rename(column))
    return cells.assign(**dict(re.findall(r"([^/=]+)=([^/]*)/", name)))


def _tell_ids_apart(first: SourceTable, frames: dict[str, pd.DataFrame]) -> None:
    """Files that each count their rows from the start get their names before those numbers."""
    for column in (*headers.named(first.columns, {"id"} | headers.COUNTERS), *headers.ROW_NUMBERS):
        ids = [frame[column] for frame in frames.values() if column in frame]
        are_numbers = len(ids) == len(frames) and all(each.is_unique and each.str.isdecimal().all() for each in ids)
        if are_numbers and not pd.concat(ids).is_unique:
            first.reading.note(f"the files share numbers in {column!r}, so each gets its file's name before it.")
            for name, frame in frames.items():
                frame[column] = f"{name} " + frame[column]
