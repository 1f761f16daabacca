"""The kinds of added nodes, such as paper or author."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlviz.core.arrays import Ints
from mlviz.core.columns import cell_texts
from mlviz.core.dataset import Dataset
from mlviz.core.links import Links
from mlviz.io.parts import ListedLinks
from mlviz.io.tables.cells import as_text, positions
from mlviz.projects.adding.links import link_ends

NOT_FOUND = -1


def with_kinds(data: Dataset, old: Dataset, listed: ListedLinks | None) -> Dataset:
    """A new node's kind comes from the node table, its id or its links. Failing those, it is one to label."""
    if old.node_kinds is None or data.node_kinds is None:
        return data
    kinds = _by_column(data, old.node_kinds)
    codes = kinds.codes.astype(int)
    codes = _filled(codes, _by_id(data, codes))
    if listed:
        codes = _by_links(data, old, listed, codes)
    kinds = pd.Categorical.from_codes(_filled(codes, data.node_kinds.codes), kinds.categories)
    with_labels = set(kinds[data.known])
    was_labeled = set(old.node_kinds.categories) - set(old.evidence_kinds)
    evidence = [kind for kind in kinds.categories if kind not in with_labels | was_labeled]
    return replace(data, node_kinds=kinds, evidence_kinds=sorted(evidence))


def _filled(codes: Ints, guesses: Ints) -> Ints:
    return np.where(codes == NOT_FOUND, guesses, codes)


def _by_column(data: Dataset, earlier: pd.Categorical) -> pd.Categorical:
    """The earlier kinds, and for the new nodes the cells of the column that those were read from."""
    names = pd.Series(earlier.astype(str)).reindex(range(data.n_nodes))
    for _, cells in () if data.rows is None else data.rows.items():
        texts = cell_texts(cells).replace("", None).astype(object)
        if (texts[: len(earlier)].fillna("other") == names[: len(earlier)]).all():
            names = names.fillna(texts)
    return pd.Categorical(names, list(dict.fromkeys([*earlier.categories, *names.dropna()])))


def _by_id(data: Dataset, codes: Ints) -> Ints:
    """The kind of all nodes whose ids start alike, as `author 7` and `author 912` do."""
    stems = as_text(data.node_ids).str.replace(r"[\W_]*\d+$", "", regex=True).to_numpy()
    by_stem = pd.Series(codes).mask(codes == NOT_FOUND).groupby(stems)
    is_telling = by_stem.transform("nunique") == 1
    return by_stem.transform("first").where(is_telling, NOT_FOUND).to_numpy(int)


def _by_links(data: Dataset, old: Dataset, listed: ListedLinks, codes: Ints) -> Ints:
    """The kind that is usual at the same end of the file's links, or opposite a neighbor's kind in the project."""
    assert old.adjacency is not None
    earlier = Links.of_matrix(old.adjacency) if old.links is None else old.links
    ends = link_ends(data, listed)
    types = np.zeros(ends.shape[1], int)
    if listed.types is not None:
        types = positions(as_text(listed.types.categories), as_text(earlier.type_names))[listed.types.codes]
    n_kinds = codes.max() + 1
    nodes = ends.ravel()
    neighbors = ends[::-1].ravel()
    earlier_nodes = np.append(earlier.source, earlier.target)
    earlier_neighbors = np.append(earlier.target, earlier.source)
    opposite = _commonest(np.tile(earlier.type, 2) * n_kinds + codes[earlier_neighbors], codes[earlier_nodes])
    places = np.append(2 * types, 2 * types + 1)
    while NOT_FOUND in codes:
        before = codes
        guesses = opposite.reindex(np.tile(types, 2) * n_kinds + codes[neighbors], fill_value=NOT_FOUND).to_numpy()
        codes = _with_votes(codes, nodes, np.where(codes[neighbors] == NOT_FOUND, NOT_FOUND, guesses))
        guesses = _commonest(places, codes[nodes]).reindex(places, fill_value=NOT_FOUND).to_numpy()
        codes = _with_votes(codes, nodes, guesses)
        if np.array_equal(codes, before):
            break
    return codes


def _with_votes(codes: Ints, nodes: Ints, guesses: Ints) -> Ints:
    return _filled(codes, _commonest(nodes, guesses).reindex(range(len(codes)), fill_value=NOT_FOUND).to_numpy())


def _commonest(keys: Ints, kinds: Ints) -> pd.Series:
    """For each key, the kind that it stands beside most often."""
    pairs = pd.DataFrame({"key": keys, "kind": kinds})[kinds != NOT_FOUND]
    return pairs.value_counts().reset_index().drop_duplicates("key").set_index("key")["kind"]
