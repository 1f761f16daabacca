"""mlviz's own hand-over file, read so that a prediction does not turn into a known label."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from mlviz.core.dataset import Dataset
from mlviz.io.parts import Labels
from mlviz.io.tables.cells import TEXT, mask
from mlviz.io.tables.table import SourceTable

STATUSES = "given", "predicted", "accepted", "corrected", "marked", "unreached"
GIVEN, PREDICTED, ACCEPTED, CORRECTED, MARKED, UNREACHED = STATUSES
_BOOKKEEPING = ["confidence", "status", "bulk"]


def without_predictions(table: SourceTable) -> SourceTable:
    """A hand-over file keeps the labels that were given, or that a person saw. Any other table stays as it is."""
    reading, cells = table.reading, table.cells
    if not (table.has_header and {"labels", "confidence", "status"} <= set(cells)):
        return table
    statuses = cells["status"].astype(str).str.lower()
    is_status = mask(statuses.isin(STATUSES))
    if not (is_status.any() if "bulk" in cells else is_status.all() and (statuses == PREDICTED).any()):
        return table
    table.refuse_rows(~is_status, "status", f"{{cell}} in the column {{column}} is none of {', '.join(STATUSES)}.")
    table.known_rows = mask(statuses.isin([GIVEN, ACCEPTED, CORRECTED, MARKED]))
    if "bulk" in cells:
        table.known_rows = table.known_rows & (table.flags("bulk") != 1)
    reading.count((~table.known_rows).sum(), "node", "with labels that nobody checked taken as unknown")
    if "node" in cells:
        confidences = pd.to_numeric(cells["confidence"].astype(str).str.replace(",", "."), errors="coerce").fillna(0)
        review = {"node": cells["node"].astype(str), "labels": cells["labels"].astype(str), "confidence": confidences}
        table.statuses = pd.DataFrame(review | {"status": statuses})[statuses.isin([ACCEPTED, CORRECTED, MARKED])]
    cells["labels"] = cells["labels"].astype(TEXT).where(table.known_rows, "")
    is_compared = list(cells)[-2:] == ["bulk", "change"]
    are_lists = ("incomplete", "bulk") in pairwise(cells)
    dropped = [*_BOOKKEEPING, *["change"] * is_compared, *["incomplete"] * are_lists]
    dropped += ["labels"] * (reading.prefix == "attribute_")
    table.cells = cells.drop(columns=dropped, errors="ignore")
    table.places = [place for place, name in zip(table.places, cells, strict=False) if name not in dropped]
    table.columns = [column for column in table.columns if column not in dropped]
    reading.layout = {"id_column": "node"} if "node" in cells else {}
    if "labels" in table.columns:
        reading.layout |= {"label_columns": ("labels",), "label_layout": "names", "list_separator": "pipe"}
        reading.layout |= {"incomplete": True} if are_lists else {}
    return table


def with_statuses(data: Dataset, labels: Labels) -> Dataset:
    """Give the nodes the statuses that they were handed over with. Accepted but unknown means accepted in bulk."""
    if not labels.table or (rows := labels.table.statuses) is None:
        return replace(data, statuses={}) if data.statuses else data
    is_known = dict(zip(data.node_ids, data.known.tolist(), strict=True))
    statuses = {
        row.node: (row.status, None if is_known[row.node] else _names(row.labels), float(row.confidence))
        for row in rows.itertuples()
        if row.node in is_known and row.status != MARKED
    }
    marked = np.asarray(pd.Index(data.node_ids).isin(rows["node"][rows["status"] == MARKED]))
    return replace(data, statuses=statuses, marked=marked)


def _names(cell: str) -> tuple[str, ...]:
    try:
        return tuple(map(str, json.loads(cell) if cell.startswith("[") else filter(None, cell.split("|"))))
    except ValueError:
        return (cell,)
