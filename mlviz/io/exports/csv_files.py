"""CSV for spreadsheets, and for `read`."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from mlviz.core.dataset import Dataset
from mlviz.core.links import UNTYPED
from mlviz.graph.links import degrees
from mlviz.io.exports.network_columns import links_of
from mlviz.io.tables.cells import FORMULA, NUMBER, TEXT, mask


def table_csv(frame: pd.DataFrame, with_header: bool = True) -> bytes:
    """The table without its index, as UTF-8. Text that a spreadsheet would run gets a leading apostrophe."""
    columns = [_escaped(column) if column.dtype.kind not in "biuf" else column for _, column in frame.items()]
    names = _escaped(pd.Series([str(name) for name in frame.columns], dtype=TEXT)).tolist()
    output = io.BytesIO()
    table = pa.table([pa.array(column) for column in columns], names)
    pyarrow.csv.write_csv(table, output, pyarrow.csv.WriteOptions(include_header=with_header))
    content = output.getvalue()
    # Without the mark, Excel takes UTF-8 for the system's own code page.
    return content if content.isascii() else "\ufeff".encode() + content


def _escaped(column: pd.Series) -> pd.Series:
    text = column.astype(TEXT)
    risky = mask(text.str.match(FORMULA)) & ~mask(text.str.fullmatch(NUMBER))
    return text.mask(risky, "'" + text) if risky.any() else text


def labels_csv(dataset: Dataset) -> bytes:
    """A row for each node and a 0/1 column for each label. A cell that is not known is empty."""
    # A lone column of 0 and 1 could be taken for two classes.
    array = pd.arrays.BooleanArray if dataset.n_labels == 1 else pd.arrays.IntegerArray
    values = dataset.labels.astype(bool if dataset.n_labels == 1 else np.int8, order="F")
    is_open = np.asfortranarray(~(dataset.labels | dataset.lacks))
    columns = [pd.array(dataset.node_ids, TEXT), *map(array, values.T, is_open.T)]
    id_name = "node"
    while id_name in dataset.label_names:
        id_name += "_"
    return table_csv(pd.DataFrame(dict(enumerate(columns))).set_axis([id_name, *dataset.label_names], axis=1))


def links_csv(dataset: Dataset) -> bytes:
    """A row for each link. A node without links is listed as linked to itself with weight 0."""
    links, alone = links_of(dataset), np.flatnonzero(degrees(dataset.ties) == 0)
    ids = pd.array(dataset.node_ids, TEXT)
    columns = {
        "source": ids.take(np.append(links.source, alone)),
        "target": ids.take(np.append(links.target, alone)),
        "weight": np.append(links.weight, np.zeros(len(alone))),
    }
    if links.type_names != (UNTYPED,):
        columns["type"] = pd.array(links.type_names, TEXT).take(np.pad(links.type, (0, len(alone))))
    if links.directed:
        columns["direction"] = "directed"
    return table_csv(pd.DataFrame(columns))
