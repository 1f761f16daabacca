"""Tables that well-known tools write, each with the options that read it."""

from typing import TYPE_CHECKING, Any

from mlviz.io.options import NONE

if TYPE_CHECKING:
    from mlviz.io.tables.table import SourceTable


def _links(source: str, target: str, weight: str = NONE) -> dict[str, Any]:
    return {"source_column": source, "target_column": target, "weight_column": weight}


def _labels(node: str, label: str, separator: str = NONE, **more: str) -> dict[str, Any]:
    return {"id_column": node, "label_columns": (label,), "label_layout": "names", "list_separator": separator, **more}


# A layout applies to a table that has every column that it names.
LAYOUTS = {
    "BioGRID TAB 2 and 3": _links("Official Symbol Interactor A", "Official Symbol Interactor B"),
    "STRING links": _links("protein1", "protein2", "combined_score"),
    "STRING web export": _links("#node1", "node2", "combined_score"),
    "STRING terms": _labels("#string_protein_id", "term"),
    "VOSviewer map": _labels("id", "cluster", name_column="label"),
    "Neo4j APOC nodes": _labels("_id", "_labels", ":"),
    "Neo4j import nodes": _labels(":ID", ":LABEL", "semicolon"),
}


def implied_options(table: "SourceTable") -> dict[str, Any]:
    columns = table.cells.columns.tolist()
    if not table.has_header:
        return _labels(columns[0], columns[-1]) if _is_linqs(table, columns) else {}
    for name, options in LAYOUTS.items():
        named = {value for option, value in options.items() if option.endswith("_column")} - {NONE}
        named |= {*options.get("label_columns", ()), *("xy" if name == "VOSviewer map" else "")}
        if named <= set(table.columns):
            return options
    return {}


def _is_linqs(table: "SourceTable", columns: list[str]) -> bool:
    """A `.content` file has an id, a 0/1 cell for each word, and the class."""
    if ".content" in table.reading.name.lower():
        return len(columns) > 2
    return len(columns) > 6 and table.is_category(columns[-1]) and all(map(table.is_flags, columns[1:-1]))
