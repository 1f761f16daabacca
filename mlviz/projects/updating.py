"""Reading newer files for a project: with the answers that it has, and keeping the parts that they do not give."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.columns import cell_texts
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.io.label_names import with_label_names
from mlviz.io.options import NONE, OPTIONS, ReadOptions
from mlviz.io.parts import Features, Labels, NodeColumns, Parts
from mlviz.io.reader import Reader
from mlviz.io.reading import Reading
from mlviz.io.tables.cells import as_text, natural_order, positions
from mlviz.io.text_features import with_text_features

ROLES = "source", "labels", "attributes"
_ABOUT_IDS = {"match_ids", "drop_unlinked"}


def read_newer(
    old: Dataset, recorded: Mapping[str, Any], files: Mapping[str, Any], options: Mapping[str, Any]
) -> Dataset:
    """`files` has some of `ROLES`. `options` overrule those that are `recorded` for the old files."""
    if "labels" not in files and str(recorded.get("labels")).lower().endswith(".xml"):  # it named an ARFF file's labels
        recorded = {name: value for name, value in recorded.items() if name != "labels"}
        recorded["label_columns"] = tuple(old.label_names)
    if "source" in files and "labels" not in files and options.get("label_columns"):  # they are in the source now
        recorded = {name: value for name, value in recorded.items() if _file_of(name) != "labels"}
    absent = {role for role in ROLES if role not in files and role in (*recorded, "source")}
    # What was said of labels inside the source does not hold for a label file, and likewise for attributes.
    recorded = {
        name: value for name, value in recorded.items() if _file_of(name) not in {*files} - {*recorded, "source"}
    }
    unread = set(ROLES[1:]) - set(files) if "source" in absent else absent
    inherited = {name: value for name, value in recorded.items() if name in OPTIONS and _file_of(name) not in unread}
    if "attributes" in absent:  # a column's number counted in that file
        inherited |= {
            name: [each for each in value if not str(each).isdecimal()]
            for name, value in inherited.items()
            if isinstance(value, tuple | list) and _file_of(name) == "source"
        }
    if unknown := set(options) - set(OPTIONS):
        raise DataError(f"There is no reading option called {min(unknown)!r}.")
    reader = _Updater(ReadOptions(**inherited | dict(options)), old, absent)
    if absent or (old.is_network and "attributes" not in files):  # a column may have been another file's
        reader.optional = set(inherited) - set(options)
    data = reader.read(files.get("source", old), files.get("labels"), files.get("attributes"))
    if inherited.get("label_columns") in ((NONE,), [NONE]) and (added := _row_columns(data) - _row_columns(old)):
        # That there are no labels was said of the old columns. A new one may hold some.
        unsaid = {name: value for name, value in recorded.items() if name != "label_columns"}
        with suppress(DataError):
            if (guessed := read_newer(old, unsaid, files, options)).n_labels and added - _row_columns(guessed):
                return guessed
    if old.is_network and not data.is_network:
        raise DataError(f"{data.name} is a table, and the project has a network. Give it as node attributes instead.")
    has_fewer_files = len(data.reading.get("more_links", ())) < len(recorded.get("more_links", ()))
    if has_fewer_files and _n_types(data) < _n_types(old) and options.keys() < OPTIONS.keys():  # unless guessed again
        raise DataError("The project's links came from several files, one for each type. Give the newer one of each.")
    data = _with_label_table(data, old)
    given = {name: data.reading.get(name) for name in (*files, *options, "label_headings")}
    given |= {"more_links": data.reading.get("more_links")} if "source" in files else {}
    return replace(data, reading={name: value for name, value in (recorded | given).items() if value is not None})


def completed(new: Dataset, old: Dataset) -> Dataset:
    """`new`, with the old labels if it has none, and likewise the old attributes."""
    if (new.n_labels or not old.n_labels) and (_has_attributes(new) or not _has_attributes(old)):
        return _with_label_table(new, old)
    if old.node_kinds is None and not (new.n_labels or new.evidence_kinds):  # guessed without the labels to go by
        new = replace(new, node_kinds=None)
    data = _Updater(ReadOptions(keep_columns=("*",)), old, ()).read(new, None, None)
    return replace(data, notes=new.notes, questions=new.questions, reading=old.reading | new.reading)


def _file_of(option: str) -> str:
    """The file that an option is about. Those that all files share count as the source's."""
    return "labels" if "label" in option else "attributes" if option.startswith("attribute") else "source"


