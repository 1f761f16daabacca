"""Finding nodes by id or name: one, or a list as people paste it or keep it in a file."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core.arrays import Ints
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.wording import listed
from mlviz.io.files import Upload, decode, file_name, is_file, open_file
from mlviz.io.formats import format_of, read_table
from mlviz.io.options import ReadOptions
from mlviz.io.reading import Reading
from mlviz.io.tables.cells import as_text, spelling_key

MOST_NAMED = 20
_HEADING = re.compile(r"(?i)((node|gene|member|protein|user)s?)?[ _]?(id|name|symbol)?s?")
_NONE, _SEVERAL = -1, -2


@dataclass(frozen=True)
class FoundNodes:
    nodes: Ints
    missing: list[str]
    ambiguous: list[str]
    """Names that several nodes have. None of those nodes is taken."""

    @property
    def problems(self) -> str:
        causes = (self.missing, "not found"), (self.ambiguous, "left out, since several nodes have the name")
        return " ".join(f"{len(names):,} {cause}: {listed(names, MOST_NAMED)}." for names, cause in causes if names)


def find_node(data: Dataset, node: str | int) -> int:
    """The position of one node, given by its exact id, its name or its position."""
    if isinstance(node, Integral):
        if not 0 <= int(node) < data.n_nodes:
            raise DataError(f"Positions run from 0 to {data.n_nodes - 1:,}, not to {node}. Give an id as text.")
        return int(node)
    if node in data.node_ids:
        return data.node_ids.index(node)
    places = [place for place, name in enumerate(data.names) if name == node]
    if len(places) > 1:
        ids = ", ".join(repr(data.node_ids[place]) for place in places[:5])
        raise DataError(f"Several nodes are called {node!r}. Give one's id, such as {ids}.")
    if not places:
        raise DataError(f"No node has the id or the name {node!r}.")
    return places[0]


def find_nodes(data: Dataset, source: Any) -> FoundNodes:
    """From a sequence, a file, or text with a line break. Ids go before names, and exact spellings before others."""
    finder = _Finder(data)
    if isinstance(source, str) and "\n" in source:
        source = Upload("The list", source.encode())
    if is_file(source):
        reading = Reading(file_name(source), ReadOptions())
        file = open_file(reading, source)
        if format_of(file) == "text":
            items = finder.items_in([line.strip() for line in decode(reading, file).splitlines()])
        else:
            items = finder.best_columns(read_table(reading, file, as_text(data.node_ids)).cells)
    else:
        items = finder.best_columns(source) if isinstance(source, pd.DataFrame) else as_text(source).tolist()
    names = np.array([each for each in dict.fromkeys(items) if each], object)
    places = finder.places(names.tolist())
    found = FoundNodes(pd.unique(places[places >= 0]), list(names[places == _NONE]), list(names[places == _SEVERAL]))
    if not len(found.nodes):
        raise DataError(f"The list names no node. {found.problems} Nodes have ids such as {listed(data.node_ids)}.")
    return found


class _Finder:
    def __init__(self, data: Dataset) -> None:
        nodes = np.flatnonzero(data.is_predicted)
        exact = [as_text(texts).iloc[nodes] for texts in (data.node_ids, data.node_names) if texts]
        self._exact, self._loose = dict[str, int](), dict[str, int]()
        for lookup, columns in (self._exact, exact), (self._loose, list(map(spelling_key, exact))):
            for texts in reversed(columns):
                lookup.update(zip(texts.tolist(), np.where(texts.duplicated(keep=False), _SEVERAL, nodes), strict=True))

    def places(self, items: Sequence[str]) -> Ints:
        texts = as_text(items)
        pairs = zip(texts.tolist(), spelling_key(texts).tolist(), strict=True)
        return np.array([self._exact.get(text, self._loose.get(key, _NONE)) for text, key in pairs], int)

    def items_in(self, lines: list[str]) -> list[str]:
        """A line that names a node stays whole. The others are cut at a separator, or failing that at spaces."""
        lines = [line for line in lines if line and (line[0] != "#" or line in self._exact)]
        is_whole = self.places(lines) != _NONE
        rest = "".join(line for line, whole in zip(lines, is_whole, strict=True) if not whole)
        mark = max("\t,;|", key=rest.count)
        rows = [
            [line] if whole else next(csv.reader([line.strip("[]")], delimiter=mark, skipinitialspace=True), [])
            for line, whole in zip(lines, is_whole, strict=True)
        ]
        if len(rows) > 1 and len(set(map(len, rows))) == 1 and len(rows[0]) > 1:
            return self.best_columns(pd.DataFrame(rows), may_have_heading=True)
        cells = [cell.strip(" '") for row in rows for cell in row]
        cells = cells[1:] if cells and self._is_heading(cells[0]) else cells
        words = [word for cell in cells for word in cell.split()]
        return words if self._count(words) > self._count(cells) and self._count(words) > len(words) / 2 else cells

    def best_columns(self, table: pd.DataFrame, may_have_heading: bool = False) -> list[str]:
        """The cells of the column that names most nodes. With no heading, also of the others that mostly do."""
        has_heading = may_have_heading and not self._count(table.iloc[0].tolist())
        columns = [as_text(cells.iloc[int(has_heading) :]).tolist() for _, cells in table.items()]
        if may_have_heading and not has_heading and all(self._count(set(each)) >= len(each) / 2 for each in columns):
            return [cell for cells in columns for cell in cells]
        return max(columns, key=lambda cells: self._count(set(cells)), default=[])

    def _count(self, items: Any) -> int:
        return int(np.count_nonzero(self.places(list(items)) != _NONE))

    def _is_heading(self, cell: str) -> bool:
        return bool(_HEADING.fullmatch(cell)) and not self._count([cell])
