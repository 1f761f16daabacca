"""Joining links, labels and features by id, and the rules by which links merge."""

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core import limits
from mlviz.core.arrays import Ints, Sparse
from mlviz.core.dataset import ONE_LABEL, Dataset
from mlviz.io.cells import as_text, mask, natural_order, positions
from mlviz.io.parts import Features, Labels, Links, Parts
from mlviz.io.reading import Reading, listing


def join(name: str, parts: Parts, readings: list[Reading]) -> Dataset:
    """`readings` starts with the source's."""
    source = readings[0]
    ids = _node_ids(source, parts)
    n_labels = len(parts.labels.names) if parts.labels else 0
    limits.check_size(len(ids), labels=n_labels, subject=source.name)
    adjacency = None
    if parts.links:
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
        _note_lookalikes(parts.labels.reading, as_text(parts.labels.names), "label")
    (parts.labels.reading if parts.labels else source).count((~known).sum(), "node", "without labels taken as unknown")
    _note_lookalikes(source, ids, "id")
    if parts.labels and n_labels == 1:
        parts.labels.reading.note(ONE_LABEL[0].lower() + ONE_LABEL[1:])
    features = _feature_rows(parts.features, ids) if parts.features else None
    node_ids = ids.tolist()
    return Dataset(
        name=name,
        node_ids=node_ids,
        label_names=parts.labels.names if parts.labels else [],
        labels=labels,
        known=known,
        adjacency=adjacency,
        features=features,
        feature_names=parts.features.names if parts.features else [],
        node_names=[parts.node_names.get(node, node) for node in node_ids] if parts.node_names else None,
        notes=[note for reading in readings for note in reading.notes],
    )


def _node_ids(source: Reading, parts: Parts) -> pd.Series:
    """The source's ids and, in a network, the ids that only the labels have."""
    ids = parts.ids
    if parts.features:
        _strangers(source, parts, parts.features, "left out")
    if parts.labels and parts.links:
        ids = pd.concat([ids, _strangers(source, parts, parts.labels, "kept without links")])
    elif parts.labels:
        _strangers(source, parts, parts.labels, "left out")
    return ids.take(natural_order(ids)).reset_index(drop=True)


def _strangers(source: Reading, parts: Parts, part: Labels | Features, fate: str) -> pd.Series:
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
    part.reading.count(len(strangers), "id", f"not in {source.name} {fate}: {listing(strangers)}")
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


def _feature_rows(features: Features, ids: pd.Series) -> Sparse:
    rows = positions(ids, features.ids)
    features.reading.count((rows < 0).sum(), "node", "without attributes given zeros")
    zero_row = sparse.csr_array((1, len(features.names)))
    return sparse.vstack([features.values, zero_row], format="csr")[rows]


def _note_lookalikes(reading: Reading, names: pd.Series, noun: str) -> None:
    folded = names.str.lower()
    if (folded != names).any():
        alike = names[mask(folded.duplicated(keep=False))]
        reading.count(len(alike), noun, f"that differ only in letter case kept apart: {listing(alike, 4)}")
