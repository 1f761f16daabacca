"""Get a dataset by name, or from the user's files."""

from pathlib import Path
from typing import Any

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.datasets import builtin, catalog
from mlviz.datasets.generator import SYNTHETIC, generate_named

NAMES = (*builtin.BUILT_IN, SYNTHETIC, *catalog.CATALOG)


def is_name(source: Any) -> bool:
    return isinstance(source, str) and (source in NAMES or source.startswith(f"{SYNTHETIC}:"))


def load_named(name: str) -> Dataset:
    """Load built-in, generated or catalog data. This never opens a path, so the browser may supply the name."""
    if not is_name(name):
        raise DataError(f"There is no dataset called {name!r}. Choose from {', '.join(NAMES)}.")
    if name in builtin.BUILT_IN:
        return builtin.load(name)
    return catalog.load(name) if name in catalog.CATALOG else generate_named(name)


def load(source: Any, labels: Any = None, attributes: Any = None, **options: Any) -> Dataset:
    """Load a dataset by name, or read one from a file, a DataFrame, a networkx graph or a matrix.

    `options` are the fields of `mlviz.io.ReadOptions`; what is not given is guessed and noted.

    >>> load("toy")
    <Dataset toy: 9 nodes, 14 links, 2 labels>
    """
    if unknown := set(options) - set(io.OPTIONS):
        raise DataError(f"There is no reading option called {min(unknown)!r}.")
    has_extras = labels is not None or attributes is not None or options
    if is_name(source) and not has_extras:
        return load_named(source)
    if isinstance(source, str) and source.isidentifier() and not Path(source).is_file():
        if is_name(source):
            raise DataError(f"{source} comes with its labels, and takes no label file or reading option.")
        raise DataError(f"There is no file or dataset called {source!r}. Datasets: {', '.join(NAMES)}.")
    return io.read(source, labels, attributes, io.ReadOptions(**options))
