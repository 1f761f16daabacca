"""Names for regions that are true of them.

Each part of a name holds for a third of the members or more, and is clearly commoner there than elsewhere. A region
of which nothing like that holds is named after its most typical members.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.special import rel_entr

from mlviz.core.arrays import Floats, Ints, Sparse
from mlviz.core.wording import shortened
from mlviz.explore.columns import Column, Numbers, Values, words_of
from mlviz.explore.table import LABELS, NodeTable
from mlviz.graph.communities import NONE
from mlviz.graph.links import slot_rows

LEAST_SHARE = 1 / 3
LEAST_LIFT = 2  # times as common as among the other nodes
LEAST_GAP = 0.3  # or by this much, for what is common everywhere
LEAST_MERIT = 0.15  # of a further part, as a share of the first one's
MOST_PARTS = 3
LONGEST_PART = 48
LONGEST_MEMBER = 32
NUMBER_WEIGHT = 0.2  # "size ≥ 40" says less than a word that is as telling
NAME_WEIGHT = 0.5
BETWEEN = " · "
_PLAIN_ANSWERS = "yes", "no", "true", "false"


class _Terms(NamedTuple):
    """What a column offers for names."""

    texts: list[str]
    members: Sparse
    """Nodes × terms."""
    weight: float = 1.0


@dataclass(frozen=True)
class Namer:
    texts: list[str]
    members: Sparse
    """Nodes × terms."""
    weights: Floats
    table: NodeTable
    graph: Sparse
    """The one whose communities the regions are."""

    @classmethod
    def of(cls, table: NodeTable, graph: Sparse) -> "Namer":
        data = table.data
        columns = [*table.given.listed, *([table.columns[LABELS]] if data.n_labels else [])]
        parts = [_number_terms(each) if isinstance(each, Numbers) else _value_terms(each) for each in columns]
        if not any(column.type == "text" for column in columns):
            words = Values.of_items("name", "text", words_of(table.names.shown))
            parts.append(_value_terms(words)._replace(weight=NAME_WEIGHT))
        texts = [text for part in parts for text in part.texts]
        members = sparse.hstack([part.members for part in parts], "csr", dtype=np.float32)
        weights = np.concatenate([np.full(len(part.texts), part.weight) for part in parts])
        return cls(texts, members, weights, table, graph)

    def names(self, codes: Ints, parents: Sequence[str]) -> list[str]:
        """A different one for each region. `parents` has the name of the region that each lies in."""
        terms = [_distinct(ranked, parent) for ranked, parent in zip(self._ranked(codes), parents, strict=True)]
        n_short = Counter(frozenset(each[:2]) for each in terms)
        terms = [each[:2] if n_short[frozenset(each[:2])] == 1 else each[:MOST_PARTS] for each in terms]
        n_same = Counter(map(frozenset, terms))
        names: dict[str, None] = {}
        for own, typical in zip(terms, self._typical(codes), strict=True):
            name = BETWEEN.join(own)
            if not own:
                name = f"around {self._called(typical)}"
            elif n_same[frozenset(own)] > 1:
                name += f" (around {self._called(typical[:1])})"
            while name in names:
                name += f" ({self.table.data.node_ids[typical[0]]})"
            names[name] = None
        return list(names)

    def _ranked(self, codes: Ints) -> Iterator[list[str]]:
        """For each region, the terms that may be part of its name, the most telling first."""
        n_nodes = len(codes)
        nodes = np.flatnonzero(codes != NONE)
        sizes = np.bincount(codes[nodes])
        totals = np.bincount(self.members.indices, minlength=len(self.texts))
        by_region = sparse.csr_array((np.ones(len(nodes), np.float32), (codes[nodes], nodes)), (len(sizes), n_nodes))
        counts = by_region @ self.members
        for region, size in enumerate(sizes):
            entries = slice(*counts.indptr[region : region + 2])
            is_common = counts.data[entries] / size.astype(float) >= LEAST_SHARE
            terms = counts.indices[entries][is_common]
            count = counts.data[entries][is_common].astype(float)
            inside = count / size
            overall = totals[terms] / n_nodes
            outside = (totals[terms] - count) / max(n_nodes - size, 1)
            divergence = rel_entr(inside, overall) + rel_entr(1 - inside, 1 - overall)
            is_commoner = (inside >= LEAST_LIFT * outside) | (inside >= np.maximum(outside + LEAST_GAP, 1.5 * outside))
            is_beyond_chance = (count > 1) & (size * divergence > np.log(len(totals) + 2))
            # Rounded, since logarithms differ in their last digit between processors.
            merit = np.round(divergence * self.weights[terms] * (is_commoner & is_beyond_chance), 9)
            best = np.lexsort((terms, -merit))
            yield [self.texts[terms[place]] for place in best if merit[place] > LEAST_MERIT * merit.max()]

    def _typical(self, codes: Ints) -> list[Ints]:
        """For each region, the two members that are tied most strongly to the others."""
        rows = slot_rows(self.graph)
        is_inside = codes[rows] == codes[self.graph.indices]
        ties = np.bincount(rows, self.graph.data * is_inside, minlength=len(codes))
        order = np.lexsort((-ties, codes))
        starts = np.searchsorted(codes[order], np.arange(codes.max() + 1))
        return [members[:2] for members in np.split(order, starts)[1:]]

    def _called(self, nodes: Ints) -> str:
        """By their names, or the first by its text where they have only serial numbers."""
        data = self.table.data
        names = [data.names[node] for node in nodes]
        are_serial = all(re.fullmatch(r"\D{0,5}\d+", name) for name in names)
        texts = [each.cells(nodes[:1])[0] for each in self.table.given.listed if each.type == "text"]
        if are_serial and texts and texts[0] not in ("", names[0]):
            return f"“{shortened(' '.join(texts[0].split()), LONGEST_PART)}”"
        noun = "node" if data.is_network else "row"
        before = f"{noun}{'s' * (len(names) > 1)} " if all(map(str.isdecimal, names)) else ""
        return before + " and ".join(shortened(name, LONGEST_MEMBER) for name in names)


def _number_terms(column: Numbers) -> _Terms:
    """A flag's name, or else the lowest and the highest values, each with its bound."""
    numbers = column.numbers
    given = numbers[np.isfinite(numbers)]
    if np.isin(given, (0, 1)).all():
        return _Terms([column.name], sparse.csr_array(numbers[:, None] == 1))
    low, high = (_round_bound(column, given, share) for share in (0.25, 0.75))
    texts = [f"{column.name} ≤ {column.text(low)}", f"{column.name} ≥ {column.text(high)}"]
    return _Terms(texts, sparse.csr_array(np.column_stack([numbers <= low, numbers >= high])), NUMBER_WEIGHT)


