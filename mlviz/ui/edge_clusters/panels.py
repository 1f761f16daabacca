"""The panels beside the picture of edge clusters."""

import numpy as np
import pandas as pd
import streamlit as st

from mlviz.core.cache import cached_on
from mlviz.core.parameters import SEED, Setup
from mlviz.core.wording import counted
from mlviz.figures.charts import bars
from mlviz.figures.palette import OTHER, Palette
from mlviz.graph.clustered import ClusteredSubgraph
from mlviz.graph.subgraph import Subgraph
from mlviz.methods import inputs
from mlviz.prediction.predict import label_lists
from mlviz.ui.shared.controls import synced
from mlviz.ui.shared.graph_player import current_view
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.text import name_heading
from mlviz.ui.shared.widgets import show_chart

MOST_BARS = 8
MOST_MEMBERS = 500


@cached_on(*inputs.CLUSTER_PARAMETERS, labels=False)
def clustered_sample(setup: Setup, subgraph: Subgraph, count: int | None) -> ClusteredSubgraph:
    """The drawn links in `count` clusters of their own, or without it, in the whole graph's."""
    if count:
        return ClusteredSubgraph.afresh(subgraph, count, setup[SEED])
    return ClusteredSubgraph.within(subgraph, inputs.graph(setup), inputs.edge_clusters(setup))


def node_features(key: str, clustered: ClusteredSubgraph, palette: Palette) -> None:
    node = current_view(key).node
    if node is None or clustered.subgraph.place(node) is None:
        st.caption("Click a node to see its social features.")
        return
    name_heading(session().data.names[node])
    clusters, counts = clustered.social_features(node)
    if not len(clusters):
        st.caption("This node has no links here, and so no social features.")
        return
    names = [f"Cluster {cluster + 1}" for cluster in clusters[:MOST_BARS]]
    colors = [palette.color(palette.names.index(name)) if name in palette.names else OTHER for name in names]
    show_chart(bars(names, counts[:MOST_BARS], "Social features: its links in each cluster", colors), "features")
    if len(clusters) > MOST_BARS:
        st.caption(f"The largest {MOST_BARS} of its {counted(len(clusters), 'cluster')}.")


def cluster_details(key: str, clustered: ClusteredSubgraph, palette: Palette) -> None:
    data, numbers = session().data, np.unique(clustered.drawn_clusters)
    if not len(numbers):
        st.info("The drawn nodes have no links between them, so there is nothing to cluster.")
        return
    focus = current_view(key).focus
    entry = focus if focus is not None and focus < len(numbers) else None
    synced(
        st.selectbox,
        "Cluster",
        "cluster",
        -1 if entry is None else entry,
        lambda picked: remember(f"{key}_focus", picked, default=-1),
        options=[-1, *palette.order],
        format_func=lambda option: "The largest" if option < 0 else palette.names[option],
        help="The cluster to describe and to single out in the picture. Clicking the legend does the same.",
    )
    cluster = int(numbers[palette.order[0] if entry is None else entry])
    members, counts = clustered.members(cluster)
    st.markdown(
        f"**Cluster {cluster + 1}** has {counted(counts.sum() / 2, 'link')} among {counted(len(members), 'node')}."
    )
    if data.labels[members].any():
        shares = data.labels[members[data.known[members]]].mean(axis=0)
        top = np.argsort(-shares, kind="stable")[: min(MOST_BARS, np.count_nonzero(shares))]
        labels = Palette.of_labels(data)
        names, colors = [labels.names[label] for label in top], [labels.color(label) for label in top]
        show_chart(bars(names, shares[top], "Share of its labeled members", colors), "label_mix")
    members, counts = members[:MOST_MEMBERS], counts[:MOST_MEMBERS]
    names = [data.names[node] for node in members]
    listing = pd.DataFrame({"Member": names, "Links": counts, "Labels": label_lists(data, data.labels[members])})
    st.dataframe(listing, hide_index=True, height=min(280, 36 * len(members) + 38))
