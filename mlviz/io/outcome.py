"""One check of what reading gave, whichever format it came from: questions where it is implausible, and notes."""

import re
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core.dataset import Dataset
from mlviz.core.wording import counted
from mlviz.io.options import NONE
from mlviz.io.parts import LabelPart, ListedLinks, Parts
from mlviz.io.reading import Reading, listing
from mlviz.io.tables import headers
from mlviz.io.tables.cells import distinct_values, mask, share_among
from mlviz.io.tables.table import SourceTable, check_errors
from mlviz.io.tables.text_table import TextTable

FEWEST = 10
"""Fewer rows than this show no pattern."""
FEWEST_LINKS = 100
_PARTS = "(file|sheet|variable)$"


def check(data: Dataset, parts: Parts, readings: list[Reading]) -> None:
    """Add the questions and notes to the readings."""
    for reading in readings:
        check_input(reading, readings)
        if reading.table and reading.possible_roles:
            _note_columns(data, reading, reading.table, readings)
    if parts.links and parts.links.columns:
        ends_of_two_kinds(parts.links)
    if labels := parts.labels:
        _number_of_labels(data, labels)
        if parts.links and labels.reading is not parts.links.reading:
            _ids_joined_by_chance(data, parts.links, labels)
        if labels.table and labels.columns:
            _repeated_rows(labels, labels.table)
            _rival_columns(labels, labels.table)


def check_input(reading: Reading, readings: list[Reading]) -> None:
    """The checks that need no dataset."""
    _unused_inputs(reading, readings)
    if reading.table and reading.possible_roles:
        check_errors(reading, reading.table, [column for column, role in reading.roles.items() if role != "ignored"])
        _numbers_or_codes(reading, reading.table)


def _unused_inputs(reading: Reading, readings: list[Reading]) -> None:
    """Files of an archive, sheets of a workbook, and variables."""
    used = {setting.value for each in readings for name, setting in each.settings.items() if re.search(_PARTS, name)}
    if unused := {name: ways for name, ways in reading.unused.items() if name not in used}:
        choices = {answer: keywords for ways in list(unused.values())[:4] for answer, keywords in ways.items()}
        cause = f"{listing(unused)} {'is' if len(unused) == 1 else 'are'} not used."
        reading.doubt("unused", cause, "That is right", choices)


def _note_columns(data: Dataset, reading: Reading, table: TextTable, readings: list[Reading]) -> None:
    """One file may give both the labels and the attributes."""
    same = [each for each in readings if each.table and each.sample.columns.equals(reading.sample.columns)]
    used = {column for each in same for column, role in each.roles.items() if role != "ignored"}
    used |= {each.settings["kind_column"].value for each in readings if "kind_column" in each.settings}
    unused = [column for column in table.cells if column not in used and not headers.SPLITS.fullmatch(column)]
    reading.count(len(unused), "column", f"not used: {listing(unused, 6)}")
    n_errors = sum(len(table.errors.get(column, ())) for column in unused)
    reading.count(n_errors, "error cell", "in those columns left empty")
    stems = {name.partition("=")[0] for name in data.feature_names[: data.n_column_features] if "=" in name}
    for column in (column for column in table.columns if column in stems and reading.roles.get(column) == "feature"):
        reading.note(f"the column {column!r} became one 0/1 feature for each of its values.")


def _numbers_or_codes(reading: Reading, table: TextTable) -> None:
    """No program writes one number in two ways, so 10.1 beside 10.10 may be two codes."""
    for column, values in table.parsed.items():
        if values.dtype.kind == "f" and column not in table.declared and reading.roles.get(column) == "feature":
            if not _spells_a_number_twice(table.stored(column), values):
                continue
            cells = table.head(column, 2000)
            distinct = values.head(2000)[~mask(cells.duplicated())]
            twice = distinct[distinct.duplicated(keep=False) & distinct.notna() & ~distinct.isin([0, 1])].sort_values()
            if len(twice) and len(distinct) <= len(cells) / 2:
                choices = {"Numbers": {"number_columns": (column,)}, "Codes": {"category_columns": (column,)}}
                reading.ask(f"{listing(cells[twice.index[:2]])} in {column!r} are read as one number.", choices)


def _spells_a_number_twice(cells: pd.Series, values: pd.Series) -> bool:
    numbers = values.to_numpy()[:2000]
    return len(distinct_values(cells.head(2000))) > len(np.unique(numbers[~np.isnan(numbers)]))


def ends_of_two_kinds(links: ListedLinks) -> None:
    """Users and items are often each numbered from 0."""
    words = [headers.word(column) for column in links.columns]
    are_things = all(headers.is_node_name(column) or headers.word(column) in headers.KINDS for column in links.columns)
    if (
        are_things
        and not re.search(headers.RELATIONS, " ".join(words))
        and words[0][:-1] not in words[1]
        and words[1][:-1] not in words[0]
    ):
        shared = links.ids.take(np.intersect1d(links.entries.row, links.entries.col)[:1000])
        if len(shared) and shared.str.isdecimal().all():
            first, second = (f"{column!r} {shared.iloc[0]}" for column in links.columns)
            choices: dict[str, Any] = {"They are the same": {"kind": "links"}}
            for labeled, other in (links.columns, links.columns[::-1]):
                choices[f"They differ, and the labels are of {labeled!r}"] = {"evidence_columns": (other,)}
            choices["They are a member and a group"] = {"kind": "memberships"}
            links.reading.ask(f"{first} and {second} are read as the same node.", choices)


