"""From what a caller passes as methods to `Method` objects with distinct names."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.evaluation.given_scores import GivenScores
from mlviz.methods.base import Method
from mlviz.methods.classifier import Classifier
from mlviz.methods.registry import METHODS, find_method, find_methods


def as_method(given: Any) -> Method:
    """From a name, a `Method` or its class, or a scikit-learn classifier."""
    if isinstance(given, type) and issubclass(given, Method):
        given = given()
    if isinstance(given, Method):
        return given
    if isinstance(given, str):
        return find_method(given)
    if not isinstance(given, type) and hasattr(given, "__sklearn_tags__") and is_classifier(given):
        return Classifier(given)
    raise DataError(f"A method is a name, an mlviz.Method or a scikit-learn classifier, not {given!r:.60}.")


def as_methods(data: Dataset, given: Any) -> list[Method]:
    """From one text of names, one method, a list, or a mapping from what each is to be called. Scores count too."""
    if isinstance(given, str) and not _is_scores(given):
        return find_methods(given)
    if isinstance(given, Mapping):
        methods = [_one(data, each, str(name)).renamed(str(name)) for name, each in given.items()]
    else:
        is_one = _is_scores(given) or hasattr(given, "fit") or not isinstance(given, Iterable)
        items = [each for each in ([given] if is_one else given) if not isinstance(each, str) or each.strip()]
        methods = _numbered(list({id(each): each for each in (_one(data, item) for item in items)}.values()))
    return methods or find_methods("")


def _one(data: Dataset, given: Any, name: str | None = None) -> Method:
    if not (_is_scores(given) or isinstance(given, list)):
        return as_method(given)
    is_file = isinstance(given, str | os.PathLike | io.Upload)
    return GivenScores(data, given, name or (Path(getattr(given, "name", given)).stem if is_file else "scores"))


def _is_scores(given: Any) -> bool:
    if isinstance(given, str):
        return given.strip().lower() not in METHODS and bool(Path(given).suffix or Path(given).is_file())
    if isinstance(given, np.ndarray):
        return given.dtype.kind not in "OU"
    is_tensor = hasattr(given, "__dlpack__")
    return isinstance(given, pd.DataFrame | os.PathLike | io.Upload) or sparse.issparse(given) or is_tensor


def _numbered(methods: list[Method]) -> list[Method]:
    named: dict[str, Method] = {}
    for method in methods:
        free, number = method, 1
        while free.name in named:
            number += 1
            free = method.renamed(f"{method.name}-{number}", f"{method.title} {number}")
        named[free.name] = free
    return list(named.values())
