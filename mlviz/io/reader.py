"""Reading a dataset: which reader each input goes to."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.io import arff, features, graphs, links, matlab, matrices, svmlight
from mlviz.io.adjacency import read_adjacency
from mlviz.io.files import File, Upload, open_file
from mlviz.io.joining import join
from mlviz.io.kinds import guess_kind
from mlviz.io.labels import read_label_table
from mlviz.io.options import ReadOptions
from mlviz.io.parts import Features, Labels, Parts
from mlviz.io.reading import Reading, Setting
from mlviz.io.tabular import has_label_sheet, label_lists, read_table

_GUESS_ALL = ReadOptions()
_PREFIXES = {"source": "", "labels": "label_", "attributes": "attribute_"}


@dataclass(frozen=True)
class FilePreview:
    role: str
    """source, labels or attributes."""
    name: str
    rows: pd.DataFrame
    """The first rows, as text."""
    settings: dict[str, Setting]
    """The options that apply to this file, by their names in `ReadOptions`."""

    @property
    def columns(self) -> list[str]:
        return self.rows.columns.tolist()


@dataclass(frozen=True)
class Preview:
    """How far reading got: to a dataset, or to an error."""

    files: list[FilePreview]
    dataset: Dataset | None
    error: str | None

    @property
    def settings(self) -> dict[str, Setting]:
        return {name: setting for file in self.files for name, setting in file.settings.items()}


def read(source: Any, labels: Any = None, attributes: Any = None, options: ReadOptions = _GUESS_ALL) -> Dataset:
    """Read a network or a feature table, or raise a `DataError` that names the file, line and cause.

    Each input is a path, an `Upload`, a DataFrame or a matrix. `source` may also be a networkx graph,
    and `labels` a dict of lists or an ARFF file's XML.

    >>> links = pd.DataFrame({"source": ["ada", "bo"], "target": ["bo", "cy"]})
    >>> read(links, labels={"ada": ["ml", "db"], "cy": ["db"]})
    <Dataset table: 3 nodes, 2 links, 2 labels>
    """
    return _Job(options).run(source, labels, attributes)


def preview(source: Any, labels: Any = None, attributes: Any = None, options: ReadOptions = _GUESS_ALL) -> Preview:
    """Read like `read`, and tell what was seen and guessed on the way, even if it ends in an error."""
    job, dataset, error = _Job(options), None, None
    try:
        dataset = job.run(source, labels, attributes)
    except DataError as refusal:
        error = str(refusal)
        for role, item in (("labels", labels), ("attributes", attributes)):
            if item is not None and (role not in job.readings or job.readings[role].sample.empty):
                with suppress(DataError):
                    read_table(*job.open(role, item))
    files = [FilePreview(role, r.name, r.sample, r.settings) for role, r in job.readings.items()]
    return Preview(files, dataset, error)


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


class _Job:
    """One attempt to read a dataset. Its readings outlive a failure, for the preview."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.readings: dict[str, Reading] = {}

    def open(self, role: str, item: Any) -> tuple[Reading, Any]:
        """Start a reading, and open the item if it is a file."""
        is_file = isinstance(item, Upload | str | os.PathLike)
        if is_file:
            name = item.name if isinstance(item, Upload) else Path(item).name or str(item)
        elif role == "source":
            name = "graph" if _is_graph(item) else "matrix" if _is_matrix(item) else "table"
        else:
            name = role
        reading = self.readings[role] = Reading(name, self.options, _PREFIXES[role])
        return reading, open_file(reading, item) if is_file else item

    def run(self, source: Any, labels: Any, attributes: Any) -> Dataset:
        reading, item = self.open("source", source)
        if labels is None and isinstance(item, File):
            labels = item.companion
        label_input = None if labels is None else self.open("labels", labels)
        xml_names = None
        if label_input and _format(item) == "arff" and _format(label_input[1]) == "xml":
            xml_names, label_input = arff.read_label_xml(*label_input), None
        parts = _read_source(reading, item, xml_names, with_labels=label_input is None)
        if not (label_input or parts.labels) and has_label_sheet(reading):
            label_input = self.open("labels", source)
        if label_input:
            parts.labels = _read_labels(*label_input, parts)
        if attributes is not None:
            if not parts.links:
                raise reading.refusal("this is a feature table already. Node attributes go with a network.")
            parts.features = _read_attributes(*self.open("attributes", attributes), parts)
        name = PurePosixPath(re.sub(r"(?i)\.(gz|bz2|zip)$", "", reading.name)).stem or reading.name
        return join(name, parts, list(self.readings.values()))


def _read_source(reading: Reading, item: Any, xml_names: list[str] | None, with_labels: bool) -> Parts:
    match _format(item):
        case "arff":
            return arff.read_arff(reading, item, xml_names, with_labels)
        case "matlab":
            return matlab.read_matlab(reading, item, with_labels)
        case "svmlight":
            return svmlight.read_svmlight(reading, item)
        case "matrix market":
            return matrices.read_matrix(reading, matrices.load_matrix_market(reading, item), first_id=1)
        case name if name in graphs.GRAPH_FORMATS:
            return graphs.read_graph(reading, graphs.load_graph(reading, item), with_labels)
    if _is_graph(item):
        return graphs.read_graph(reading, item, with_labels)
    if _is_matrix(item):
        return matrices.read_matrix(reading, item, first_id=0)
    table = read_table(reading, item)
    kind = reading.choose("kind", reading.given("kind") or guess_kind(table, with_labels))
    if kind == "table":
        return features.read_feature_table(table, with_labels)
    if kind == "matrix":
        return read_adjacency(table)
    return Parts(links=(links.read_links if kind == "links" else links.read_memberships)(table))


def _read_labels(reading: Reading, item: Any, parts: Parts) -> Labels:
    if (matrix := _as_matrix(reading, item, parts)) is not None:
        return matrices.matrix_labels(reading, matrix, parts.ids, first_name=int(parts.ids.iloc[0] == "1"))
    if isinstance(item, Mapping | pd.Series):
        item = label_lists(reading, item.items())
    return read_label_table(read_table(reading, item, parts.ids), parts)


def _read_attributes(reading: Reading, item: Any, parts: Parts) -> Features:
    if (matrix := _as_matrix(reading, item, parts)) is not None:
        return matrices.matrix_features(reading, matrix, parts.ids)
    return features.read_attributes(read_table(reading, item, parts.ids), parts)


def _as_matrix(reading: Reading, item: Any, parts: Parts) -> Any:
    """The item's matrix, or None if it is something else."""
    if _format(item) == "matrix market":
        item = matrices.load_matrix_market(reading, item)
    elif isinstance(item, list) and parts.numbered:
        with reading.parsing("a matrix"):
            item = np.array(item)
    if not _is_matrix(item):
        return None
    if not parts.numbered:
        raise reading.refusal("a matrix has no ids to join by. Give a table with a column of ids.")
    return item


def _format(item: Any) -> str | None:
    return item.format if isinstance(item, File) else None


def _is_matrix(item: Any) -> bool:
    return isinstance(item, np.ndarray) or sparse.issparse(item)


def _is_graph(item: Any) -> bool:
    """Asking the object spares the import of networkx."""
    return hasattr(type(item), "is_multigraph")