def _number_of_labels(data: Dataset, labels: LabelPart) -> None:
    reading, n_known = labels.reading, data.known.sum()
    others = [c for c in labels.table.columns if c not in reading.roles] if labels.table else []
    choices: dict[str, Any] = {f"{column!r} holds the labels": {"label_columns": (column,)} for column in others[:8]}
    if reading.prefix and not data.labels.any() and reading.given("label_columns") != (NONE,):
        reading.doubt("no-labels", "this file gives no node a label.", "Go on without labels", choices)
    elif n_known >= FEWEST and data.labels.sum() == n_known and data.labels.any(axis=0).sum() > 0.7 * n_known:
        cause = (
            f"{counted(n_known, 'node')} have {data.n_labels:,} different labels, such as {listing(data.label_names)}."
        )
        option = next((name for name in ("label_columns", "label_variable") if name in reading.settings), None)
        choices |= {"They are no labels": {option: (NONE,) if labels.table else NONE}} if option else {}
        reading.doubt("many-classes", f"{cause} They may be quantities or names.", "They are labels", choices)


def _ids_joined_by_chance(data: Dataset, links: ListedLinks, labels: LabelPart) -> None:
    """Any two numberings have ids in common. If they are not the same one, the links say nothing about the labels."""
    if not (labels.ids.str.isdecimal().all() and _links_say_nothing(data)):
        return
    cause = (
        f"its labels are unrelated to the links of {links.reading.name}. "
        "A likely cause is that the two files number their nodes differently, so that the ids match only by chance."
    )
    if share_among(labels.ids, links.ids) < 0.9:
        labels.reading.doubt("same-ids", cause, "The ids are the same", {})
    else:
        labels.reading.note(cause)


def _links_say_nothing(data: Dataset) -> bool:
    """Whether no pair of common labels is linked more or less often than chance has it, though that would show."""
    nodes = np.flatnonzero(data.known)
    if data.ties is None or data.node_kinds is not None or data.links is not None or len(nodes) < FEWEST:
        return False
    linked = data.ties[nodes][:, nodes].astype(bool).astype(np.float32)
    degrees = linked.sum(axis=1)
    if linked.nnz < 2 * FEWEST_LINKS:
        return False
    has = data.labels[nodes][:, data.commonest_labels[:20]].astype(np.float32)
    shares = degrees @ has / linked.nnz
    varies = (shares > 0) & (shares < 1)
    standard = (has - shares)[:, varies] / np.sqrt(shares * (1 - shares))[varies]
    correlations = standard.T @ (linked @ standard) / linked.nnz
    return bool(varies.any() and np.abs(correlations).max() < 4 / np.sqrt(linked.nnz / 2))


def _repeated_rows(labels: LabelPart, table: SourceTable) -> None:
    reading, columns = labels.reading, list(labels.columns)
    id_column = next((column for column, role in reading.roles.items() if role == "id"), None)
    if not id_column or len(labels.ids) == len(table.cells) or (reading.prefix and "label_columns" in reading.layout):
        return
    rows = table.cells[(table.cells[columns] != "").any(axis=1)]
    distinct = rows[id_column][~rows.duplicated([id_column, *columns])]
    split = distinct[distinct.duplicated()].drop_duplicates()
    is_flags = reading.settings["label_layout"].value == "columns"
    n_kept = distinct.nunique() if is_flags else len(distinct)
    # A row for each of a node's labels is usual. Such files are sorted, and are not several people's answers.
    n_agreeing = rows[id_column][rows[id_column].duplicated()].nunique() - len(split)
    is_sorted = any((rows[c] != rows[c].shift()).fillna(True).sum() == rows[c].nunique() for c in (id_column, *columns))
    is_named = headers.named(columns, {"class", "cluster"}) or headers.named(table.columns, headers.JUDGES)
    is_one_class = is_named or n_agreeing > len(split) or (not is_sorted and len(split) < distinct.nunique() / 8)
    if len(split) and n_kept > len(rows) / FEWEST and (is_flags or is_one_class):
        answers = {"Keep all labels": "all", "Take the commonest": "commonest", "Take the last row": "last"}
        cause = f"the rows of {counted(len(split), 'node')} disagree, as for {listing(split)}. All labels are kept."
        reading.ask(cause, {answer: {"repeated_rows": value} for answer, value in answers.items()})
    elif len(rows) >= FEWEST and n_kept < len(rows) / 2 and not reading.given("repeated_rows"):
        nodes = counted(distinct.nunique(), "node")
        cause = f"{counted(len(rows), 'row')} give only {nodes}, with the ids in {id_column!r}."
        choices = {"There are no ids: each row is the next node": {"id_column": NONE}}
        reading.doubt("merged-rows", cause, "That is right", choices)


def _rival_columns(labels: LabelPart, table: SourceTable) -> None:
    """0/1 columns that stand apart, or of which each row has exactly one, may be attributes."""
    reading, chosen = labels.reading, list(labels.columns)
    is_asked = any("label_columns" in answer for each in reading.questions for answer in each.choices.values())
    if reading.settings["label_layout"].value != "columns" or not table.has_header or is_asked:
        return
    groups = [list(run) for is_in, run in groupby(table.columns, set(chosen).__contains__) if is_in]
    ends, total = dict[bytes, int](), np.zeros(min(len(table.cells), 2000), int)
    for end, column in enumerate(chosen if len(total) >= FEWEST else (), 1):
        ends[total.tobytes()] = end - 1
        total = total + (table.flags(column)[:2000] == 1)
        if 1 < end - (start := ends.get((total - 1).tobytes(), end)) < np.count_nonzero(labels.values.any(axis=0)):
            groups += [chosen[:start] + chosen[end:], chosen[start:end]]
    if len(groups) > 1:
        options = [chosen, *groups[:8], *([column] for column in chosen if len(chosen) <= 8)]
        choices = {listing(each, 8): {"label_columns": tuple(each)} for each in options}
        reading.ask(f"which 0/1 columns are the labels? All are assumed: {listing(chosen, 8)}.", choices)
