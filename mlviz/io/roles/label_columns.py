"""Which columns of a feature table hold its labels."""

import re
from itertools import takewhile

from mlviz.io.options import NONE
from mlviz.io.reading import listing
from mlviz.io.roles.labels import ask_label_columns, named_label_columns
from mlviz.io.tables import headers
from mlviz.io.tables.cells import is_filled
from mlviz.io.tables.column_types import holds_sentences
from mlviz.io.tables.table import SourceTable


def choose_own_labels(table: SourceTable, columns: list[str], are_texts: bool) -> list[str]:
    """Those named like labels. Otherwise the cells propose some, and are asked about unless they have no rival."""
    reading = table.reading
    if reading.given("label_columns"):
        return table.choose_labels([])
    kept = table.pick("keep_columns")
    columns = [column for column in columns if column not in kept]
    evidence = [column for column in columns if column not in reading.bookkeeping]
    flagged = [column for column in evidence if table.is_flags(column)]
    by_name = [column for column in flagged if re.match(r"(?i)(label|class|tag|y)[\W\d_]", column)]
    filled = [column for column in evidence if is_filled(table.stored(column))]
    by_name = by_name or named_label_columns(table, filled)
    if are_texts and not by_name:
        by_name = _named_like_labels_of_texts(table, filled, flagged)
    classes = [column for column in filled[-12:] if column not in flagged and _may_be_labels(table, column, are_texts)]
    run = _run_of_flags(table, filled, flagged, are_texts)
    proposed = by_name or run
    if are_texts and not by_name and len(run) < 2:
        hinted = [column for column in classes if _has_label_word(column)]
        proposed = hinted[:1] or run or (classes if len(classes) == 1 else [])
    chosen = table.choose_labels(proposed)
    if not _ask_about_spoiled_flags(table, chosen, columns) and not by_name:
        other_flags = [column for column in flagged if column not in chosen and not table.is_constant(column)]
        has_rival = len(chosen) < 2 and any(table.is_category(column) or not chosen for column in classes)
        if other_flags or has_rival or set(chosen) & set(classes):
            varying = [column for column in evidence if not table.is_constant(column)]
            ask_label_columns(table, chosen, varying, classes)
    return chosen


def _may_be_labels(table: SourceTable, column: str, are_texts: bool = True) -> bool:
    """Whether its values recur. Beside texts, they may also be lists of numbered classes."""
    cells = table.head(column)
    are_codes = are_texts and cells.str.fullmatch(r"[\d,;| ]*").all() and cells.nunique() <= len(cells) / 3
    if not (are_codes or table.may_be_classes(column)) or table.is_constant(column):
        return False
    return not holds_sentences(table.cells[column]) or cells.nunique() <= len(cells) / 5


def _has_label_word(column: str) -> bool:
    """As in `airline_sentiment` or `Class Index`."""
    return bool(headers.named(re.split(r"[\W_]+", column), headers.LABELS | headers.TEXT_LABELS))


def _named_like_labels_of_texts(table: SourceTable, columns: list[str], flagged: list[str]) -> list[str]:
    named = headers.named(columns, headers.TEXT_LABELS)
    alone = [column for column in named if column not in flagged or len(flagged) == 1]
    first = [
        column for column in alone if _may_be_labels(table, column) or table.head(column).str.match(r"[\[{]").any()
    ]
    return [column for column in alone if first and headers.word(column) == headers.word(first[0])]


def _run_of_flags(table: SourceTable, columns: list[str], flagged: list[str], are_texts: bool) -> list[str]:
    """The 0/1 columns at one end of the table, unless they say nothing or nothing else would be left."""
    is_flags = set(flagged).__contains__
    if len(flagged) == len(columns) and not are_texts:
        return []
    last = list(takewhile(is_flags, reversed(columns)))[::-1]
    first = list(takewhile(is_flags, columns))
    run = max(last, first, key=len) or flagged
    return [] if says_nothing(table, run) else run


def says_nothing(table: SourceTable, flagged: list[str]) -> bool:
    """Whether 0/1 columns are all zeros, or are one that never varies, as unused fields of a form are."""
    if len(flagged) == 1 and table.is_constant(flagged[0]):
        return True
    return not any((table.flags(column) == 1).any() for column in flagged)


def _ask_about_spoiled_flags(table: SourceTable, chosen: list[str], columns: list[str]) -> bool:
    """One slip in a 0/1 column would turn it, and the labels beyond it, into features."""
    if chosen and not table.is_flags(chosen[0]):
        return False
    places = [columns.index(column) for column in chosen] or [len(columns)]
    is_asked = False
    for place in {min(places) - 1, max(places) + 1} & set(range(len(columns))):
        column = columns[place]
        values = table.flags(column)
        wrong = values < 0
        if 0 < wrong.sum() <= max(1, len(values) / 100) and (values >= 0).sum() > 2:
            cell = table.cells[column].iloc[wrong.argmax()]
            is_asked |= table.reading.ask(
                f"{listing([cell])} in {column!r} is neither 0 nor 1, so that column is read as a feature. "
                "If it is a label, correct the cell.",
                {f"{column!r} is a feature": {"label_columns": tuple(chosen) or (NONE,)}},
                f"{table.unit} {table.cells.index[wrong.argmax()]}",
            )
    return is_asked
