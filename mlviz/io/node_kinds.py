"""Which kind each node is, such as paper or author, and which kinds only carry evidence."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mlviz.core.arrays import Bools, Ints
from mlviz.core.columns import cell_texts
from mlviz.core.wording import counted
from mlviz.io.options import NONE
from mlviz.io.parts import ListedLinks
from mlviz.io.reading import Reading, listing
from mlviz.io.tables import headers
from mlviz.io.tables.cells import mask, share_among

EXPORTED = "node_kind"
BY_CHANCE = 0.01
"""A kind without known nodes is evidence if that is less likely than this, or it has `FAIR_SHARE` of link ends."""
FAIR_SHARE = 0.05


def node_kinds(
    links: ListedLinks, ends: Ints, ids: pd.Series, rows: pd.DataFrame, known: Bools
) -> pd.Categorical | None:
    """From the user, a column of the node table, or the links. `ends` is 2 × links, with places in `ids`."""
    reading, columns = links.reading, list(map(str, rows.columns))
    types = np.zeros(ends.shape[1], int) if links.types is None else links.types.codes.astype(int)
    is_link = (ends[0] != ends[1]) & (links.entries.data != 0)
    ends, types = ends[:, is_link], types[is_link]
    named = (c for c in headers.named(columns, headers.NODE_KINDS) if _divides_links(rows[c], ends, types))
    guess = EXPORTED if EXPORTED in columns else next(named, NONE)
    if (column := _chosen_column(reading, guess, columns)) != NONE:
        return pd.Categorical(cell_texts(rows[column]).replace("", "other"))
    if reading.given("kind_column") or not len(types):
        return None
    has_named_ends = bool(links.columns) and all(
        headers.word(c) in headers.THINGS | headers.KINDS for c in links.columns
    )
    has_named_ends = has_named_ends and len(set(map(headers.word, links.columns))) == 2
    is_stated = types.any() or bool(links.columns and not headers.link_ends(list(links.columns)))
    for parts, names in (_by_place_in_links(links, ends, types, len(ids)), _by_side(ends, known)):
        sizes, n_ends = np.bincount(parts), np.bincount(parts[ends.ravel()], minlength=parts.max() + 1)
        share, is_shared, n_known = n_ends / ends.size, n_ends > sizes, np.bincount(parts, known)
        is_unlikely = ((1 - share) ** known.sum() < BY_CHANCE) & (is_shared | is_stated)
        is_apart = (n_known == 0) & (is_unlikely | (is_stated & is_shared & (share >= FAIR_SHARE)))
        is_apart[parts[mask(ids.isin(links.evidence_ids))]] = True
        if is_apart.any() and (known.any() or is_apart.sum() > 1 or len(links.evidence_ids)):
            main = np.lexsort((sizes, n_known, ~is_apart))[-1] if known.any() else np.argmax(sizes * (n_ends > 0))
            parts = np.where((is_apart | ((n_known > 0) & (n_ends > 0)))[parts], parts, main)
            stems = ids.str.replace(r"[\W_]*\d+$", "", regex=True).groupby(parts).agg(["first", "nunique"])
            by_stem = {part: stem for part, (stem, count) in stems.iterrows() if stem and count == 1}
            has_own_ids = len(set(by_stem.values())) == len(stems)
            is_said = has_own_ids or has_named_ends or len(links.evidence_ids) or not known.any()
            if not (is_said or _ask_about_evidence(reading, ids, is_apart[parts], known)):
                return None
            return pd.Categorical(pd.Series(parts).map(by_stem if has_own_ids else names).fillna("other"))
    return None


def _ask_about_evidence(reading: Reading, ids: pd.Series, is_apart: Bools, known: Bools) -> bool:
    """Only the links set these nodes apart, and new arrivals would look the same. Return whether they are evidence."""
    if "kinds" in (reading.options.confirmed or ()):
        return True
    stems = ids.str.replace(r"[\W_]*\d+$", "", regex=True)
    are_alike = share_among(stems[is_apart], stems[known & mask(stems != "")]) > 0.5
    is_evidence = not are_alike and bool((~known & ~is_apart).any())
    answers: list[tuple[str, Any]] = [
        ("They are only evidence", {"confirmed": ("kinds",)}),
        ("They are to be labeled", {"kind_column": NONE}),
    ]
    nodes = f"{counted(is_apart.sum(), 'node')} without labels, such as {listing(ids[is_apart], 2)},"
    fate = "only evidence" if is_evidence else "nodes to label"
    reading.ask(
        f"{nodes} may be of another kind. They are read as {fate}.", dict(answers if is_evidence else answers[::-1])
    )
    return is_evidence


def evidence_kinds(links: ListedLinks, kinds: pd.Categorical, ids: pd.Series, known: Bools) -> list[str]:
    """Those without a known node. If no node is known, only those that the user has named."""
    apart = set(kinds.categories) - set(kinds[known]) if known.any() else set(kinds[mask(ids.isin(links.evidence_ids))])
    fate = f"taken as evidence, and given no labels: those of the kind {listing(sorted(apart))}"
    links.reading.count(kinds.isin(apart).sum(), "node", fate)
    return sorted(apart)


def _chosen_column(reading: Reading, guess: str, columns: list[str]) -> str:
    if not (columns or reading.given("kind_column")):
        return NONE
    return reading.choose_among("kind_column", guess, columns, optional=True)


def _divides_links(cells: pd.Series, ends: Ints, types: Ints) -> bool:
    """Whether each type of link joins the same two kinds, or no link stays within one."""
    codes, kinds = cell_texts(cells).factorize()
    are_names = len(kinds) > max(len(cells) / 2, 2)  # as in Gephi's Label; no link stays within one of those either
    if len(kinds) < 2 or are_names:
        return False
    low, high = np.sort(codes[ends], axis=0)
    n_pairs = pd.Series(low * len(kinds) + high).groupby(types).nunique()
    return bool((low != high).all() or (len(n_pairs) > 1 and (n_pairs == 1).all()))


def _by_place_in_links(links: ListedLinks, ends: Ints, types: Ints, n_nodes: int) -> tuple[Ints, dict[int, str]]:
    """The nodes at one end of one type of link are of one kind."""
    places, size = n_nodes + np.r_[2 * types, 2 * types + 1], n_nodes + 2 * types.max() + 2
    parts = connected_components(sparse.coo_array((np.ones(ends.size, bool), (ends.ravel(), places)), (size, size)))[1]
    if links.types is None:
        names = [headers.word(column) or column for column in links.columns or ("source", "target")]
    else:
        names = [f"{end} of {name}" for name in links.types.categories for end in ("source", "target")]
    return parts[:n_nodes], dict(reversed(list(zip(parts[n_nodes:], names, strict=False))))


def _by_side(ends: Ints, known: Bools) -> tuple[Ints, dict[int, str]]:
    """Whichever end is named first: the nodes that every path from a known node reaches in an odd number of links."""
    n_nodes = len(known)
    first, second = np.r_[ends[0], ends[1]], np.r_[ends[1], ends[0]] + n_nodes
    parts = connected_components(sparse.coo_array((np.ones(len(first), bool), (first, second)), (2 * n_nodes,) * 2))[1]
    even, odd = (np.isin(half, parts[:n_nodes][known]) for half in np.split(parts, 2))
    # Known nodes that no path joins say nothing about sides.
    n_joined = known.sum() - len(np.unique(parts[:n_nodes][known]))
    is_two_sided = 0.5**n_joined < BY_CHANCE and not (even & odd).any()
    return (odd & is_two_sided).astype(int), {0: "labeled", 1: "other"}
