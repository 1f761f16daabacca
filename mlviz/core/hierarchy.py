"""Labels with parents: a node that has a label has its ancestors, and no label scores above its parent."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias

import numpy as np

from mlviz.core.errors import DataError

Parents: TypeAlias = Mapping[str, Sequence[str]]
Pairs: TypeAlias = Sequence[tuple[int, int]]


def parent_pairs(names: Sequence[str], parents: Parents) -> Pairs:
    """The columns of each label and of its parent. A label's own parents come before its children.

    Raises:
        DataError: If a label is its own ancestor.
    """
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        cycle = " → ".join(map(repr, reversed(error.args[1])))
        raise DataError(f"The labels' parents form a cycle: {cycle}. A label cannot be its own ancestor.") from None
    column = {name: place for place, name in enumerate(names)}
    pairs = ((child, parent) for child in order if child in column for parent in parents.get(child, ()))
    return [(column[child], column[parent]) for child, parent in pairs if parent in column]


def raise_parents(values: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Scores or flags of nodes × labels, with each label raised to the highest of its descendants."""
    if not pairs:
        return values
    columns = values.T.copy()
    for child, parent in reversed(pairs):
        np.maximum(columns[parent], columns[child], out=columns[parent])
    return np.ascontiguousarray(columns.T)


def raise_children(values: np.ndarray, pairs: Pairs) -> np.ndarray:
    """The other way: a node that lacks a label lacks its descendants."""
    return raise_parents(values, [(parent, child) for child, parent in reversed(pairs)])
