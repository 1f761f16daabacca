"""Get a dataset by name, or from the user's files."""

from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.datasets import builtin, catalog
from mlviz.datasets.generator import SYNTHETIC, generate_named
from mlviz.features.meaning import with_meaning
from mlviz.io.label_names import with_label_names
from mlviz.io.reader import Reader, warn_of_questions
from mlviz.projects.project import Project, is_project

NAMES = (*builtin.BUILT_IN, SYNTHETIC, *catalog.CATALOG)


def is_name(source: Any) -> bool:
    return isinstance(source, str) and (source in NAMES or source.startswith(f"{SYNTHETIC}:"))


def _is_in_catalog(source: Any) -> bool:
    return isinstance(source, str) and source in catalog.CATALOG


def load_named(name: str) -> Dataset:
    """Load built-in, generated or catalog data. This never opens a path, so the browser may supply the name."""
    if not is_name(name):
        raise DataError(f"There is no dataset called {name!r}. Choose from {', '.join(NAMES)}.")
    return load(name)


def _named(name: str) -> Dataset:
    if name in builtin.BUILT_IN:
        return builtin.load(name)
    return catalog.load(name) if name in catalog.CATALOG else generate_named(name)


def load(
    source: Any,
    labels: Any = None,
    attributes: Any = None,
    label_names: Any = None,
    more_links: Sequence[Any] = (),
    *,
    text_model: str | PathLike[str] | None = None,
    **options: Any,
) -> Dataset:
    """Load a dataset by name, or read one from a file, a DataFrame, a networkx graph or a matrix.

    Args:
        source: A built-in or catalog name, a project's `.mlviz` file, or anything that `mlviz.io.read` takes.
        labels: The labels, if `source` has none or is to get others.
        attributes: Node attributes for a network.
        label_names: A table that gives labels a name to show, their parents, or both.
        more_links: Further files of links. Each file's name is then its links' type. Or more rows of a table.
        text_model: What gives free text its meaning: a sentence-embedding model's name on the Hugging Face Hub, a
            folder, or "none". By default `Xenova/all-MiniLM-L6-v2`, which is fetched on first use.
        options: The fields of `mlviz.io.ReadOptions`. A question's choices are such keywords.

    Raises:
        DataError: Names the file, the line and the cause. Its `questions` may offer a way on.

    Warns:
        QuestionWarning: For each of the result's `questions`.

    >>> load("toy")
    <Dataset toy: 9 nodes, 14 links, 2 labels>
    """
    if unknown := set(options) - set(io.OPTIONS):
        raise DataError(f"There is no reading option called {min(unknown)!r}.")
    source = [source, *more_links] if more_links else source
    data, earlier = _read(source, labels, attributes, options)
    if data is not earlier:
        warn_of_questions(data)
    # Built-in data needs no download, and a project stays as it was stored.
    keeps_to_words = earlier and earlier.text_columns and not earlier.meaning and not _is_in_catalog(source)
    is_as_stored = data is earlier and not _is_in_catalog(source)
    if text_model or not (keeps_to_words or is_as_stored):
        data = with_meaning(data, fspath(text_model) if text_model else None, earlier)
    return data if label_names is None else with_label_names(data, label_names)


def _read(source: Any, labels: Any, attributes: Any, options: dict[str, Any]) -> tuple[Dataset, Dataset | None]:
    """The data, and the finished dataset that it starts from, if the source is one."""
    is_bare = labels is None and attributes is None
    if is_project(source) or (is_name(source) and ((is_bare and not options) or not Path(source).is_file())):
        if is_bare and set(options) - {"ignore_columns", "incomplete"}:
            raise DataError(f"{source} is read already, and takes no reading option without a label or attribute file.")
        source = Project.open(source).data if is_project(source) else _named(source)
        if is_bare and not options:
            return source, source
    elif isinstance(source, str) and source.isidentifier() and not Path(source).exists():
        raise DataError(f"There is no file or dataset called {source!r}. Datasets: {', '.join(NAMES)}.")
    data = Reader(io.ReadOptions(**options)).run(source, labels, attributes)
    return data, source if isinstance(source, Dataset) else None
