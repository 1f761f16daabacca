"""See links colored by cluster, whether the clusters matter to SCRN, and how they change a node's vote."""

import numpy as np
import streamlit as st

from mlviz.core.parameters import SEED
from mlviz.core.wording import counted
from mlviz.datasets.builtin import is_on_earth
from mlviz.evaluation.splits import LABELED
from mlviz.figures.cluster_scenes import cluster_names, cluster_scene, with_changes, with_links_by_cause
from mlviz.figures.palette import Palette
from mlviz.graph.edge_clustering import N_CLUSTERS
from mlviz.methods import inputs
from mlviz.methods.registry import METHODS
from mlviz.ui.edge_clusters import panels
from mlviz.ui.edge_clusters.worth import Worth, flip_switch, show_worth
from mlviz.ui.live.view import CHANGE_FILTERS, ViewState
from mlviz.ui.shared import controls
from mlviz.ui.shared.drawn_nodes import drawn_subgraph, sample_controls
from mlviz.ui.shared.graph_player import directory, following, show_player
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import page_heading

OF_SCRN = "Whole graph's clusters"
OF_SAMPLE = "Cluster the sample"
SAMPLE_CLUSTER_COUNTS = *range(2, 21), 25, 30, 40, 50, 75, 100

current = session()
data = current.data
scrn = METHODS["scrn"]
setup = current.setup_of(scrn)
page_heading("Edge clusters", panels.lead(data))
picture, details = st.columns([63, 37], gap="medium")
tools = picture.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom")
with tools:
    help = "Show the clusters that SCRN uses, or cluster just the drawn links, as the SCRN paper's Figure 2 does."
    scope = controls.tabs("Clusters", "scope", (OF_SCRN, OF_SAMPLE), help)
with st.sidebar:
    sample = sample_controls("clusters_drawn", default_size=95, is_whole=is_on_earth(data))
    count = None
    if scope == OF_SAMPLE:
        help = "How many clusters to sort the drawn links into."
        count = controls.choose_number("Clusters in the sample", "sample_clusters", SAMPLE_CLUSTER_COUNTS, help, 10)
    else:
        controls.settings(N_CLUSTERS, LABELED, method=scrn)
    controls.settings(SEED, *inputs.GRAPH_PARAMETERS, method=scrn)

with picture:
    subgraph = drawn_subgraph(setup, sample, ViewState("clusters", data))
clustered = panels.clustered_sample(setup, subgraph, count)
clusters = clustered.drawn_clusters
names = cluster_names(data, clustered)
palette = Palette.of_clusters(np.bincount(clusters, minlength=len(names)), [name.short for name in names])
title = f"{counted(len(clusters), 'link')} in {counted(len(palette.order), 'cluster')}"
scene = cluster_scene(data, subgraph, clusters[None], title, palette)
causes = panels.known_causes(setup, subgraph)
state = ViewState("clusters", data, [*panels.cluster_ids(clustered), *(causes.ids if causes else ())])
worth = Worth(data, current.settings, subgraph.nodes) if scope == OF_SCRN and panels.can_score(setup) else None
with tools.container(width="content", gap=None):
    if causes:
        title = f"{causes.noun.capitalize()}s"
        help = "Draw the same links by what the data says of them. Picking a cluster does so too."
        if controls.switch(title, "causes", help) or state.view.focus is not None:
            scene = with_links_by_cause(scene, title, causes.of_links, causes.palette)
    marks_flips = worth is not None and not data.incomplete and flip_switch()
if worth and marks_flips:
    scene = with_changes(scene, worth.flips())
state.change(only=state.view.only if marks_flips and state.view.only in CHANGE_FILTERS else None)
current.spell_out("scope", scope)
with picture:
    show_player(state, scene, height=760, directory=directory(scene), center=sample.center)
    panels.describe_picture(clustered)

with details:
    with following(state, "node", "node"):
        if worth:
            panels.node_vote(state, worth, palette)
        else:
            panels.node_features(state, clustered, palette)
    st.header("Do the clusters matter here?", anchor=False)
    if worth:
        with following(state, "worth"):
            show_worth(worth)
    elif scope == OF_SAMPLE:
        st.caption(f"SCRN does not use these. Choose **{OF_SCRN}** to see what its own are worth.")
    else:
        st.caption("To tell, SCRN needs links, and at least two labeled nodes.")
    st.header("What they hold", anchor=False)
    with following(state, "agreement"):
        panels.hubs(clustered)
        if causes:
            panels.agreement(clusters, causes)
    panels.cluster_details(state, clustered, palette, names)
