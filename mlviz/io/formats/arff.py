"""ARFF, dense or sparse, with the labels named by Mulan's XML or counted by MEKA's `-C`.

https://waikato.github.io/weka-wiki/formats_and_processing/arff_stable/
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Floats
from mlviz.core.columns import NO, YES, cell_texts, column_type
from mlviz.core.wording import counted
from mlviz.features.columns import Feature, encode, fit
from mlviz.io.feature_matrix import stack
from mlviz.io.files import File, decode
from mlviz.io.formats.xml_graphs import parse
from mlviz.io.options import NONE
from mlviz.io.parts import LabelPart, NodeColumns, Parts
from mlviz.io.reading import SAMPLE_ROWS, Reading, listing
from mlviz.io.tables import column_types
from mlviz.io.tables.cells import as_text, row_numbers
from mlviz.io.tables.table import choose_label_columns

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_TOKEN_WITH_PERCENT = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}]+")
MOST_KEPT_ATTRIBUTES = 500
"""Past this, the attributes are words or the like, and only the texts and dates are kept as columns."""
_JAVA_DATES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M"}
_JAVA_DATES |= {"ss": "%S", "SSS": "%f", "M": "%m", "d": "%d", "Z": "%z", "EEE": "%a", "'": ""}
_PLAIN = "number", "category"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass
class _Attribute:
    name: str
    categories: list[str] | None
    """What the values of a nominal or string attribute stand for."""
    kind: str
    """number, category, text, or the format of a date."""
    rows: np.ndarray
    stored: Floats
    n_rows: int

    @property
    def values(self) -> Floats:
        values = np.zeros(self.n_rows)
        values[self.rows] = self.stored
        return values

    @property
    def meanings(self) -> list[float] | None:
        """1 or 0 for each category, if there is at most one yes and one no. The yes may be declared first."""
        words = [category.lower().removesuffix(".0") for category in self.categories or ["?"]]
        meanings = [float(word in YES) for word in words]
        return meanings if set(words) <= {*YES, *NO, "-1"} and len(set(meanings)) == len(words) else None

    @property
    def column(self) -> pd.Series:
        if self.categories is None:
            return pd.Series(self.values, name=self.name)
        codes = np.nan_to_num(self.values, nan=-1).astype(int)
        cells = pd.Series(as_text([*self.categories, ""]).array.take(codes), name=self.name).replace("", None)
        if self.kind == "category":
            return cells.astype(pd.CategoricalDtype(list(dict.fromkeys(self.categories))))
        if self.kind != "text":
            layout = re.sub("|".join(_JAVA_DATES), lambda found: _JAVA_DATES[found[0]], self.kind)
            with suppress(ValueError):
                return pd.to_datetime(cells, format=layout, utc=True).dt.tz_localize(None).dt.as_unit("us")
        return cells

    @property
    def numbers(self) -> Floats:
        """The values, with the categories of a yes-or-no attribute as 1 and 0."""
        if not (meanings := self.meanings):
            return self.values
        return np.array([*meanings, np.nan])[np.nan_to_num(self.values, nan=-1).astype(int)]

    @property
    def is_identifier(self) -> bool:
        enough = (
            len(self.categories or ()) >= self.n_rows > 1 and not self.meanings and self.kind in ("category", "text")
        )
        return enough and not np.isnan(self.stored).any() and len(np.unique(self.values)) == self.n_rows


def read_label_xml(reading: Reading, file: File) -> list[str]:
    names = [label.get("name", "") for label in parse(reading, file, "XML").iter("label")]
    if not names:
        raise reading.refusal('the file names no label, as in <label name="sports"/>.')
    reading.sample = pd.DataFrame({"label": names[:SAMPLE_ROWS]})
    return names


def read_arff(reading: Reading, file: File) -> Parts:
    """The names from an XML file come as the label columns of the reading's layout."""
    xml_names = reading.layout.pop("label_columns", ())
    relation, attributes = _parse(reading, decode(reading, file))
    names, n_rows = list(attributes), next(iter(attributes.values())).n_rows
    # Mulan's birds has the backslash of an escaped quote in its XML too.
    xml_names = [name if name in attributes else name.replace("\\'", "'") for name in xml_names]
    if absent := [name for name in xml_names if name not in attributes]:
        raise reading.refusal(f"the XML names labels that are no attributes here: {listing(absent)}.")
    guess = [name for name in names if name in xml_names] if xml_names else _counted(reading, relation, attributes)
    label_names = choose_label_columns(reading, guess, names) if reading.with_labels else guess
    if reading.with_labels and not label_names:
        choices = {
            "There are none": {"label_columns": (NONE,)},
            f"The last, {names[-1]!r}": {"label_columns": (names[-1],)},
        }
        reading.ask("which attributes are labels? None is assumed. Mulan's XML file, given as labels, tells.", choices)
    labels = [attributes.pop(name) for name in label_names]
    for name in reading.pick("ignore_columns", names):
        attributes.pop(name, None)

    first = next(iter(attributes.values()), None)
    guessed_id = first.name if first and first.is_identifier else NONE
    named_rows = [name for name, attribute in attributes.items() if attribute.is_identifier]
    identifier = attributes.pop(reading.choose_among("id_column", guessed_id, named_rows, optional=True), None)
    ids = (
        as_text(np.take(identifier.categories or [], identifier.values.astype(int)))
        if identifier
        else row_numbers(n_rows)
    )
    if not ids.is_unique:
        raise reading.refusal(f"several rows have the id {listing(ids[ids.duplicated()], 1)}.")
    reading.choose("category_columns", (), attributes)
    codes = reading.pick("category_columns", list(attributes))
    kept = [a for a in attributes.values() if len(attributes) <= MOST_KEPT_ATTRIBUTES or a.kind not in _PLAIN]
    rows = {attribute.name: attribute.column for attribute in kept}
    rows |= {name: column_types.parse(cell_texts(attributes[name].column), "category") for name in codes}
    texts = [name for name, column in rows.items() if column_type(column) == "text"]
    reading.assign("text", *(reading.pick("text_columns", texts) if reading.given("text_columns") else texts))
    reading.assign("name", *reading.pick("name_column", texts))
    used = {name: attribute for name, attribute in attributes.items() if name not in texts}
    typed = {
        name: rows.get(name, attribute.column)
        for name, attribute in used.items()
        if name in codes or attribute.kind not in _PLAIN or (attribute.categories and not attribute.meanings)
    }
    encodings = {name: fit(name, values) for name, values in typed.items()}
    for name in (name for name in typed if used[name].kind == "category"):
        reading.note(f"the attribute {name!r} became one 0/1 feature for each of its values.")
    found = (encode(encodings[name], typed[name]) if name in typed else [_as_numbers(a)] for name, a in used.items())
    features = stack(reading, ids, chain.from_iterable(found), list(encodings.values()))
    parts = Parts(labels=_labels(reading, ids, labels), features=features, numbered=not identifier)
    parts.rows = [NodeColumns(reading, ids, pd.DataFrame(rows))] if rows else []
    return parts


