"""Guessing whether a table's rows are links or things with features."""

from mlviz.io import headers
from mlviz.io.cells import positions
from mlviz.io.labels import named_label_columns
from mlviz.io.links import is_adjacency
from mlviz.io.table import Table


def guess_kind(table: Table, with_labels: bool) -> str:
    """`with_labels` says that no other file has labels. Memberships look like links and must be asked for."""
    options, columns = table.reading.options, table.columns[: table.width]
    if options.member_column or options.group_column or options.min_shared:
        return "memberships"
    if options.source_column or options.target_column:
        return "links"
    if options.id_column or (with_labels and options.label_columns):
        return "table"
    if is_adjacency(table):
        return "matrix"
    if len(columns) < 3 or headers.link_ends(columns):
        return "links"
    first, second, *others = columns
    if _has_fractions(table, first) or _has_fractions(table, second):
        return "table"
    if not table.has_header:
        return "links" if len(columns) < 6 else "table"
    share_ids = (positions(table[first], table[second].head(1000)) >= 0).any()
    if share_ids and table.share_of_numbers(first) < 0.5:
        return "links"
    flagged = [c for c in columns if table.share_of_flags(c) == 1 and (table[c] != "").any()]
    if len(flagged) > 1 or (headers.named([first], headers.IDS) and table[first].is_unique):
        return "table"
    return "table" if named_label_columns(table, others) and table.share_of_numbers(second) > 0.5 else "links"


def _has_fractions(table: Table, column: str) -> bool:
    """Ids are seldom numbers like 0.5."""
    is_fraction = table[column].head(200).str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")
    return bool(is_fraction.any()) and table.share_of_numbers(column) > 0.5
