"""Reading what is typed into Explore's search as a rule. No text is refused, since it is read after every key.

chess engine              each is part of a word
"chess engine"            these whole words, in this order
audio or sound            also `not`, `and` and brackets
section:games  year>1999  in one column
~lost my card             by meaning
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from mlviz.core.wording import folded
from mlviz.explore.columns import PUNCTUATION

PART = "part"
WHOLE = "whole"
MEANING = "meaning"
COMPARISONS = "<=", ">=", "<", ">", "="
MOST_DEPTH = 20

_QUOTED = r'["“”„]([^"“”„]*)["“”„]'
_PHRASE = re.compile(_QUOTED)
_COLUMN = re.compile(r"(<=|>=|[<>=:])")
_WORD = re.compile(r"\S*[^\s)]")
_DOTTED = re.compile(r"\.[^\W\d]")


@dataclass(frozen=True)
class Term:
    kind: str
    """`PART`, `WHOLE`, `MEANING`, or one of the `COMPARISONS`."""
    text: str
    column: str | None = None
    typed: str = ""
    """A word before it lost its case and punctuation, such as the sign of a number."""


@dataclass(frozen=True)
class Combined:
    operator: str
    parts: tuple["Rule", ...]


Rule: TypeAlias = Term | Combined
ColumnFinder: TypeAlias = Callable[[str], str | None]
"""Gives the name of the column that a typed name means, if there is one."""


def parse_rule(text: str, column_named: ColumnFinder) -> Rule:
    reader = _Reader(text, column_named)
    rule = reader.alternatives(column=None, depth=0)
    # Punctuation alone is searched as it stands.
    return rule or Combined("and", tuple(Term(PART, word) for word in text.split()))


def wanted_terms(rule: Rule) -> list[Term]:
    """The terms that stand under no `not`."""
    if isinstance(rule, Term):
        return [rule]
    return [] if rule.operator == "not" else [term for part in rule.parts for term in wanted_terms(part)]


def all_terms(rule: Rule) -> list[Term]:
    return [rule] if isinstance(rule, Term) else [term for part in rule.parts for term in all_terms(part)]


def is_plain(rule: Rule) -> bool:
    """Whether it is only words."""
    if isinstance(rule, Term):
        return rule.kind == PART and rule.column is None
    return rule.operator == "and" and all(map(is_plain, rule.parts))


def described(rule: Rule, is_inner: bool = False) -> str:
    """In words, which show how it was understood.

    >>> described(parse_rule('audio OR sound not "x ray"', lambda name: None))
    '“audio” or (“sound” and not the words “x ray”)'
    """
    if isinstance(rule, Term):
        return _described_term(rule)
    if rule.operator == "not":
        return f"not {described(rule.parts[0], True)}"
    text = f" {rule.operator} ".join(described(part, True) for part in rule.parts)
    return f"({text})" if is_inner else text


def _described_term(term: Term) -> str:
    if term.kind in COMPARISONS:
        return f"{term.column} {term.kind} {term.text}"
    words = "the words " if " " in term.text else "the word "
    before = {PART: "", WHOLE: words, MEANING: "meaning like "}[term.kind]
    return f"{before}“{term.typed if term.column and term.typed else term.text}”" + (
        f" in {term.column}" if term.column else ""
    )


class _Reader:
    """Descends from `or`, which binds least, to single terms. `rest` is the text that is left."""

    def __init__(self, text: str, column_named: ColumnFinder) -> None:
        self.rest = text.strip()
        self.column_named = column_named
        # In plain words, such as "rock and roll", it is a word like any other.
        self.has_and = bool(re.search(r'\bAND\b|(?i:\b(or|not)\b)|["“~:<>=]', text))

    def alternatives(self, column: str | None, depth: int) -> Rule | None:
        parts = [self.conjunction(column, depth)]
        while self.takes("or"):
            parts.append(self.conjunction(column, depth))
        return _combined("or", parts)

    def conjunction(self, column: str | None, depth: int) -> Rule | None:
        parts: list[Rule | None] = []
        while self.rest and not (depth and self.rest[0] == ")"):
            if parts and self.is_at("or"):
                break
            if parts and self.has_and:
                self.takes("and")
            parts.append(self.operand(column, depth))
        return _combined("and", parts)

    def operand(self, column: str | None, depth: int) -> Rule | None:
        is_negated = False
        while self.takes("not"):
            is_negated = not is_negated
        if column is None and (named := self.takes_column()):
            found = self.in_column(*named, depth)
        else:
            found = self.group_or_term(column, depth)
        return Combined("not", (found,)) if found and is_negated else found

    def in_column(self, column: str, sign: str, depth: int) -> Rule | None:
        if sign == ":":
            return self.group_or_term(column, depth)
        return Term(sign, self.takes_phrase() or self.takes_word(), column)

    def group_or_term(self, column: str | None, depth: int) -> Rule | None:
        if self.rest.startswith("(") and depth < MOST_DEPTH:
            self.skip(1)
            group = self.alternatives(column, depth + 1)
            self.skip(1)
            return group
        if re.match(r'~\s*["“]?[^\W\d]', self.rest):
            self.skip(1)
            return Term(MEANING, self.takes_phrase() or self.takes_sentence())
        if phrase := self.takes_phrase():
            return Term(WHOLE, phrase, column)
        typed = self.takes_word()
        if _DOTTED.match(typed):
            return Term(WHOLE, typed.rstrip(PUNCTUATION), column)
        word = folded(typed).strip(PUNCTUATION)
        return Term(PART, word, column, typed) if word else None

    def is_at(self, operator: str) -> bool:
        """An operator with nothing after it is a word."""
        return bool(re.match(rf'{operator}(\s+[^\s)]|[("“].)', self.rest, re.IGNORECASE))

    def takes(self, operator: str) -> bool:
        if is_there := self.is_at(operator):
            self.skip(len(operator))
        return is_there

    def takes_column(self) -> tuple[str, str] | None:
        """A column's name, which may have spaces or quotes, and the sign after it."""
        sign = _COLUMN.search(self.rest)
        if not sign or not self.rest[sign.end() :].strip(" :)") or self.rest[sign.end()] == ":":
            return None
        typed = self.rest[: sign.start()].strip()
        column = self.column_named(_PHRASE.sub(r"\1", typed))
        if not column:
            return None
        self.skip(sign.end())
        return column, sign.group()

    def takes_phrase(self) -> str:
        phrase = _PHRASE.match(self.rest)
        if not (phrase and phrase.group(1).strip()):
            return ""
        self.skip(phrase.end())
        return " ".join(phrase.group(1).split())

    def takes_word(self) -> str:
        """Closing brackets at its end are left for their groups."""
        word = _WORD.match(self.rest)
        typed = word.group() if word else self.rest[:1]
        self.skip(len(typed))
        return typed

    def takes_sentence(self) -> str:
        """Up to a closing bracket or an operator in capitals, since "card not working" is one sentence."""
        sentence = re.split(r"\)|\s(?=(?:OR|AND|NOT)\s)", self.rest, maxsplit=1)[0]
        self.skip(len(sentence))
        return sentence.strip(' "“')

    def skip(self, count: int) -> None:
        self.rest = self.rest[count:].lstrip()


def _combined(operator: str, parts: list[Rule | None]) -> Rule | None:
    present = tuple(part for part in parts if part)
    return Combined(operator, present) if len(present) > 1 else next(iter(present), None)