def _parse(reading: Reading, text: str) -> tuple[str, dict[str, _Attribute]]:
    reading.show_lines(text)
    lines = enumerate(text.split("\n"), 1)
    relation, kinds = _parse_header(reading, lines)
    tokens, numbers = _parse_rows(reading, lines, kinds)
    distinct = np.array([_unquoted(token) for token in tokens.distinct], object)
    is_missing = np.isin(tokens.distinct, ("?", ""))
    floats = np.array([_number(word) for word in distinct])
    attributes = {}
    for place, (name, kind) in enumerate(kinds.items()):
        span = slice(*tokens.codes.indptr[place : place + 2])
        rows, codes = tokens.codes.indices[span], tokens.codes.data[span] - 1
        categories: list[str] | None = None
        if isinstance(kind, str) and kind != "number":
            rows, words = np.arange(len(numbers)), np.full(len(numbers), "", object)
            words[tokens.codes.indices[span]] = np.where(is_missing[codes], "", distinct[codes])
            stored, found = as_text(words).factorize()
            attributes[name] = _Attribute(name, found.tolist(), kind, rows, stored.astype(float), len(numbers))
            continue
        if isinstance(kind, list):
            used, places = np.unique(codes, return_inverse=True)
            position = {category: code for code, category in enumerate(kind)}
            stored, categories = np.array([position.get(word, np.nan) for word in distinct[used]], float)[places], kind
        else:
            stored = floats[codes]
        for wrong in np.flatnonzero(np.isnan(stored) & ~is_missing[codes] & (distinct[codes] != "NaN"))[:1]:
            cause = "a value that its attribute does not declare" if categories else "a value that is not a number"
            raise reading.refusal(
                f"{cause}: {listing([distinct[codes[wrong]]])} in {name!r}.", f"line {numbers[rows[wrong]]}"
            )
        stored[is_missing[codes]] = np.nan
        kind, categories = ("category", as_text(categories).tolist()) if categories else (kind, None)
        attributes[name] = _Attribute(name, categories, kind, rows, stored, len(numbers))
    return relation, attributes


def _parse_header(reading: Reading, lines: Iterator[tuple[int, str]]) -> tuple[str, dict[str, Any]]:
    """The relation's name, and for each attribute its categories, or else its kind."""
    relation, kinds = "", dict[str, Any]()
    for number, line in lines:
        keyword, *words = [word for word in _TOKEN_WITH_PERCENT.findall(line) if word[0] != "%"] or [""]
        keyword, place = keyword.lower(), f"line {number}"
        if keyword == "@data" and kinds:
            return relation, kinds
        if keyword == "@relation":
            relation = " ".join(words)
        elif keyword == "@attribute" and len(words) > 1:
            name, kind = _unquoted(words[0]), words[1].lower()
            if name in kinds:
                raise reading.refusal(f"a second attribute is called {name!r}.", place)
            if kind == "{" and words[-1] == "}" and words[2:-1]:
                kinds[name] = list(map(_unquoted, words[2:-1]))
            elif kind == "date":
                kinds[name] = _unquoted(words[2]) if words[2:] else "ISO8601"
            elif kind in ("numeric", "real", "integer", "string"):
                kinds[name] = "text" if kind == "string" else "number"
            else:
                raise reading.refusal("an attribute must be numeric, string, date or {a,list,of,values}.", place)
        elif keyword:
            raise reading.refusal("expected @attribute with a name and a type, or @data.", place)
    raise reading.refusal("the file has no rows of data.")


