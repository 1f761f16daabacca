"""Scenes for the graph player, from results."""

from collections.abc import Sequence

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, normalize_rows
from mlviz.core.dataset import Dataset
from mlviz.evaluation.playback import Playback
from mlviz.figures.palette import Palette
from mlviz.figures.scene import Panel, Scene, verdicts
from mlviz.graph.subgraph import Subgraph
from mlviz.prediction.predict import label_lists


def label_scene(
    data: Dataset,
    subgraph: Subgraph,
    panels: Sequence[Panel],
    known: Bools | None,
    palette: Palette | None = None,
    strong_links: Bools | None = None,
) -> Scene:
    nodes = subgraph.nodes
    given = data.known[nodes] if known is None else known
    details = [
        f"{'Known' if is_given else 'Hidden'}: {labels or 'no labels'}" if has_truth else "True labels unknown"
        for labels, has_truth, is_given in zip(
            label_lists(data, data.labels[nodes]), data.known[nodes], given, strict=True
        )
    ]
    names = [data.names[node] for node in nodes]
    return Scene(subgraph, names, details, palette or Palette.of_labels(data), panels, known, strong_links)


def playback_scene(
    data: Dataset,
    subgraph: Subgraph,
    playbacks: Sequence[Playback],
    titles: Sequence[str] = (),
    palette: Palette | None = None,
) -> Scene:
    """Methods side by side, on the same split."""
    known, truth = playbacks[0].known, data.labels[subgraph.nodes]
    judged = data.known[subgraph.nodes] & ~known
    titles = titles or [each.method.title + (", true-count (peeks)" if each.peeks else "") for each in playbacks]
    panels = [
        Panel(title, playback.scores, verdicts(playback.labels, truth, judged))
        for title, playback in zip(titles, playbacks, strict=True)
    ]
    return label_scene(data, subgraph, panels, known, palette)


def link_panel(title: str, subgraph: Subgraph, entries: Ints, n_entries: int) -> Panel:
    """Links colored by `entries`, which is steps × links, and each node as a pie of its links."""
    counts: Floats = np.zeros((len(entries), len(subgraph.nodes), n_entries), np.float32)
    for ends in subgraph.links:
        np.add.at(counts, (np.arange(len(entries))[:, None], ends, entries), 1)
    return Panel(title, normalize_rows(counts), link_entries=entries)


def cluster_scene(data: Dataset, subgraph: Subgraph, clusters: Ints, title: str) -> Scene:
    """`clusters` is steps × drawn links. The palette's entries are the clusters that occur, in order."""
    numbers, entries = np.unique(clusters, return_inverse=True)
    entries = entries.reshape(clusters.shape)
    palette = Palette.of_clusters(numbers, np.bincount(entries[-1], minlength=len(numbers)))
    details = label_lists(data, data.labels[subgraph.nodes])
    names = [data.names[node] for node in subgraph.nodes]
    panel = link_panel(title, subgraph, entries, len(numbers))
    return Scene(subgraph, names, details, palette, [panel], entry_noun="cluster")
