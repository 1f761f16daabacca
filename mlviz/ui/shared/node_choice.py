"""Choosing which part of the graph to draw."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from mlviz.core.arrays import Ints
from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Setup
from mlviz.graph import sampling
from mlviz.graph.links import degrees
from mlviz.graph.subgraph import Subgraph
from mlviz.methods import inputs
from mlviz.ui.shared.controls import choose, choose_number, synced
from mlviz.ui.shared.state import remember, remembered_number, session

STRATEGIES = ("snowball", "ego network", "random walk", "label")
SIZES = (20, 30, 50, 75, 95, 120, 150, 200, 300, 400, 500, 750, 1000, 1500, 2000, 3000)
MOST_MATCHES = 50


@dataclass(frozen=True)
class Sample:
    strategy: str
    size: int
    seed: int = 0
    anchor: int | None = None
    """The ego network's center, or the label."""


def sample_controls(size_name: str, default_size: int) -> Sample:
    """All pages share the way of sampling, and each has its own size."""
    data = session().data
    help = "How the drawn nodes are picked. The methods always run on the whole graph."
    strategy = choose("Sample by", "sample", STRATEGIES if data.n_labels else STRATEGIES[:-1], help)
    anchor = None
    if strategy == "ego network":
        busiest = int(degrees(inputs.graph(session().setup)).argmax())
        anchor = find_node("Center", "center", data, "The node whose surroundings are drawn.", busiest)
    elif strategy == "label":
        labels = np.argsort(-data.label_frequencies, kind="stable").tolist()
        anchor = choose(
            "Label",
            "among",
            labels,
            "Draw nodes that have this label.",
            format_func=data.label_names.__getitem__,
        )
    size = choose_number("Nodes drawn", size_name, SIZES, "The most nodes to draw.", default_size)
    seed = remembered_number("sample_number", below=1e9) or 0
    if strategy != "ego network":
        help = "Draw another part of the graph, leaving the split as it is."
        st.button("Another sample", on_click=remember, args=("sample_number", seed + 1), help=help)
    return Sample(strategy, size, seed, anchor)


def search_box(name: str, help: str = "Part of a name, in any letter case.") -> str:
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


def find_node(label: str, name: str, data: Dataset, help: str, default: int, among: Ints | None = None) -> int:
    """A search box and its matches. A list of all nodes would be slow to send."""
    query = search_box(f"{name}_search")
    matches = matching_nodes(data, query) if query else np.arange(data.n_nodes)
    matches = matches if among is None else matches[np.isin(matches, among)]
    if query and not len(matches):
        st.caption("No name here contains that.")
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


def matching_nodes(data: Dataset, query: str) -> Ints:
    """Nodes whose name or id contains `query`, an exact id and then the shortest names first."""
    query, names, ids = query.strip().casefold(), data.names, data.node_ids
    found = [node for node, name in enumerate(names) if query in name.casefold() or query == ids[node].casefold()]
    return np.array(sorted(found, key=lambda node: (query != ids[node].casefold(), len(names[node]))), np.int64)


@cached_on(*inputs.GRAPH_PARAMETERS)
def sampled_subgraph(setup: Setup, sample: Sample) -> Subgraph:
    graph, data = inputs.graph(setup), setup.data
    match sample.strategy, sample.anchor:
        case "ego network", int(center):
            nodes = sampling.ego_network(graph, sample.size, center)
        case "label", int(label) if data.labels[:, label].any():
            nodes = sampling.snowball(graph, sample.size, sample.seed, among=data.labels[:, label])
        case "random walk", _:
            nodes = sampling.random_walk(graph, sample.size, sample.seed)
        case _:
            nodes = sampling.snowball(graph, sample.size, sample.seed)
    return Subgraph.of(graph, nodes, data.coordinates)