class _Updater(Reader):
    """Takes the labels and the attributes from `old` if their own file is `absent`, or if no file has any."""

    def __init__(self, options: ReadOptions, old: Dataset, absent: Collection[str]) -> None:
        super().__init__(options)
        self.old, self.absent, self.old_ids = old, absent, as_text(old.node_ids)
        self._left_out = self.old_ids[:0]

    def read(self, source: Any, labels: Any, attributes: Any) -> Dataset:
        """A dataset takes no new nodes from other files, so it gets them first."""
        data = self.run(source, labels, attributes)
        ids, may_add = self._left_out, not (self.options.drop_unlinked or any(map(_is_about_ids, data.questions)))
        if not (isinstance(source, Dataset) and source.is_network and len(ids) and may_add):
            return data
        self.readings.clear()
        return self.run(_with_nodes(source, ids.take(natural_order(ids)).tolist()), labels, attributes)

    def open(self, role: str, item: Any) -> tuple[Reading, Any]:
        reading, item = super().open(role, item)
        reading.with_labels = role != "source" or "labels" not in self.absent
        reading.label_headings = self.old.reading.get("label_headings", ())
        return reading, item

    def joined(self, name: str, parts: Parts, base: Dataset | None) -> Dataset:
        old, is_related = self.old, (positions(self.old_ids, parts.keys) >= 0).any()
        keeps_labels = is_related and old.n_labels and "labels" not in self.readings
        keeps_labels = keeps_labels and not (parts.labels and parts.labels.names)
        if keeps_labels:
            self._add_old_labels(parts)
        elif old.n_labels == 1 and (own := parts.labels) and own.names == [PurePosixPath(own.reading.name).stem]:
            own.names = old.label_names  # a bare list is named after its file, whose name may have a date
        has_own = _has_attributes(base) if base else (parts.features or parts.rows) and "attributes" not in self.absent
        if is_related and parts.links and not has_own and "attributes" not in self.readings:
            self._add_old_attributes(parts)
        if base and parts.features and parts.features.reading is self.readings["source"]:
            parts.features.columns = _columns_of(parts.features.names)
        data = super().joined(name, parts, base)
        ids = pd.concat([self.old_ids[:0], *(part.ids for part in (parts.labels, parts.features, *parts.rows) if part)])
        self._left_out = ids[positions(ids, as_text(data.node_ids)) < 0].drop_duplicates()

        places = positions(as_text(data.node_ids), self.old_ids)
        fields: dict[str, Any] = {}
        if keeps_labels:
            fields["answers"] = old.answers.of_nodes(places)
            settled = [each for each in self.readings["labels"].questions if not _is_about_ids(each)]
            fields |= {"questions": [each for each in data.questions if each not in settled]}
            fields |= {"label_titles": old.label_titles, "label_parents": old.label_parents}
        return _with_old_names(replace(data, **fields), old, places) if is_related else data

    def _start(self, role: str, prefix: str, **options: Any) -> Reading:
        self.readings[role] = Reading(f"The project's {role}", replace(self.options, **options), prefix)
        return self.readings[role]

    def _add_old_labels(self, parts: Parts) -> None:
        old, reading = self.old, self._start("labels", "label_", incomplete=self.old.incomplete)
        nodes = np.flatnonzero(old.answers.origin)
        parts.labels = Labels(reading, self._ids(nodes), old.label_names, old.labels[nodes], old.known[nodes])
        parts.labels.negatives = None if old.answers.is_complete else old.lacks[nodes]

    def _add_old_attributes(self, parts: Parts) -> None:
        old, n_columns = self.old, self.old.n_column_features
        values = sparse.csr_array((old.n_nodes, 0)) if old.features is None else old.features[:, :n_columns]
        nodes = np.flatnonzero(np.diff(values.indptr) if old.rows is None else old.rows.notna().any(axis=1))
        if not len(nodes):
            return
        reading, names = self._start("attributes", "attribute_"), list(map(old.feature_name, range(n_columns)))
        if names:
            parts.features = Features(reading, self._ids(nodes), names, values[nodes], _columns_of(names))
        if old.rows is not None:
            parts.rows.append(NodeColumns(reading, self._ids(nodes), old.rows.iloc[nodes].reset_index(drop=True)))
            captions = (name for name, cells in old.rows.items() if old.node_names and _are_names(cells, old))
            reading.assign("name", next(captions, None))
            reading.assign("text", *old.text_columns)

    def _ids(self, nodes: np.ndarray) -> pd.Series:
        return self.old_ids.take(nodes).reset_index(drop=True)


