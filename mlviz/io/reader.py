"""Reading a dataset: from up to three inputs to their parts, which are then joined."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.columns import TYPES
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Question, QuestionWarning
from mlviz.core.schema import FileSchema
from mlviz.features.schemas import column_feature_names, encodings_of, feature_columns
from mlviz.io.feature_matrix import checked
from mlviz.io.files import File, file_name, files_in, is_file, open_file
from mlviz.io.formats import arff, excel, format_of, read_content, read_table
from mlviz.io.formats.json import label_lists
from mlviz.io.joining import join
from mlviz.io.options import NONE, ReadOptions
from mlviz.io.outcome import ends_of_two_kinds
from mlviz.io.parts import Features, Graph, LabelPart, ListedLinks, Parts, Variables
from mlviz.io.reading import Reading, listing
from mlviz.io.roles import features, matrices, variables
from mlviz.io.roles.adjacency import read_adjacency
from mlviz.io.roles.graphs import read_graph
from mlviz.io.roles.hand_over import with_statuses, without_predictions
from mlviz.io.roles.kinds import choose_kind
from mlviz.io.roles.labels import read_label_table
from mlviz.io.roles.links import joined_files, read_links
from mlviz.io.roles.memberships import read_memberships
from mlviz.io.tables.cells import as_text
from mlviz.io.tables.replay import settled
from mlviz.io.tables.stacking import stacked
from mlviz.io.tables.table import SourceTable, distinct_names

NO_OPTIONS = ReadOptions()
_PREFIXES = {"source": "", "labels": "label_", "attributes": "attribute_"}


def read(source: Any, labels: Any = None, attributes: Any = None, options: ReadOptions = NO_OPTIONS) -> Dataset:
    """Read a network or a feature table.

    Args:
        source: A path, an open file, an `Upload`, a DataFrame, a matrix, a networkx graph, arrays by name as in
            PyTorch Geometric, or a `Dataset` to lay other labels or attributes over. Or a folder of a table's parts.
            Or a list or dict of files or frames: tables with the same columns, or links of one type each.
        labels: A file, a DataFrame, a matrix, a dict of lists, or an ARFF file's XML.
        attributes: A file, a DataFrame or a matrix of node attributes. Beside a table, a matrix of its rows' vectors.
        options: How to read them.

    Raises:
        DataError: Names the file, the line and the cause.

    Warns:
        QuestionWarning: For each of the result's `questions`.

    >>> links = pd.DataFrame({"source": ["ada", "bo"], "target": ["bo", "cy"]})
    >>> read(links, labels={"ada": ["ml", "db"], "cy": ["db"]})
    <Dataset table: 3 nodes, 2 links, 2 labels>
    """
    return warn_of_questions(Reader(options).run(source, labels, attributes))


def warn_of_questions(data: Dataset) -> Dataset:
    """The warning points at the line that called this function's caller."""
    for question in data.questions:
        warnings.warn(str(question), QuestionWarning, stacklevel=3)
    return data


def project_memberships(
    pairs: pd.DataFrame | Iterable[tuple[Any, Any]],
    labels: Any = None,
    *,
    min_shared: int = 1,
    drop_unlinked: bool = False,
) -> Dataset:
    """Link the members of (member, group) pairs that share `min_shared` groups or more.

    A link's weight is the number of groups shared. `labels` is as in `read`.
    """
    frame = pairs if isinstance(pairs, pd.DataFrame) else pd.DataFrame(list(pairs), dtype=object)
    if frame.shape[1] != 2:
        raise DataError("Memberships are one or more pairs of a member and a group.")
    options = ReadOptions(kind="memberships", min_shared=min_shared, drop_unlinked=drop_unlinked)
    frame = frame.set_axis(["member", "group"], axis=1).reset_index(drop=True)
    return replace(read(frame, labels, options=options), name="memberships")


