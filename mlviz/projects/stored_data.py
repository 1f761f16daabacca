"""A dataset as parts of a project: JSON for text, and plain little-endian numbers for arrays.

Nothing is compressed, so a file takes about its own size in memory.
"""

import secrets
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Sparse
from mlviz.core.columns import TEXT, column_type, list_column, list_items
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Question
from mlviz.core.links import Links
from mlviz.core.meaning import Meaning
from mlviz.core.schema import Schema
from mlviz.io.tables.column_types import typed
from mlviz.projects.database import Damaged, Database, Store, texts
from mlviz.projects.stored_labels import read_flags, read_labels, write_labels

_TEXT_LISTS = "node_ids", "feature_names", "notes", "text_columns"
_SCALARS: dict[str, type] = {"credit": str, "n_text_features": int}
_CSR = {"data": "<f8", "indices": "<i4", "indptr": "<i4"}
_LINKS = {"source": "<i4", "target": "<i4", "type": "<i4", "weight": "<f8"}


def replace_data(database: Database, data: Dataset) -> None:
    """Replace a project's dataset. Its name is the project's, and is stored with that."""
    if len(set(data.node_ids)) < data.n_nodes:
        raise DataError("A project keeps edits by id, so no two nodes may have the same one.")
    database.delete_under("data/")
    write_data(database, data)
    database.write_json("data/revision", secrets.token_hex(8))


def write_data(store: Store, data: Dataset) -> None:
    """All of a dataset but its name."""
    about = {name: list(map(str, getattr(data, name) or ())) for name in (*_TEXT_LISTS, "node_names")}
    shapes: dict[str, tuple[int, ...]] = {}

    def write(name: str, array: np.ndarray, dtype: str) -> None:
        store.write(f"data/{name}", np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data)

    write_labels(store, data.answers)
    if data.link_labels is not None:
        shapes["link_labels"] = data.link_labels.shape
        write("link_labels", np.packbits(data.link_labels), "u1")
    for name in ("adjacency", "features"):
        if (matrix := getattr(data, name)) is not None:
            shapes[name] = matrix.shape
            for array, dtype in _CSR.items():
                write(f"{name}/{array}", getattr(matrix, array), dtype)
    if (links := data.links) is not None:
        store.write_json("data/links/about", {"types": links.type_names, "directed": links.directed})
        shapes["links"] = (len(links),)
        for name, dtype in _LINKS.items():
            write(f"links/{name}", getattr(links, name), dtype)
    if data.node_kinds is not None:
        about |= {"kinds": list(map(str, data.node_kinds.categories)), "evidence_kinds": data.evidence_kinds}
        write("kinds", data.node_kinds.codes, "<i4")
    if data.coordinates is not None:
        shapes["coordinates"] = data.coordinates.shape
        write("coordinates", data.coordinates, "<f8")
    if meaning := data.meaning:
        store.write_json("data/meaning/about", [meaning.model, meaning.revision, meaning.why_not])
        shapes["meaning"] = () if meaning.vectors is None else meaning.vectors.shape
        if meaning.vectors is not None:
            write("meaning/vectors", meaning.vectors, "<f2")
    for place, (_, cells) in enumerate(() if data.rows is None else data.rows.items()):
        _write_column(store, f"data/rows/{place}", cells)
    rest = {
        "shapes": {name: list(map(int, shape)) for name, shape in shapes.items()},
        "columns": None if data.rows is None else list(map(str, data.rows.columns)),
        "reading": data.reading,
        "has_schema": True,
        "label_titles": data.label_titles,
        "label_parents": data.label_parents,
        "questions": list(map(asdict, data.questions)),
        **{field: kind(getattr(data, field)) for field, kind in _SCALARS.items()},
    }
    store.write_json("data/about", about | rest)
    store.write_json("data/schema", data.schema.as_json())


