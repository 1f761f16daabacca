"""Joining links, labels and features by id, and the rules by which links merge."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Ints, Sparse
from mlviz.core.columns import cell_texts
from mlviz.core.dataset import ONE_LABEL, Dataset
from mlviz.io.leaks import without_leaks
from mlviz.io.parts import Features, Labels, Links, Parts, Rows
from mlviz.io.reading import Reading, listing
from mlviz.io.tables.cells import as_text, mask, natural_order, positions, share_among, spelling_key
from mlviz.io.text_features import with_text_features


def join(name: str, parts: Parts, readings: list[Reading], base: Dataset | None = None) -> Dataset:
    """`readings` starts with the source's. Over a `base`, the parts replace its labels or features."""
    source = readings[0]
    for part in filter(None, (parts.labels, parts.features, *parts.rows)):
        _resolve_aliases(parts, part)
        if part.reading is not source:
            _resolve_strays(parts, part)
    ids = _node_ids(source, parts, keeps_nodes=base is not None)
    n_labels = len(parts.labels.names) if parts.labels else 0
    limits.check_size(len(ids), labels=n_labels, subject=source.name)
    adjacency = base.adjacency if base else None
    if parts.links and not base:
        adjacency = _merge(parts.links, positions(parts.links.ids, ids), len(ids))
        linked = np.diff(adjacency.indptr) > 0
        if not linked.all() and source.choose("drop_unlinked", False):
            source.count((~linked).sum(), "node", "without links dropped")
            ids, adjacency = ids[linked], adjacency[linked][:, linked]
            if ids.empty:
                raise source.refusal("no node has a link.")

    labels, known = np.zeros((len(ids), n_labels), bool), np.zeros(len(ids), bool)
    if parts.labels:
        rows = positions(ids, parts.labels.ids)
        found = rows >= 0
        labels[found], known[found] = parts.labels.values[rows[found]], parts.labels.known[rows[found]]
    (parts.labels.reading if parts.labels else source).count((~known).sum(), "node", "without labels taken as unknown")
    _note_lookalikes(source, ids)
    if parts.labels and n_labels == 1:
        parts.labels.reading.note(ONE_LABEL[0].lower() + ONE_LABEL[1:])
    label_names = parts.labels.names if parts.labels else []
    features = _feature_rows(parts.features, ids) if parts.features else None
    features = without_leaks(features, parts, Labels(source, ids, label_names, labels, known))
    features = features or (None if parts.links else Features.none(source, ids))
    rows, roles = _rows(parts.rows, ids)
    captions = next((rows[column] for column in roles if roles[column] == "name"), None)
    node_names = None if captions is None else cell_texts(captions).replace("", None).fillna(ids).tolist()
    fields: dict[str, Any] = {
        "label_names": label_names,
        "labels": labels,
        "known": known,
        "features": features.values if features else None,
        "n_text_features": 0,
        "feature_names": features.names if features else [],
        "notes": [note for reading in readings for note in reading.notes],
        "questions": [question for reading in readings for question in reading.questions],
    }
    if roles:
        fields |= {"rows": rows, "text_columns": [column for column in roles if roles[column] == "text"]}
    if node_names and node_names != ids.tolist():
        fields["node_names"] = node_names
    if base:
        keeps_labels = parts.labels and parts.labels.reading is source
        data = replace(base, **fields, link_labels=base.link_labels if keeps_labels else None)
    else:
        data = Dataset(name=name, node_ids=ids.tolist(), adjacency=adjacency, **fields)
    # Other labels alone do not change what a dataset's features are.
    may_have_text = not base or base.n_text_features or "text" in roles.values()
    if may_have_text and source.options.text_features is not False:
        data = with_text_features(data)
    if not (data.is_network or data.n_features):
        raise source.refusal("no column is left to use as a feature.")
    return data


def _resolve_aliases(parts: Parts, part: Labels | Features | Rows) -> None:
    """A file that calls more nodes by their names than by their ids is joined by name."""
    if parts.aliases is not None and share_among(part.ids, parts.aliases) > share_among(part.ids, parts.ids):
        alone = ~mask(parts.aliases.duplicated(keep=False))
        places = positions(part.ids, parts.aliases[alone])
        part.reading.note("the nodes are found by their names.")
        ids = parts.ids[alone].take(places).reset_index(drop=True)
        part.ids = ids.where(places >= 0, part.ids.reset_index(drop=True))


def _resolve_strays(parts: Parts, part: Labels | Features | Rows) -> None:
    """Ask about ids that would match if they were spelled or counted another way."""
    reading, part.ids = part.reading, part.ids.reset_index(drop=True)
    is_stray = positions(part.ids, parts.ids) < 0
    if not is_stray.any():
        return
    strays, unmet = part.ids[is_stray], parts.ids[positions(parts.ids, part.ids) < 0]
    places = positions(spelling_key(strays), spelling_key(unmet))
    ways = {}
    if (is_near := (places >= 0) & ~mask(spelling_key(strays).duplicated())).any():
        ways["loose"] = part.ids.copy()
        ways["loose"][strays.index[is_near]] = unmet.array.take(places[is_near])
        cause = f"{strays[is_near].iloc[0]!r} and {unmet.iloc[places[is_near][0]]!r} are read as different nodes."
        reading.ask(cause, {"They differ": {"match_ids": "exact"}, "They are the same": {"match_ids": "loose"}})
    elif len(strays) == 1 and len(part.ids) > 2 and part.ids.str.fullmatch(r"\d{1,15}").all():
        numbers = part.ids.astype(np.int64)
        step = -1 if (unmet == "0").any() else int((strays == "0").all())
        if step and share_among(shifted := as_text(numbers + step), parts.ids) == 1:
            ways["shifted"] = shifted
            choices = {"They count alike": {"match_ids": "exact"}, f"Add {step} to each": {"match_ids": "shifted"}}
            reading.ask(f"there is no node {listing(strays)}, so this file may count from {int(step < 0)}.", choices)
    if ways:
        part.ids = ways.get(reading.choose("match_ids", "exact"), part.ids)


