"""Reading newer files for a project: by its schema and its answers, and keeping the parts that they do not give."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Question
from mlviz.features.schemas import file_schemas
from mlviz.features.text import with_text_features
from mlviz.io.label_names import with_label_names
from mlviz.io.options import NONE, OPTIONS, ReadOptions
from mlviz.io.parts import LabelPart, NodeColumns, Parts
from mlviz.io.reader import Reader, features_of
from mlviz.io.tables.cells import as_text, positions

ROLES = "source", "labels", "attributes"
_ABOUT_IDS = {"match_ids", "drop_unlinked"}


def read_newer(
    old: Dataset, recorded: Mapping[str, Any], files: Mapping[str, Any], options: Mapping[str, Any]
) -> Dataset:
    """`files` has some of `ROLES`. `options` overrule those that are `recorded` for the old files, and the schema."""
    recorded = _still_holding(old, recorded, files, options)
    absent = {role for role in ROLES if role not in files and role in (*recorded, "source")}
    inherited = inherited_options(recorded, files, absent)
    reader = Reader(ReadOptions(**inherited | dict(options)))
    guesses_again = options.keys() >= OPTIONS.keys()
    if not guesses_again:
        reader.schemas = schemas_to_replay(old, files, options)
    if absent or (old.is_network and "attributes" not in files):  # a column may have been another file's
        reader.optional = set(inherited) - set(options)
    data = _read(reader, old, files, absent)
    if inherited.get("label_columns") in ((NONE,), [NONE]) and (added := _row_columns(data) - _row_columns(old)):
        # That there are no labels was said of the old columns. A new one may hold some.
        unsaid = {name: value for name, value in recorded.items() if name != "label_columns"}
        with suppress(DataError):
            guessed = read_newer(old, unsaid, files, options)
            if guessed.n_labels and added - _row_columns(guessed):
                return guessed
    if old.is_network and not data.is_network:
        raise DataError(f"{data.name} is a table, and the project has a network. Give it as node attributes instead.")
    has_fewer_files = len(data.reading.get("more_links", ())) < len(recorded.get("more_links", ()))
    if has_fewer_files and _n_types(data) < _n_types(old) and not guesses_again:
        raise DataError(
            "The project's links came from several files, one for each type. Give the newer one of each, "
            "or add this one to the project instead."
        )
    renewed = [*files, *options, "label_headings", *(["more_links"] if "source" in files else [])]
    reading = recorded | {name: data.reading.get(name) for name in renewed}
    reading = {name: value for name, value in reading.items() if value is not None}
    return replace(_with_label_table(data, old), reading=reading)


def completed(new: Dataset, old: Dataset) -> Dataset:
    """`new`, with the old labels if it has none, and likewise the old attributes."""
    if (new.n_labels or not old.n_labels) and (_has_attributes(new) or not _has_attributes(old)):
        return _with_label_table(new, old)
    if old.node_kinds is None and not (new.n_labels or new.evidence_kinds):  # guessed without the labels to go by
        new = replace(new, node_kinds=None)
    data = _read(Reader(ReadOptions(keep_columns=("*",))), old, {"source": new}, ())
    return replace(data, notes=new.notes, questions=new.questions, reading=old.reading | new.reading)


def _still_holding(
    old: Dataset, recorded: Mapping[str, Any], files: Mapping[str, Any], options: Mapping[str, Any]
) -> dict[str, Any]:
    """What was recorded of the old files, less what no longer holds if the labels or attributes have moved."""
    holding = dict(recorded)
    if "labels" not in files and str(holding.get("labels")).lower().endswith(".xml"):  # it named an ARFF file's labels
        del holding["labels"]
        holding["label_columns"] = tuple(old.label_names)
    moved = set(files) - {*holding, "source"}  # out of the source, into a file of their own
    if "source" in files and "labels" not in files and options.get("label_columns"):  # into the source
        moved.add("labels")
    return {name: value for name, value in holding.items() if file_of(name) not in moved}


def inherited_options(recorded: Mapping[str, Any], files: Mapping[str, Any], absent: set[str]) -> dict[str, Any]:
    """The recorded options that are about the files which are read now."""
    unread = set(ROLES[1:]) - set(files) if "source" in absent else absent
    inherited = {name: value for name, value in recorded.items() if name in OPTIONS and file_of(name) not in unread}
    if "attributes" in absent:  # a column's number counted in that file
        for name, value in inherited.items():
            if isinstance(value, tuple | list) and file_of(name) == "source":
                inherited[name] = [each for each in value if not str(each).isdecimal()]
    return inherited


def schemas_to_replay(old: Dataset, files: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """An option that is None is to be guessed again, so the schema does not settle it."""
    schemas = {}
    for role, schema in file_schemas(old).items():
        guessed = {name.removeprefix("attribute_") for name, value in options.items() if value is None}
        guessed |= {name.removeprefix("label_") for name in guessed}
        columns = [each for each in schema.columns if f"{each.type}_columns" not in guessed]
        kept = {name: value for name, value in schema.options.items() if name not in guessed}
        if role in files:
            schemas[role] = replace(schema, columns=tuple(columns), options=kept)
    return schemas


def file_of(option: str) -> str:
    """The file that an option is about. Those that all files share count as the source's."""
    if "label" in option:
        return "labels"
    return "attributes" if option.startswith("attribute") else "source"


