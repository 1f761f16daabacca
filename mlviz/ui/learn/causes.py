"""Lesson: edge clustering and social features."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlviz.core.arrays import Bools, Ints
from mlviz.core.cache import cached
from mlviz.core.parameters import SEED
from mlviz.figures.cluster_scenes import cluster_scene, link_panel
from mlviz.figures.palette import Palette
from mlviz.figures.scene import Scene
from mlviz.graph.clustered import commonest_causes, purity, shuffled_purity
from mlviz.graph.edge_clustering import N_CLUSTERS, EdgeClustering
from mlviz.graph.links import degrees
from mlviz.graph.subgraph import Subgraph
from mlviz.ui.learn.lesson import Lesson, Solution, whole_graph
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared.controls import local_setting, tabs
from mlviz.ui.shared.graph_player import show_player, show_stepped
from mlviz.ui.shared.state import shared_dataset
from mlviz.ui.shared.text import row, table_html, tag

START = replace(SEED, title="Random start", help="The clusters that links begin in. Some starts end in a poorer split.")
CLUSTERS = replace(N_CLUSTERS, default=12, stops=(2, 4, 8, 12, 24, 50, 100, 200))
AIRPORTS_DRAWN = 35


def _toy_run(seed: int, **options: Any) -> EdgeClustering:
    return EdgeClustering(2, n_init=1, random_state=seed, **options).fit(shared_dataset("toy").adjacency)


@cached
def _best_start() -> int:
    return max(START.stops, key=lambda seed: _toy_run(seed).mean_cosine_)


def _show(controls: DeltaGenerator, _below: DeltaGenerator) -> None:
    with controls:
        example = tabs(
            "Example", "lesson_example", ["Figure 1", "Airlines"], "The paper's small example, or real routes."
        )
        is_toy = example == "Figure 1"
        value = local_setting("lesson", START, _best_start()) if is_toy else local_setting("lesson", CLUSTERS)
    if is_toy:
        _show_toy(value)
    else:
        _show_airlines(value)


def _show_toy(seed: int) -> None:
    toy, final = shared_dataset("toy"), _toy_run(seed)
    fits = [_toy_run(seed, max_iter=count) for count in range(final.n_iter_ + 1)]
    steps = np.array([fit.labels_ for fit in fits])
    scene = cluster_scene(toy, whole_graph(toy), steps, "Edge clustering")
    state = ViewState("causes", toy, scene.palette.names)
    show_player(state, scene, 450, autoplay=True)
    show_stepped(state, "social_features", [_feature_table(fit, toy.node_ids) for fit in fits])
    st.caption("Elsewhere, mlviz keeps the best of many starts on a small graph.")


def _feature_table(fit: EdgeClustering, ids: list[str]) -> str:
    rows = (
        row(f"Links in cluster {number}", [f"{count:g}" for count in counts])
        for number, counts in enumerate(fit.social_features_.toarray().T, 1)
    )
    cosine = tag("p", f"Mean cosine between a link and its cluster: {fit.mean_cosine_:.3f}.", class_="mlviz-caption")
    return table_html(["Social features of node", *ids], rows) + cosine


def _show_airlines(n_clusters: int) -> None:
    data = shared_dataset("airlines")
    graph, (clusters, carriers) = data.adjacency, _clusters_and_carriers(n_clusters)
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
    show_player(ViewState("carriers", data), Scene(data, drawn, Palette.of_labels(data), panels), 640)
    found, shuffled = _purities(n_clusters)
    st.markdown(
        f"**{found:.0%}** of all routes are flown by their cluster's commonest carrier, against "
        f"**{shuffled:.0%}** if the clusters are shuffled. The clustering never saw a carrier."
    )
    st.caption(f"Drawn: the routes with a single carrier among the {AIRPORTS_DRAWN} busiest airports.")


def _purities(n_clusters: int) -> tuple[float, float]:
    """Of the airlines' clusters, and of the same clusters shuffled."""
    clusters, carriers = _clusters_and_carriers(n_clusters)
    return purity(clusters, carriers), shuffled_purity(clusters, carriers)


def _clusters_and_carriers(n_clusters: int) -> tuple[Ints, Bools]:
    data = shared_dataset("airlines")
    assert data.link_labels is not None
    return EdgeClustering(n_clusters).fit(data.adjacency).labels_, data.link_labels


def _answer() -> Solution:
    found, shuffled = _purities(CLUSTERS.default)
    return Solution(
        0 if found < shuffled + 0.05 else 1 if found < 0.9 else 2,
        f"With {CLUSTERS.default} clusters, {found:.0%} of the routes are flown by their cluster's commonest carrier, "
        f"and {shuffled:.0%} would be by chance. Clusters form around hubs, and a hub is often, though not always, one "
        "carrier's. So social features hint at a node's labels without settling them. Switch to *Airlines* to see it.",
    )


LESSON = Lesson(
    "Links have causes",
    "A person belongs to many groups, but each link usually has one cause. So **cluster the links**: "
    "start at random, then keep moving each link to the cluster that best covers its two ends.\n\n"
    "A node's **social features** count its links in each cluster. They describe it without any label: "
    "the bridge in the SCRN paper's Figure 1, node 1, gets half of each. "
    "On *Airlines*, the true causes are known: the carriers.",
    _show,
    "Sort US flight routes into 12 clusters by their ends alone. How well do those match the 12 carriers?",
    ("No better than chance", "Better than chance, but far from perfectly", "Almost perfectly"),
    _answer,
)
