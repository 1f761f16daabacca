"""A table with one row for each of some nodes of a dataset, such as scores or a split."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from mlviz.io.files import file_name, is_file, open_file
from mlviz.io.formats import read_table
from mlviz.io.options import ReadOptions
from mlviz.io.reading import Reading
from mlviz.io.roles.hand_over import without_predictions
from mlviz.io.tables.cells import as_text, mask, positions

ID_COLUMNS = "id", "node", "node_id", "node id"


def read_node_table(source: Any, node_ids: Sequence[str], what: str = "table") -> pd.DataFrame:
    """Read a file or DataFrame whose ids are in a column called id or node, or else in the first.

    The result is indexed by each row's place in `node_ids`. Columns of numbers become floats, with NaN
    for a missing one, and the others stay text. `what` names a DataFrame in messages.
    """
    reading = Reading(file_name(source) if is_file(source) else what, ReadOptions())
    ids = as_text(node_ids)
    table = without_predictions(read_table(reading, open_file(reading, source) if is_file(source) else source, ids))
    table.check_widths()
    if len(table.short):
        raise reading.refusal("the row lacks a cell.", f"line {table.short[0]}")
    id_column = next((name for name in table.columns if name.lower() in ID_COLUMNS), table.columns[0])
    table.spell_like(id_column, ids)
    table.check_errors(*table.columns)
    nodes = positions(table.ids(id_column), ids)
    table.refuse_rows(nodes < 0, id_column, "{cell} in the column {column} is not the id of a node.")
    table.refuse_rows(mask(table[id_column].duplicated()), id_column, "the node {cell} is listed twice.")
    columns = {
        name: table.numbers(name) if table.share_of_numbers(name) > 0.5 else table[name].to_numpy(object)
        for name in table.columns
        if name != id_column
    }
    return pd.DataFrame(columns, index=nodes)