def _rows(tables: list[Rows], ids: pd.Series) -> tuple[pd.DataFrame, dict[str, str | None]]:
    """The tables' cells side by side in the nodes' order, and each column's role."""
    columns, roles = {}, dict[str, str | None]()
    for table in tables:
        places = positions(ids, table.ids)
        for name, cells in table.cells.items():
            if name not in columns:
                values = cells.astype("Int64") if cells.dtype.kind == "i" and (places < 0).any() else cells
                columns[name] = values.array.take(places, allow_fill=True)
                role = table.reading.roles.get(name)
                roles[name] = "text" if role == "id" else role
    return pd.DataFrame(columns, copy=False), roles


def _node_ids(source: Reading, parts: Parts, keeps_nodes: bool) -> pd.Series:
    """The source's ids and, in a network, the ids that only the labels have."""
    ids = parts.ids
    if parts.features:
        _strangers(source, parts, parts.features, "left out")
    elif parts.rows:
        _strangers(source, parts, parts.rows[0], "")
    if parts.labels and parts.links and not keeps_nodes:
        strangers = _strangers(source, parts, parts.labels, "kept without links")
        if len(strangers) > max(len(parts.labels.ids) / 2, 4):
            share = f"{len(strangers):,} of its {len(parts.labels.ids):,} ids, such as {listing(strangers)},"
            choices = {"Keep them": {"drop_unlinked": False}, "Leave out nodes without links": {"drop_unlinked": True}}
            parts.labels.reading.ask(f"{share} are not in {source.name}, and become nodes without links.", choices)
        ids = pd.concat([ids, strangers])
    elif parts.labels:
        _strangers(source, parts, parts.labels, "left out")
    return ids if keeps_nodes else ids.take(natural_order(ids)).reset_index(drop=True)


def _strangers(source: Reading, parts: Parts, part: Labels | Features | Rows, fate: str) -> pd.Series:
    """The part's ids that the source lacks."""
    if part.reading is source:
        return part.ids[:0]
    strangers = part.ids[positions(part.ids, parts.ids) < 0]
    if len(strangers) == len(part.ids):
        raise part.reading.refusal(
            f"no id in this file occurs in {source.name}. Its ids are like {listing(part.ids)}, "
            f"and those in {source.name} are like {listing(parts.ids)}."
        )
    if len(strangers) and parts.numbered:
        raise part.reading.refusal(
            f"the rows of {source.name} are numbered {parts.ids.iloc[0]} to {parts.ids.iloc[-1]}, "
            f"so there is no {listing(strangers)}."
        )
    part.reading.count(len(strangers) if fate else 0, "id", f"not in {source.name} {fate}: {listing(strangers)}")
    return strangers


def _merge(links: Links, place: Ints, n_nodes: int) -> Sparse:
    """Repeats add up, the two directions merge to the larger weight, and self-loops go."""
    reading, entries = links.reading, links.entries
    loops, zeros = entries.row == entries.col, entries.data == 0
    keep = np.flatnonzero(~(loops | zeros))

    def directed(order: Ints) -> Sparse:
        ends = place[entries.row[order]], place[entries.col[order]]
        return sparse.coo_array((entries.data[order], ends), shape=(n_nodes, n_nodes)).tocsr()

    one_way = directed(keep)
    if one_way.nnz < len(keep) and (entries.data % 1).any():
        # A sum of fractions depends on the order of its terms, which must not be that of the rows.
        one_way = directed(keep[np.lexsort((place[entries.col[keep]], entries.data[keep]))])
    if not np.isfinite(one_way.data).all():
        raise reading.refusal("the weights are too large to add up.")
    adjacency = one_way.maximum(one_way.T)
    reading.count((loops & ~zeros).sum(), "self-loop", "dropped")
    reading.count((zeros & ~loops).sum(), "link", "of weight zero dropped")
    reading.count(len(keep) - one_way.nnz, "repeated link", "added to the first")
    if links.is_matrix:
        reading.count((one_way != one_way.T).nnz // 2, "pair", "with unequal directions given the larger weight")
    else:
        reading.count(one_way.nnz - adjacency.nnz // 2, "pair", "listed in both directions merged to the larger weight")
    return adjacency


def _feature_rows(features: Features, ids: pd.Series) -> Features:
    rows = positions(ids, features.ids)
    features.reading.count((rows < 0).sum(), "node", "without attributes given zeros")
    zero_row = sparse.csr_array((1, len(features.names)))
    return replace(features, ids=ids, values=sparse.vstack([features.values, zero_row], format="csr")[rows])


def _note_lookalikes(reading: Reading, names: pd.Series) -> None:
    folded = names.str.lower()
    if (folded != names).any():
        alike = names[mask(folded.duplicated(keep=False))]
        reading.count(len(alike), "id", f"that differ only in letter case kept apart: {listing(alike, 4)}")
