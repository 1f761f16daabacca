"""ARFF, dense or sparse, with the labels named by Mulan's XML or counted by MEKA's `-C`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from defusedxml import ElementTree
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Floats
from mlviz.io.cells import NO, YES, as_text
from mlviz.io.features import Column, numeric, stack
from mlviz.io.files import File, decode
from mlviz.io.options import NONE
from mlviz.io.parts import Labels, Parts, row_numbers
from mlviz.io.reading import SAMPLE_ROWS, Reading, listing
from mlviz.io.table import choose_label_columns


@dataclass
class _Attribute:
    name: str
    categories: list[str] | None
    """What the values of a nominal or string attribute stand for."""
    is_text: bool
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
        """1 or 0 for each category, if all say yes or no. The yes may be declared first."""
        words = [category.lower().removesuffix(".0") for category in self.categories or ["?"]]
        return [float(word in YES) for word in words] if set(words) <= {*YES, *NO, "-1"} else None

    @property
    def numbers(self) -> Floats:
        """The values, with the categories of a yes-or-no attribute as 1 and 0."""
        if not (meanings := self.meanings):
            return self.values
        return np.array([*meanings, np.nan])[np.nan_to_num(self.values, nan=-1).astype(int)]

    @property
    def is_identifier(self) -> bool:
        enough = len(self.categories or ()) >= self.n_rows > 1 and not self.meanings
        return enough and not np.isnan(self.stored).any() and len(np.unique(self.values)) == self.n_rows


def read_label_xml(reading: Reading, file: File) -> list[str]:
    with reading.parsing("XML"):
        elements = ElementTree.fromstring(file.content).iter()
    names = [e.get("name", "") for e in elements if e.tag.rpartition("}")[2] == "label"]
    if not names:
        raise reading.refusal('the file names no label, as in <label name="sports"/>.')
    reading.sample = pd.DataFrame({"label": names[:SAMPLE_ROWS]})
    return names


def read_arff(reading: Reading, file: File, xml_names: list[str] | None, with_labels: bool) -> Parts:
    relation, attributes = _parse(reading, decode(reading, file))
    names, n_rows = list(attributes), next(iter(attributes.values())).n_rows
    if absent := [name for name in xml_names or () if name not in attributes]:
        raise reading.refusal(f"the XML names labels that are no attributes here: {listing(absent)}.")
    guess = [name for name in names if name in xml_names] if xml_names else _counted(reading, relation, attributes)
    label_names = choose_label_columns(reading, guess, names) if with_labels else guess
    if with_labels and not label_names and not reading.given("label_columns"):
        raise reading.refusal("which attributes are labels? Give Mulan's XML file as labels, or set label_columns.")
    labels = [attributes.pop(name) for name in label_names]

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
    texts = [name for name, attribute in attributes.items() if attribute.is_text]
    reading.count(len(texts), "text attribute", f"not used: {listing(texts)}")
    columns = (column for a in attributes.values() if not a.is_text for column in _encode(reading, a))
    return Parts(labels=_labels(reading, ids, labels), features=stack(reading, ids, columns), numbered=not identifier)


def _parse(reading: Reading, text: str) -> tuple[str, dict[str, _Attribute]]:
    # This copy of liac-arff has a fix that its last release lacks: an unclosed `{` hangs that one.
    from sklearn.externals import _arff as arff

    reading.sample = pd.DataFrame({"line": [line[:200] for line in text[:20_000].split("\n")[:SAMPLE_ROWS]]})
    text = re.sub(r"""(?im)^( *@attribute +('.*'|".*"|\S+) +)date\b.*""", r"\1string", text.replace("\t", " "))
    is_sparse = not re.search(r"(?m)^ *[^\s%@{]", text)
    lines = iter(text.split("\n"))
    with reading.parsing("ARFF"):
        parsed = arff.load(lines, encode_nominal=True, return_type=arff.LOD_GEN if is_sparse else arff.DENSE_GEN)
        kinds = dict(parsed["attributes"])
        if not is_sparse:
            limits.check("cells", text.count("\n") * len(kinds), reading.name)
        columns: list[int] = []
        cells: list[float | str | None] = []
        starts = [0]
        try:
            for row in parsed["data"]:
                columns += row.keys() if is_sparse else range(len(row))
                cells += row.values() if is_sparse else row
                starts.append(len(cells))
        except arff.ArffException as error:
            line = text.count("\n") + 1 - sum(1 for _ in lines)
            causes = {
                arff.BadNominalValue: "a value that its attribute does not declare.",
                arff.BadNumericalValue: "a value that is not a number.",
            }
            cause = causes.get(type(error), f"this is not a row of {len(kinds):,} values.")
            raise reading.refusal(cause, f"line {line}") from error
        if not cells:
            raise reading.refusal("the file has no rows of data.")
        values, places = np.array(cells, dtype=object), np.array(columns)
        categories = {name: as_text(kind).tolist() for name, kind in kinds.items() if isinstance(kind, list)}
        for position, (name, kind) in enumerate(kinds.items()):
            if kind == "STRING":
                codes, distinct = as_text(values[places == position]).factorize()
                values[places == position], categories[name] = codes, distinct.tolist()
        shape = len(starts) - 1, len(kinds)
        matrix = sparse.csr_array((values.astype(np.float64), places, starts), shape).tocsc()
    by_column = zip(
        np.split(matrix.indices, matrix.indptr[1:-1]), np.split(matrix.data, matrix.indptr[1:-1]), strict=True
    )
    return parsed["relation"], {
        name: _Attribute(name, categories.get(name), kind == "STRING", rows, stored, shape[0])
        for (name, kind), (rows, stored) in zip(kinds.items(), by_column, strict=True)
    }


def _counted(reading: Reading, relation: str, attributes: dict[str, _Attribute]) -> list[str]:
    """MEKA's `-C 6` means the first six attributes, and `-C -6` the last six."""
    if not (option := re.search(r"-C +(-?\d{1,9})", relation)):
        return []
    names, count = list(attributes), int(option[1])
    if "weka.filters.unsupervised.attribute" in relation:
        reading.note("the attributes were filtered after -C was set. Check the labels, or give the XML file.")
    return names[:count] if count >= 0 else names[count:]


def _encode(reading: Reading, attribute: _Attribute) -> Iterator[Column]:
    if not attribute.categories or attribute.meanings == [0, 1]:
        yield attribute.name, attribute.rows, attribute.stored
    elif attribute.meanings:
        yield numeric(attribute.name, attribute.numbers)
    else:
        reading.note(f"the attribute {attribute.name!r} became one 0/1 feature for each of its values.")
        values = attribute.values
        for code, category in enumerate(attribute.categories):
            yield numeric(f"{attribute.name}={category}", values == code)


def _labels(reading: Reading, ids: pd.Series, attributes: list[_Attribute]) -> Labels:
    limits.check_size(len(ids), labels=len(attributes), subject=reading.name)
    values, filled = np.zeros((len(ids), len(attributes)), bool), np.zeros(len(ids), int)
    for label, attribute in enumerate(attributes):
        numbers = attribute.numbers
        given = ~np.isnan(numbers)
        if (attribute.categories and not attribute.meanings) or not np.isin(numbers[given], (0, 1)).all():
            raise reading.refusal(f"the label {attribute.name!r} has values other than 0 and 1.")
        values[:, label] = numbers == 1
        filled += given
    reading.count((len(attributes) - filled[filled > 0]).sum(), "missing label value", "taken as 0")
    return Labels(reading, ids, [attribute.name for attribute in attributes], values, filled > 0)
