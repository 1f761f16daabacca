"""What reading settled about a dataset's columns, and how they become features. It is plain data, and fits in JSON.

An update reads newer files by it, and `mlviz.features` gives new rows the same features.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mlviz.core.columns import TYPES

GIVEN = "given"
ENCODINGS = ("number", "flag", "date", "vector", "category", "list", GIVEN)
WORD, LETTERS = "word: ", "letters: "
"""What the name of a text feature starts with."""


class Column(NamedTuple):
    name: str
    role: str
    """id, name, label, feature, text or ignored, or in a table of links: link end, weight, type and so on."""
    type: str | None = None
    """One of `TYPES`, if the column describes the nodes and is not empty."""
    spelling: str | None = None
    """The layout of its dates, the mark between its items, or its decimal mark. One row alone may not show which."""


@dataclass(frozen=True)
class FileSchema:
    columns: tuple[Column, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    """What a row is, and the columns that the reading options came to mean, as in `source_column`."""

    def spelling(self, name: str) -> str | None:
        return next((column.spelling for column in self.columns if column.name == name), None)

    def having(self, role: str) -> list[str]:
        return [column.name for column in self.columns if column.role == role]


@dataclass(frozen=True)
class Encoding:
    """How one column becomes features. Those that are `GIVEN` came as a matrix, and have no column."""

    column: str
    kind: str
    values: tuple[str, ...] = ()
    """The categories or items that each have a feature, or the names of given features."""
    medians: tuple[float, ...] = ()
    """What stands for a missing number: one, or one for each place of a vector."""

    @property
    def feature_names(self) -> list[str]:
        if self.kind in ("category", "list"):
            return [f"{self.column}={value}" for value in self.values]
        if self.kind == "vector":
            return [f"{self.column} {place}" for place in range(1, len(self.medians) + 1)]
        return list(self.values) if self.kind == GIVEN else [self.column]


@dataclass(frozen=True, repr=False)
class Vocabulary:
    """How texts become tf-idf features."""

    columns: tuple[str, ...]
    with_names: bool
    """Whether a node's name is part of its text."""
    words: tuple[str, ...]
    letters: tuple[str, ...]
    """Sequences of letters inside words."""
    unspelled: tuple[str, ...]
    """The commonest words of a large collection, which give no letter sequences."""
    counts: tuple[int, ...]
    """How many texts had each of the words, and then each of the letter sequences."""
    n_texts: int

    @property
    def feature_names(self) -> list[str]:
        return [WORD + word for word in self.words] + [LETTERS + letters for letters in self.letters]


@dataclass(frozen=True)
class Schema:
    files: dict[str, FileSchema] = field(default_factory=dict)
    """By what the file was given as: source, labels or attributes."""
    encodings: tuple[Encoding, ...] = ()
    """In the order of their features, which come before those of the text."""
    vocabulary: Vocabulary | None = None

    @property
    def feature_names(self) -> list[str]:
        names = [name for encoding in self.encodings for name in encoding.feature_names]
        return names + self.vocabulary.feature_names if self.vocabulary else names

    def as_json(self) -> dict[str, Any]:
        """For `json.dumps`."""
        return {
            "files": {role: vars(file) for role, file in self.files.items()},
            "encodings": [vars(encoding) for encoding in self.encodings],
            "vocabulary": vars(self.vocabulary) if self.vocabulary else None,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Schema":
        """From what `json.loads` gives. Damage raises `KeyError`, `TypeError` or `ValueError`."""
        files = {role: _file(**file) for role, file in dict(stored["files"]).items()}
        encodings = tuple(_encoding(**each) for each in stored["encodings"])
        return cls(files, encodings, _vocabulary(**stored["vocabulary"]) if stored["vocabulary"] else None)


def _file(columns: list[list[Any]], options: dict[str, Any]) -> FileSchema:
    read = tuple(_column(*column) for column in columns)
    with_tuples = {
        name: _texts(value) if isinstance(value, list) else str(value) for name, value in dict(options).items()
    }
    return FileSchema(read, with_tuples)


def _column(name: str, role: str, kind: str | None, spelling: str | None = None) -> Column:
    if kind not in (*TYPES, None):
        raise ValueError("a column has no known type")
    return Column(str(name), str(role), kind, spelling and str(spelling))


def _encoding(column: str, kind: str, values: list[str], medians: list[float]) -> Encoding:
    if kind not in ENCODINGS or (kind in ("number", "flag", "date") and len(medians) != 1):
        raise ValueError("a column has no known way to features")
    return Encoding(str(column), kind, _texts(values), tuple(map(float, medians)))


def _vocabulary(counts: list[int], n_texts: int, with_names: bool, **lists: list[str]) -> Vocabulary:
    if len(counts) != len(lists["words"]) + len(lists["letters"]):
        raise ValueError("the words and their counts differ in number")
    texts = {name: _texts(values) for name, values in lists.items()}
    return Vocabulary(counts=tuple(map(int, counts)), n_texts=int(n_texts), with_names=bool(with_names), **texts)


def _texts(values: list[str]) -> tuple[str, ...]:
    return tuple(map(str, values))
