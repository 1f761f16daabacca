"""The names that an earlier release gave to regions. Its addresses hold them, so nothing here may change."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.special import rel_entr

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints, Sparse
from mlviz.core.dataset import Dataset
from mlviz.core.wording import shortened
from mlviz.explore.columns import Column, Numbers, Values, words_of
from mlviz.explore.region_names import is_same_word
from mlviz.explore.regions import Level, parent_names
from mlviz.explore.table import LABELS, NO_LABEL, NodeTable
from mlviz.graph.communities import NONE

MOST_COUNTED = 100_000  # nodes whose words and values are counted for the names
LEAST_LIFT = 1.5
NUMBER_WEIGHT = 0.1
TYPICAL = 0.15  # a term that fewer of a region's nodes have counts for less
LONGEST_TERM = 28


def named_levels(data: Dataset, nested: Sequence[Ints]) -> list[Level]:
    """`nested` has each node's region on each level. A region lies inside one of the level before."""
    counted = np.sort(np.random.default_rng(0).permutation(data.n_nodes)[:MOST_COUNTED])
    terms = _Terms.of(data, counted)
    found: list[Level] = []
    for codes in progress.tracked(nested, len(nested), "Naming the regions"):
        parents = parent_names(codes, found)
        found.append(Level(codes, _names(terms.ranked(codes[counted], len(parents)), parents)))
    return found


@dataclass(frozen=True)
class _Terms:
    """All that a name can be made of."""

    texts: list[str]
    members: Sparse
    """Counted nodes × terms."""
    weights: Floats

    @classmethod
    def of(cls, data: Dataset, nodes: Ints) -> "_Terms":
        table = NodeTable.of(data, None)
        columns = [*table.given.all, *([table.columns[LABELS]] if data.n_labels else [])]
        parts = [part for column in columns for part in _terms_of(column, nodes)]
        if data.rows is None and data.features is not None and (data.features.data == 1).all():
            names = [data.feature_name(feature) for feature in range(data.n_features)]
            parts = [(names, data.features[nodes], 1.0), *(part for part in parts if len(part[0]) > 2)]
        if not any(column.type == "text" for column in columns):
            words = words_of(pa.array([data.names[node] for node in nodes], pa.large_string()))
            parts += _terms_of(Values.of_items("name", "text", words), np.arange(len(nodes)), weight=0.5)
        texts = [text for part in parts for text in part[0]]
        members = sparse.hstack([part[1] for part in parts], "csr", dtype=np.float32)
        return cls(texts, members, np.concatenate([np.full(len(part[0]), part[2]) for part in parts]))

    def ranked(self, codes: Ints, n_regions: int) -> Iterator[list[str]]:
        """For each region, the terms that are commoner there than elsewhere beyond chance, the most telling first."""
        n_nodes = len(codes)
        nodes = np.flatnonzero(codes != NONE)
        sizes = np.bincount(codes[nodes], minlength=n_regions)
        overall = self.members.sum(axis=0) / n_nodes
        counts = sparse.csr_array((np.ones(len(nodes)), (codes[nodes], nodes)), (n_regions, n_nodes)) @ self.members
        for region, size in enumerate(sizes):
            entries = slice(*counts.indptr[region : region + 2])
            terms, count = counts.indices[entries], counts.data[entries]
            inside, usual = count / max(size, 1), overall[terms]
            divergence = rel_entr(inside, usual) + rel_entr(1 - inside, 1 - usual)
            outside = (usual * n_nodes - count) / max(n_nodes - size, 1)
            is_telling = (count > 1) & (inside > LEAST_LIFT * outside) & (size * divergence > np.log(len(overall) + 2))
            merit = divergence * self.weights[terms] * np.minimum(inside / TYPICAL, 1) * is_telling
            best = np.argsort(-merit, kind="stable")[:12]
            yield [self.texts[terms[place]] for place in best if merit[place] > 0.15 * merit[best[0]]]


def _terms_of(column: Column, nodes: Ints, weight: float = 1.0) -> Iterator[tuple[list[str], Sparse, float]]:
    if isinstance(column, Numbers):
        numbers = column.numbers[nodes]
        if len(given := numbers[np.isfinite(numbers)]) == 0:
            return
        if np.isin(given, (0, 1)).all():
            yield [column.name], sparse.csr_array(numbers[:, None] == 1), weight
            return
        low, middle, high = np.quantile(given, [0.3, 0.5, 0.7])
        sides = (numbers <= low) & (numbers < middle), (numbers >= high) & (numbers > middle)
        words = ("early", "late") if column.type == "date" else ("low", "high")
        yield [f"{word} {column.name}" for word in words], sparse.csr_array(np.column_stack(sides)), NUMBER_WEIGHT
        return
    codes = np.flatnonzero((column.is_telling & (column.counts(nodes) > 1))[:-1])
    texts = column.values.take(codes).to_pylist()
    is_word = [bool(re.search(r"[^\W\d]", text)) and text != NO_LABEL for text in texts]
    if column.type == "text" or column.name == LABELS:
        kept = np.flatnonzero(np.logical_or(is_word, [column.name == LABELS and text != NO_LABEL for text in texts]))
        codes, texts, is_word = codes[kept], [texts[place] for place in kept], [is_word[place] for place in kept]
    # A bare "3" or "yes" says nothing without its column.
    texts = [
        text if is_plain and text.lower() not in ("yes", "no", "true", "false") else f"{_noun(column)} {text}"
        for text, is_plain in zip(texts, is_word, strict=True)
    ]
    yield texts, column.members[nodes][:, codes], weight


def _noun(column: Column) -> str:
    return "label" if column.name == LABELS else column.name


def _names(candidates: Iterator[list[str]], parents: Sequence[str]) -> list[str]:
    """Two terms each, or three where two are taken. A finer region prefers terms that its parent's name lacks."""
    names: dict[frozenset[str], str] = {}
    for number, (ranked, parent) in enumerate(zip(candidates, parents, strict=True), 1):
        terms: list[str] = []
        short = (shortened(term, LONGEST_TERM) for term in ranked)
        for term in sorted(short, key=lambda term: term in parent.split(" · ")):
            if not any(is_same_word(term, other) for other in terms):
                terms.append(term)
        choices = [" · ".join(terms[:count]) for count in (2, 3)] if terms else [f"region {number}"]
        choices += [f"{choices[0]} ({count})" for count in range(2, number + 2)]
        name = next(each for each in choices if frozenset(each.split(" · ")) not in names)
        names[frozenset(name.split(" · "))] = name
    return list(names.values())
