"""The panels beside the picture of edge clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import streamlit as st

from mlviz.core.arrays import Bools, Ints, digest
from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import SEED, Setup
from mlviz.core.wording import counted
from mlviz.figures.cluster_scenes import ClusterName
from mlviz.figures.palette import Palette
from mlviz.graph.clustered import ClusteredSubgraph, purity, shuffled_purity
from mlviz.graph.subgraph import Subgraph
from mlviz.methods import inputs
from mlviz.ui.edge_clusters.vote_path import VoteFigure
from mlviz.ui.edge_clusters.worth import Worth
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared import drawing
from mlviz.ui.shared.controls import synced
from mlviz.ui.shared.graph_player import following, show_stepped
from mlviz.ui.shared.members import MOST_BARS, bar_table, label_mix, member_table
from mlviz.ui.shared.text import name_heading, plain

LARGEST = -1
N_HUBS = 10
CONCENTRATED = 0.7  # of a hub's links in one cluster


@dataclass(frozen=True)
class Causes:
    """What the data itself says of each drawn link."""

    noun: str
    of_links: Bools
    """Links × causes."""
    palette: Palette
    ids: Sequence[str]


def known_causes(setup: Setup, subgraph: Subgraph) -> Causes | None:
    """The links' types, or else the labels that gave rise to them, if the data has either."""
    data = setup.data
    if not subgraph.adjacency.nnz:
        return None
    if data.links and len(data.links.type_names) > 1:
        types = data.links.types_between(*(subgraph.nodes[end] for end in subgraph.links))
        return Causes("given type", types, Palette.of_link_types(data.links), data.links.type_names)
    if data.link_labels is not None:
        labels = np.asarray(data.link_labels)[subgraph.link_numbers(inputs.graph(setup))]
        return Causes("true cause", labels, Palette.of_labels(data), data.label_names)
    return None


def lead(data: Dataset) -> str:
    if data.is_network:
        return f"**{plain(data.name)}**: SCRN sorts the links into clusters, and describes a node by those of its own."
    return (
        f"**{plain(data.name)}** is a table. Its links are computed from how alike rows are, and have no other cause."
    )


def can_score(setup: Setup) -> bool:
    """Whether SCRN has links to cluster, a node to learn from and one to test on."""
    data = setup.data
    return bool(inputs.graph(setup).nnz) and data.labels.any(axis=1).sum() > 1


@cached_on(*inputs.CLUSTER_PARAMETERS, labels=False)
def clustered_sample(setup: Setup, subgraph: Subgraph, count: int | None) -> ClusteredSubgraph:
    """The drawn links in `count` clusters of their own, or without it, in the whole graph's."""
    if count:
        return ClusteredSubgraph.afresh(subgraph, count, setup[SEED])
    return ClusteredSubgraph.within(subgraph, inputs.graph(setup), inputs.edge_clusters(setup))


def cluster_ids(clustered: ClusteredSubgraph) -> list[str]:
    """A cluster is the same one for as long as it has the same members. One without a drawn link cannot be picked."""
    by_cluster = clustered.clustering.social_features_.T.tocsr()
    ids = [""] * by_cluster.shape[0]
    for cluster in np.unique(clustered.drawn_clusters):
        slots = slice(*by_cluster.indptr[cluster : cluster + 2])
        ids[cluster] = digest(clustered.nodes[by_cluster.indices[slots]], by_cluster.data[slots])[:10]
    return ids


def describe_picture(clustered: ClusteredSubgraph) -> None:
    if len(clustered.drawn_clusters):
        st.caption(
            "The largest clusters have a number, and an outline around most of the nodes whose main cluster they are."
            " Where links crowd, each node has one in "
            "bold: to the best-linked neighbor in its main cluster. Pick a node or a cluster to see all its links."
        )


def hubs(clustered: ClusteredSubgraph) -> None:
    """The paper expects a hub to have many affiliations. Say whether these do."""
    share = clustered.hub_concentration(N_HUBS)
    if share is None:
        return
    if share > CONCENTRATED:
        verdict = "The SCRN paper expects hubs to have many affiliations; here they mostly have one."
    else:
        verdict = "So they have several affiliations, as the SCRN paper expects of hubs."
    n_hubs = min(N_HUBS, len(clustered.nodes))
    st.markdown(f"The {n_hubs} best-linked nodes have **{share:.0%}** of their links in their main cluster. {verdict}")


