"""See links colored by cluster, and what a cluster or a node's social features hold."""

import numpy as np
import streamlit as st

from mlviz.core.parameters import SEED
from mlviz.core.wording import counted
from mlviz.datasets.builtin import is_on_earth
from mlviz.figures.cluster_scenes import cluster_names, cluster_scene, with_links_by_cause
from mlviz.figures.palette import Palette
from mlviz.graph.edge_clustering import N_CLUSTERS
from mlviz.methods import inputs
from mlviz.ui.edge_clusters.panels import agreement, cluster_details, cluster_ids, clustered_sample, node_features
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared import controls
from mlviz.ui.shared.drawn_nodes import drawn_subgraph, sample_controls
from mlviz.ui.shared.graph_player import directory, following, show_player
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import page_heading, plain

SCOPES = "Cluster the sample", "Whole graph's clusters"
SAMPLE_CLUSTER_COUNTS = *range(2, 21), 25, 30, 40, 50, 75, 100

current = session()
page_heading("Edge clusters", f"**{plain(current.data.name)}**: each link has one cause; a node is a pie of its links.")
picture, details = st.columns([63, 37], gap="medium")
with picture:
    help = "Cluster just the drawn links, as the SCRN paper's Figure 2 does, or show the clusters that SCRN uses."
    afresh = controls.tabs("Clusters", "scope", SCOPES, help) == SCOPES[0]
with st.sidebar:
    sample = sample_controls("clusters_drawn", default_size=95, is_whole=is_on_earth(current.data))
    count = None
    if afresh:
        help = "How many clusters to sort the drawn links into."
        count = controls.choose_number("Clusters in the sample", "sample_clusters", SAMPLE_CLUSTER_COUNTS, help, 10)
    controls.settings(*([] if afresh else [N_CLUSTERS]), SEED, *inputs.GRAPH_PARAMETERS)

with picture:
    data, subgraph = current.data, drawn_subgraph(current.setup, sample, ViewState("clusters", current.data))
clustered = clustered_sample(current.setup, subgraph, count)
clusters, names = clustered.drawn_clusters, cluster_names(data, clustered)
palette = Palette.of_clusters(np.bincount(clusters, minlength=len(names)), [name.short for name in names])
scene = cluster_scene(data, subgraph, clusters[None], f"Clusters of {counted(len(clusters), 'link')}", palette)
types = data.links.type_names if data.links and len(data.links.type_names) > 1 else ()
state = ViewState("clusters", data, [*cluster_ids(clustered), *(types or data.label_names)])
state.change()
with details:
    if len(clusters) and (types or data.link_labels is not None):
        if data.links and types:
            causes = data.links.types_between(*(subgraph.nodes[end] for end in subgraph.links))
            noun, colors = "given type", Palette.of_link_types(data.links)
        else:
            causes = np.asarray(data.link_labels)[subgraph.link_numbers(inputs.graph(current.setup))]
            noun, colors = "true cause", Palette.of_labels(data)
        scene = with_links_by_cause(scene, f"{noun.capitalize()}s", causes, colors)
        with following(state, "agreement"):
            agreement(clusters, causes, noun)
    with following(state, "node", "node"):
        node_features(state, clustered, palette)
    cluster_details(state, clustered, palette, names)
with picture:
    show_player(state, scene, height=820, directory=directory(scene))
