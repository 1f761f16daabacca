"""What each row of a table is: a link, a text, or an item with features."""

from mlviz.io.roles.adjacency import is_adjacency
from mlviz.io.roles.labels import named_label_columns
from mlviz.io.roles.links import SHARED_BY_CHANCE
from mlviz.io.tables import headers
from mlviz.io.tables.cells import holds_prose, share_among
from mlviz.io.tables.column_types import holds_sentences
from mlviz.io.tables.table import SourceTable

ROW_MEANINGS = {
    "texts": "a text",
    "table": "an item with features",
    "links": "a link",
    "memberships": "a member and its group",
    "neighbors": "a node and its neighbors",
    "matrix": "a node's links to all nodes",
}
_NO_TEXTS = ("keep_columns", "category_columns", "list_columns", "label_columns")
_END_WORDS = headers.SOURCES | headers.TARGETS
_MEMBERSHIP_OPTIONS = ("member_column", "group_column", "min_shared", "member_separator", "largest_group")


def choose_kind(table: SourceTable) -> str:
    """From the user, the format or known headers. Otherwise the cells propose it, and where they differ, ask."""
    reading = table.reading
    kind = reading.given("kind") or _stated_kind(table) or _proposed_kind(table)
    if kind == "table" and reading.options.kind is None and _has_texts(table):
        kind = "texts"
        reading.layout.pop("kind", None)
    if reading.choose("kind", kind) == "texts" and not reading.given("text_columns"):
        _settle_texts(table)
    is_ragged = not table.has_header and table.unit == "line" and (table.overflow or table.short[1:].size)
    if is_ragged and kind in ("links", "table"):
        _ask(table, "the rows differ in length.", kind, "neighbors", "texts")
    return kind


def _settle_texts(table: SourceTable) -> None:
    """Texts that are short, or that recur, would pass for names or categories."""
    sentences = [column for column in table.columns[:100] if holds_sentences(table.cells[column])]
    if table.reading.options.text_features is not False and not any(table.type(c) == "text" for c in sentences):
        declared = {column for option in _NO_TEXTS for column in table.pick(option)}
        columns = [column for column in sentences or table.columns[:100] if column not in declared]
        longest = sorted(columns, key=lambda column: table.head(column).str.len().mean())[-1:]
        table.reading.layout["text_columns"] = tuple(longest)


def _ask(table: SourceTable, cause: str, assumed: str, *others: str) -> str:
    choices = {ROW_MEANINGS[kind].capitalize(): {"kind": kind} for kind in (assumed, *others)}
    table.reading.ask(f"{cause} Each is read as {ROW_MEANINGS[assumed]}.", choices)
    return assumed


def _stated_kind(table: SourceTable) -> str | None:
    """What other options imply. Memberships look like links, and must be asked for."""
    reading = table.reading
    if any(map(reading.given, _MEMBERSHIP_OPTIONS)):
        return "memberships"
    if reading.given("source_column") or reading.given("target_column"):
        return "links"
    if reading.given("id_column") or (reading.with_labels and reading.given("label_columns")):
        return "table"
    return "matrix" if is_adjacency(table) else None


def _proposed_kind(table: SourceTable) -> str:
    columns = [column for column in table.columns if column not in table.overflow]
    has_texts = _has_texts(table)
    if len(columns) == 1:
        is_split = (
            table.reading.settings.get("separator") is None or table.reading.settings["separator"].value != "none"
        )
        return "links" if is_split and not has_texts else "texts"
    ends = headers.link_ends(columns)
    is_span = ends and headers.word(ends[0]) == "start" and table.has_fractions(ends[0])
    if is_span or any(holds_prose(table.cells[end]) for end in ends or () if headers.word(end) not in _END_WORDS):
        ends = None
    first, second = ends or columns[:2]
    share_ids = _share_ids(table, first, second, is_listing=len(columns) > 2 and not ends)
    has_labels = bool(named_label_columns(table, [column for column in columns if column not in (ends or ())]))
    if has_texts and ends and table.reading.with_labels:
        are_both_ends = (share_ids or [first, second] == columns[:2]) and not table.is_flags(second)
        if has_labels or not are_both_ends:
            likely = ("links", "texts") if are_both_ends else ("texts", "links")
            return _ask(table, f"the rows hold texts, and {first!r} and {second!r} may be the ends of links.", *likely)
    if ends:
        return "links"
    if has_texts and not share_ids:
        recurs = table.head(first).nunique() < 0.8 * len(table.head(first))
        has_two_things = headers.is_node_name(first) and (len(columns) <= 3 or headers.is_node_name(second))
        if recurs and has_two_things and not (has_labels or holds_prose(table.cells[second])):  # as in `author,title`
            return _ask(table, f"{first!r} recurs beside the texts.", "links", "texts", "memberships")
        return "texts"
    kind = _links_or_table(table, columns, share_ids)
    are_things = all(headers.is_node_name(end) or headers.word(end) in headers.KINDS for end in (first, second))
    if kind == "links" and table.has_header and not (share_ids or are_things):
        if has_labels and (len(columns) > 2 or headers.named(columns, {"label", "class"})):
            return "table"
        if len(columns) > 5:
            return _ask(table, f"no id is in both {first!r} and {second!r}.", "table", "links", "memberships")
    if kind == "links" and has_texts and has_labels and table.reading.with_labels:
        return _ask(table, f"the rows hold texts, and {first!r} and {second!r} share ids.", "texts", "links")
    return kind


def _links_or_table(table: SourceTable, columns: list[str], share_ids: bool) -> str:
    """`read_links` asks where the ends do not look like those of links."""
    first, second, *others = columns
    if not (table.has_header or others):
        return "links"
    if table.has_fractions(first) or table.has_fractions(second):
        return "table" if others or not share_ids else "links"
    if not others:
        return "links"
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


def _share_ids(table: SourceTable, first: str, second: str, is_listing: bool) -> bool:
    """Whether values of the second column stand in the first. Beside a column of names, a few may by chance."""
    if table.is_bulky(first) or headers.named([first, second], headers.LABELS):
        return False
    lists_names = is_listing and table.has_header and table.share_of_numbers(first) < 0.5 and table[first].is_unique
    shared = share_among(table.head(second).drop_duplicates(), table[first])
    return shared > (SHARED_BY_CHANCE if lists_names else 0)


def _has_texts(table: SourceTable) -> bool:
    if table.pick("text_columns") or headers.named(table.columns, {"title"}):
        return True
    return any(holds_sentences(table.cells[column]) for column in table.columns[:100])
