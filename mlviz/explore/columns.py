"""A column of any type, arranged so that counting a selection's values takes milliseconds.

Categories, lists and text become `Values`, where the values of a text are its words. Numbers and dates become
`Numbers`, which are counted in the bins of a histogram.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.columns import arrow_array, cell_texts, column_type
from mlviz.core.parallel import kernel
from mlviz.core.wording import folded

EMPTY, UNKNOWN = "(empty)", "(unknown)"
FEATURES = "features"  # the type and the name of a list of the features that each node has
MOST_BINS = 30
TYPED_DIGITS = 11, 15
JUST_ABOVE = 1.1e-12  # as a share of the number
PUNCTUATION = ".,;:!?()[]{}<>\"'`*|/-–—“”‘’«»…"
_DATE_UNITS = {"s": (1, 15), "m": (1, 15), "h": (1, 6), "D": (1, 7), "M": (1, 3, 6), "Y": (1, 2, 5, 10, 25, 100, 500)}
DATE_STEPS = [(unit, size) for unit, sizes in _DATE_UNITS.items() for size in sizes]


@dataclass(frozen=True, eq=False)
class Values:
    name: str
    type: str
    values: pa.Array
    """The last stands for a node that has none."""
    members: Sparse
    """Nodes × values."""
    texts: pa.Array | None = None
    """The cells that the words are from."""
    color_order: Ints | None = None
    """Only for labels, so that each keeps its color. Their second last value stands for "known to have none"."""

    @classmethod
    def of(
        cls, name: str, type: str, values: Any, members: Any, texts: pa.Array | None = None, blank: str = EMPTY
    ) -> "Values":
        members = sparse.csr_array(members, dtype=bool)
        members = sparse.hstack([members, sparse.csr_array(np.diff(members.indptr)[:, None] == 0)], format="csr")
        return cls(name, type, pa.concat_arrays([_strings(values), _strings([blank])]), members, texts)

    @classmethod
    def of_items(cls, name: str, type: str, items: pa.Array, texts: pa.Array | None = None) -> "Values":
        """`items` holds one value for each node, or a list of them."""
        is_list = pa.types.is_list(items.type) or pa.types.is_large_list(items.type)
        nodes = pc.list_parent_indices(items).to_numpy() if is_list else np.arange(len(items))
        flat = _strings(items.flatten() if is_list else items)
        is_given = pc.not_equal(flat, "").fill_null(False)
        coded = flat.filter(is_given).dictionary_encode()
        cells = nodes[np.asarray(is_given)].astype(np.int32), coded.indices.to_numpy()
        members = sparse.coo_array((np.ones(len(coded), bool), cells), shape=(len(items), len(coded.dictionary)))
        return cls.of(name, type, coded.dictionary, members, texts)

    @cached_property
    def totals(self) -> Ints:
        return np.bincount(self.members.indices, minlength=len(self.values))

    @property
    def n_given(self) -> int:
        """How many of its first values are real ones, and not empty, unknown or "no label"."""
        return len(self.values) - 1 - (self.color_order is not None)

    def counts(self, nodes: Ints) -> Ints:
        if len(nodes) == self.members.shape[0]:
            return self.totals
        # A selection's chart, its traits and its colors all ask for the same nodes.
        last = vars(self).get("_counted")
        if not (last and last[0] is nodes):
            last = vars(self)["_counted"] = (
                nodes,
                _count(self.members.indptr, self.members.indices, nodes, len(self.values)),
            )
        return last[1]

    @cached_property
    def is_telling(self) -> Bools:
        """False for words such as "the", which charts leave out."""
        if self.type not in ("text", FEATURES):
            return np.ones(len(self.values), bool)
        is_stop_word = pc.is_in(self.values, _strings(list(ENGLISH_STOP_WORDS)))
        is_word = ~np.asarray(pc.or_(is_stop_word, pc.less(pc.utf8_length(self.values), 2)))
        if self.type == "text":
            return is_word
        # Features may be words, or have no names but their numbers.
        is_word &= ~np.asarray(pc.utf8_is_digit(self.values))
        return is_word | (is_word.mean() < 0.5)

    def named(self, values: Sequence[str]) -> Bools:
        return np.asarray(pc.is_in(self.values, _strings(list(values))))

    def containing(self, term: str) -> Bools:
        """The values that have a folded `term` in them."""
        return np.append(np.asarray(pc.match_substring(self._folded, term)), False)

    def matching(self, pattern: str) -> Bools:
        """The nodes whose folded text, or one of whose folded values, has a match of a regular expression."""
        if self.texts is not None:
            return np.asarray(pc.match_substring_regex(self._folded_texts, pattern))
        is_wanted = np.append(np.asarray(pc.match_substring_regex(self._folded, pattern)), False)
        is_wanted[self.n_given :] = False
        return self.having(is_wanted)

    @cached_property
    def _folded_texts(self) -> pa.Array:
        assert self.texts is not None
        return fold_all(self.texts.fill_null(""))

    @cached_property
    def _folded(self) -> pa.Array:
        return fold_all(self.values[:-1])

    def having(self, is_wanted: Bools) -> Bools:
        """The nodes with any of these values."""
        return _having(self.members.indptr, self.members.indices, is_wanted)

    def cells(self, nodes: Ints) -> list[str]:
        if self.texts is not None:
            return self.texts.take(nodes).fill_null("").to_pylist()
        rows = self.members[nodes]
        lists = pa.LargeListArray.from_arrays(rows.indptr, self.values.take(rows.indices))
        return ["" if each == [EMPTY] else ", ".join(each) for each in lists.to_pylist()]

    @cached_property
    def sort_keys(self) -> Floats:
        """Each node's place in the alphabet, by its text or its first value."""
        first = self.members.indices[self.members.indptr[:-1]]
        ranks = alphabetical(self.values)[first] if self.texts is None else alphabetical(self.texts)
        return np.where(first == len(self.values) - 1, np.nan, ranks)


