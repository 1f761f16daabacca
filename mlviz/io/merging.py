"""From the links as the files list them to the link table and the merged network."""

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.arrays import Bools, Ints, Sparse
from mlviz.core.links import Links
from mlviz.core.wording import counted
from mlviz.io.options import NONE
from mlviz.io.parts import LabelPart, ListedLinks
from mlviz.io.reading import listing

FEWEST_ENDS = 10
"""Fewer known ends than this may well share a label by chance."""


def merge(links: ListedLinks, ends: Ints, labels: LabelPart) -> tuple[Sparse, Links | None]:
    """`ends` is 2 × entries, with places among the rows of `labels`.

    In the merged network repeats add up, the two directions merge to the larger weight, and negative links go.
    """
    reading, weights, n_nodes = links.reading, links.entries.data, len(labels.ids)
    loops, zeros = ends[0] == ends[1], weights == 0
    reading.count((loops & ~zeros).sum(), "self-loop", "dropped")
    reading.count((zeros & ~loops).sum(), "link", "of weight zero dropped")

    def summed(order: Ints) -> Sparse:
        return sparse.coo_array((weights[order], tuple(ends[:, order])), shape=(n_nodes, n_nodes)).tocsr()

    keep = np.flatnonzero(~loops & (weights > 0))
    one_way = summed(keep)
    if one_way.nnz < len(keep) and (weights % 1).any():
        # A sum of fractions depends on the order of its terms, which must not be that of the rows.
        one_way = summed(keep[np.lexsort((ends[1, keep], weights[keep]))])
    if not np.isfinite(one_way.data).all():
        raise reading.refusal("the weights are too large to add up.")
    adjacency, is_signed = one_way.maximum(one_way.T), bool((weights < 0).any())
    is_directed = _direction(links, ends[:, ~(loops | zeros)], n_nodes)
    types = None if links.types is None or _are_labels(links, links.types, ends, labels) else links.types
    if types is None and not (is_signed or is_directed.any()):
        reading.count(len(keep) - one_way.nnz, "repeated link", "added to the first")
        if links.is_matrix:
            reading.count((one_way != one_way.T).nnz // 2, "pair", "with unequal directions given the larger weight")
        else:
            n_both = one_way.nnz - adjacency.nnz // 2
            reading.count(n_both, "pair", "listed in both directions merged to the larger weight")
        return adjacency, None

    # Among directed links, one without direction goes both ways.
    back = np.flatnonzero(~is_directed & is_directed.any())
    rows, (source, target) = np.r_[np.arange(len(weights)), back], np.hstack([ends, ends[::-1, back]])
    table = Links.of(
        n_nodes, source, target, None if types is None else types[rows], weights[rows], bool(is_directed.any())
    )
    reading.count((~(loops | zeros))[rows].sum() - len(table), "repeated link", "merged with the first")
    reading.count((table.weight < 0).sum(), "negative link", "kept, but never counted as agreement")
    if len(table.type_names) > 1:
        reading.note(f"{counted(len(table.type_names), 'type')} of link: {listing(table.type_names, 8)}.")
    return adjacency, None if table.is_plain else table


def _direction(links: ListedLinks, ends: Ints, n_nodes: int) -> Bools:
    """Whether each entry is directed. Column order does not count: it may follow the ids, and so the labels."""
    reading, n_entries = links.reading, links.entries.nnz
    if links.is_directed is None and reading.given("directed") is None:
        listed = sparse.coo_array((np.ones(ends.shape[1], bool), tuple(ends)), (n_nodes, n_nodes)).tocsr()
        if 0 < (n_both := listed.multiply(listed.T).nnz) < listed.nnz:
            counts = f"{counted(n_both // 2, 'pair')} of nodes in both directions, and {listed.nnz - n_both:,} in one"
            choices = {"They have no direction": {"directed": False}, "From source to target": {"directed": True}}
            reading.ask(f"it lists {counts}. The links are read without direction.", choices)
    said = np.full(n_entries, links.is_directed, bool)
    chosen = reading.choose("directed", bool(said.any()))
    return said if chosen == said.any() else np.full(n_entries, chosen)


def _are_labels(links: ListedLinks, types: pd.Categorical, ends: Ints, labels: LabelPart) -> bool:
    """Whether the types give the labels away, as a route's carrier does an airport's carriers."""
    reading, codes, shape = links.reading, types.codes, (len(types.categories), len(labels.ids))
    if "types" in (reading.options.confirmed or ()) or min(shape[0], len(labels.names)) < 2:
        return False
    touched = sparse.coo_array((np.ones(ends.size, bool), (np.tile(codes, 2), ends.ravel())), shape).tocsr() * 1.0
    n_known, having = touched @ labels.known, touched @ labels.values
    is_telling = (having == n_known[:, None]) & (labels.values.sum(axis=0) < labels.known.sum())
    is_label = (is_telling.any(axis=1) & (n_known >= FEWEST_ENDS)) | types.categories.isin(labels.names)
    if is_label[codes].mean() < 0.5:
        return False
    cause = f"link types such as {listing(types.categories[is_label])} give the labels away, so the types are not used."
    reading.doubt(
        "types", cause, "Use them: they are known before the labels", {"Leave them out": {"type_column": NONE}}
    )
    return True
