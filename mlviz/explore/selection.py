"""A selection of nodes: filters that all must pass. An address holds it as JSON, a list for each filter.

["search", text]                 it passes the rule, as `rules.py` reads it
["is", column, value, …]         it has any of these values
["range", column, low, high]     low ≤ its number < high
["near", id]                     it is this node, or linked to it
["lasso", outline]               it lies inside, on the map
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, TypeAlias

import numpy as np

from mlviz.core.arrays import Bools, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.more_nodes import part_of
from mlviz.core.wording import check_text, folded
from mlviz.explore.columns import EMPTY, Numbers, Values
from mlviz.explore.lasso import inside
from mlviz.explore.rules import PART, WHOLE, described, is_plain, wanted_terms
from mlviz.explore.search import Search, Unanswerable
from mlviz.explore.table import REGION_LEVELS, NodeTable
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


def link_types_in(text: str, data: Dataset) -> tuple[str, ...]:
    """The types of link that an address names: as a JSON list, or between bars."""
    names = data.links.type_names if data.links else ()
    if text in names:
        return (text,)
    try:
        chosen = json.loads(text)
    except (ValueError, RecursionError):
        chosen = None
    if not isinstance(chosen, list):
        chosen = text.split("|")
    return tuple(name for name in names if name in chosen)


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

    def with_link_types(self, types: tuple[str, ...]) -> "Selection":
        """With neighbors and counts by the links of these types alone, or with none, by all."""
        if types == self.table.link_types:
            return self
        on_map = {each: mask for each, mask in self.passing.items() if each[0] in ("lasso", "is")}
        return Selection(self.table.with_link_types(types), passing=on_map).changed_to(self.filters)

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

    @property
    def typed(self) -> str:
        """The text in the search field."""
        return next((each[1] for each in self.filters if each[0] == "search"), "")

    @cached_property
    def search(self) -> Search | None:
        return Search.of(self.table, self.typed) if self.typed else None

    @cached_property
    def terms(self) -> list[str]:
        """The folded words that are searched for."""
        terms = wanted_terms(self.search.rule) if self.search else []
        return [word for term in terms if term.kind in (PART, WHOLE) for word in folded(term.text).split()]

    @property
    def region(self) -> tuple[str, str] | None:
        """The column and the name of the one region that is chosen, if one is. The finest level counts."""
        for name in reversed(REGION_LEVELS):
            chosen = self.filter_on(name)
            column = self.table.find(name)
            if chosen and len(chosen) == 3 and isinstance(column, Values):
                (region,) = _present_names(self.table, name, chosen[2:])
                return (name, region) if column.named([region])[:-1].any() else None
        return None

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
        if kind == "lasso":
            return "lasso"
        if kind == "search":
            rule = Search.of(self.table, subject).rule
            return f"“{subject.strip()}”" if is_plain(rule) else described(rule)
        if kind == "range" and isinstance(column := self.table.find(subject), Numbers):
            return f"{subject}: {column.range_text(*values)}"
        title = REGION_LEVELS[0] if subject in REGION_LEVELS else subject
        return f"{title}: {' or '.join(map(str, _present_names(self.table, subject, values)))}"


def _passing(table: NodeTable, chosen: Filter) -> Bools | None:
    kind, subject, *values = chosen
    match kind, table.find(subject):
        case "search", _:
            with suppress(Unanswerable):
                return Search.of(table, subject).nodes()
        case "is", Values() as column:
            return column.having(column.named(_present_names(table, subject, values)))
        case "is", Numbers() as column if values == [EMPTY]:
            return ~np.isfinite(column.numbers)
        case "range", Numbers() as column:
            return (values[0] <= column.numbers) & (column.numbers < values[1])
        case "near", _ if table.graph is not None and (node := table.names.node_of(subject)) is not None:
            return np.bincount(np.append(neighbors(table.graph, node), node), minlength=table.data.n_nodes) > 0
        case "lasso", _ if table.drawn:
            return inside(subject, table.drawn)
    return None


def _present_names(table: NodeTable, column: str, values: Sequence[str]) -> list[str]:
    """An address goes on selecting a region that has been renamed since."""
    return [table.renamed.get((column, value), value) for value in values]
