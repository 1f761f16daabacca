"""Lesson: edge clustering and social features."""

from dataclasses import replace

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlviz.cache import cached
from mlviz.figures.graph_scenes import cluster_scene, label_scene, link_panel
from mlviz.graph.clustered import commonest_causes, purity
from mlviz.graph.edge_clustering import N_CLUSTERS, EdgeClustering
from mlviz.graph.links import degrees
from mlviz.graph.subgraph import Subgraph
from mlviz.parameters import SEED
from mlviz.ui.controls import local_setting, tabs
from mlviz.ui.lessons.lesson import Answer, Lesson, whole_graph
from mlviz.ui.player import show_player
from mlviz.ui.state import shared_dataset
from mlviz.ui.text import row, table

START = replace(
    SEED, title="Random start", help="The clusters that links begin in. Some starts end in a poorer split."
)
CLUSTERS = replace(N_CLUSTERS, stops=(2, 4, 8, 12, 24, 50, 100, 200))
AIRPORTS_DRAWN = 60


def _toy_run(seed: int, **options: int) -> EdgeClustering:
    return EdgeClustering(2, n_init=1, random_state=seed, **options).fit(shared_dataset("toy").adjacency)


@cached(lambda: ())
def _best_start() -> int:
    return max(START.stops, key=lambda seed: _toy_run(seed).mean_cosine_)


def _show(controls: DeltaGenerator, _below: DeltaGenerator) -> None:
    with controls:
        if (
            tabs(
                "Example",
                "lesson_example",
                ["Figure 1", "Airlines"],
                "The paper's small example, or real routes.",
            )
            == "Airlines"
        ):
            show, value = _show_airlines, local_setting("lesson", CLUSTERS, 12)
        else:
            show, value = _show_toy, local_setting("lesson", START, _best_start())
    show(value)


def _show_toy(seed: int) -> None:
    toy, final = shared_dataset("toy"), _toy_run(seed)
    steps = np.array([_toy_run(seed, max_iter=count).labels_ for count in range(final.n_iter_ + 1)])
    show_player("causes", cluster_scene(toy, whole_graph(toy), steps, "Edge clustering"), 450, autoplay=True)
    features = final.social_features_.toarray().T
    rows = (
        row(f"Links in cluster {number}", [f"{count:g}" for count in counts])
        for number, counts in enumerate(features, 1)
    )
    table(["Social features of node", *toy.node_ids], rows)
    st.caption(
        f"Mean cosine between a link and its cluster: {final.mean_cosine_:.3f}. Elsewhere, mlviz keeps the best of many starts on a small graph."
    )


def _show_airlines(n_clusters: int) -> None:
    data = shared_dataset("airlines")
    graph, carriers = data.adjacency, data.link_labels
    assert carriers is not None
    clusters = EdgeClustering(n_clusters).fit(graph).labels_
    drawn = Subgraph.of(graph, np.argsort(-degrees(graph), kind="stable")[:AIRPORTS_DRAWN], data.coordinates)
    drawn = drawn.keeping_links(carriers[drawn.link_numbers(graph)].sum(axis=1) == 1)
    links = drawn.link_numbers(graph)
    panels = [
        link_panel(title, drawn, entries[None, links], data.n_labels)
        for title, entries in (
            ("Each cluster's commonest carrier", commonest_causes(clusters, carriers)[clusters]),
            ("True carrier", carriers.argmax(axis=1)),
        )
    ]
    show_player("carriers", label_scene(data, drawn, panels, known=None), 500)
    shuffled = np.random.default_rng(0).permutation(clusters)
    st.markdown(
        f"**{purity(clusters, carriers):.0%}** of all routes are flown by their cluster's commonest carrier, against "
        f"**{purity(shuffled, carriers):.0%}** if the clusters are shuffled. The clustering never saw a carrier."
    )
    st.caption(f"Drawn: the routes with a single carrier among the {AIRPORTS_DRAWN} busiest airports.")


def _answer() -> Answer:
    features = _toy_run(_best_start()).social_features_.toarray()
    bridge, member = (sorted(features[node].astype(int).tolist()) for node in (0, 2))
    return Answer(
        all(bridge) + all(member),
        f"Node 1 has {bridge} and node 3 has {member}, as in Figure 1 of the SCRN paper. Clustering nodes would "
        "have forced the bridge into one group. Clustering links lets it belong to both.",
    )


LESSON = Lesson(
    "Links have causes",
    "A person belongs to many groups, but each link usually has one cause. So **cluster the links**: "
    "start at random, then keep moving each link to the cluster that best covers its two ends.\n\n"
    "A node's **social features** count its links in each cluster. They describe it without any label. "
    "On *Airlines*, the true causes are known: the carriers.",
    _show,
    "In Figure 1, node 1 has six links and node 3 has three. With the best two clusters, who has links in both?",
    ("Nobody", "Only node 1", "Both of them"),
    _answer,
)
