"""The table that gives labels a name to show, and their parents."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from mlviz.core import limits
from mlviz.core.columns import MISSING
from mlviz.core.dataset import Dataset
from mlviz.core.hierarchy import parent_pairs
from mlviz.core.wording import counted
from mlviz.io.files import file_name, is_file, open_file
from mlviz.io.formats import read_table
from mlviz.io.options import ReadOptions
from mlviz.io.reading import Reading, listing
from mlviz.io.tables.cells import as_text, share_among
from mlviz.io.tables.table import SourceTable


def with_label_names(data: Dataset, source: Any) -> Dataset:
    """A label may have several rows. Ancestors that the data lacks become labels; other rows are left out."""
    reading = Reading(file_name(source) if is_file(source) else "label_names", ReadOptions())
    labels = as_text(data.label_names)
    table = read_table(reading, open_file(reading, source) if is_file(source) else source, labels)
    id_column = max(
        table.columns, key=lambda column: (not _is_about_parents(column), share_among(labels, table[column]))
    )
    if not share_among(labels, ids := table[id_column]):
        raise reading.refusal(f"no row is about one of the data's labels, which are like {listing(labels)}.")
    title_column, parent_columns = _roles(table, id_column)
    titles = {label: title for label, title in zip(ids, table[title_column or id_column], strict=True) if title}
    is_label = {*ids, *labels}
    by_title = {title: label for label, title in titles.items()} | {label: label for label in is_label}
    parents: dict[str, dict[str, None]] = {}
    for column in parent_columns:
        pieces = table[column].str.strip("[]").str.split(r"[|;,]", regex=True)
        for label, cell, parts in zip(ids, table[column], pieces, strict=True):
            for part in [cell] if cell in by_title else (each.strip(" '\"") for each in parts):
                if part in by_title or part.lower() not in MISSING:
                    parents.setdefault(label, {})[by_title.get(part, part)] = None
    parent_pairs([], {label: list(each) for label, each in parents.items()})  # refuses any cycle

    names, seen = list(data.label_names), set(data.label_names)
    for name in names:  # grows by each label's parents
        names += [parent for parent in parents.get(name, ()) if parent not in seen]
        seen.update(parents.get(name, ()))
    limits.check_size(data.n_nodes, labels=len(names), subject=f"With the ancestors in {reading.name}, the dataset")
    reading.count(len(names) - data.n_labels, "ancestor", "added to the labels")
    if missing := sorted(set(data.label_names) - set(ids)):
        reading.note(f"no row for {counted(len(missing), 'label')}: {listing(missing)}.")
    uses, padding = Counter(titles.get(name, name) for name in names), ((0, 0), (0, len(names) - data.n_labels))
    shown = {name: titles[name] for name in names if titles.get(name, name) != name}
    return replace(
        data,
        answers=data.answers.with_more(names[data.n_labels :]),
        link_labels=None if data.link_labels is None else np.pad(data.link_labels, padding),
        label_titles={
            name: title if uses[title] == 1 and title not in seen else f"{title} ({name})"
            for name, title in shown.items()
        },
        label_parents={name: tuple(parents[name]) for name in names if name in parents},
        notes=[*data.notes, *reading.notes],
    )


def _is_about_parents(column: str) -> bool:
    return any(word in column.lower() for word in ("parent", "is_a", "is a", "part_of", "broader"))


def _roles(table: SourceTable, id_column: str) -> tuple[str | None, list[str]]:
    """The column of names, and those of parents: by their headings, or else by whether their cells are labels."""
    others = [column for column in table.columns if column != id_column]
    parents = list(filter(_is_about_parents, others)) or [
        column
        for column in others
        if share_among(as_text(table[column].str.findall(r"[^|;,]+").explode().dropna()), table[id_column]) > 0.5
        and not table[column].equals(table[id_column])
    ]
    rest = sorted(
        (each for each in others if each not in parents), key=lambda each: each.lower() not in ("name", "title")
    )
    if not (parents or rest):
        raise table.reading.refusal("a column of names or of parents is needed beside the labels.")
    return next(iter(rest), None), parents
