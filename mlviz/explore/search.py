"""The nodes that a typed rule finds."""

import operator
import re
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mlviz.core.arrays import Bools, Floats
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.wording import folded
from mlviz.explore.columns import FEATURES, Column, Numbers, Values
from mlviz.explore.rules import COMPARISONS, MEANING, PART, WHOLE, Rule, Term, all_terms, parse_rule, wanted_terms
from mlviz.explore.table import LABELS, NAME, PREDICTED, REGION, REGION_LEVELS, NodeTable
from mlviz.features.meaning import encoded_like

OTHER_NAMES = {"name": NAME, "id": NAME, "label": LABELS, "region": REGION}
LEAST_SIMILARITY = 0.35  # as a cosine
SHARE_OF_BEST = 2 / 3
_OPERATIONS = dict(zip(COMPARISONS, (operator.le, operator.ge, operator.lt, operator.gt, operator.eq), strict=True))
# RE2's own \b knows only ASCII.
_WORD_START = r"(?:^|[^\pL\pN])"
_WORD_END = r"(?:$|[^\pL\pN])"


class Unanswerable(Exception):
    """The data cannot answer a rule. The message is a sentence that says why."""


@dataclass(frozen=True)
class Search:
    table: NodeTable
    rule: Rule

    @classmethod
    def of(cls, table: NodeTable, text: str) -> "Search":
        return cls(table, parse_rule(text, lambda typed: _column_named(table, typed)))

    def nodes(self) -> Bools:
        """Raises `Unanswerable`."""
        return self._passing(self.rule)

    def nearness(self) -> Floats | None:
        """How near each node's text is to the first meaning that the rule asks for, if it asks for one."""
        texts = [term.text for term in wanted_terms(self.rule) if term.kind == MEANING]
        return _similarities(self.table.data.without_labels(), texts[0]) if texts else None

    def _passing(self, rule: Rule) -> Bools:
        if isinstance(rule, Term):
            return self._having(rule)
        masks = [self._passing(part) for part in rule.parts]
        if rule.operator == "not":
            return ~masks[0]
        everything = np.ones(self.table.data.n_nodes, bool)
        return reduce(np.logical_or, masks) if rule.operator == "or" else reduce(np.logical_and, masks, everything)

    def _having(self, term: Term) -> Bools:
        table = self.table
        if term.kind == MEANING:
            similarities = _similarities(table.data.without_labels(), term.text)
            return similarities >= max(LEAST_SIMILARITY, SHARE_OF_BEST * similarities.max())
        if term.column == NAME:
            return self._in_names(term)
        if term.column:
            if not (column := table.find(term.column)):
                raise Unanswerable(f"The column {term.column} is not there yet.")
            return _in_column(column, term)
        cells = (_in_column(each, term) for each in table.given.all if isinstance(each, Values))
        found = reduce(np.logical_or, cells, self._in_names(term))
        if found.any():
            return found
        # Only now, or giving a label to what a word finds would change what it finds.
        further = [each for each in table.columns.values() if each.name == LABELS or each.type == FEATURES]
        return reduce(np.logical_or, (_in_column(each, term) for each in further), found)

    def _in_names(self, term: Term) -> Bools:
        """Where nodes have names, an id counts only if it is typed whole."""
        names = self.table.names
        if term.kind == PART:
            found = pc.match_substring(names.folded, term.text)
        else:
            found = pc.match_substring_regex(names.folded, _pattern(term))
        return np.asarray(found) | names.equal_to(folded(term.text))


def columns_named_in(text: str) -> set[str]:
    """Which of the columns that take time to make a rule asks for."""
    known = {name: name for name in (*REGION_LEVELS, *PREDICTED)} | OTHER_NAMES
    rule = parse_rule(text, lambda typed: known.get(folded(typed)))
    return {term.column for term in all_terms(rule) if term.column}


def _column_named(table: NodeTable, typed: str) -> str | None:
    if table.find(typed):
        return typed
    names = [NAME, *table.columns, *(each.name for each in table.given.all), *REGION_LEVELS, *PREDICTED]
    found = next((name for name in names if folded(name) == folded(typed)), None) or OTHER_NAMES.get(folded(typed))
    return None if found == LABELS and not table.data.n_labels else found


def _in_column(column: Column, term: Term) -> Bools:
    if isinstance(column, Numbers):
        return _compared(column, term)
    if term.kind == PART:
        is_wanted = column.containing(term.text)
        is_wanted[column.n_given :] = False
        return column.having(is_wanted)
    return column.matching(_pattern(term))


def _pattern(term: Term) -> str:
    """A phrase's words with any spaces or hyphens between them, or after = a whole cell."""
    text = folded(term.text)
    words = r"[\s_-]+".join(re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", word) for word in text.split())
    if term.kind == "=":
        return f"^{words}$"
    if term.kind != WHOLE:
        raise Unanswerable(f"{term.column} holds no numbers or dates, so {term.kind} does not apply to it.")
    return _WORD_START * text[:1].isalnum() + words + _WORD_END * text[-1:].isalnum()


def _compared(column: Numbers, term: Term) -> Bools:
    """A date stands for its whole year, month or day."""
    sign = term.kind if term.kind in COMPARISONS else "="
    typed = term.typed or term.text
    try:
        if column.type != "date":
            number = float(re.sub(r",(?=\d{3}\b)", "", typed))
            return _OPERATIONS[sign](column.numbers, column.as_stored(number))
        period = pd.Period(typed)
        start = period.start_time.timestamp()
        end = (period + 1).start_time.timestamp()
    except (ValueError, OverflowError):
        example = "a date such as 2021-06-30" if column.type == "date" else "a number such as 2.5"
        raise Unanswerable(f"{column.name} needs {example}, not “{typed}”.") from None
    side = np.where(column.numbers < start, -1, np.where(column.numbers < end, 0, 1))
    return _OPERATIONS[sign](side, 0) & np.isfinite(column.numbers)


@cached
def _similarities(data: Dataset, text: str) -> Floats:
    if not data.meaning:
        raise Unanswerable("Search by meaning needs texts that were read with a text model.")
    if data.meaning.vectors is None:
        raise Unanswerable(data.meaning.why_not)
    wanted = encoded_like(data.meaning, [text])
    if wanted is None:
        raise Unanswerable(f"Search by meaning needs the model {data.meaning.model}, which is not on this machine.")
    return np.einsum("ij,j->i", data.meaning.vectors, wanted[0], dtype=np.float32)