@dataclass
class _Tokens:
    codes: sparse.csc_array
    """Rows × attributes: each value's place in `distinct`, plus 1."""
    distinct: np.ndarray


def _parse_rows(reading: Reading, lines: Iterator[tuple[int, str]], kinds: dict[str, Any]) -> tuple[_Tokens, list[int]]:
    """The values as they are written, and each row's line."""
    has_percent = any("%" in word for kind in kinds.values() if isinstance(kind, list) for word in kind)
    pattern, width = _TOKEN_WITH_PERCENT if has_percent else _TOKEN, len(kinds)
    seen: defaultdict[str, int] = defaultdict(count(1).__next__)
    codes, places, starts, numbers, n_weighted = array("i"), array("i"), [0], [], 0
    for number, line in lines:
        is_plain = line and not re.search(r"""[\s'"{}%]""", line)
        words = line.split(",") if is_plain else [word for word in pattern.findall(line) if word[0] != "%"]
        if not words:
            continue
        if len(words) > 3 and words[-3] == "{" and words[-1] == "}":
            words, n_weighted = words[:-3], n_weighted + 1
        row: Sequence[int] = range(len(words))
        if is_sparse := words[0] == "{" and words[-1] == "}":
            indices, words = words[1:-1:2], words[2:-1:2]
            row = [int(index) if index.isdecimal() and len(index) < 10 else width for index in indices]
        if (
            len(set(row)) != len(words)
            or (max(row, default=0) >= width if is_sparse else len(row) != width)
            or "{" in words
        ):
            raise reading.refusal(f"this is not a row of {counted(width, 'value')}.", f"line {number}")
        codes.extend(map(seen.__getitem__, words))
        places.extend(row)
        starts.append(len(codes))
        numbers.append(number)
        limits.check("cells", len(codes), reading.name)
    if not numbers:
        raise reading.refusal("the file has no rows of data.")
    reading.count(n_weighted, "instance weight", "not used")
    matrix = sparse.csr_array((np.array(codes), np.array(places), starts), (len(numbers), width))
    return _Tokens(matrix.tocsc(), np.array(list(seen), object)), numbers


def _unquoted(word: str) -> str:
    if len(word) < 2 or word[0] not in "'\"" or word[-1] != word[0]:
        return word
    return re.sub(r"\\(.)", lambda escaped: _ESCAPES.get(escaped[1], escaped[1]), word[1:-1])


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan


def _counted(reading: Reading, relation: str, attributes: dict[str, _Attribute]) -> list[str]:
    """MEKA's `-C 6` means the first six attributes, and `-C -6` the last six."""
    if not (option := re.search(r"-C +(-?\d{1,9})", relation)):
        return []
    names, size = list(attributes), int(option[1])
    if "weka.filters.unsupervised.attribute" in relation:
        reading.note("the attributes were filtered after -C was set. Check the labels, or give the XML file.")
    return names[:size] if size >= 0 else names[size:]


def _as_numbers(attribute: _Attribute) -> Feature:
    """A number, or a yes or no. Sparse rows stay sparse."""
    if not attribute.categories or attribute.meanings == [0, 1]:
        return Feature(attribute.name, attribute.name, attribute.rows, attribute.stored)
    rows = np.flatnonzero(attribute.numbers)
    return Feature(attribute.name, attribute.name, rows, attribute.numbers[rows])


def _labels(reading: Reading, ids: pd.Series, attributes: list[_Attribute]) -> LabelPart:
    if len(attributes) == 1 and (classes := attributes[0].categories) and not attributes[0].meanings:
        limits.check_size(len(ids), labels=len(classes), subject=reading.name)
        codes = attributes[0].values
        return LabelPart(reading, ids, classes, codes[:, None] == np.arange(len(classes)), ~np.isnan(codes))
    limits.check_size(len(ids), labels=len(attributes), subject=reading.name)
    values, zeros = np.zeros((2, len(ids), len(attributes)), bool)
    for label, attribute in enumerate(attributes):
        numbers = attribute.numbers
        given = ~np.isnan(numbers)
        if (attribute.categories and not attribute.meanings) or not np.isin(numbers[given], (0, 1)).all():
            raise reading.refusal(f"the label {attribute.name!r} has values other than 0 and 1.")
        values[:, label], zeros[:, label] = numbers == 1, numbers == 0
    reading.layout["empty_labels"] = "unknown"  # the format says what ? means
    known = (values | zeros).sum(axis=1) > 0
    return LabelPart(reading, ids, [attribute.name for attribute in attributes], values, known).with_negatives(zeros)
