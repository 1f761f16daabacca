"""Which nodes the added files are about: the project's own, or new ones."""

from itertools import count
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools, Ints
from mlviz.core.columns import cell_texts
from mlviz.core.dataset import Dataset
from mlviz.core.wording import counted
from mlviz.features.schemas import column_feature_names, file_schemas
from mlviz.io.joining import match_spellings, rows_in_order
from mlviz.io.options import NONE
from mlviz.io.parts import Features, Parts
from mlviz.io.reading import Reading, listing
from mlviz.io.tables.cells import as_text, positions, row_numbers


def new_ids(old: Dataset, parts: Parts) -> list[str]:
    """The ids of the nodes that `old` lacks, in the files' order. Each part is made to use these and the old ones."""
    old_ids = as_text(old.node_ids)
    table = None if old.is_network else parts.features
    if table and parts.numbered:
        _number_on(old, parts, table)
    else:
        match_spellings(old, parts)
        _settle_other_cells(old, parts, table)
    main = parts.links or table
    ids = pd.concat([old_ids, main.ids]) if main else old_ids
    for part in (parts.features, *parts.rows, parts.labels):
        if part and len(strangers := part.ids[positions(part.ids, ids) < 0]):
            is_kept = old.is_network and not part.reading.given("drop_unlinked")
            if part is parts.labels and len(strangers) == len(part.ids):
                _doubt_strangers(part.reading, strangers, old_ids, is_kept)
            fate = "kept without links" if is_kept else "left out"
            part.reading.count(len(strangers), "id", f"not in the project {fate}: {listing(strangers)}")
            if is_kept:
                ids = pd.concat([ids, strangers])
    return ids.drop_duplicates().tolist()[old.n_nodes :]


def _doubt_strangers(reading: Reading, ids: pd.Series, old_ids: pd.Series, is_kept: bool) -> None:
    cause = f"no id in this file occurs in the project. Its ids are like {listing(ids)}, not like {listing(old_ids)}."
    if not is_kept:
        raise reading.refusal(cause)
    reading.doubt("new-nodes", cause, "They are new nodes, without links", {})


def _number_on(old: Dataset, parts: Parts, table: Features) -> None:
    """Rows without ids follow the project's. They may also be its own rows once more, as in a longer export."""
    reading = table.reading
    old_ids = as_text(old.node_ids)
    places = _repeated_places(old, parts, table)
    n_repeated = np.count_nonzero(places >= 0)
    if n_repeated:
        choices = {"They are further rows": {"overlap": "append"}, "They are the same rows": {"overlap": "merge"}}
        cause = f"the project has {counted(n_repeated, 'row')} of this file already, cell for cell and in this order."
        reading.ask(f"{cause} They are added once more.", choices)
    if reading.given("overlap") in (None, "append"):
        places = np.full(len(table.ids), -1)
    is_new = places < 0
    ids = old_ids.take(places.clip(0)).reset_index(drop=True)
    has_index = reading.table is not None and reading.table.index is not None
    if has_index and not table.ids[is_new].isin(old_ids).any():
        ids[is_new] = table.ids[is_new].array
    elif _are_row_numbers(old):
        ids[is_new] = row_numbers(is_new.sum(), old_ids.astype(int).max() + 1).array
    else:
        ids[is_new] = _with_file_name(reading, table.ids[is_new], old_ids).array
    if is_new.any():
        first, last = ids[is_new].iloc[[0, -1]]
        span = repr(first) if first == last else f"{first!r} to {last!r}"
        reading.note(f"there is no column of ids, so the new rows are called {span}.")
    _rename(parts, table.ids, ids)


def _are_row_numbers(old: Dataset) -> bool:
    schema = file_schemas(old).get("source")
    has_id_column = schema is not None and schema.options.get("id_column", NONE) != NONE
    return not has_id_column and bool(as_text(old.node_ids).str.fullmatch(r"\d{1,15}").all())


