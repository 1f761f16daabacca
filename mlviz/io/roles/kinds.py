"""Guessing whether a table's rows are links or things with features."""

from mlviz.io.roles.adjacency import is_adjacency
from mlviz.io.roles.labels import named_label_columns
from mlviz.io.roles.links import SHARED_BY_CHANCE
from mlviz.io.tables import headers
from mlviz.io.tables.cells import share_among
from mlviz.io.tables.column_types import holds_sentences
from mlviz.io.tables.table import SourceTable


def choose_kind(table: SourceTable) -> str:
    reading = table.reading
    kind = reading.choose("kind", reading.given("kind") or _guess_kind(table))
    if (
        kind in ("links", "table")
        and not table.has_header
        and table.unit == "line"
        and (table.overflow or table.short[1:].size)
    ):
        assumed = "A link" if kind == "links" else "An item with features"
        choices = {assumed: {"kind": kind}, "A node and its neighbors": {"kind": "neighbors"}}
        reading.ask(f"the rows differ in length. Each is read as {assumed.lower()}.", choices)
    return kind


def _guess_kind(table: SourceTable) -> str:
    """Memberships look like links and must be asked for."""
    given, columns = table.reading.given, [column for column in table.columns if column not in table.overflow]
    if any(map(given, ("member_column", "group_column", "min_shared", "member_separator", "largest_group"))):
        return "memberships"
    if given("source_column") or given("target_column"):
        return "links"
    if given("id_column") or (table.reading.with_labels and given("label_columns")):
        return "table"
    if is_adjacency(table):
        return "matrix"
    ends = headers.link_ends(columns)
    is_span = ends and headers.word(ends[0]) == "start" and table.has_fractions(ends[0])
    if len(columns) < (2 if table.has_header else 3) or (ends and not is_span):
        return "links"
    first, second, *others = columns
    is_listing = table.has_header and others and table.share_of_numbers(first) < 0.5 and table[first].is_unique
    shared = share_among(table[second].head(1000).drop_duplicates(), table[first])
    share_ids = shared > (SHARED_BY_CHANCE if is_listing else 0)
    if table.has_header and not share_ids and _holds_texts(table, columns):
        return "table"
    has_fractions = table.has_fractions(first) or table.has_fractions(second)
    if not others:
        return "table" if has_fractions and not share_ids else "links"
    if has_fractions:
        return "table"
    if not table.has_header:
        return "links" if len(columns) < 6 else "table"
    if share_ids and table.share_of_numbers(first) < 0.5:
        return "links"
    flagged = [column for column in columns if table.is_flags(column)]
    if len(flagged) > 1 or (headers.named([first], headers.IDS) and table[first].is_unique):
        return "table"
    if all(table.share_of_numbers(column) > 0.5 and not headers.is_node_name(column) for column in (first, second)):
        # Measurements, such as age and income, rather than two columns of numeric ids.
        has_answers = any((table.flags(column) == 0).any() for column in flagged)
        if first not in headers.ROW_NUMBERS and (has_answers or (len(others) > 1 and not share_ids)):
            return "table"
    return "table" if named_label_columns(table, others) and table.share_of_numbers(second) > 0.5 else "links"


def _holds_texts(table: SourceTable, columns: list[str]) -> bool:
    """A text in each row. In a list of links with a text on each, the first column's nodes would recur."""
    first = table.head(columns[0], 200)
    recurs = columns[0] not in named_label_columns(table, columns) and first.nunique() < 0.8 * len(first)
    return not recurs and bool(
        headers.named(columns, {"title"}) or any(holds_sentences(table.cells[c]) for c in columns[:8])
    )
