"""mlviz's own hand-over file, read so that it gives exactly the answers that it was written from.

A row that somebody checked has the labels in `labels` and lacks the other ordinary ones. Any other row says nothing.
Where that is not the whole truth, the `ANSWER_COLUMNS` after `status` have the rest.
"""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools
from mlviz.core.dataset import Dataset
from mlviz.core.labels import BulkLabels, Labels, Origin
from mlviz.io import parts
from mlviz.io.tables.cells import TEXT, mask
from mlviz.io.tables.table import SourceTable

STATUSES = "given", "predicted", "accepted", "corrected", "marked", "unreached"
GIVEN, PREDICTED, ACCEPTED, CORRECTED, MARKED, UNREACHED = STATUSES
ORIGINS = {GIVEN: Origin.GIVEN, ACCEPTED: Origin.ACCEPTED, CORRECTED: Origin.CORRECTED, MARKED: Origin.MARKED}
ANSWER_COLUMNS = "known_yes", "known_no", "not_known", "lists"
KNOWN_YES, KNOWN_NO, NOT_KNOWN, LISTS = ANSWER_COLUMNS
ALL_OTHERS = "(all others)"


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
    # A column of the user's may have one of these names too, but stands before the labels.
    after_status = list(cells)[list(cells).index("status") + 1 :]
    own_columns = [name for name in (*ANSWER_COLUMNS, "incomplete", "change") if name in after_status]

    rows = _review_rows(table, statuses, own_columns)
    known_yes = _known_yes(rows)
    table.known_rows = mask(rows["is_checked"]) | mask(known_yes != "")
    table.statuses = rows if "node" in cells else None
    reading.count((~table.known_rows).sum(), "node", "with labels that nobody checked taken as unknown")
    cells["labels"] = known_yes.astype(TEXT)

    dropped = ["confidence", "status", "bulk", *own_columns]
    if reading.prefix == "attribute_":
        dropped.append("labels")
    table.set_cells(cells.drop(columns=dropped, errors="ignore"))
    table.places = [place for place, name in zip(table.places, cells, strict=False) if name not in dropped]
    table.columns = [column for column in table.columns if column not in dropped]
    reading.layout = {"id_column": "node"} if "node" in cells else {}
    if "labels" in table.columns:
        reading.layout |= {"label_columns": ("labels",), "label_layout": "names", "list_separator": "pipe"}
        if own_columns not in ([], ["change"]):
            reading.layout["incomplete"] = "incomplete" in own_columns
    return table


def _review_rows(table: SourceTable, statuses: pd.Series, own_columns: list[str]) -> pd.DataFrame:
    """The columns that `with_statuses` needs, with empty cells for those that the file lacks."""
    cells = table.cells
    rows = pd.DataFrame({"status": statuses})
    for name in ("node", "labels", *ANSWER_COLUMNS):
        is_there = name in own_columns if name in ANSWER_COLUMNS else name in cells
        rows[name] = cells[name].astype(TEXT).fillna("") if is_there else ""
    confidences = cells["confidence"].astype(str).str.replace(",", ".")
    rows["confidence"] = pd.to_numeric(confidences, errors="coerce").fillna(0)
    rows["bulk"] = table.flags("bulk") == 1 if "bulk" in cells else False
    rows["is_checked"] = mask(statuses.isin(list(ORIGINS))) & ~rows["bulk"]
    return rows


def _known_yes(rows: pd.DataFrame) -> pd.Series:
    """Each row's `labels` cell without the predicted ones."""
    trusts_labels = rows["is_checked"] & (rows[NOT_KNOWN] != ALL_OTHERS)
    cells = rows["labels"].where(trusts_labels, rows[KNOWN_YES])
    for row in rows[trusts_labels & (rows[NOT_KNOWN] != "")].itertuples():
        names = [name for name in _names(row.labels) if name not in _names(row.not_known)]
        cells[row.Index] = json.dumps(names, ensure_ascii=False) if row.labels.startswith("[") else "|".join(names)
    return cells


def with_statuses(data: Dataset, labels: parts.LabelPart) -> Dataset:
    """Give the nodes the answers and the statuses that they were handed over with."""
    if not labels.table or labels.table.statuses is None:
        return data
    rows = labels.table.statuses
    rows = rows.assign(position=pd.Index(data.node_ids).get_indexer(rows["node"]))
    rows = rows[rows["position"] >= 0]
    answers = data.answers
    if (rows[list(ANSWER_COLUMNS)] != "").any(axis=None):
        answers = _exact_answers(data, rows)
    origin = np.full(data.n_nodes, Origin.GIVEN, np.uint8)
    # A predicted row can only hold a person's no.
    origin[rows["position"]] = rows["status"].map(ORIGINS).fillna(Origin.CORRECTED)
    in_bulk = {}
    for row in rows[rows["bulk"]].itertuples():
        accepted = tuple(name for name in _names(row.labels) if name not in _names(row.known_yes))
        in_bulk[row.position] = BulkLabels(accepted, float(row.confidence))
    return replace(data, answers=replace(answers, said_by=(answers.said_by > 0) * origin[:, None], in_bulk=in_bulk))


def _exact_answers(data: Dataset, rows: pd.DataFrame) -> Labels:
    named = {name for column in ANSWER_COLUMNS for cell in rows[column].unique() for name in _names(cell)}
    names = [*data.label_names, *sorted(named - set(data.label_names))]
    columns = {name: column for column, name in enumerate(names)}

    def flags(heading: str) -> Bools:
        found = np.zeros((data.n_nodes, len(names)), bool)
        for cell, nodes in rows.groupby(heading)["position"]:
            found[np.ix_(nodes, [columns[name] for name in _names(cell)])] = True
        return found

    def rows_with(chosen: pd.Series) -> Bools:
        return np.isin(np.arange(data.n_nodes), rows["position"][chosen])[:, None]

    yes = np.pad(data.labels, ((0, 0), (0, len(names) - data.n_labels)))
    is_list = np.any(flags(LISTS), axis=0) | data.incomplete
    lacks_ordinary = rows_with(rows["is_checked"] & (rows[NOT_KNOWN] != ALL_OTHERS)) & ~is_list
    no = (lacks_ordinary | rows_with(rows[KNOWN_NO] == ALL_OTHERS) | flags(KNOWN_NO)) & ~flags(NOT_KNOWN)
    return Labels(names, yes, (yes | no).astype(np.uint8), is_list)


def _names(cell: str) -> tuple[str, ...]:
    if cell == ALL_OTHERS:
        return ()
    try:
        return tuple(map(str, json.loads(cell) if cell.startswith("[") else filter(None, cell.split("|"))))
    except ValueError:
        return (cell,)