def _n_types(data: Dataset) -> int:
    return len(data.links.type_names) if data.links else 1


def _row_columns(data: Dataset) -> set[str]:
    return set() if data.rows is None else set(data.rows.columns)


def _has_attributes(data: Dataset) -> bool:
    return data.rows is not None or data.n_column_features > 0


def _columns_of(feature_names: list[str]) -> list[str]:
    return [name.partition("=")[0] for name in feature_names]


def _are_names(cells: pd.Series, data: Dataset) -> bool:
    return [text or node for text, node in zip(cell_texts(cells), data.node_ids, strict=True)] == data.node_names


def _is_about_ids(question: Any) -> bool:
    return any(_ABOUT_IDS & keywords.keys() for keywords in question.choices.values())


def _with_old_names(data: Dataset, old: Dataset, places: np.ndarray) -> Dataset:
    """Names and positions that no file gives. A new node goes to the middle of the map."""
    if old.coordinates is not None and data.coordinates is None:
        data = replace(data, coordinates=np.vstack([old.coordinates, old.coordinates.mean(axis=0)])[places])
    if not old.node_names or data.node_names:
        return data
    names = [old.node_names[place] if place >= 0 else node for node, place in zip(data.node_ids, places, strict=True)]
    if not old.n_text_features:
        return replace(data, node_names=names)
    # Names are part of the text.
    n_columns = data.n_column_features
    features = data.features[:, :n_columns] if data.features is not None and n_columns else None
    blank = {"features": features, "feature_names": data.feature_names[:n_columns], "n_text_features": 0}
    return with_text_features(replace(data, node_names=names, **blank))  # type: ignore[arg-type]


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


def _with_nodes(data: Dataset, ids: list[str]) -> Dataset:
    """The network with more nodes at its end, which have no links, labels or attributes."""
    size, fields = data.n_nodes + len(ids), dict[str, Any]()
    fields["answers"] = data.answers.of_nodes(np.append(np.arange(data.n_nodes), [-1] * len(ids)))
    if data.coordinates is not None:
        fields["coordinates"] = np.pad(data.coordinates, [(0, len(ids)), (0, 0)], "mean")
    for name, width in (("adjacency", size), ("features", data.n_features)):
        if (matrix := getattr(data, name)) is not None:
            starts = np.pad(matrix.indptr, (0, len(ids)), "edge")
            fields[name] = sparse.csr_array((matrix.data, matrix.indices, starts), (size, width))
    if data.rows is not None:  # a float would round a long whole number
        fields["rows"] = data.rows.astype(dict.fromkeys(data.rows.select_dtypes(int), "Int64")).reindex(range(size))
    if data.node_kinds is not None:  # as a node that has labels or a row is
        fields["node_kinds"] = data.node_kinds.take(np.r_[: data.n_nodes, [data.is_predicted.argmax()] * len(ids)])
    return replace(
        data,
        node_ids=[*data.node_ids, *ids],
        node_names=data.node_names and [*data.node_names, *ids],
        links=None if data.links is None else replace(data.links, n_nodes=size),
        **fields,
    )
