"""Bibliographies in RIS and in Web of Science's plain text, through rispy."""

import pandas as pd

from mlviz.io.files import File, decode
from mlviz.io.reading import Reading

_FIELDS = {
    "title": ("title", "primary_title"),
    "abstract": ("abstract", "notes_abstract"),
    "authors": ("authors", "first_authors"),
    "journal": ("journal_name", "secondary_title", "alternate_title3"),
    "year": ("year",),
    "type": ("type_of_reference",),
    "keywords": ("keywords",),
    "label": ("label",),
    "notes": ("notes",),
    "doi": ("doi",),
}
"""Each column, with the names that rispy has for the tags that programs write it under."""


def read_ris(reading: Reading, file: File) -> pd.DataFrame:
    """The keywords are the labels."""
    import rispy

    text = decode(reading, file)
    reading.show_lines(text)
    with reading.parsing("RIS"):
        records = rispy.loads(text)
    if not records:
        raise reading.refusal("no RIS record is whole. Each runs from a line with TY to one with ER.")
    rows = [
        {column: next(filter(None, map(record.get, names)), None) for column, names in _FIELDS.items()}
        for record in records
    ]
    frame = pd.DataFrame(rows, dtype=object).dropna(axis=1, how="all")
    reading.layout |= {"kind": "table", "id_column": "none", "bookkeeping": ("notes", "doi", "label")}
    reading.layout["text_columns"] = ("title", "abstract")
    if "keywords" in frame:
        reading.layout["label_columns"] = ("keywords",)
    return frame


def read_web_of_science(reading: Reading, file: File) -> pd.DataFrame:
    """The columns have the tags' names, as in its tables."""
    import rispy

    text = decode(reading, file)
    reading.show_lines(text)
    with reading.parsing("a Web of Science file"):
        tags = {tag: tag for tag in rispy.config.WOK_TAG_KEY_MAPPING}
        records = rispy.loads(text, implementation=rispy.WokParser, mapping=tags, skip_unknown_tags=True)
    return pd.DataFrame(records, dtype=object)
