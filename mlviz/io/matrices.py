"""Matrices: MATLAB, Matrix Market, SVMlight, and arrays given in Python."""

import io
import re
import struct
import zlib
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz import limits
from mlviz.io.features import checked
from mlviz.io.files import File, decode
from mlviz.io.options import NONE
from mlviz.io.parts import Features, Labels, Links, Parts, row_numbers
from mlviz.io.reading import SAMPLE_ROWS, Reading, listing

_VARIABLES = {
    "network_variable": ("network", "graph", "adjacency", "adj", "a", "w"),
    "label_variable": ("group", "label", "labels", "y", "target", "targets", "gnd"),
    "feature_variable": ("features", "attributes", "x", "data", "fea"),
}
_SVMLIGHT_LINE = re.compile(
    r"\s*([-+\d.,]+(\s+|$))?((qid|\d+):[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?(\s+|$))*(#.*)?"
)


def read_matrix(reading: Reading, matrix: Any, first_id: int) -> Parts:
    """A square matrix is a network, and any other a feature table."""
    entries = _entries(reading, matrix)
    ids = row_numbers(entries.shape[0], first_id)
    kinds = ("links", "table")
    if reading.choose("kind", kinds[entries.shape[0] != entries.shape[1]], kinds) == "table":
        return Parts(features=matrix_features(reading, entries, ids), numbered=True)
    return Parts(links=_links(reading, entries, ids), numbered=True)


def _entries(reading: Reading, matrix: Any) -> sparse.coo_array:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not matrix.shape[0]:
        raise reading.refusal(
            f"a matrix of real numbers is needed, not {matrix.dtype} of shape {matrix.shape}."
        )
    limits.check("nodes", max(matrix.shape), reading.name)
    with reading.parsing("a matrix"):
        if sparse.issparse(matrix) and matrix.format in ("csr", "csc"):
            matrix.check_format()
        return sparse.coo_array(matrix.astype(np.float64))


