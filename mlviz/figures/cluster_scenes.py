"""Edge clusters for the graph player: their names, and links colored by cluster or by cause."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr
from mlviz.core.dataset import Dataset
from mlviz.figures.changes import Changes
from mlviz.figures.frames import NO_ENTRY, Frame
from mlviz.figures.palette import Palette
from mlviz.figures.scene import Panel, Scene
from mlviz.graph.clustered import ClusteredSubgraph
from mlviz.graph.subgraph import Subgraph

LEAST_SHARE = 0.25  # of a cluster, for a label to name it
LEAST_LIFT = 1.25  # how much commoner than elsewhere that label must be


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
    """By cluster: the labels that set it apart, if any, and its best-linked members."""
    by_cluster = as_csr(clustered.clustering.social_features_.T)
    counts, sizes = _label_counts(data, clustered, by_cluster)
    usual = counts.sum(axis=0) / max(sizes.sum(), 1)
    names = []
    for cluster in range(by_cluster.shape[0]):
        slots = slice(*by_cluster.indptr[cluster : cluster + 2])
        best_linked = by_cluster.indices[slots][np.argsort(-by_cluster.data[slots], kind="stable")[:2]]
        labels = [data.titles[label] for label in _telling_labels(counts[cluster] / max(sizes[cluster], 1), usual)]
        names.append(ClusterName(labels, [data.names[node] for node in clustered.nodes[best_linked]]))
    return names


def _label_counts(data: Dataset, clustered: ClusteredSubgraph, by_cluster: Sparse) -> tuple[Floats, Floats]:
    """Clusters × labels, and each cluster's total: of its drawn links if those have labels, or else of their ends."""
    if data.link_labels is None:
        labels = sparse.csr_array(data.labels[clustered.nodes], dtype=float)
        return (by_cluster @ labels).toarray(), by_cluster @ data.known[clustered.nodes].astype(float)
    counts = np.zeros((by_cluster.shape[0], data.n_labels))
    np.add.at(counts, clustered.drawn_clusters, data.link_labels[clustered.subgraph.link_numbers(data.adjacency)])
    return counts, np.bincount(clustered.drawn_clusters, minlength=len(counts)).astype(float)


def _telling_labels(shares: Floats, usual: Floats) -> Ints:
    """Up to two labels that are both common in a cluster and commoner than usual, the most telling first."""
    labels = np.flatnonzero((shares >= LEAST_SHARE) & (shares >= LEAST_LIFT * usual))
    surprise = shares[labels] * np.log(shares[labels] / usual[labels])
    return labels[np.argsort(-surprise, kind="stable")[:2]]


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


def with_colored_links(scene: Scene, entries: Ints, palette: Palette) -> Scene:
    """The first panel's nodes as they are, and its links in the colors of their `entries` in `palette`."""
    link_entries = (len(scene.palette.names) + entries).astype(np.uint16)
    return replace(_with_first_panel(scene, link_entries=link_entries), palette=scene.palette.followed_by(palette))


def with_changes(scene: Scene, changes: Changes) -> Scene:
    """The first panel with marks on the nodes that a run ends up mending or breaking."""
    last = changes.panel.at(None)
    assert last
    return _with_first_panel(scene, changes=last.changes)


def _with_first_panel(scene: Scene, **parts: Any) -> Scene:
    first, *others = scene.panels
    frames = [frame and replace(frame, **parts) for frame in first.frames]
    return replace(scene, panels=[replace(first, frames=frames), *others])
