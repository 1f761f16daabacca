"""A selection of nodes: filters that all must pass. An address holds it as JSON, a list for each filter.

["search", text]                 every word is in the node's name or in one of its cells
["is", column, value, …]         it has any of these values
["range", column, low, high]     low ≤ its number < high
["near", id]                     it is this node, or linked to it
["lasso", outline]               it lies inside, on the map
"""

import json
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from mlviz.core.arrays import Bools, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.more_nodes import part_of
from mlviz.core.wording import check_text, folded
from mlviz.explore.columns import EMPTY, Numbers, Values, words_of
from mlviz.explore.lasso import inside
from mlviz.explore.table import REGION, NodeTable
from mlviz.graph.links import neighbors

Filter: TypeAlias = tuple[Any, ...]
MOST_FILTERS = 30


def parse(text: str | None) -> tuple[Filter, ...]:
    try:
        filters = json.loads(text or "[]")
    except (ValueError, RecursionError):
        filters = None
    if not (isinstance(filters, list) and len(filters) <= MOST_FILTERS and all(map(_is_filter, filters))):
        raise DataError("The selection in this address is damaged or cut short, and is ignored.")
    check_text(*filters)
    return tuple(map(tuple, filters))


def _is_filter(parts: Any) -> bool:
    match parts:
        case ["search" | "near" | "lasso", str()]:
            return True
        case ["range", str(), int() | float() as low, int() | float() as high]:
            return -1e308 < low < high < 1e308
        case ["is", str(), *values]:
            return bool(values) and all(isinstance(value, str) for value in values)
    return False


def search_terms(text: str) -> list[str]:
    return [word for word in words_of(pa.array([folded(text)]))[0].as_py() if word] or text.split()


@dataclass(frozen=True, eq=False)
class Selection:
    table: NodeTable
    filters: tuple[Filter, ...] = ()
    passing: dict[Filter, Bools | None] = field(default_factory=dict)
    """The nodes that pass each filter. None if it names what the table lacks; then no node passes."""

    def changed_to(self, filters: tuple[Filter, ...]) -> "Selection":
        """Only the new filters are worked out."""
        passing = {each: self.passing[each] if each in self.passing else _passing(self.table, each) for each in filters}
        return Selection(self.table, filters, passing)

    def mask(self, apart_from: str | None = None) -> Bools:
        """A column's chart leaves out its own filter, so that it still shows what else there is to choose."""
        everything = np.ones(self.table.data.n_nodes, bool)
        masks = [
            ~everything if mask is None else mask
            for each, mask in self.passing.items()
            if not (each[0] in ("is", "range") and each[1] == apart_from)
        ]
        return reduce(np.logical_and, masks) if masks else everything

    @cached_property
    def nodes(self) -> Ints:
        return np.flatnonzero(self.mask())

    def filter_on(self, column: str) -> Filter | None:
        return next((each for each in self.filters if each[0] in ("is", "range") and each[1] == column), None)

    @cached_property
    def terms(self) -> list[str]:
        return [term for each in self.filters if each[0] == "search" for term in search_terms(each[1])]

    def descriptions(self) -> list[str]:
        """Each filter in words."""
        return [self._describe(each) + " (not available)" * (self.passing[each] is None) for each in self.filters]

    def as_dataset(self) -> Dataset:
        return part_of(self.table.data, self.nodes, f"{self.table.data.name}: {', '.join(self.descriptions())}"[:80])

    def _describe(self, chosen: Filter) -> str:
        kind, subject, *values = chosen
        if kind == "near":
            node = self.table.names.node_of(subject)
            return f"{subject if node is None else self.table.data.names[node]} and its neighbors"
        if kind in ("search", "lasso"):
            return f"“{subject.strip()}”" if kind == "search" else "lasso"
        if kind == "range" and isinstance(column := self.table.find(subject), Numbers):
            return f"{subject}: {column.range_text(*values)}"
        return f"{REGION if subject.startswith(REGION) else subject}: {' or '.join(map(str, values))}"


def _passing(table: NodeTable, chosen: Filter) -> Bools | None:
    kind, subject, *values = chosen
    match kind, table.find(subject):
        case "search", _:
            everything = np.ones(table.data.n_nodes, bool)
            return reduce(np.logical_and, (_containing(table, term) for term in search_terms(subject)), everything)
        case "is", Values() as column:
            return column.having(column.named(values))
        case "is", Numbers() as column if values == [EMPTY]:
            return ~np.isfinite(column.numbers)
        case "range", Numbers() as column:
            return (values[0] <= column.numbers) & (column.numbers < values[1])
        case "near", _ if table.graph is not None and (node := table.names.node_of(subject)) is not None:
            return np.bincount(np.append(neighbors(table.graph, node), node), minlength=table.data.n_nodes) > 0
        case "lasso", _ if table.drawn:
            return inside(subject, table.drawn)
    return None


def _containing(table: NodeTable, term: str) -> Bools:
    found = (each.having(each.containing(term)) for each in table.own_columns if isinstance(each, Values))
    return reduce(np.logical_or, found, table.names.containing(term))
