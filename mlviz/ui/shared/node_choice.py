"""Finding a node by its name."""

import unicodedata
from functools import partial

import numpy as np
import streamlit as st

from mlviz.core.arrays import Ints
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.ui.shared.controls import synced
from mlviz.ui.shared.state import remember, remembered_number, session

MOST_MATCHES = 50
# Accents, and the letters whose stroke or ligature Unicode does not count as one.
_PLAIN_LETTERS = (
    str.maketrans("øłđðı’", "olddi'") | {ord("æ"): "ae", ord("œ"): "oe"} | dict.fromkeys(range(0x300, 0x370))
)


def search_box(name: str, help: str = "Part of a name, whatever its case or accents.") -> str:
    query = session().view.get(name, "")
    synced(
        st.text_input,
        "Search by name",
        name,
        query,
        partial(remember, name, default=""),
        help=help,
        icon=":material/search:",
    )
    return query.strip()


def find_node(label: str, name: str, data: Dataset, help: str, default: int) -> int:
    """A search box and its matches. A list of all nodes would be slow to send."""
    query = search_box(f"{name}_search")
    matches = matching_nodes(data, query) if query else np.arange(data.n_nodes)
    if query and not len(matches):
        st.caption("No name contains that.")
    # The earlier choice stays while it matches, and the default shows until there is a search.
    kept = remembered_number(name, below=data.n_nodes)
    first = [node for node in (kept, None if query else default) if node is not None and node in matches]
    options = list(dict.fromkeys([*first, *matches[:MOST_MATCHES].tolist()])) or [default]
    current = options[0]
    synced(
        st.selectbox,
        label,
        name,
        current,
        partial(remember, name),
        options=options,
        format_func=node_titles(data, options).get,
        help=help,
    )
    return current


def node_titles(data: Dataset, nodes: list[int]) -> dict[int, str]:
    """Names for a list of choices, with the id added where two nodes share a name."""
    names = [data.names[node] for node in nodes]
    shared = {name for name in names if names.count(name) > 1} if len(set(names)) < len(names) else ()
    return {
        node: f"{name} [{data.node_ids[node]}]" if name in shared else name
        for node, name in zip(nodes, names, strict=True)
    }


def folded(text: str) -> str:
    """Without case and accents, as in the player's search.js."""
    return unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)


@cached
def _folded_names(data: Dataset) -> list[str]:
    return [folded(name) for name in data.names]


def matching_nodes(data: Dataset, query: str) -> Ints:
    """Nodes whose name contains `query` or whose id it is: that id first, then whole words, then the shortest names."""
    wanted_id, query, names, ids = (
        query.strip().casefold(),
        folded(query).strip(),
        _folded_names(data.without_labels()),
        data.node_ids,
    )
    found = [node for node, name in enumerate(names) if query in name or wanted_id == ids[node].casefold()]
    found.sort(
        key=lambda node: (wanted_id != ids[node].casefold(), f" {query} " not in f" {names[node]} ", len(names[node]))
    )
    return np.array(found, np.int64)
