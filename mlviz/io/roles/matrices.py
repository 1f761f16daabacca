"""Links, labels and features from matrices."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.wording import counted
from mlviz.io.feature_matrix import checked
from mlviz.io.parts import Features, LabelPart, ListedLinks, Parts
from mlviz.io.reading import Reading
from mlviz.io.roles.labels import guess_unlabeled
from mlviz.io.tables.cells import row_numbers


def read_matrix(reading: Reading, matrix: Any, first_id: int, n_nodes: int = 0) -> Parts:
    """A square matrix is a network, and so are two rows of node numbers. Any other is a feature table.

    `n_nodes` is how many rows the labels or attributes have, if they are matrices too.
    """
    kinds = ("links", "table")
    if is_edge_list(matrix):
        is_tall = matrix.shape[0] > 2
        if is_tall and n_nodes != len(matrix):
            choices = {"Items with two features": {"kind": "table"}, "Links": {"kind": "links"}}
            reading.ask("the rows have two whole numbers each, and are read as items with two features.", choices)
        if reading.choose("kind", kinds[is_tall or n_nodes == 2], kinds) == "links":
            return Parts(links=edge_links(reading, matrix, n_nodes), numbered=True)
    entries = matrix_entries(reading, matrix)
    ids = row_numbers(entries.shape[0], first_id)
    if reading.choose("kind", kinds[entries.shape[0] != entries.shape[1]], kinds) == "table":
        return Parts(features=matrix_features(reading, entries, ids), numbered=True)
    return Parts(links=matrix_links(reading, entries, ids), numbered=True)


def is_edge_list(matrix: Any) -> bool:
    is_pairs = isinstance(matrix, np.ndarray) and matrix.ndim == 2 and 2 in matrix.shape and matrix.shape != (2, 2)
    return is_pairs and matrix.dtype.kind in "iu"


def edge_links(reading: Reading, ends: Any, n_nodes: int, weights: Any = None, first_id: int = 0) -> ListedLinks:
    """From 2 × links node numbers, as in PyTorch Geometric's `edge_index`, or links × 2."""
    if isinstance(ends, np.ndarray) and ends.dtype.kind == "f" and (abs(ends) < 2**53).all() and not (ends % 1).any():
        ends = ends.astype(np.int64)  # MATLAB stores every number as a float
    if not isinstance(ends, np.ndarray) or ends.ndim != 2 or 2 not in ends.shape or ends.dtype.kind not in "iu":
        raise reading.refusal(f"links need two rows of node numbers, not {ends.dtype} of shape {ends.shape}.")
    ends = (ends if len(ends) == 2 else ends.T) - first_id
    if ends.min(initial=0) < 0:
        raise reading.refusal(f"nodes are numbered from 0, so there is no {ends.min()}.")
    n_nodes = max(n_nodes, int(ends.max(initial=0)) + 1)
    limits.check_size(n_nodes, ends.shape[1] // 2, subject=reading.name)
    with reading.parsing("links and their weights"):
        values = np.ones(ends.shape[1]) if weights is None else np.asarray(weights, np.float64).ravel()
        entries = sparse.coo_array((values, tuple(ends)), (n_nodes, n_nodes))
    links = matrix_links(reading, entries, row_numbers(n_nodes, first_id))
    links.is_matrix = False
    return links


def matrix_entries(reading: Reading, matrix: Any) -> sparse.coo_array:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not matrix.shape[0]:
        raise reading.refusal(f"a matrix of real numbers is needed, not {matrix.dtype} of shape {matrix.shape}.")
    limits.check("nodes", max(matrix.shape), reading.name)
    with reading.parsing("a matrix"):
        if sparse.issparse(matrix) and matrix.format in ("csr", "csc"):
            matrix.check_format()
        return sparse.coo_array(matrix.astype(np.float64))


def matrix_links(reading: Reading, entries: sparse.coo_array, ids: pd.Series) -> ListedLinks:
    if entries.shape[0] != entries.shape[1]:
        raise reading.refusal(f"a matrix of links must be square, not of shape {entries.shape}.")
    limits.check("links", entries.nnz // 2, reading.name)
    for wrong in np.flatnonzero(~np.isfinite(entries.data))[:1]:
        place = f"row {ids[entries.row[wrong]]}, column {ids[entries.col[wrong]]}"
        raise reading.refusal(f"weights must be finite, not {entries.data[wrong]:g}.", place)
    return ListedLinks(reading, ids, entries, is_matrix=True)


def matrix_features(reading: Reading, matrix: Any, ids: pd.Series, names: list[str] | None = None) -> Features:
    entries = _row_per_node(reading, matrix, ids, "features")
    limits.check("features", entries.shape[1], reading.name)
    return checked(reading, ids, _fitting(names, entries.shape[1]) or row_numbers(entries.shape[1]).tolist(), entries)


def matrix_labels(
    reading: Reading,
    matrix: Any,
    ids: pd.Series,
    first_name: int = 1,
    names: list[str] | None = None,
    has_classes: bool = False,
) -> LabelPart:
    """A 0/1 matrix, in which NaN means unknown, or one column of class numbers.

    With `has_classes`, a column of 0 and 1 is two classes rather than one label.
    """
    entries = _row_per_node(reading, matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix, ids, "labels")
    n_columns, given = entries.shape[1], ~np.isnan(entries.data)
    limits.check_size(len(ids), labels=n_columns, subject=reading.name)
    known = np.bincount(entries.row[~given], minlength=len(ids)) < n_columns
    if np.isin(entries.data[given], (-1, 0, 1)).all() and not (has_classes and n_columns == 1):
        if np.count_nonzero(entries.data) < len(ids) * n_columns:  # beside 1 alone, −1 stands for no
            unlabeled = np.bincount(entries.row[entries.data == -1], minlength=len(ids)) == n_columns
            choices = {"It means not known": {"missing_label": "-1"}, "It means no": {"missing_label": "?"}}
            if unlabeled.any():
                reading.ask("a row of −1 is read as not known.", choices)
                known &= ~unlabeled | (reading.choose("missing_label", "-1") != "-1")
        names = _fitting(names, n_columns) or row_numbers(n_columns, first_name).tolist()
        labels = LabelPart(reading, ids, names, (entries.tocsr() > 0).toarray(), known).with_zero_rows("known")
        zeros = labels.known[:, None] & ~labels.values
        zeros[entries.row[~given], entries.col[~given]] = False
        reading.layout["empty_labels"] = "unknown"  # that is what NaN says
        return labels.with_negatives(zeros)
    if n_columns > 1:
        wrong = np.flatnonzero(given & ~np.isin(entries.data, (-1, 0, 1)))[0]
        cause = f"a matrix of labels may hold only 0 and 1, not {entries.data[wrong]:g}."
        raise reading.refusal(cause, f"row {ids[entries.row[wrong]]}")
    column = entries.toarray()
    classes = {f"{number:.15g}": number for number in np.unique(column[known])}
    missing = reading.choose("missing_label", guess_unlabeled(reading, set(classes)))
    known &= column[:, 0] != classes.pop(missing, np.nan)
    limits.check_size(len(ids), labels=len(classes), subject=reading.name)
    called = {str(number): name for number, name in enumerate(names or ())}
    return LabelPart(
        reading, ids, [called.get(each, each) for each in classes], column == list(classes.values()), known
    )


def _fitting(names: list[str] | None, size: int) -> list[str] | None:
    return names if names and len(set(names)) == len(names) == size else None


def _row_per_node(reading: Reading, matrix: Any, ids: pd.Series, what: str) -> sparse.coo_array:
    entries = matrix_entries(reading, matrix)
    if len(ids) not in entries.shape:
        raise reading.refusal(f"the {what} have {counted(entries.shape[0], 'row')} for {counted(len(ids), 'node')}.")
    if entries.shape[0] == len(ids):
        return entries
    reading.note(f"the {what} have a column for each node, and were transposed.")
    return entries.T