class Reader:
    """One attempt to read a dataset. Its readings outlive a failure, for the preview."""

    def __init__(self, options: ReadOptions, asks_first: bool = False) -> None:
        self.options = options
        self.asks_first = asks_first
        self.readings: dict[str, Reading] = {}
        self.schemas: Mapping[str, FileSchema] = {}
        """What earlier files were read as. Newer ones in their places get the same roles and types."""
        self.label_headings: tuple[str, ...] = ()
        """The headings that the labels have had before. Such a column is no feature."""
        self.source_has_labels = True
        """Whether to look for labels in the source, if no other file is given for them."""
        self.optional: set[str] = set()
        """The options that may name columns which no input has."""
        self.earlier_ids: pd.Series | None = None
        """As in `Parts`."""
        self._counted = "source"

    @property
    def questions(self) -> list[Question]:
        return [question for reading in self.readings.values() for question in reading.questions]

    def open(self, role: str, item: Any) -> tuple[Reading, Any]:
        """Start a reading, and open the item if it is a file."""
        if is_file(item):
            name = file_name(item)
        elif isinstance(item, Dataset):
            name = item.name
        elif role == "source":
            name = "table" if isinstance(item, pd.DataFrame) else "matrix" if is_matrix(item) else "graph"
        else:
            name = role
        reading = self.start(role, name)
        return reading, open_file(reading, item) if is_file(item) else item

    def start(self, role: str, name: str) -> Reading:
        """The record of one more input."""
        reading = Reading(name, self.options, _PREFIXES.get(role, ""), role == self._counted, self.asks_first)
        reading.with_labels = self.source_has_labels or role != "source"
        reading.label_headings = self.label_headings
        reading.schema = self.schemas.get(role)
        self.readings[role] = reading
        return reading

    def run(self, source: Any, labels: Any, attributes: Any) -> Dataset:
        with self.refusing():
            return self.join(self.read_parts(source, labels, attributes))

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Give a refusal the questions that may lead past it."""
        anywhere = Reading("The data", self.options)
        try:
            with anywhere.checking_values():
                try:
                    yield
                finally:
                    anywhere.name = " or ".join(each.name for each in self.readings.values()) or anywhere.name
        except DataError as refusal:
            refusal.questions = self.questions
            for question in refusal.questions:
                refusal.add_note(str(question).removeprefix(f"{refusal}\n"))  # for a traceback
            raise

    def read_parts(self, source: Any, labels: Any, attributes: Any) -> Parts:
        """Each input by itself. `join` makes a dataset of them."""
        self._counted = "source" if attributes is None else "attributes"
        source, labels, attributes = map(_without_tensors, (source, labels, attributes))
        given = {role for role, item in zip(_PREFIXES, (source, labels, attributes), strict=True) if item is not None}
        folder = Path(source) if isinstance(source, str | os.PathLike) and Path(source).is_dir() else None
        sources = _parts_in(folder) if folder else _several_files(source)
        source = next(iter(sources.values()), source)
        reading, item = self.open("source", source)
        if labels is None and isinstance(item, File):
            labels = item.companion
        if attributes is None and (self.options.attribute_sheet or self.options.attribute_archive_file):
            attributes = source
        label_input = None if labels is None else _with_matrix(*self.open("labels", labels))
        attribute_input = None if attributes is None else _with_matrix(*self.open("attributes", attributes))
        if label_input and format_of(item) == "arff" and format_of(label_input[1]) == "xml":
            reading.layout["label_columns"], label_input = arff.read_label_xml(*label_input), None
        reading.with_labels &= label_input is None
        others = [each[1] for each in (label_input, attribute_input) if each]
        n_rows = next((other.shape[0] for other in others if is_matrix(other) and other.ndim), 0)
        parts = self._read_several(sources, item, bool(folder)) if sources else _read_source(reading, item, n_rows)
        parts.earlier_ids = self.earlier_ids
        if not (label_input or parts.labels) and excel.has_label_sheet(reading):
            label_input = self.open("labels", source)
        if label_input:
            parts.labels = _read_labels(*label_input, parts)
        if attribute_input:
            if not (parts.links or is_matrix(attribute_input[1])):
                raise reading.refusal("this is a feature table already. Beside it, attributes must be a matrix.")
            _read_attributes(*attribute_input, parts)
        parts.name = folder.resolve().name if folder else _stem(reading.name)
        parts.record = {role: self.readings[role].name for role in _PREFIXES if role in given & self.readings.keys()}
        parts.record |= {name: value for name, value in vars(self.options).items() if value is not None}
        if parts.links and len(sources) > 1 and not folder:
            parts.record["more_links"] = tuple(sources)[1:]
        if headings := parts.label_headings(reading):
            parts.record["label_headings"] = headings
        return parts

    def join(self, parts: Parts, adds_nodes: bool = False) -> Dataset:
        """`adds_nodes` is as in `joining.join`."""
        readings = sorted(self.readings.values(), key=lambda each: list(_PREFIXES.values()).index(each.prefix))
        data = join(parts, readings, adds_nodes)
        is_kept = parts.base and parts.labels and parts.labels.reading is readings[0]
        if parts.labels and not is_kept:
            data = with_statuses(data, parts.labels)
        self._check_column_names()
        files = {
            role: settled(each, each.table) for role, each in self.readings.items() if role in _PREFIXES and each.table
        }
        schema = replace(data.schema, files=data.schema.files | files)
        vars(data).update(reading=parts.record, schema=schema)  # spares checking the links again
        return data

    def _read_several(self, sources: dict[str, Any], first_item: Any, are_parts: bool) -> Parts:
        """Tables with the same columns are one table. Files of links, unless parts in a folder, are one type each."""
        first, *others = sources
        reading = self.readings["source"]
        content = read_content(reading, first_item)
        if isinstance(content, SourceTable) and (are_parts or choose_kind(content) in ("table", "texts")):
            tables = {name: read_table(*self.open(f"rows of {name}", sources[name])) for name in others}
            return parts_of_content(reading, stacked({first: content} | tables))
        files: dict[str, ListedLinks] = {}
        parts = parts_of_content(reading, content)
        for name, source in sources.items():
            role = f"links of {name}" if files else "source"
            own = _read_source(*self.open(role, source), 0) if files else parts
            if not own.links or own.numbered:
                raise self.readings[role].refusal("of several files, each must be a table, or hold links between ids.")
            files[name] = own.links
            if own.links.columns:
                ends_of_two_kinds(own.links)
        parts.links = joined_files(files)
        return parts

    def _check_column_names(self) -> None:
        matched = {match for reading in self.readings.values() for match in reading.matched}
        for option in (
            "ignore_columns",
            "keep_columns",
            "evidence_columns",
            "name_column",
            *(f"{kind}_columns" for kind in TYPES),
        ):
            wanted = () if option in self.optional else getattr(self.options, option) or ()
            for name in [wanted] if isinstance(wanted, str) else wanted:
                if (option, name) not in matched and name not in (NONE, "*"):
                    columns = (column for reading in self.readings.values() for column in reading.roles)
                    raise DataError(
                        f"{option} has {name!r}, and no column is called so. Those in use: {listing(columns, 12)}."
                    )


def _stem(name: str) -> str:
    return PurePosixPath(re.sub(r"(?i)\.(gz|bz2|xz|zip)$", "", name)).stem or name


def _parts_in(folder: Path) -> dict[str, Any]:
    if not (paths := files_in(folder)):
        raise DataError(f"{folder.name}: the folder holds no data file.")
    limits.check("bytes", sum(path.stat().st_size for path in paths), folder.name)
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _several_files(source: Any) -> dict[str, Any]:
    """Each file or frame by its name, if the source is several."""
    items = list(source.values() if isinstance(source, Mapping) else source if isinstance(source, list | tuple) else ())
    if not all(is_file(item) or isinstance(item, pd.DataFrame) for item in items):
        return {}
    stems = [_stem(file_name(item)) if is_file(item) else f"type {place}" for place, item in enumerate(items, 1)]
    return dict(zip(map(str, source) if isinstance(source, Mapping) else distinct_names(stems), items, strict=True))


def _read_source(reading: Reading, item: Any, n_rows: int) -> Parts:
    content = read_content(reading, item)
    if is_matrix(content):
        return matrices.read_matrix(reading, content, int(format_of(item) == "matrix market"), n_rows)
    return parts_of_content(reading, content)


def parts_of_content(reading: Reading, content: Any) -> Parts:
    """The links, labels and features in a parsed file, or in an object that was given in its place."""
    if hasattr(type(content), "is_multigraph"):  # asking the object spares the import of networkx
        content = Graph.of(content)
    elif isinstance(content, Mapping) or hasattr(content, "edge_index"):
        arrays = content if isinstance(content, Mapping) else content.to_dict()
        content = Variables.of({str(name): _without_tensors(array) for name, array in arrays.items()})
    match content:
        case Parts():
            return content
        case Dataset():
            return _parts_of(reading, content)
        case Graph():
            return read_graph(reading, content)
        case Variables():
            return variables.read_variables(reading, content)
    table = without_predictions(content if isinstance(content, SourceTable) else read_table(reading, content))
    match kind := choose_kind(table):
        case "table" | "texts":
            return features.read_feature_table(table, are_texts=kind == "texts")
        case "matrix":
            return read_adjacency(table)
        case "memberships":
            return Parts(links=read_memberships(table))
        case "neighbors":
            raise reading.refusal("lists of neighbors are read from text files only.")
    return Parts(links=read_links(table))


def _parts_of(reading: Reading, data: Dataset) -> Parts:
    ids = as_text(data.node_ids)
    parts = Parts(labels=LabelPart(reading, ids, data.label_names, data.labels, data.known), base=data)
    parts.aliases = as_text(data.node_names) if data.node_names else None
    parts.features = features_of(reading, data)
    if data.ties is not None:
        parts.links = ListedLinks(reading, ids, data.ties.tocoo())
    elif not parts.features:
        parts.features = Features.none(reading, ids)
    return parts


def features_of(reading: Reading, data: Dataset) -> Features | None:
    """A dataset's features that are not made from text, less those that the user leaves out."""
    if data.features is None or not data.n_column_features:
        return None
    names, columns = column_feature_names(data), feature_columns(data)
    ignored = set(reading.pick("ignore_columns", list(dict.fromkeys([*names, *columns]))))
    kept = [place for place, name in enumerate(names) if name not in ignored and columns[place] not in ignored]
    ids, values = as_text(data.node_ids), data.features[:, kept]
    features = checked(reading, ids, [names[place] for place in kept], values, [columns[place] for place in kept])
    features.encodings = {encoding.column: encoding for encoding in encodings_of(data)}
    return features


