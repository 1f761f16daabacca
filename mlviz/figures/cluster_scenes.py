"""Edge clusters for the graph player: their names, and links colored by cluster or by cause."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Bools, Ints, as_csr
from mlviz.core.dataset import Dataset
from mlviz.figures.frames import NO_ENTRY, Frame
from mlviz.figures.palette import Palette
from mlviz.figures.scene import Panel, Scene
from mlviz.graph.clustered import ClusteredSubgraph
from mlviz.graph.subgraph import Subgraph

RUNNER_UP = 0.6  # a second label is named if it is this common beside the first


@dataclass(frozen=True)
class ClusterName:
    labels: list[str]
    members: list[str]

    @property
    def short(self) -> str:
        return " · ".join([*self.labels[:1], *self.members[:1]])

    @property
    def long(self) -> str:
        return " · ".join(filter(None, [" and ".join(self.labels), ", ".join(self.members)]))


def cluster_names(data: Dataset, clustered: ClusteredSubgraph) -> list[ClusterName]:
    """By cluster. A member counts by its links in the cluster."""
    by_cluster, names = clustered.clustering.social_features_.T.tocsr(), []
    for cluster in range(by_cluster.shape[0]):
        slots = slice(*by_cluster.indptr[cluster : cluster + 2])
        members, links = clustered.nodes[by_cluster.indices[slots]], by_cluster.data[slots]
        counts = links @ data.labels[members]
        top = np.argsort(-counts, kind="stable")[:2]
        labels = [data.titles[label] for label in top if counts[label] > RUNNER_UP * counts.max()]
        names.append(ClusterName(labels, [data.names[node] for node in members[np.argsort(-links, kind="stable")[:2]]]))
    return names


def link_panel(title: str, subgraph: Subgraph, entries: Ints, n_entries: int) -> Panel:
    """Links colored by `entries`, which is steps × links with −1 for none, and each node as a pie of its links."""
    ends, frames = np.concatenate(subgraph.links), []
    for step in entries:
        at_ends = np.tile(step, 2)
        cells = ends[at_ends >= 0], at_ends[at_ends >= 0]
        counts = as_csr(sparse.coo_array((np.ones(len(cells[0])), cells), shape=(len(subgraph.nodes), n_entries)))
        frames.append(
            replace(Frame.of_counts(counts), link_entries=np.where(step < 0, NO_ENTRY, step).astype(np.uint16))
        )
    return Panel(title, frames)


def cluster_scene(
    data: Dataset, subgraph: Subgraph, clusters: Ints, title: str, palette: Palette | None = None
) -> Scene:
    """`clusters` is steps × drawn links. A palette entry is a cluster's number."""
    palette = palette or Palette.of_clusters(np.bincount(clusters[-1], minlength=clusters.max(initial=0) + 1))
    panel = link_panel(title, subgraph, clusters, len(palette.names))
    return Scene(data, subgraph, palette, [panel], entry_noun="cluster")


def with_links_by_cause(scene: Scene, title: str, causes: Bools, palette: Palette) -> Scene:
    """One more panel: the drawn links by their type or true cause, or gray if they have several."""
    first = len(scene.palette.names)
    entries = np.where(causes.sum(axis=1) == 1, first + causes.argmax(axis=1), -1)
    panel = link_panel(title, scene.subgraph, entries[None], first + len(palette.names))
    return replace(scene, palette=scene.palette.followed_by(palette), panels=[*scene.panels, panel])
