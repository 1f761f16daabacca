"""Scenes for the graph player, from results."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Bools, Ints, as_csr
from mlviz.core.dataset import Dataset
from mlviz.figures.frames import NO_ENTRY, Frame
from mlviz.figures.palette import Palette
from mlviz.figures.scene import Panel, Scene
from mlviz.graph.subgraph import Subgraph


def label_scene(
    data: Dataset,
    subgraph: Subgraph,
    panels: Sequence[Panel],
    known: Bools | None,
    palette: Palette | None = None,
    strong_links: Bools | None = None,
) -> Scene:
    return Scene(data, subgraph, palette or Palette.of_labels(data), panels, known, strong_links)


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