def _links(reading: Reading, entries: sparse.coo_array, ids: pd.Series) -> Links:
    if entries.shape[0] != entries.shape[1]:
        raise reading.refusal(f"a matrix of links must be square, not of shape {entries.shape}.")
    limits.check("links", entries.nnz // 2, reading.name)
    for wrong in np.flatnonzero(~np.isfinite(entries.data) | (entries.data < 0))[:1]:
        place = f"row {ids[entries.row[wrong]]}, column {ids[entries.col[wrong]]}"
        raise reading.refusal(f"weights must be finite and not negative, not {entries.data[wrong]:g}.", place)
    return Links(reading, ids, entries, is_matrix=True)


def matrix_features(reading: Reading, matrix: Any, ids: pd.Series) -> Features:
    entries = _row_per_node(reading, matrix, ids, "features")
    limits.check("features", entries.shape[1], reading.name)
    return checked(reading, ids, row_numbers(entries.shape[1]).tolist(), entries)


def matrix_labels(reading: Reading, matrix: Any, ids: pd.Series, first_name: int = 1) -> Labels:
    """A 0/1 matrix, in which -1 also means no and NaN unknown, or one column of class numbers."""
    entries = _row_per_node(reading, matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix, ids, "labels")
    limits.check_size(len(ids), labels=entries.shape[1], subject=reading.name)
    given = ~np.isnan(entries.data)
    known = np.bincount(entries.row[~given], minlength=len(ids)) < entries.shape[1]
    if np.isin(entries.data[given], (-1, 0, 1)).all():
        names = row_numbers(entries.shape[1], first_name).tolist()
        return _with_zero_rows(Labels(reading, ids, names, (entries.tocsr() > 0).toarray(), known), "known")
    if entries.shape[1] > 1:
        raise reading.refusal("a matrix of labels may hold only 0 and 1.")
    column = entries.toarray()
    classes = np.unique(column[known])
    limits.check_size(len(ids), labels=len(classes), subject=reading.name)
    return Labels(reading, ids, [f"{number:.15g}" for number in classes], column == classes, known)


def _row_per_node(reading: Reading, matrix: Any, ids: pd.Series, what: str) -> sparse.coo_array:
    entries = _entries(reading, matrix)
    if len(ids) not in entries.shape:
        raise reading.refusal(f"the {what} have {entries.shape[0]:,} rows for {len(ids):,} nodes.")
    if entries.shape[0] == len(ids):
        return entries
    reading.note(f"the {what} have a column for each node, and were transposed.")
    return entries.T


def _with_zero_rows(labels: Labels, default: str) -> Labels:
    empty = labels.known & ~labels.values.any(axis=1)
    if empty.any():
        meaning = labels.reading.choose("zero_rows", default)
        labels.reading.count(empty.sum(), "row", f"without labels taken as {meaning}")
        labels.known &= ~empty | (meaning == "known")
    return labels


def load_matrix_market(reading: Reading, file: File) -> Any:
    import scipy.io

    content = decode(reading, file).encode()
    reading.sample = pd.DataFrame({"line": content[:5000].decode(errors="ignore").split("\n")[:SAMPLE_ROWS]})
    with reading.parsing("Matrix Market"):
        n_rows, n_columns, n_entries, *_ = scipy.io.mminfo(io.BytesIO(content))
        limits.check("nodes", max(n_rows, n_columns), reading.name)
        if n_entries > 2 * len(content):
            raise reading.refusal(f"the file is too short for the {n_entries:,} entries that it declares.")
        return scipy.io.mmread(io.BytesIO(content.rstrip() + b"\n"))


def read_matlab(reading: Reading, file: File, with_labels: bool) -> Parts:
    import scipy.io

    if file.content.startswith(b"MATLAB 7.3"):
        raise reading.refusal("version 7.3 files are not read. In MATLAB, save it with the option -v7.")
    with reading.parsing("a MATLAB file"):
        _check_inflated_size(reading, file.content)
        listed = scipy.io.whosmat(io.BytesIO(file.content))
        reading.sample = pd.DataFrame(listed, columns=["variable", "shape", "type"]).astype(str)
        shapes = {
            name: shape for name, shape, kind in listed if kind not in ("char", "cell", "struct", "object")
        }
        squares = [name for name, shape in shapes.items() if shape[0] == shape[-1] > 1]
        chosen = []
        for option, usual in _VARIABLES.items():
            guesses = [name for word in usual for name in shapes if name.lower() == word]
            if option == "network_variable":
                guesses = [name for name in guesses + squares if name in squares]
            chosen.append(reading.choose_among(option, (*guesses, NONE)[0], list(shapes), optional=True))
        for name in set(chosen) & set(shapes):
            limits.check("nodes", max(shapes[name]), reading.name)
        variables = scipy.io.loadmat(io.BytesIO(file.content), variable_names=chosen)
    network, labels, features = (variables.get(name) for name in chosen)
    if network is None and features is None:
        raise reading.refusal(f"set network_variable or feature_variable to one of {listing(shapes, 12)}.")
    ids = row_numbers(_entries(reading, features if network is None else network).shape[0])
    return Parts(
        links=None if network is None else _links(reading, _entries(reading, network), ids),
        labels=matrix_labels(reading, labels, ids) if with_labels and labels is not None else None,
        features=None if features is None else matrix_features(reading, features, ids),
        numbered=True,
    )


def _check_inflated_size(reading: Reading, content: bytes) -> None:
    """MATLAB compresses each variable, and the first bytes inside tell how long it is."""
    layout, position, total = "<II" if content[126:128] == b"IM" else ">II", 128, 0
    while content.startswith(b"MATLAB") and position + 8 <= len(content):
        element_type, size = struct.unpack_from(layout, content, position)
        position += 8
        if element_type == 15:
            start = zlib.decompressobj().decompress(content[position : position + 1024], 8)
            total += struct.unpack(layout, start)[1]
            limits.check("bytes after decompression", total, reading.name)
        position += size


def read_svmlight(reading: Reading, file: File) -> Parts:
    from sklearn.datasets import load_svmlight_file

    # The Extreme Classification Repository puts the three sizes on the first line.
    text = re.sub(r"\A\d+ \d+ \d+ *(?=\n)", "", decode(reading, file))
    reading.sample = pd.DataFrame({"line": text[:20_000].split("\n")[:SAMPLE_ROWS]})
    with reading.parsing("SVMlight"):
        try:
            features, label_sets = load_svmlight_file(io.BytesIO(text.encode()), multilabel=True)
        except ValueError as error:
            for number, line in enumerate(text.split("\n"), 1):
                if not _SVMLIGHT_LINE.fullmatch(line):
                    raise reading.refusal(
                        "expected labels and features, as in 1,4 2:0.5 7:1.", f"line {number}"
                    ) from error
            raise
    ids = row_numbers(len(label_sets))
    classes, columns = np.unique([label for labels in label_sets for label in labels], return_inverse=True)
    limits.check_size(len(ids), labels=len(classes), subject=reading.name)
    values = np.zeros((len(ids), len(classes)), bool)
    values[np.repeat(np.arange(len(ids)), np.fromiter(map(len, label_sets), int)), columns] = True
    labels = Labels(reading, ids, [f"{number:.15g}" for number in classes], values, np.ones(len(ids), bool))
    return Parts(
        labels=_with_zero_rows(labels, "unknown"),
        features=matrix_features(reading, features, ids),
        numbered=True,
    )
