"""mlviz's own hand-over file, read so that a prediction does not turn into a known label."""

from mlviz.io.tables.cells import TEXT, mask
from mlviz.io.tables.table import Table

STATUSES = "given", "predicted", "accepted", "corrected", "marked", "unreached"
GIVEN, PREDICTED, ACCEPTED, CORRECTED, MARKED, UNREACHED = STATUSES
_BOOKKEEPING = ["confidence", "status", "bulk"]


def without_predictions(table: Table) -> Table:
    """A hand-over file keeps the labels that were given, or that a person saw. Any other table stays as it is."""
    reading, cells = table.reading, table.cells
    if not (table.has_header and {"labels", "confidence", "status"} <= set(cells)):
        return table
    statuses = cells["status"].astype(str).str.lower()
    is_status = mask(statuses.isin(STATUSES))
    if not (is_status.any() if "bulk" in cells else is_status.all() and (statuses == PREDICTED).any()):
        return table
    table.refuse_rows(~is_status, "status", f"{{cell}} in the column {{column}} is none of {', '.join(STATUSES)}.")
    table.known_rows = mask(statuses.isin([GIVEN, ACCEPTED, CORRECTED]))
    if "bulk" in cells:
        table.known_rows = table.known_rows & (table.flags("bulk") != 1)
    reading.count((~table.known_rows).sum(), "node", "with labels that nobody checked taken as unknown")
    cells["labels"] = cells["labels"].astype(TEXT).where(table.known_rows, "")
    dropped = [*_BOOKKEEPING, *["labels"] * (reading.prefix == "attribute_")]
    table.cells = cells.drop(columns=dropped, errors="ignore")
    table.places = [place for place, name in zip(table.places, cells, strict=False) if name not in dropped]
    table.columns = [column for column in table.columns if column not in dropped]
    reading.layout = {"id_column": "node"} if "node" in cells else {}
    if "labels" in table.columns:
        reading.layout |= {"label_columns": ("labels",), "label_layout": "names", "list_separator": "pipe"}
    return table