def agreement(clusters: Ints, causes: Causes) -> None:
    noun = causes.noun
    st.markdown(
        f"**Agreement: {purity(clusters, causes.of_links):.0%}** of the drawn links have their cluster's commonest "
        f"{noun}, against {shuffled_purity(clusters, causes.of_links):.0%} if the clusters are shuffled."
    )
    st.caption(f"The clustering never sees a {noun}. Links with several are gray in the picture of {noun}s.")


def node_vote(state: ViewState, worth: Worth, palette: Palette) -> None:
    node = state.view.node
    if node is None:
        st.caption("Click a node to follow the way from its clusters to SCRN's prediction.")
        return
    st.html(f"<style>{drawing.CSS}</style>")
    figure = VoteFigure(worth.trial(), node, Palette.of_labels(state.data), palette)
    show_stepped(state, "vote_path", [figure.html()])


def node_features(state: ViewState, clustered: ClusteredSubgraph, palette: Palette) -> None:
    node = state.view.node
    if node is None:
        st.caption("Click a node to see its social features.")
        return
    name_heading(state.data.names[node])
    clusters, counts = clustered.social_features(node)
    if not len(clusters):
        st.caption("This node has no links here, and so no social features.")
        return
    heading = f"Social features: its {counted(int(counts.sum()), 'link')} by cluster{_scope(clustered)}"
    shown = counts[:MOST_BARS]
    bar_table(heading, palette, clusters[:MOST_BARS], shown / counts[0], [f"{count:,.0f}" for count in shown])
    if len(clusters) > MOST_BARS:
        st.caption(f"The largest {MOST_BARS} of its {counted(len(clusters), 'cluster')}.")


def _scope(clustered: ClusteredSubgraph) -> str:
    return " in the whole network" * (len(clustered.nodes) > len(clustered.subgraph.nodes))


def cluster_details(
    state: ViewState, clustered: ClusteredSubgraph, palette: Palette, names: Sequence[ClusterName]
) -> None:
    data, focus = state.data, state.view.focus
    if not palette.order:
        st.info("The drawn nodes have no links between them, so there is nothing to cluster.")
        return
    titles = {LARGEST: "The largest"} | {each: f"Cluster {each + 1}: {names[each].long}" for each in palette.order}
    picked = focus if focus in titles and focus is not None else LARGEST
    # The browser keeps a choice as its text, and sends its old one back until it has been told of the new. That would
    # undo a pick in the legend, so other titles and such a pick each get a new menu.
    name, number = f"cluster_{digest(*titles.values())[:8]}", st.session_state.get("cluster_menus", 0)
    number += st.session_state.get(f"{name}_{number}", picked) != picked
    st.session_state["cluster_menus"] = number
    with st.container(key="cluster"):
        synced(
            st.selectbox,
            "Cluster",
            f"{name}_{number}",
            picked,
            lambda cluster: state.change(focus=None if cluster == LARGEST else cluster),
            options=list(titles),
            format_func=titles.get,
            help="The cluster to describe and to single out in the picture. Clicking the legend does the same.",
        )
    cluster = palette.order[0] if picked == LARGEST else picked
    members, counts = clustered.members(cluster)
    size = f"It has {counted(int(counts.sum()) // 2, 'link')} among {counted(len(members), 'node')}{_scope(clustered)}."
    n_links, n_nodes = np.sum(clustered.drawn_clusters == cluster), np.isin(members, clustered.subgraph.nodes).sum()
    drawn = f" Drawn are {counted(n_links, 'link')} and {counted(n_nodes, 'node')} of those."
    with following(state, "cluster", "focus"):
        name_heading(titles[cluster])
        st.markdown(size + drawn * bool(_scope(clustered)))
        label_mix(data, members, Palette.of_labels(data))
        member_table(data, members, counts)
