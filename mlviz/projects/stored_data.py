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
from mlviz.core.arrays import Bools, Sparse
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Question
from mlviz.core.links import Links
from mlviz.io.tables.cells import TEXT
from mlviz.projects.database import Damaged, Database

_TEXT_LISTS = "node_ids", "label_names", "feature_names", "notes", "text_columns"
_SCALARS: dict[str, type] = {"credit": str, "n_text_features": int, "incomplete": bool}
_CSR = {"data": "<f8", "indices": "<i4", "indptr": "<i4"}
_LINKS = {"source": "<i4", "target": "<i4", "type": "<i4", "weight": "<f8"}


def write_data(database: Database, data: Dataset) -> None:
    """Replace the stored dataset. Its name is the project's, and is stored with that."""
    if len(set(data.node_ids)) < data.n_nodes:
        raise DataError("A project keeps edits by id, so no two nodes may have the same one.")
    database.delete_under("data/")
    about = {name: list(map(str, getattr(data, name) or ())) for name in (*_TEXT_LISTS, "node_names")}
    shapes = {}

    def write(name: str, array: np.ndarray, dtype: str) -> None:
        database.write(f"data/{name}", np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data)

    for name in ("labels", "known", "negatives", "marked", "link_labels"):
        if (flags := getattr(data, name)) is not None:
            shapes[name] = flags.shape
            write(name, np.packbits(flags), "u1")
    for name in ("adjacency", "features"):
        if (matrix := getattr(data, name)) is not None:
            shapes[name] = matrix.shape
            for array, dtype in _CSR.items():
                write(f"{name}/{array}", getattr(matrix, array), dtype)
    if (links := data.links) is not None:
        database.write_json("data/links/about", {"types": links.type_names, "directed": links.directed})
        shapes["links"] = (len(links),)
        for name, dtype in _LINKS.items():
            write(f"links/{name}", getattr(links, name), dtype)
    if data.node_kinds is not None:
        about |= {"kinds": list(map(str, data.node_kinds.categories)), "evidence_kinds": data.evidence_kinds}
        write("kinds", data.node_kinds.codes, "<i4")
    if data.coordinates is not None:
        shapes["coordinates"] = data.coordinates.shape
        write("coordinates", data.coordinates, "<f8")
    for place, (_, cells) in enumerate(() if data.rows is None else data.rows.items()):
        if isinstance(cells.dtype, pd.CategoricalDtype):
            column = {"texts": cells.cat.categories.astype(str).tolist(), "codes": cells.cat.codes.tolist()}
        else:
            column = {"texts": cells.astype(TEXT).fillna("").tolist()}
        database.write_json(f"data/rows/{place}", column)
    rest = {
        "shapes": {name: list(map(int, shape)) for name, shape in shapes.items()},
        "columns": None if data.rows is None else list(map(str, data.rows.columns)),
        "list_labels": data.list_labels,
        "label_titles": data.label_titles,
        "label_parents": data.label_parents,
        "questions": list(map(asdict, data.questions)),
        **{field: kind(getattr(data, field)) for field, kind in _SCALARS.items()},
    }
    database.write_json("data/about", about | rest)
    database.write_json("data/revision", secrets.token_hex(8))


def read_data(database: Database, name: str) -> Dataset:
    about = database.read_json("data/about")
    lists: dict[str, Any] = {field: texts(about[field]) for field in _TEXT_LISTS}
    shapes, n_nodes, names = about["shapes"], len(lists["node_ids"]), texts(about["node_names"])
    limits.check_size(n_nodes, labels=len(lists["label_names"]), subject="it")
    limits.check("features", shapes.get("features", (0, 0))[1], "it")

    def array(part: str, dtype: str) -> np.ndarray:
        return np.frombuffer(database.read(f"data/{part}"), dtype)

    def flags(part: str) -> Bools:
        return np.unpackbits(array(part, "u1"))[: np.prod(shapes[part])].view(bool).reshape(shapes[part])

    def matrix(part: str) -> Sparse | None:
        if part not in shapes:
            return None
        made = sparse.csr_array(tuple(array(f"{part}/{each}", _CSR[each]) for each in _CSR), tuple(shapes[part]))
        made.check_format()  # the kernels trust every index
        return made

    def links() -> Links:
        stored = database.read_json("data/links/about")
        columns: dict[str, Any] = {column: array(f"links/{column}", dtype) for column, dtype in _LINKS.items()}
        return Links(n_nodes, **columns, type_names=tuple(texts(stored["types"])), directed=bool(stored["directed"]))

    data = Dataset(
        name=name,
        node_names=names or None,
        labels=flags("labels"),
        known=flags("known"),
        negatives=flags("negatives") if "negatives" in shapes else None,
        marked=flags("marked") if "marked" in shapes else None,
        list_labels=texts(about.get("list_labels", [])),
        label_titles={label: str(title) for label, title in about.get("label_titles", {}).items()},
        label_parents={label: tuple(texts(parents)) for label, parents in about.get("label_parents", {}).items()},
        adjacency=matrix("adjacency"),
        links=links() if "links" in shapes else None,
        node_kinds=pd.Categorical.from_codes(array("kinds", "<i4"), texts(about["kinds"]))
        if "kinds" in about
        else None,
        evidence_kinds=texts(about.get("evidence_kinds", [])),
        features=matrix("features"),
        link_labels=flags("link_labels") if "link_labels" in shapes else None,
        coordinates=array("coordinates", "<f8").reshape(n_nodes, 2) if "coordinates" in shapes else None,
        rows=None if about["columns"] is None else _read_rows(database, texts(about["columns"]), n_nodes),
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


def _read_rows(database: Database, headings: list[str], n_nodes: int) -> pd.DataFrame:
    columns = {}
    for place in range(len(headings)):
        stored = database.read_json(f"data/rows/{place}")
        cells = pd.array(texts(stored["texts"]), TEXT)
        columns[place] = pd.Categorical.from_codes(stored["codes"], cells) if "codes" in stored else cells
    return pd.DataFrame(columns, index=pd.RangeIndex(n_nodes)).set_axis(headings, axis=1)


def _question(text: str, choices: dict[str, dict[str, Any]]) -> Question:
    return Question(str(text), {answer: with_tuples(keywords) for answer, keywords in choices.items()})


def with_tuples(keywords: dict[str, Any]) -> dict[str, Any]:
    """Keywords of `mlviz.load` as they were before JSON made lists of their tuples."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in keywords.items()}


def texts(value: Any) -> list[str]:
    if not isinstance(value, list) or not set(map(type, value)) <= {str}:
        raise Damaged("a list of names holds something else")
    return value
