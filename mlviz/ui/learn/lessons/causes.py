"""Lesson: edge clustering and social features."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlviz.core.arrays import Bools, Ints
from mlviz.core.cache import cached
from mlviz.core.parameters import SEED, Parameter
from mlviz.figures.cluster_scenes import cluster_scene, link_panel
from mlviz.figures.palette import Palette
from mlviz.figures.scene import Scene
from mlviz.graph.clustered import commonest_causes, purity, shuffled_purity
from mlviz.graph.edge_clustering import N_CLUSTERS, EdgeClustering
from mlviz.graph.links import degrees
from mlviz.graph.subgraph import Subgraph
from mlviz.ui.learn.exhibit import Exhibit, note, whole_graph
from mlviz.ui.learn.lesson import Control, Lesson, Solution, prose
from mlviz.ui.shared.state import shared_dataset
from mlviz.ui.shared.text import Html, row, table_html, tag

TOY = "Figure 1"
AIRLINES = "Airlines"
EXAMPLE = Parameter("example", "Example", TOY, "The paper's small example, or real routes.", choices=(TOY, AIRLINES))
START = replace(
    SEED, title="Random start", default=9, help="The clusters that links begin in. Some starts end in a poorer split."
)
CLUSTERS = replace(N_CLUSTERS, default=12, stops=(2, 4, 8, 12, 24, 50, 100, 200))
AIRPORTS_DRAWN = 35
NOISE = 0.05  # a gain in purity that chance can give
NEAR_PERFECT = 0.9


def toy_clustering(seed: int, **options: Any) -> EdgeClustering:
    return EdgeClustering(2, n_init=1, random_state=seed, **options).fit(shared_dataset("toy").adjacency)


def _show(example: str, seed: int, n_clusters: int) -> Exhibit:
    return _show_toy(seed) if example == TOY else _show_airlines(n_clusters)


def _show_toy(seed: int) -> Exhibit:
    toy = shared_dataset("toy")
    fits = [toy_clustering(seed, max_iter=count) for count in range(toy_clustering(seed).n_iter_ + 1)]
    scene = cluster_scene(toy, whole_graph(toy), np.array([fit.labels_ for fit in fits]), "Edge clustering")
    tables = [_feature_table(fit, toy.node_ids) for fit in fits]
    return Exhibit(scene, below=[tables], remark="Elsewhere, mlviz keeps the best of many starts on a small graph.")


def _feature_table(fit: EdgeClustering, ids: list[str]) -> Html:
    rows = (
        row(f"Links in cluster {number}", [f"{count:g}" for count in counts])
        for number, counts in enumerate(fit.social_features_.toarray().T, 1)
    )
    cosine = note(f"Mean cosine between a link and its cluster: {fit.mean_cosine_:.3f}.")
    return tag("div", table_html(["Social features of node", *ids], rows), cosine)


def _show_airlines(n_clusters: int) -> Exhibit:
    data = shared_dataset("airlines")
    graph = data.adjacency
    clusters, carriers = clusters_and_carriers(n_clusters)
    drawn = Subgraph.of(graph, np.argsort(-degrees(graph), kind="stable")[:AIRPORTS_DRAWN], data.coordinates)
    drawn = drawn.keeping_links(carriers[drawn.link_numbers(graph)].sum(axis=1) == 1)
    links = drawn.link_numbers(graph)
    colorings = {
        "Each cluster's commonest carrier": commonest_causes(clusters, carriers)[clusters],
        "True carrier": carriers.argmax(axis=1),
    }
    panels = [link_panel(title, drawn, entries[None, links], data.n_labels) for title, entries in colorings.items()]
    agreement = prose(
        f"**{purity(clusters, carriers):.0%}** of all routes are flown by their cluster's commonest carrier, against "
        f"**{shuffled_purity(clusters, carriers):.0%}** if the clusters are shuffled. "
        "The clustering never saw a carrier."
    )
    remark = f"Drawn: the routes with a single carrier among the {AIRPORTS_DRAWN} busiest airports."
    return Exhibit(Scene(data, drawn, Palette.of_labels(data), panels), 600, below=[[agreement]], remark=remark)


@cached
def clusters_and_carriers(n_clusters: int) -> tuple[Ints, Bools]:
    data = shared_dataset("airlines")
    assert data.link_labels is not None
    return EdgeClustering(n_clusters).fit(data.adjacency).labels_, data.link_labels


def _answer(*_values: object) -> Solution:
    found = purity(*clusters_and_carriers(CLUSTERS.default))
    shuffled = shuffled_purity(*clusters_and_carriers(CLUSTERS.default))
    explanation = (
        f"With {CLUSTERS.default} clusters, {found:.0%} of the routes are flown by their cluster's commonest carrier, "
        f"and {shuffled:.0%} would be by chance. Clusters form around hubs, and a hub is often, though not always, one "
        "carrier's. So social features hint at a node's labels without settling them. Switch to *Airlines* to see it."
    )
    return Solution(int(np.digitize(found, [shuffled + NOISE, NEAR_PERFECT])), prose(explanation))


LESSON = Lesson(
    key="causes",
    title="Links have causes",
    text=prose(
        "A person belongs to many groups, but each link usually has one cause. So **cluster the links**: "
        "start at random, then keep moving each link to the cluster that best covers its two ends.\n\n"
        "A node's **social features** count its links in each cluster. They describe it without any label: "
        "the bridge in the SCRN paper's Figure 1, node 1, gets half of each. "
        "On *Airlines*, the true causes are known: the carriers."
    ),
    controls=(Control(EXAMPLE), Control(START, only_with=TOY), Control(CLUSTERS, only_with=AIRLINES)),
    show=_show,
    question="Sort US flight routes into 12 clusters by their ends alone. How well do those match the 12 carriers?",
    choices=("No better than chance", "Better than chance, but far from perfectly", "Almost perfectly"),
    answer=_answer,
)