def _repeated_places(old: Dataset, parts: Parts, table: Features) -> Ints:
    """For each row without an id, the project's row that it repeats, or −1.

    Single rows are alike by chance, so only a whole run counts: the project's last rows, or those of the same numbers.
    """
    rows = np.arange(len(table.ids))
    from_start = np.where(rows < old.n_nodes, rows, -1)
    at_end = (rows + old.n_nodes - len(rows)).clip(-1)
    by_number = positions(table.ids, as_text(old.node_ids))
    for places in (at_end, from_start, by_number):
        is_placed = places >= 0
        if is_placed.any() and not _differ(old, places[is_placed], parts, table.ids[is_placed]).any():
            return places
    return np.full(len(rows), -1)


def _settle_other_cells(old: Dataset, parts: Parts, table: Features | None) -> None:
    """Ask about the rows that have an id of the project, and other cells."""
    part = parts.features or next(iter(parts.rows), None)
    if part is None:
        return
    old_ids = as_text(old.node_ids)
    places = positions(part.ids, old_ids)
    shared = part.ids[places >= 0]
    differing = shared[_differ(old, places[places >= 0], parts, shared)]
    if len(differing):
        choices = {"Keep the project's cells": {"overlap": "merge"}, "Take the file's cells": {"overlap": "replace"}}
        if table:
            choices["They are further rows"] = {"overlap": "append"}
        cause = f"the project has other cells for {counted(len(differing), 'id')}, such as {listing(differing)}."
        part.reading.ask(f"{cause} Its own are kept.", choices)
    if table and part.reading.given("overlap") == "append":
        ids = _with_file_name(part.reading, shared, pd.concat([old_ids, part.ids]))
        part.reading.count(len(ids), "row", f"with an id of the project given another, such as {listing(ids, 1)}")
        _rename(parts, shared, ids)
    elif table:
        part.reading.count(len(shared), "row", f"merged with the project's of the same id: {listing(shared)}")


def _differ(old: Dataset, places: Ints, parts: Parts, ids: pd.Series) -> Bools:
    """For the nodes at `places` and the files' rows with `ids`, whether a cell that both have filled differs."""
    differs = np.zeros(len(places), bool)
    cells = rows_in_order(parts.rows, ids)[0] if len(places) else pd.DataFrame()
    columns = [] if old.rows is None else [name for name in cells if name in old.rows]
    for name in columns:
        assert old.rows is not None
        before = cell_texts(old.rows[name].iloc[places]).to_numpy()
        after = cell_texts(cells[name]).to_numpy()
        differs |= (before != after) & (before != "") & (after != "")
        if differs.all():
            break
    if not columns and parts.features and old.features is not None:
        _, in_old, in_new = np.intersect1d(column_feature_names(old), parts.features.names, return_indices=True)
        was = old.features[places][:, in_old]
        now = parts.features.values[positions(ids, parts.features.ids)][:, in_new]
        differs = ((was != now).sum(axis=1) > 0) & (np.diff(was.indptr) > 0)
    return differs


def _with_file_name(reading: Reading, ids: pd.Series, taken: pd.Series) -> pd.Series:
    """Ids such as `tuesday 1`, none of which is taken."""
    stem = PurePosixPath(reading.name).stem
    renamed = f"{stem} " + ids
    attempts = count(2)
    while renamed.isin(taken).any():
        renamed = f"{stem} ({next(attempts)}) " + ids
    return renamed


def _rename(parts: Parts, before: pd.Series, after: pd.Series) -> None:
    if before.empty:
        return

    def renamed(ids: pd.Series) -> pd.Series:
        places = positions(ids, before)
        return ids.mask(places >= 0, after.array.take(places))

    for part in filter(None, (parts.features, *parts.rows, parts.labels)):
        part.ids = renamed(part.ids)
    if parts.labels and parts.labels.table and (statuses := parts.labels.table.statuses) is not None:
        statuses["node"] = renamed(statuses["node"])
