"""Labels from a table: names in its cells, or one 0/1 column for each label."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import permutations
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Floats, Sparse
from mlviz.core.columns import natural_order
from mlviz.io.options import NONE
from mlviz.io.parts import LabelPart, Parts
from mlviz.io.reading import Reading, listing
from mlviz.io.roles.label_lists import FLAG_OBJECT, split_cells
from mlviz.io.roles.node_columns import NODE_ROLES, open_columns, own_rows
from mlviz.io.roles.row_ids import ids_by_row, node_column
from mlviz.io.tables import headers
from mlviz.io.tables.cells import (
    as_text,
    factorize,
    mask,
    positions,
    share_among,
    spelling_key,
    unsplit_lists,
    whole_numbers,
)
from mlviz.io.tables.table import SourceTable

MOSTLY_DISTINCT = 0.6
_BOOKKEEPING = ("timeset", "Interval", *headers.ROW_NUMBERS)
"""Columns that Gephi, pandas and R add by themselves."""
_CAPTIONS = ("label", "modularityclass")
"""Gephi's, which are no rivals to a column of the user's."""
_PLACEHOLDERS = ("?", "N/A", "n/a", "NaN", "nan")
_LIKE_A_PLACEHOLDER = "NA|-|(?i:null|none|unknown|unlabell?ed)"


def read_label_table(table: SourceTable, source: Parts) -> LabelPart:
    reading = table.reading
    reading.possible_roles = tuple(role for role in NODE_ROLES if role != "feature")
    id_column = node_column(table, source)
    others = open_columns(table, id_column)
    columns = table.choose_labels(_guess_columns(table, others))
    if others and not columns and not reading.given("label_columns"):
        choices = {name: {"label_columns": (name,)} for name in others[:12]}
        choices["There are none"] = {"label_columns": (NONE,)}
        raise reading.refusal(f"which of {listing(others, 12)} hold the labels?", choices=choices)
    ids = table.ids(id_column) if id_column else ids_by_row(table, source)
    if table.cells.shape[1] == 1 and id_column and share_among(source.ids, ids) < 1:
        name, members = PurePosixPath(reading.name).stem, ids.drop_duplicates()
        reading.note(f"the file lists nodes only, so they get one label, {name!r}.")
        return LabelPart(reading, members, [name], np.ones((len(members), 1), bool), np.ones(len(members), bool))
    for members, names in permutations([id_column, *columns]) if id_column and len(columns) == 1 else ():
        if not share_among(table.head(names), source.keys) and _lists_nodes(table.head(members), source.keys):
            reading.roles = {names: "label", members: "id"}
            return _from_member_lists(reading, table.ids(names), table[members])
    unused = [column for column in others if column not in columns]
    # A list of labels may be short, but a cell that is missing before it would shift another into its place.
    if unused and table.has_header and not table.overflow:
        table.check_widths()
    switch = next((column for column in headers.named(unused, headers.WEIGHTS) if table.is_flags(column)), None)
    if switch and len(columns) == 1 and not table.is_flags(columns[0]):
        reading.assign("label", switch)
        labels = _from_switched_rows(table, ids, columns[0], switch)
    else:
        rivals = [column for column in headers.named(unused, headers.LABELS) if headers.word(column) not in _CAPTIONS]
        if any(map(table.is_category, rivals if headers.named(columns, headers.LABELS) else unused)):
            ask_label_columns(table, columns, others)
        labels = read_labels(table, ids, columns)
    source.rows += own_rows(table, ids)
    return labels


def _lists_nodes(cells: pd.Series, node_ids: pd.Series) -> bool:
    """Cells such as `ada;bo`, beside a label."""
    if (whole := share_among(cells, node_ids)) == 1:
        return False
    words = as_text(cells.str.findall(r"""[^][,;|"'\s][^][,;|"']*""").explode())
    return len(words) > len(cells) and share_among(words, node_ids) > max(whole, 0.8)


def _from_member_lists(reading: Reading, names: pd.Series, lists: pd.Series) -> LabelPart:
    members = split_cells(reading, lists, one_cell_each=True)
    members = members[mask(members != "")]
    (rows, nodes), (places, labels) = factorize(members), factorize(names[members.index])
    limits.check_size(len(nodes), labels=len(labels), subject=reading.name)
    return _assigned(reading, nodes, labels, sparse.coo_array((np.ones(len(rows)), (rows, places))).tocsr())


def ask_label_columns(table: SourceTable, chosen: list[str], columns: list[str], classes: Collection[str] = ()) -> None:
    """Offer a survey's questions with several columns, the 0/1 columns, those whose values recur, and `classes`."""
    flagged = [column for column in columns if table.is_flags(column)]
    others = [
        [column] for column in columns if column not in flagged and (column in classes or table.may_be_classes(column))
    ]
    others = others[:4] + others[4:][-4:] + [[column] for column in flagged if len(flagged) <= 4]
    other_flags = [column for column in flagged if column not in chosen]
    options = [chosen, *_checkbox_questions(table, columns)[:4], *others, flagged, other_flags, []]
    choices = {listing(each) or "No labels": {"label_columns": tuple(each) or (NONE,)} for each in options}
    assumed = f"{listing(chosen)} {'is' if len(chosen) == 1 else 'are'}" if chosen else "None is"
    table.reading.ask(f"which columns hold the labels? {assumed} assumed.", choices)


def _checkbox_questions(table: SourceTable, columns: list[str]) -> list[list[str]]:
    """Columns such as `Areas: Billing` and `Areas: App`, each of which holds its own option or nothing."""
    by_question: dict[str, list[str]] = {}
    for column in columns:
        question, _, option = column.rpartition(": ")
        if question and set(table.head(column)) <= {option, ""}:
            by_question.setdefault(question, []).append(column)
    return [group for group in by_question.values() if len(group) > 1]


def _from_switched_rows(table: SourceTable, ids: pd.Series, column: str, switch: str) -> LabelPart:
    """Rows such as `ada,ml,1` and `ada,db,0`, as melting 0/1 columns gives them."""
    flags = table.flags(switch)
    are_lists = table.reading.layout.get("lists_members")
    sign = "NOT" if are_lists else f"a 0 in {listing([switch])}"
    table.reading.count((flags == 0).sum(), "row", f"with {sign} taken as a no for that label")
    denied = table[column][flags == 0]
    table.set_column(column, table[column].mask(flags != 1, ""))
    labels = read_labels(table, ids, [column])
    negatives = np.zeros_like(labels.values)
    rows, columns = positions(ids[flags == 0], labels.ids), positions(denied, as_text(labels.names))
    negatives[rows[columns >= 0], columns[columns >= 0]] = True
    if are_lists:
        return replace(labels, negatives=None if table.reading.given("incomplete") is False else negatives)
    labels.known[rows] = True
    return labels.with_negatives(negatives) if negatives.any() else labels


def named_label_columns(table: SourceTable, columns: list[str]) -> list[str]:
    """The columns that are named like labels. In Gephi's tables, `Label` is a node's caption."""
    found = [name for name in headers.named(columns, headers.LABELS) if not _is_one_of_many(table, name, columns)]
    if len(columns) > 1:
        distinct = MOSTLY_DISTINCT if len(found) > 1 else 1
        found = [name for name in found if name.lower() != "label" or not is_caption(table[name], distinct)]
    # What Gephi computed comes after what the user gave.
    first_word = min(map(headers.word, found), key="modularityclass".__eq__, default=None)
    return [name for name in found if headers.word(name) == first_word]


def _is_one_of_many(table: SourceTable, column: str, columns: list[str]) -> bool:
    """In `sports,music,community`, a 0/1 column named `community` is one label among others."""
    if headers.word(column) in ("label", "class", "modularityclass") or not table.is_flags(column):
        return False
    place = columns.index(column)
    beside = columns[max(place - 1, 0) : place + 2]
    return any(table.is_flags(other) and not headers.named([other], headers.LABELS) for other in beside)


def is_caption(column: pd.Series, distinct: float = 1) -> bool:
    """Whether at least that share of the cells differ, and they are not lists of labels that recur."""
    if column[mask(column != "")].nunique() < distinct * len(column):
        return False
    is_list = mask(column.str.contains(r"^\[|[|;]"))
    return not is_list.any() or (len(column) > 10 and is_list.mean() < 0.2)


def _guess_columns(table: SourceTable, others: list[str]) -> list[str]:
    if not table.has_header or len(others) < 2:
        return others
    others = [column for column in others if column not in _BOOKKEEPING or table.is_flags(column)]
    headed = [column for column in others if column not in table.overflow]
    flagged = [column for column in headed if _share_of_flags(table, column) > 0.5]
    if flagged == headed or len(headed) == 1:
        return others
    if by_name := named_label_columns(table, headed) or ([] if flagged else headers.named(headed, headers.LABELS)):
        return by_name + (table.overflow if by_name[-1] == headed[-1] else [])
    return flagged


def _label_flags(table: SourceTable, column: str) -> Floats:
    """Like `SourceTable.flags`, with -2 for a cell that is −1 or the user's word for a missing label."""
    values = table.flags(column)
    if (values < 0).any() and not table.is_bulky(column):
        return np.where(table[column].isin(["-1", "-1.0", "−1", table.reading.given("missing_label")]), -2, values)
    return values


def _share_of_flags(table: SourceTable, column: str) -> float:
    values = _label_flags(table, column)
    return float(np.mean(values[~np.isnan(values)] != -1)) if not np.isnan(values).all() else 1


def read_labels(table: SourceTable, ids: pd.Series, columns: list[str]) -> LabelPart:
    """The labels in `columns`. `ids` names the node of each row, and a node may have several rows."""
    table.check_errors(*columns)
    if (way := table.reading.given("repeated_rows")) and not ids.is_unique:
        _empty_other_rows(table, ids, columns, table.reading.choose("repeated_rows", way))
    if set(columns) & set(table.pick("category_columns")):
        table.reading.layout |= {"label_case": "keep", "label_layout": "names"}
    layout = table.reading.choose("label_layout", _guess_layout(table, columns))
    labels = (_from_flags if layout == "columns" else _from_names)(table, ids, columns)
    for column in columns if layout == "names" else ():  # an object has a no for each label that it does not give
        labels.known |= positions(labels.ids, ids[mask(table[column].str.fullmatch(FLAG_OBJECT))]) >= 0
    if table.known_rows is not None:
        labels.known |= positions(labels.ids, ids[table.known_rows]) >= 0
    labels.columns, labels.table = tuple(columns), table
    return labels


def _empty_other_rows(table: SourceTable, ids: pd.Series, columns: list[str], way: str) -> None:
    """Leave each node its last row, or its commonest. A tie leaves it unknown."""
    rows = table.cells[columns].assign(**{"": ids.array})[(table.cells[columns] != "").any(axis=1)]
    votes = rows.groupby(["", *columns])[""].transform("size")[~rows.duplicated()]
    best = rows[""][votes.index[votes == votes.groupby(rows[""]).transform("max")]]
    kept = {
        "all": rows[""],
        "last": rows[""].drop_duplicates(keep="last"),
        "commonest": best.drop_duplicates(keep=False),
    }
    table.cells.loc[~table.cells.index.isin(kept[way].index), columns] = ""
    table.set_cells(table.cells)


def _guess_layout(table: SourceTable, columns: list[str]) -> str:
    columns = [column for column in columns if not (table.has_header and column in table.overflow)]
    if len(columns) == 1 and (not table.has_header or headers.named(columns, headers.LABELS)):
        # A lone column of 0 and 1 holds two classes.
        values = table[columns[0]].str.lower()
        return "columns" if values.isin(["true", "false", ""]).all() and (values != "").any() else "names"
    if len(columns) == 1 and _share_of_flags(table, columns[0]) < 1 and table.share_of_numbers(columns[0]) == 1:
        return "names"
    is_letters = len(columns) == 1 and table[columns[0]].str.fullmatch("[A-Za-z]?").all()
    if is_letters and -1 in (flags := table.flags(columns[0])) and not (0 in flags and 1 in flags):
        return "names"  # f beside m is no "false"
    if not table.has_header:
        return "columns" if all(np.isin(_label_flags(table, c), (0, 1, -2)).all() for c in columns) else "names"
    shares = [_share_of_flags(table, column) for column in columns]
    numbered = len(headers.named(columns, headers.LABELS)) == len(columns)  # label 1, label 2, ...
    if numbered and shares and 0.8 <= min(shares) < 1 and table.reading.given("label_layout") is None:
        column = columns[int(np.argmin(shares))]
        row = table.cells.index[(_label_flags(table, column) == -1).argmax()]
        choices = {"Label names": {"label_layout": "names"}, "0/1 columns": {"label_layout": "columns"}}
        cause = f"a cell of {column!r} is neither 0 nor 1, so all cells are read as label names."
        table.reading.ask(cause, choices, f"{table.unit} {row}")
    return "columns" if all(share == 1 if numbered else share >= 0.5 for share in shares) else "names"


def _from_flags(table: SourceTable, ids: pd.Series, columns: list[str]) -> LabelPart:
    reading = table.reading
    if table.has_header and reading.prefix and not reading.settings.get(reading.option_name("short_rows")):
        table.check_widths()
    rows, nodes = factorize(ids)
    limits.check_size(len(nodes), labels=len(columns), subject=reading.name)
    values, filled = np.zeros((len(nodes), len(columns)), bool), np.zeros(len(rows), int)
    # Beside 0 and 1, −1 stands for not given. Beside 1 alone, it stands for no.
    negatives = np.zeros_like(values)
    is_signed = reading.given("missing_label") in (None, "?") and not any(
        (table.flags(column) == 0).any() for column in columns
    )
    for label, column in enumerate(columns):
        cells = _label_flags(table, column)
        cells = np.where(cells == -2, 0 if is_signed else np.nan, cells)
        table.refuse_rows(cells < 0, column, "{cell} in the label column {column} is neither 0 nor 1.")
        values[rows[cells == 1], label] = True
        negatives[rows[cells == 0], label] = True
        filled += cells >= 0
    known = np.bincount(rows, filled, len(nodes)) > 0
    if is_signed and (known & ~values.any(axis=1)).any() and any((table.flags(c) < 0).any() for c in columns):
        choices = {"No": {"missing_label": "?"}, "Not known": {"missing_label": "-1"}}
        reading.ask("−1 is read as no, so a row of −1 is known to have no label.", choices)
    reading.count(len(rows) - len(nodes), "row", "merged with an earlier one for the same node")
    names = columns if table.has_header else [str(number) for number in range(1, len(columns) + 1)]
    labels = LabelPart(reading, nodes, names, values, known)
    # Beside ticks or crosses alone, an empty cell is how a sheet says no.
    if negatives.any() or all(table[column].str.fullmatch(r"[\d.,]*").all() for column in columns):
        labels.with_negatives(negatives)
    else:
        reading.count((known[:, None] & ~values).sum(), "empty cell", "in filled rows taken as 0")
    has_none = ~values.any(axis=1) if labels.negatives is None else negatives.all(axis=1)
    reading.count((known & has_none).sum(), "all-zero row", "taken as known to have no label")
    return labels


def _from_names(table: SourceTable, ids: pd.Series, columns: list[str]) -> LabelPart:
    reading = table.reading
    rows, nodes = factorize(ids)
    filled = [mask(table[column] != "") for column in columns]
    cell_rows = np.concatenate([rows[:0], *(rows[keep] for keep in filled)])
    cells = [table[column][keep] for column, keep in zip(columns, filled, strict=True)]
    # Each distinct cell is split once, however many rows have it.
    codes, distinct = factorize(pd.concat([ids[:0], *cells]))
    items = split_cells(reading, distinct, one_cell_each=len(rows) == len(nodes) and len(columns) == 1)
    # A hand-over file has only real labels, whatever they are called.
    is_sure = table.known_rows is not None
    placeholder = None if is_sure else reading.given("missing_label") or _guess_placeholder(items)
    items = _merge_spellings(reading, items[mask(~items.isin(["", placeholder or ""]))])
    missing = reading.choose("missing_label", None if is_sure else placeholder or guess_unlabeled(reading, set(items)))
    items = items[mask(~items.isin([missing, *whole_numbers(as_text([missing]))]))]
    item_labels, names = factorize(items)
    limits.check_size(len(nodes), labels=len(names), subject=reading.name)
    node_cells = sparse.coo_array((np.ones(len(codes)), (cell_rows, codes)), (len(nodes), len(distinct)))
    cell_labels = sparse.coo_array((np.ones(len(items)), (items.index, item_labels)), (len(distinct), len(names)))
    mentions = node_cells.tocsr() @ cell_labels.tocsr()
    if not is_sure and len(suspects := names[mask(names.str.fullmatch(_LIKE_A_PLACEHOLDER))]):
        word = suspects.iloc[0]
        choices = {"It is a label": {"missing_label": missing or "?"}, "It means not known": {"missing_label": word}}
        reading.ask(f"{word!r} is read as a label.", choices)
    lists = unsplit_lists(names)
    reading.count(len(lists), "label", f"kept whole, though like a list of others: {listing(lists)}")
    return _assigned(reading, nodes, names, mentions)


def _assigned(reading: Reading, nodes: pd.Series, names: pd.Series, mentions: Sparse) -> LabelPart:
    reading.count(mentions.sum() - mentions.nnz, "repeated label", "of a node counted once")
    order = natural_order(names)
    values = mentions[:, order].astype(bool).toarray()
    return LabelPart(reading, nodes, names.take(order).tolist(), values, values.any(axis=1))


def guess_unlabeled(reading: Reading, classes: set[str]) -> str | None:
    """Among classes that count from 0, one negative number marks the unlabeled. −1 beside 0 and 1 may be a class."""
    others = set(filter(str.isdecimal, classes))
    marker, *more = classes - others - {""} or {""}
    if more or not re.fullmatch(r"-\d+", marker) or len(others) < 2:
        return None
    choices = {"It means not known": {"missing_label": marker}, "It is a label": {"missing_label": "?"}}
    if others == {"0", "1"} and marker == "-1":
        reading.ask("−1 is read as a label.", dict(reversed(choices.items())))
        return None
    reading.ask(f"−{marker[1:]} is read as not known.", choices)
    return marker


def _merge_spellings(reading: Reading, items: pd.Series) -> pd.Series:
    spellings = items.drop_duplicates().sort_values()
    keys = spelling_key(spellings)
    if keys.is_unique:
        return items
    alike = spellings[mask(keys == keys[mask(keys.duplicated())].iloc[0])]
    choices = {"Keep them apart": {"label_case": "keep"}, "Merge them": {"label_case": "merge"}}
    reading.ask(f"{listing(alike)} are spelled almost alike, and are read as different labels.", choices)
    if reading.choose("label_case", "keep") == "keep":
        return items
    return whole_numbers(as_text(spelling_key(items).map(dict(zip(keys, spellings, strict=True)))))


def _guess_placeholder(items: pd.Series) -> str | None:
    """R writes NA for no value, but among codes such as EU it may be North America."""
    has_codes = items[mask(items.str.fullmatch("[A-Z]{2,5}"))].nunique() > 1
    return next((word for word in _PLACEHOLDERS + ("NA",) * (not has_codes) if (items == word).any()), None)
