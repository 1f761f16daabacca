"""One's own training and test nodes, from masks, ids, files or a column."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlviz import io
from mlviz.core.arrays import Bools
from mlviz.core.columns import column_type
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Notice
from mlviz.core.wording import counted, listed
from mlviz.evaluation.given_scores import with_ids
from mlviz.evaluation.splits import Split

_ROLES = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_SET_ASIDE = "", "val", "valid", "validation", "dev", "none", "unused", "nan"
_YES = "1", "1.0", "true", "yes"
_FILES = str, os.PathLike, io.Upload


def given_split(
    data: Dataset, train: Any = None, test: Any = None, split: Any = None, column: str | None = None
) -> Split | None:
    """The split that `mlviz.evaluate`'s arguments of the same names describe, or None if there are none."""
    if split is not None or column is not None:
        if train is not None or test is not None:
            raise DataError("Give either a split, or train and test, but not both.")
        train, test = _from_column(data, split, column)
    elif train is None and test is None:
        return None
    masks = {role: _mask(data, nodes, role) for role, nodes in (("train", train), ("test", test)) if nodes is not None}
    train = masks["train"] if "train" in masks else data.known & ~masks["test"]
    is_usable = data.known | data.scorable  # the members of lists are tested among all other nodes
    test = masks.get("test", is_usable & ~train)
    if len(both := np.flatnonzero(train & test)):
        ids = listed([data.node_ids[node] for node in both])
        raise DataError(f"The training and test sets overlap in {counted(len(both), 'node')}: {ids}.")
    for role, mask in (("training", train), ("test", test)):
        if not (mask & (data.scorable if role == "test" else data.known)).any():
            raise DataError(f"The {role} set has no labeled node.")
        if unlabeled := np.count_nonzero(mask & ~is_usable):
            warnings.warn(f"Left out: {counted(unlabeled, f'{role} node')} without labels.", Notice, stacklevel=3)
    return Split(train & data.known, np.flatnonzero(test & data.scorable))


def split_columns(data: Dataset) -> list[str]:
    """The data's own columns that could hold a split."""
    return _candidates(_own_columns(data))


def _candidates(table: pd.DataFrame) -> list[str]:
    return [name for name in table if _words(table[name].drop_duplicates()[:100]).isin(_ROLES).any()]


def _mask(data: Dataset, nodes: Any, role: str) -> Bools:
    mask = np.zeros(data.n_nodes, bool)
    if isinstance(nodes, _FILES):
        mask[io.read_node_table(nodes, data.node_ids).index] = True
        return mask
    if isinstance(nodes, pd.Series) and nodes.dtype == bool:
        return _is_yes(_table(data, nodes, role).iloc[:, 0])
    given = np.asarray(list(nodes) if isinstance(nodes, set) else nodes)
    is_mask = given.dtype == bool or (given.dtype.kind in "iuf" and given.size > 2 and np.isin(given, (0, 1)).all())
    if given.ndim != 1 or (is_mask and len(given) != data.n_nodes):
        raise DataError(f"{role} has shape {given.shape}, but a mask needs ({data.n_nodes},): one value for each node.")
    if is_mask:
        return given.astype(bool)
    places = pd.Index(data.node_ids).get_indexer(given.astype(str))
    if given.dtype.kind in "iu" and not np.array_equal(places, given):
        raise DataError(f"The numbers in {role} could be node ids or positions. Pass a boolean mask, or ids as text.")
    if len(missing := given[places < 0]):
        raise DataError(f"{role} has {counted(len(missing), 'id')} that no node has: {listed(missing.tolist())}.")
    mask[places] = True
    return mask


def _table(data: Dataset, source: Any, subject: str) -> pd.DataFrame:
    """With a row for every node."""
    if not isinstance(source, _FILES):
        if np.ndim(source) != 1 and not isinstance(source, pd.DataFrame):
            raise DataError(f"{subject} has shape {np.shape(source)}, but needs one value for each node.")
        frame = source if isinstance(source, pd.DataFrame) else pd.Series(source).to_frame(subject)
        source = with_ids(frame, data.node_ids, subject)
    return io.read_node_table(source, data.node_ids, subject).reindex(range(data.n_nodes))


def _from_column(data: Dataset, split: Any, column: str | None) -> tuple[Bools, Bools]:
    if split is None or (isinstance(split, str) and not Path(split).is_file() and "." not in split):
        table, column = _own_columns(data), column or split
    else:
        table = _table(data, split, "split")
    by_name = {name.lower(): name for name in table}
    flags = [by_name.get(role) or by_name.get(f"{role}_mask") for role in ("train", "test")]
    if column is None and all(flags):
        return _is_yes(table[flags[0]]), _is_yes(table[flags[1]])
    candidates = _candidates(table) if column is None else [column]
    if len(candidates) != 1 or candidates[0].lower() not in by_name:
        wanted = "one column of train and test" if column is None else f"a file or a column called {column!r}"
        raise DataError(f"The split needs {wanted}. The columns are {listed(list(table), 8) or 'none'}.")
    words = _words(table[by_name[candidates[0].lower()]])
    if len(strange := words[~words.isin([*_ROLES, *_SET_ASIDE])]):
        raise DataError(
            f"The split says {strange.iloc[0]!r} of the node {data.node_ids[strange.index[0]]!r}. "
            "Write train, test, val or nothing."
        )
    roles = words.map(_ROLES)
    return (roles == "train").to_numpy(bool), (roles == "test").to_numpy(bool)


def _own_columns(data: Dataset) -> pd.DataFrame:
    rows = pd.DataFrame(index=range(data.n_nodes)) if data.rows is None else data.rows
    return rows.loc[:, [column_type(cells) != "list" for _, cells in rows.items()]]


def _words(cells: pd.Series) -> pd.Series:
    return cells.astype(object).fillna("").map(str).str.strip().str.lower()


def _is_yes(cells: pd.Series) -> Bools:
    return _words(cells).isin(_YES).to_numpy(bool)
