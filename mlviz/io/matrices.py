"""Links, labels and features from matrices, and the Matrix Market format."""

import io
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.io.features import checked
from mlviz.io.files import File, decode
from mlviz.io.parts import Features, Labels, Links, Parts, row_numbers
from mlviz.io.reading import SAMPLE_ROWS, Reading


def read_matrix(reading: Reading, matrix: Any, first_id: int) -> Parts:
    """A square matrix is a network, and any other a feature table."""
    entries = matrix_entries(reading, matrix)
    ids = row_numbers(entries.shape[0], first_id)
    kinds = ("links", "table")
    if reading.choose("kind", kinds[entries.shape[0] != entries.shape[1]], kinds) == "table":
        return Parts(features=matrix_features(reading, entries, ids), numbered=True)
    return Parts(links=matrix_links(reading, entries, ids), numbered=True)


def matrix_entries(reading: Reading, matrix: Any) -> sparse.coo_array:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not matrix.shape[0]:
        raise reading.refusal(f"a matrix of real numbers is needed, not {matrix.dtype} of shape {matrix.shape}.")
    limits.check("nodes", max(matrix.shape), reading.name)
    with reading.parsing("a matrix"):
        if sparse.issparse(matrix) and matrix.format in ("csr", "csc"):
            matrix.check_format()
        return sparse.coo_array(matrix.astype(np.float64))


def matrix_links(reading: Reading, entries: sparse.coo_array, ids: pd.Series) -> Links:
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
        return with_zero_rows(Labels(reading, ids, names, (entries.tocsr() > 0).toarray(), known), "known")
    if entries.shape[1] > 1:
        raise reading.refusal("a matrix of labels may hold only 0 and 1.")
    column = entries.toarray()
    classes = np.unique(column[known])
    limits.check_size(len(ids), labels=len(classes), subject=reading.name)
    return Labels(reading, ids, [f"{number:.15g}" for number in classes], column == classes, known)


def _row_per_node(reading: Reading, matrix: Any, ids: pd.Series, what: str) -> sparse.coo_array:
    entries = matrix_entries(reading, matrix)
    if len(ids) not in entries.shape:
        raise reading.refusal(f"the {what} have {entries.shape[0]:,} rows for {len(ids):,} nodes.")
    if entries.shape[0] == len(ids):
        return entries
    reading.note(f"the {what} have a column for each node, and were transposed.")
    return entries.T


def with_zero_rows(labels: Labels, default: str) -> Labels:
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