@dataclass(frozen=True, eq=False)
class Numbers:
    name: str
    numbers: Floats
    """NaN where there is none. A date is its seconds since 1970."""
    type: str = "number"

    @property
    def unit(self) -> int:
        """The step from one whole value to the next: for dates, a day."""
        return 86_400 if self.type == "date" else 1

    @cached_property
    def is_whole(self) -> bool:
        """For dates, whether they are whole days."""
        return not np.any(self.numbers[np.isfinite(self.numbers)] % self.unit > 0)

    @cached_property
    def edges(self) -> Floats:
        """Round values. A bin holds its lower edge, and not its upper one."""
        given = self.numbers[np.isfinite(self.numbers)]
        if not len(given):
            return np.zeros(1)
        low, high = float(given.min()), float(given.max())
        edges = _date_edges(low, high, self.is_whole) if self.type == "date" else _even_edges(low, high, self.is_whole)
        is_skewed = np.mean(given < edges[min(2, len(edges) - 1)]) > 0.5 and low >= 0 and len(edges) > 12
        if is_skewed and self.type == "number":
            edges = _growing_edges(max(float(given[given > 0].min()), high / 1e9), high, self.is_whole)
        return edges[max(np.searchsorted(edges, low, "right") - 1, 0) : np.searchsorted(edges, high, "right") + 1]

    @cached_property
    def bins(self) -> Ints:
        """Each node's bin. One more, after the last, holds the nodes without a number."""
        found = np.searchsorted(self.edges[1:-1], self.numbers, "right")
        return np.where(np.isfinite(self.numbers), found, len(self.edges) - 1).astype(np.uint8)

    @cached_property
    def totals(self) -> Ints:
        return np.bincount(self.bins, minlength=len(self.edges))

    def counts(self, nodes: Ints) -> Ints:
        return self.totals if len(nodes) == len(self.bins) else np.bincount(self.bins[nodes], minlength=len(self.edges))

    @property
    def n_given(self) -> int:
        """The number of bins."""
        return len(self.edges) - 1

    @property
    def sort_keys(self) -> Floats:
        return self.numbers

    def text(self, number: float) -> str:
        if math.isnan(number):
            return ""
        if self.type == "date":
            return str(np.datetime64(int(number), "s")).replace("T", " ").removesuffix(" 00:00:00")
        if number % 1 == 0 and abs(number) < 1e15:
            are_years = 1000 <= self.edges[0] < self.edges[-1] <= 3000
            return f"{number + 0:.0f}" if are_years else f"{number + 0:,.0f}"
        return f"{self._as_typed(number):,}"

    def _as_typed(self, number: float) -> float:
        """Without the digits that storing it in single precision, or adding it up, has left at its end."""
        if self._is_single_precision and float(np.float32(number)) == number:
            return float(str(np.float32(number)))
        return number if abs(number) >= 1e15 else float(f"{number:.15g}")

    def as_stored(self, typed: float) -> float:
        """What a cell holds that shows this number."""
        is_rounded = self._is_single_precision and not self.is_whole and abs(typed) < np.finfo(np.float32).max
        return float(np.float32(typed)) if is_rounded else typed

    @cached_property
    def _is_single_precision(self) -> bool:
        with np.errstate(over="ignore"):
            return np.array_equal(self.numbers.astype(np.float32), self.numbers, equal_nan=True)

    def last_inside(self, high: float) -> float | None:
        """The largest value of a range that ends just under `high`. None if values can come ever nearer to it."""
        if self.is_whole:
            return float((math.ceil(high / self.unit) - 1) * self.unit)
        # A typed end counts as inside, so the address has a number just above it.
        for digits in TYPED_DIGITS:
            typed = 0.0 if abs(high) <= JUST_ABOVE else float(f"{high:.{digits}g}")
            if 0 < high - typed <= JUST_ABOVE * (abs(typed) or 1) and high not in self.edges:
                return typed
        return None

    def range_text(self, low: float, high: float) -> str:
        last = self.last_inside(high)
        if last is None:
            return f"{self.text(low)} to under {self.text(high)}"
        first = math.ceil(low / self.unit) * self.unit if self.is_whole else low
        if first > last:
            return f"{self.text(low)} to under {self.text(high)}"
        return " to ".join(dict.fromkeys([self.text(float(first)), self.text(last)]))

    def cells(self, nodes: Ints) -> list[str]:
        return [self.text(number) for number in self.numbers[nodes].tolist()]


