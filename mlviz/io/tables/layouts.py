"""Tables that well-known tools write, each with the options that read it."""

import re
from typing import Any, NamedTuple

from mlviz.io.options import NONE
from mlviz.io.tables.text_table import TextTable


class Layout(NamedTuple):
    marks: tuple[str, ...]
    """It applies to a table that has all of these columns."""
    options: dict[str, Any]
    labels: str = ""
    """A pattern for the label columns. If none is filled, the labels are looked for as in any table."""
    evidence: str = ".*"
    """A pattern for the columns that say something about a row, beside its texts."""
    bookkeeping: str = ""
    """A pattern for columns that do not."""


def _links(source: str, target: str, weight: str = NONE) -> Layout:
    marks = (source, target) if weight == NONE else (source, target, weight)
    return Layout(marks, {"source_column": source, "target_column": target, "weight_column": weight})


def _label_options(node: str, label: str, separator: str = NONE) -> dict[str, Any]:
    return {"id_column": node, "label_columns": (label,), "label_layout": "names", "list_separator": separator}


def _labels(node: str, label: str, separator: str = NONE) -> Layout:
    return Layout((node, label), _label_options(node, label, separator))


def _records(
    key: str, texts: tuple[str, ...], labels: str, evidence: str, separator: str | None = "semicolon"
) -> Layout:
    """Tickets or references. The first of `texts` is always there."""
    options = {"kind": "table", "id_column": key, "text_columns": texts, "list_separator": separator}
    return Layout((key, texts[0]), options, labels, evidence)


def _surveymonkey(respondent: str, collector: str) -> Layout:
    bookkeeping = rf"{collector}|(Start|End) ?Date|(IP|Email) Address|(First|Last) ?Name|Custom Data( \d)?"
    return Layout((respondent, collector), {"kind": "table", "id_column": respondent}, bookkeeping=bookkeeping)


_ZOTERO = _records("Key", ("Title", "Abstract Note"), "Manual Tags", "Item Type|Author|Publication (Year|Title)")
LAYOUTS = {
    "BioGRID TAB 2 and 3": _links("Official Symbol Interactor A", "Official Symbol Interactor B"),
    "STRING links": _links("protein1", "protein2", "combined_score"),
    "STRING web export": _links("#node1", "node2", "combined_score"),
    "STRING terms": _labels("#string_protein_id", "term"),
    "VOSviewer map": Layout(
        ("id", "label", "x", "y", "cluster"), _label_options("id", "cluster") | {"name_column": "label"}
    ),
    "Neo4j APOC nodes": _labels("_id", "_labels", ":"),
    "Neo4j import nodes": _labels(":ID", ":LABEL", "semicolon"),
    "Jira": _records(
        "Issue key",
        ("Summary", "Description"),
        r"Labels( \(\d+\))?",
        r"Issue Type|Priority|Project key|Reporter|Component.*",
        separator=None,
    ),
    "Zotero": _ZOTERO._replace(marks=(*_ZOTERO.marks, "Item Type")),
    "Web of Science, with tags": _records("UT", ("TI", "AB", "DE", "ID"), "WC", "AU|PY|SO|DT"),
    "Web of Science, with names": _records(
        "UT (Unique WOS ID)",
        ("Article Title", "Abstract", "Author Keywords", "Keywords Plus"),
        "WoS Categories",
        "Authors|Publication Year|Source Title|Document Type",
    ),
    "Scopus": _records("EID", ("Title", "Abstract"), "Author Keywords", "Authors|Year|Source title|Document Type"),
    "Label Studio": Layout(
        ("id", "annotator", "annotation_id"),
        {"kind": "table", "id_column": "id"},
        bookkeeping="annotator|annotation_id|lead_time|(cre|upd)ated_at|agreement",
    ),
    "Qualtrics": Layout(
        ("StartDate", "ResponseId"),
        {"kind": "table", "id_column": "ResponseId"},
        bookkeeping=r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration \(in seconds\)|Finished|Recipient\w+"
        r"|ExternalReference|Location(Lat|Long)itude|DistributionChannel|UserLanguage",
    ),
    "SurveyMonkey": _surveymonkey("Respondent ID", "Collector ID"),
    "SurveyMonkey, earlier": _surveymonkey("RespondentID", "CollectorID"),
}


def implied_options(table: TextTable, file_name: str) -> dict[str, Any]:
    """The options of the table's layout, and under `bookkeeping` the columns that are no evidence."""
    columns = table.cells.columns.tolist()
    if not table.has_header:
        return _label_options(columns[0], columns[-1]) if _is_linqs(table, columns, file_name) else {}
    layout = next((each for each in LAYOUTS.values() if set(each.marks) <= set(table.columns)), None)
    if layout is None:
        return {}
    options = {name: value for name, value in layout.options.items() if value is not None}
    if labels := [c for c in table.columns if re.fullmatch(layout.labels, c) and (table.cells[c] != "").any()]:
        options["label_columns"] = tuple(labels)
    options["bookkeeping"] = tuple(
        column
        for column in columns
        if column not in options.get("text_columns", ())
        and (re.fullmatch(layout.bookkeeping, column) or not re.fullmatch(layout.evidence, column))
    )
    return options


def _is_linqs(table: TextTable, columns: list[str], file_name: str) -> bool:
    """A `.content` file has an id, a 0/1 cell for each word, and the class."""
    if ".content" in file_name.lower():
        return len(columns) > 2
    return len(columns) > 6 and table.is_category(columns[-1]) and all(map(table.is_flags, columns[1:-1]))
