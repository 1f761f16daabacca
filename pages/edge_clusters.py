"""See links colored by cluster, and what a cluster or a node's social features hold."""

import streamlit as st

from mlviz.core.parameters import SEED
from mlviz.core.wording import counted
from mlviz.figures.graph_scenes import cluster_scene
from mlviz.graph.edge_clustering import N_CLUSTERS
from mlviz.methods.inputs import GRAPH_PARAMETERS
from mlviz.ui.edge_clusters.panels import cluster_details, clustered_sample, node_features
from mlviz.ui.shared import controls
from mlviz.ui.shared.graph_player import show_player
from mlviz.ui.shared.node_choice import sample_controls, sampled_subgraph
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
    sample = sample_controls("clusters_drawn", default_size=95)
    count = None
    if afresh:
        help = "How many clusters to sort the drawn links into."
        count = controls.choose_number("Clusters in the sample", "sample_clusters", SAMPLE_CLUSTER_COUNTS, help, 10)
    controls.settings(*([] if afresh else [N_CLUSTERS]), SEED, *GRAPH_PARAMETERS)

clustered = clustered_sample(current.setup, sampled_subgraph(current.setup, sample), count)
title = f"{counted(len(clustered.subgraph.nodes), 'node')}, {counted(len(clustered.drawn_clusters), 'link')}"
scene = cluster_scene(current.data, clustered.subgraph, clustered.drawn_clusters[None], title)
with picture:
    show_player("clusters", scene, height=640)
with details:
    node_features("clusters", clustered, scene.palette)
    cluster_details("clusters", clustered, scene.palette)
