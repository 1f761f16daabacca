"""Nodes and labels as the columns of a table, and tables as notebooks show them."""

from html import escape
from typing import Any, Protocol

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.wording import counted, shortened

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 10, 16, 80
# These classes keep Jupyter from reading dollar signs as mathematics.
NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


class Named(Protocol):
    """What a `Dataset` calls its nodes and labels."""

    @property
    def node_ids(self) -> list[str]: ...
    @property
    def node_names(self) -> list[str] | None: ...
    @property
    def label_names(self) -> list[str]: ...
    @property
    def titles(self) -> list[str]: ...


def node_columns(data: Named, nodes: Ints) -> dict[str, Any]:
    """The id, and the name where the dataset has names."""
    sources = {"node": data.node_ids, "name": data.node_names}
    return {column: [texts[node] for node in nodes] for column, texts in sources.items() if texts}


def label_lists(data: Named, labels: Bools, scores: Floats | None = None, for_file: bool = False) -> list[str]:
    """Each row's labels as one text, by falling score if scores are given. A page gets titles, and a file names."""
    separator, called = ("|", data.label_names) if for_file else (", ", data.titles)
    rows, columns = np.nonzero(labels)
    if scores is not None:
        columns = columns[np.lexsort((-scores[rows, columns], rows))]
    names = [called[column] for column in columns]
    ends = np.cumsum(labels.sum(axis=1)).tolist()
    return [separator.join(names[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def table_html(table: pd.DataFrame, caption: str = "", n_rows: int = 0) -> str:
    """`table` may be only the first of `n_rows` rows."""
    short = table.map(lambda cell: shortened(cell, MOST_CHARACTERS) if isinstance(cell, str) else cell)
    body = short.to_html(index=False, border=0, max_cols=MOST_COLUMNS, float_format="{:.3f}".format, na_rep="")
    if n_rows > len(table):
        body += f"<p>The first {len(table)} of {counted(n_rows, 'row')}. <code>.table()</code> has all.</p>"
    return f'<div class="{NO_MATHEMATICS}"><p>{escape(caption)}</p>{body}</div>'