def _read(reader: Reader, old: Dataset, files: Mapping[str, Any], absent: Collection[str]) -> Dataset:
    """The labels and the attributes come from `old` if their own file is `absent`, or if no file has any."""
    reader.label_headings = old.reading.get("label_headings", ())
    reader.source_has_labels = "labels" not in absent
    old_ids = as_text(old.node_ids)
    with reader.refusing():
        parts = reader.read_parts(files.get("source", old), files.get("labels"), files.get("attributes"))
        if (positions(old_ids, parts.keys) < 0).all():
            return reader.join(parts)
        keeps_labels = old.n_labels and "labels" not in reader.readings and not (parts.labels and parts.labels.names)
        if keeps_labels:
            _add_labels(reader, parts, old)
        elif old.n_labels == 1 and (own := parts.labels) and own.names == [PurePosixPath(own.reading.name).stem]:
            own.names = old.label_names  # a bare list is named after its file, whose name may have a date
        if parts.links and "attributes" not in reader.readings and not _brings_attributes(parts, absent):
            _add_attributes(reader, parts, old)
        data = reader.join(parts, adds_nodes=True)
    places = positions(as_text(data.node_ids), old_ids)
    kept_schemas = {role: schema for role, schema in file_schemas(old).items() if role not in files}
    fields: dict[str, Any] = {"schema": replace(data.schema, files=kept_schemas | data.schema.files)}
    if keeps_labels:
        settled = [each for each in reader.readings["labels"].questions if not _is_about_ids(each)]
        fields["questions"] = [each for each in data.questions if each not in settled]
        fields["answers"] = old.answers.of_nodes(places)
        fields |= {"label_titles": old.label_titles, "label_parents": old.label_parents}
    return _with_old_names(replace(data, **fields), old, places)


def _brings_attributes(parts: Parts, absent: Collection[str]) -> bool:
    if parts.base:
        return _has_attributes(parts.base)
    return bool(parts.features or parts.rows) and "attributes" not in absent


def _add_labels(reader: Reader, parts: Parts, old: Dataset) -> None:
    reading = reader.start("labels", "The project's labels")
    reading.options = replace(reading.options, incomplete=old.incomplete)
    nodes = np.flatnonzero(old.answers.origin)
    parts.labels = LabelPart(reading, _ids(old, nodes), old.label_names, old.labels[nodes], old.known[nodes])
    parts.labels.negatives = None if old.answers.is_complete else old.lacks[nodes]


def _add_attributes(reader: Reader, parts: Parts, old: Dataset) -> None:
    if old.rows is not None:
        nodes = np.flatnonzero(old.rows.notna().any(axis=1))
    elif old.features is not None:
        nodes = np.flatnonzero(np.diff(old.features[:, : old.n_column_features].indptr))
    else:
        return
    if not len(nodes):
        return
    reading = reader.start("attributes", "The project's attributes")
    if features := features_of(reading, old):
        parts.features = replace(features, ids=_ids(old, nodes), values=features.values[nodes])
    if old.rows is not None:
        parts.rows.append(NodeColumns(reading, _ids(old, nodes), old.rows.iloc[nodes].reset_index(drop=True)))
        reading.assign("name", *(name for schema in file_schemas(old).values() for name in schema.having("name")))
        reading.assign("text", *old.text_columns)


def _ids(data: Dataset, nodes: np.ndarray) -> pd.Series:
    return as_text(data.node_ids).take(nodes).reset_index(drop=True)


def _n_types(data: Dataset) -> int:
    return len(data.links.type_names) if data.links else 1


def _row_columns(data: Dataset) -> set[str]:
    return set() if data.rows is None else set(data.rows.columns)


def _has_attributes(data: Dataset) -> bool:
    return data.rows is not None or data.n_column_features > 0


def _is_about_ids(question: Question) -> bool:
    return any(_ABOUT_IDS & keywords.keys() for keywords in question.choices.values())


def _with_old_names(data: Dataset, old: Dataset, places: np.ndarray) -> Dataset:
    """Names and positions that no file gives. A new node goes to the middle of the map."""
    if old.coordinates is not None and data.coordinates is None:
        data = replace(data, coordinates=np.vstack([old.coordinates, old.coordinates.mean(axis=0)])[places])
    if not old.node_names or data.node_names:
        return data
    names = [old.node_names[place] if place >= 0 else node for node, place in zip(data.node_ids, places, strict=True)]
    data = replace(data, node_names=names)
    return with_text_features(data) if old.n_text_features else data  # names are part of the text


def _with_label_table(data: Dataset, old: Dataset) -> Dataset:
    """Newer labels keep the names and parents that the old ones were given."""
    rows = [
        (label, old.label_titles.get(label, ""), parent)
        for label in old.label_titles | old.label_parents
        for parent in old.label_parents.get(label) or ("",)
    ]
    has_own = (data.label_titles or data.label_parents) and data.label_parents is not old.label_parents
    is_due = not has_own and set(data.label_names).intersection(row[0] for row in rows)
    return with_label_names(data, pd.DataFrame(rows, columns=["label", "name", "parent"])) if is_due else data