def _read_labels(reading: Reading, item: Any, parts: Parts) -> LabelPart:
    if parts.numbered and isinstance(item, list | np.ndarray) and len(item) == len(parts.ids) and _has_names(item):
        item = dict(zip(parts.ids, item, strict=True))
    if (matrix := _as_matrix(reading, item, parts)) is not None:
        is_edge_list = bool(parts.links and not parts.links.is_matrix)
        first_name = int(parts.ids.iloc[0] == "1")
        return matrices.matrix_labels(reading, matrix, parts.ids, first_name, has_classes=is_edge_list)
    if isinstance(item, Mapping | pd.Series):
        item = label_lists(reading, item.items())
    return read_label_table(without_predictions(read_table(reading, item, parts.keys)), parts)


def _has_names(labels: Any) -> bool:
    return any(isinstance(name, str) for each in labels[:100] for name in np.ravel(np.array(each, object)))


def _read_attributes(reading: Reading, item: Any, parts: Parts) -> None:
    if parts.features and not parts.links:  # vectors for a table's rows, in their order
        parts.features = parts.features.beside(matrices.matrix_features(reading, item, parts.ids), "vector")
    elif (matrix := _as_matrix(reading, item, parts)) is not None:
        parts.features = matrices.matrix_features(reading, matrix, parts.ids)
    else:
        features.read_attributes(without_predictions(read_table(reading, item, parts.keys)), parts)


def _with_matrix(reading: Reading, item: Any) -> tuple[Reading, Any]:
    """Replace a file that holds one matrix with that matrix."""
    is_numbers = format_of(item) in ("matrix market", "npy", "npz")
    return reading, matrix if is_numbers and is_matrix(matrix := read_content(reading, item)) else item


def _as_matrix(reading: Reading, item: Any, parts: Parts) -> Any:
    """The item's matrix, or None if it is something else."""
    if isinstance(item, list) and parts.numbered:
        with reading.parsing("a matrix"):
            item = np.array(item)
    if not is_matrix(item):
        return None
    if not parts.numbered:
        raise reading.refusal("a matrix has no ids to join by. Give a table with a column of ids.")
    return item


def _without_tensors(item: Any) -> Any:
    return item.detach().cpu().numpy() if hasattr(type(item), "detach") and hasattr(item, "numpy") else item


def is_matrix(item: Any) -> bool:
    """Whether it is a dense or a sparse array."""
    return isinstance(item, np.ndarray) or sparse.issparse(item)
