"""Finding a node by its name."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from mlviz.core.arrays import Ints
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.wording import folded
from mlviz.ui.live.view import remember_node, remembered_node
from mlviz.ui.shared.controls import synced
from mlviz.ui.shared.state import remember, session

MOST_MATCHES = 50


def search_box(name: str) -> str:
    query = session().view.get(name, "")
    synced(
        st.text_input,
        "Search by name",
        name,
        query,
        partial(remember, name, default=""),
        help="Part of a name, whatever its case or accents.",
        icon=":material/search:",
    )
    return query.strip()


def choose_node(label: str, name: str, data: Dataset, help: str, usual: Callable[[], int]) -> int:
    """A search box and its matches. The node changes only if another is chosen, or a search finds only others."""
    query, node = search_box(f"{name}_search"), remembered_node(name, data)
    matches = matching_nodes(data, query) if query else np.arange(data.n_nodes)
    if query and not len(matches):
        st.caption("No name or id contains that.")
    elif query and (node is None or node not in matches):
        remember_node(name, node := int(matches[0]), data)
    if node is None:
        # A setting may change which node is the usual one. The one on screen then stays, and goes into the link.
        now = usual()
        if (node := session().last_drawn.setdefault(f"first_{name}_{data.digest}", now)) != now:
            remember_node(name, node, data)
    # A list of all nodes would be slow to send. Its own filter is off, since it would miss the unlisted nodes.
    options = list(dict.fromkeys([node, *matches[:MOST_MATCHES].tolist()]))
    on_pick, titles = partial(remember_node, name, data=data), node_titles(data, options)
    synced(
        st.selectbox, label, name, node, on_pick, options=options, format_func=titles.get, help=help, filter_mode=None
    )
    if len(matches) > MOST_MATCHES:
        st.caption(f"The list has {MOST_MATCHES} of {len(matches):,}. Search for the others.")
    return node


def node_titles(data: Dataset, nodes: list[int]) -> dict[int, str]:
    """Names for a list of choices, with the id added where two nodes share a name."""
    names = [data.names[node] for node in nodes]
    shared = {name for name in names if names.count(name) > 1} if len(set(names)) < len(names) else ()
    return {
        node: f"{name} [{data.node_ids[node]}]" if name in shared else name
        for node, name in zip(nodes, names, strict=True)
    }


@cached
def _folded_names(data: Dataset) -> list[str]:
    return [folded(name) for name in data.names]


def matching_nodes(data: Dataset, query: str) -> Ints:
    """Nodes whose name contains `query` or whose id it is: that id first, then whole words, then the shortest names."""
    wanted_id, query = query.strip().casefold(), folded(query).strip()
    names, ids = _folded_names(data.without_labels()), data.node_ids
    found = [node for node, name in enumerate(names) if query in name or wanted_id == ids[node].casefold()]
    found.sort(
        key=lambda node: (wanted_id != ids[node].casefold(), f" {query} " not in f" {names[node]} ", len(names[node]))
    )
    return np.array(found, np.int64)