def _round_bound(column: Numbers, given: Floats, share: float) -> float:
    """A quantile, with no more digits than a hundredth of the values' spread needs."""
    bound = float(np.quantile(given, share, method="nearest"))
    if column.type == "date":
        return bound - bound % column.unit
    spread = float(np.ptp(np.quantile(given, [0.1, 0.9])))
    return round(bound, 1 - int(np.floor(np.log10(spread)))) if 0 < spread < np.inf else bound


def _value_terms(column: Values) -> _Terms:
    codes = np.flatnonzero((column.is_telling & (column.totals > 1))[: column.n_given])
    texts: list[str] = column.values.take(pa.array(codes)).to_pylist()
    has_letters = np.array([bool(re.search(r"[^\W\d]", text)) for text in texts], bool)
    if column.type == "text":
        return _Terms([texts[place] for place in np.flatnonzero(has_letters)], column.members[:, codes[has_letters]])
    # A bare "3" or "yes" says nothing without its column.
    texts = [
        text if is_word and text.lower() not in _PLAIN_ANSWERS else f"{_noun(column)} {text}"
        for text, is_word in zip(texts, has_letters, strict=True)
    ]
    return _Terms(texts, column.members[:, codes])


def _noun(column: Column) -> str:
    return "label" if column.name == LABELS else column.name


def _distinct(ranked: list[str], parent: str) -> list[str]:
    """Without the terms that repeat an earlier one. A finer region prefers those that its parent's name lacks."""
    terms: list[str] = []
    short = (shortened(term, LONGEST_PART) for term in ranked)
    for term in sorted(short, key=lambda term: term in parent.split(" (around ")[0].split(BETWEEN)):
        if len(terms) < MOST_PARTS and not any(is_same_word(term, other) for other in terms):
            terms.append(term)
    return terms


def is_same_word(first: str, second: str) -> bool:
    """
    >>> is_same_word("game", "Games"), is_same_word("group 1", "group 12")
    (True, False)
    """
    short, long = sorted((first.lower(), second.lower()), key=len)
    return short == long or (len(short) > 2 and short[-1].isalpha() and short in long)