def read_data(store: Store, name: str) -> Dataset:
    about = store.read_json("data/about")
    lists: dict[str, Any] = {field: texts(about[field]) for field in _TEXT_LISTS}
    shapes, n_nodes, names = about["shapes"], len(lists["node_ids"]), texts(about["node_names"])
    answers = read_labels(store, about)
    limits.check("features", shapes.get("features", (0, 0))[1], "it")

    def array(part: str, dtype: str) -> np.ndarray:
        return np.frombuffer(store.read(f"data/{part}"), dtype)

    def matrix(part: str) -> Sparse | None:
        if part not in shapes:
            return None
        made = sparse.csr_array(tuple(array(f"{part}/{each}", _CSR[each]) for each in _CSR), tuple(shapes[part]))
        made.check_format()  # the kernels trust every index
        return made

    def links() -> Links:
        stored = store.read_json("data/links/about")
        columns: dict[str, Any] = {column: array(f"links/{column}", dtype) for column, dtype in _LINKS.items()}
        return Links(n_nodes, **columns, type_names=tuple(texts(stored["types"])), directed=bool(stored["directed"]))

    def meaning() -> Meaning:
        model, revision, why_not = texts(store.read_json("data/meaning/about"))
        vectors = array("meaning/vectors", "<f2").reshape(n_nodes, -1) if shapes["meaning"] else None
        return Meaning(model, revision, vectors, why_not)

    data = Dataset(
        meaning=meaning() if "meaning" in shapes else None,
        name=name,
        node_names=names or None,
        answers=answers,
        link_labels=read_flags(store, "link_labels", shapes["link_labels"]) if "link_labels" in shapes else None,
        reading=with_tuples(about.get("reading", {})),
        schema=Schema.from_json(store.read_json("data/schema")) if about.get("has_schema") else None,
        label_titles={label: str(title) for label, title in about.get("label_titles", {}).items()},
        label_parents={label: tuple(texts(parents)) for label, parents in about.get("label_parents", {}).items()},
        adjacency=matrix("adjacency"),
        links=links() if "links" in shapes else None,
        node_kinds=pd.Categorical.from_codes(array("kinds", "<i4"), texts(about["kinds"]))
        if "kinds" in about
        else None,
        evidence_kinds=texts(about.get("evidence_kinds", [])),
        features=matrix("features"),
        coordinates=array("coordinates", "<f8").reshape(n_nodes, 2) if "coordinates" in shapes else None,
        rows=None if about["columns"] is None else _read_rows(store, texts(about["columns"]), lists),
        questions=[_question(**question) for question in about["questions"]],
        **lists,
        **{field: kind(about[field]) for field, kind in _SCALARS.items() if field in about},
    )
    if (
        len(names) not in (0, n_nodes)
        or len(data.feature_names) not in (0, data.n_features)
        or (data.link_labels is not None and data.link_labels.shape != (data.n_links, data.n_labels))
    ):
        raise Damaged("its parts differ in size")
    return data


def _write_column(store: Store, part: str, column: pd.Series) -> None:
    stored: dict[str, Any] = {"type": (kind := column_type(column))}
    if kind == "list":
        stored["sizes"] = column.list.len().fillna(-1).tolist()
        _write_column(store, f"{part}/items", list_items(column))
    elif kind == "category":
        categories = column.astype("category").cat
        stored |= {"texts": categories.categories.astype(str).tolist(), "codes": categories.codes.tolist()}
    elif kind == "text":
        stored["texts"] = column.astype(TEXT).fillna("").tolist()
    else:
        numbers = column.dt.as_unit("us").array.asi8 if kind == "date" else column.fillna(0)
        stored |= {"is_whole": column.dtype.kind != "f", "missing": np.flatnonzero(column.isna()).tolist()}
        store.write(f"{part}/values", np.asarray(numbers, "<i8" if stored["is_whole"] else "<f8").tobytes())
    store.write_json(part, stored)


def _read_column(store: Store, part: str, name: str = "", untyped: str | None = None) -> pd.Series:
    """Version 1 has only the cells' text. It is parsed into the type `untyped`, or else into the one that fits."""
    stored = store.read_json(part)
    if "sizes" in stored:
        return list_column(_read_column(store, f"{part}/items"), np.array(stored["sizes"], int))
    if "texts" not in stored:
        numbers = np.frombuffer(store.read(f"{part}/values"), "<i8" if stored["is_whole"] else "<f8")
        return _with_gaps(numbers, stored["missing"], is_date=stored["type"] == "date")
    if "codes" in stored and "type" in stored and "" not in stored["texts"]:
        categories = pd.Index(texts(stored["texts"]), dtype=TEXT)
        return pd.Series(pd.Categorical.from_codes(np.array(stored["codes"], int), categories), name=name, copy=False)
    column = pd.Series(texts(stored["texts"]), dtype=TEXT, name=name)
    if "codes" in stored:
        column = pd.Series(pd.Categorical.from_codes(stored["codes"], column.array), name=name)
    if "type" not in stored:
        return typed(column, "category" if "codes" in stored else untyped)
    return column.mask(column == "")


def _with_gaps(numbers: np.ndarray, missing: list[int], is_date: bool) -> pd.Series:
    is_missing = np.zeros(len(numbers), bool)
    if missing:
        is_missing = np.isin(np.arange(len(numbers)), missing)
    if is_date:
        return pd.Series(numbers, dtype="M8[us]").mask(is_missing)
    if numbers.dtype.kind == "f":
        return pd.Series(np.where(is_missing, np.nan, numbers), copy=False)
    return pd.Series(pd.arrays.IntegerArray(numbers, is_missing) if missing else numbers, copy=True)


def _read_rows(store: Store, headings: list[str], lists: dict[str, list[str]]) -> pd.DataFrame:
    columns = {
        place: _read_column(store, f"data/rows/{place}", name, "text" if name in lists["text_columns"] else None)
        for place, name in enumerate(headings)
    }
    if any(len(column) != len(lists["node_ids"]) for column in columns.values()):
        raise Damaged("its parts differ in size")
    rows = pd.DataFrame(columns, index=pd.RangeIndex(len(lists["node_ids"])), copy=False)
    rows.columns = pd.Index(headings)
    return rows


def _question(text: str, choices: dict[str, dict[str, Any]]) -> Question:
    return Question(str(text), {answer: with_tuples(keywords) for answer, keywords in choices.items()})


def with_tuples(keywords: dict[str, Any]) -> dict[str, Any]:
    """Keywords of `mlviz.load` as they were before JSON made lists of their tuples."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in keywords.items()}