Column = Values | Numbers


def column_of(name: str, cells: pd.Series, is_text: bool = False) -> Column:
    kind = "text" if is_text else column_type(cells)
    if kind == "number":
        return Numbers(name, cells.to_numpy(float, na_value=np.nan))
    if kind == "date":
        times = (cells.dt.tz_localize(None) if cells.dt.tz else cells).to_numpy("datetime64[s]")
        return Numbers(name, np.where(np.isnat(times), np.nan, times.astype(float)), kind)
    items = arrow_array(cells if kind == "list" else cell_texts(cells))
    if kind == "text":
        return Values.of_items(name, kind, words_of(items), items)
    return Values.of_items(name, kind, items)


def words_of(texts: pa.Array) -> pa.Array:
    """For each text, a list of its words in lower case, without the punctuation around them."""
    words = pc.utf8_split_whitespace(pc.utf8_lower(texts.fill_null("")))
    return type(words).from_arrays(words.offsets, pc.utf8_trim(words.values, PUNCTUATION))


def fold_all(texts: pa.Array) -> pa.Array:
    is_accented = pc.invert(pc.string_is_ascii(texts))
    plain = _strings([folded(text) for text in texts.filter(is_accented).to_pylist()])
    return pc.replace_with_mask(_strings(pc.ascii_lower(texts)), is_accented, plain)


def alphabetical(texts: pa.Array) -> Floats:
    """Each text's rank. Whole numbers, such as ids, go by their value."""
    are_numbers = pc.match_substring_regex(texts, r"^(\d{1,15}|\(empty\))$")
    keys = pc.utf8_lpad(texts, 15, "0") if pc.all(are_numbers).as_py() else pc.utf8_lower(texts)
    return pc.rank(keys, tiebreaker="dense").to_numpy().astype(float)


@kernel
def _count(starts: Ints, codes: Ints, nodes: Ints, n_values: int) -> Ints:
    counts = np.zeros(n_values, np.int64)
    for node in nodes:
        for slot in range(starts[node], starts[node + 1]):
            counts[codes[slot]] += 1
    return counts


@kernel
def _having(starts: Ints, codes: Ints, is_wanted: Bools) -> Bools:
    has = np.zeros(len(starts) - 1, np.bool_)
    for node in range(len(has)):
        for slot in range(starts[node], starts[node + 1]):
            if is_wanted[codes[slot]]:
                has[node] = True
                break
    return has


def _strings(values: Any) -> pa.Array:
    return values.cast(pa.large_string()) if isinstance(values, pa.Array) else pa.array(values, pa.large_string())


def _even_edges(low: float, high: float, is_whole: bool) -> Floats:
    least = max(high / (MOST_BINS - 1) - low / (MOST_BINS - 1), float(is_whole), abs(high) * 1e-12, 1e-300)
    power = math.floor(math.log10(least))
    digit = next(digit for digit in (1, 2, 5, 10) if digit * 10.0**power >= least)
    first, last = (math.floor(end / (digit * 10.0**power)) for end in (low, high))
    # Parsing gives the float that is nearest to a decimal, as it did for the cells. Multiplying would not.
    return np.array([float(f"{step * digit}e{power}") for step in range(first - 1, last + 3)])


def _growing_edges(least: float, high: float, is_whole: bool) -> Floats:
    powers = range(math.floor(math.log10(least)), math.floor(math.log10(high)) + 2)
    digits = (1, 1.5, 2, 3, 4, 5, 7) if len(powers) <= 5 else (1, 2, 5)
    edges = np.array([0, *(float(f"{digit}e{power}") for power in powers for digit in digits)])
    return edges[edges % 1 == 0] if is_whole else edges


def _date_edges(low: float, high: float, is_whole: bool) -> Floats:
    first, last = np.array([low, high]).astype("datetime64[s]")
    for unit, size in DATE_STEPS[DATE_STEPS.index(("D", 1)) if is_whole else 0 :]:
        start, end = (each.astype(f"datetime64[{unit}]").astype(int) for each in (first, last))
        start -= (start + 1970 * (unit == "Y")) % size
        if (end - start) // size < MOST_BINS:
            break
    return np.arange(start, end + size + 1, size).astype(f"datetime64[{unit}]").astype("datetime64[s]").astype(float)
