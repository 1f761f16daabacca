"""Facts about a dataset that tell what to expect of the methods."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mlviz.core.arrays import Floats, Ints, Sparse
from mlviz.core.dataset import Dataset
from mlviz.graph.links import degrees

FEWEST_LINKS_TO_JUDGE = 10


@dataclass(frozen=True)
class Homophily:
    """For each label, over the links between two known nodes."""

    observed: Floats
    """How often a neighbor of a node with the label has it too."""
    chance: Floats
    """The same, were links rewired at random with every degree kept."""
    n_links: int
    noise: float = 0.0
    """The standard deviation of `strength` among as many random links."""

    @property
    def strength(self) -> float:
        """How far agreement is from chance (0) toward perfect (1), with common labels weighing more."""
        room = (self.chance * (1 - self.chance)).sum()
        return float((self.chance * (self.observed - self.chance)).sum() / room) if room else 0.0

    @property
    def verdict(self) -> str:
        if self.n_links < FEWEST_LINKS_TO_JUDGE:
            return "Too few links join two labeled nodes to tell whether links will help here."
        if abs(self.strength) < 2 * self.noise:
            return "Linked nodes share labels within noise of chance, so neighbors' votes are unlikely to help here."
        if self.strength >= 0.15:
            return "Linked nodes share labels well above chance, so links are likely to help here."
        if self.strength >= 0.03:
            return "Linked nodes share labels a little above chance, so links may help here, but modestly."
        if self.strength <= -0.03:
            return "Linked nodes share labels less often than by chance, so neighbors' votes would mislead here."
        return "Linked nodes share labels about as often as by chance, so neighbors' votes are unlikely to help here."


def homophily(data: Dataset, graph: Sparse) -> Homophily:
    known = np.flatnonzero(data.known | data.scorable)
    links, labels = graph[known][:, known].sign(), sparse.csr_array(data.labels[known], dtype=float)
    ends_with_label = labels.T @ links.sum(axis=1)
    agreeing = (links @ labels).multiply(labels).sum(axis=0)
    chance, n_links = ends_with_label / max(links.nnz, 1), links.nnz // 2
    together = labels.T @ labels.multiply(links.sum(axis=1)[:, None] / max(links.nnz, 1))
    return Homophily(agreeing / np.maximum(ends_with_label, 1), chance, n_links, _noise(together, chance, n_links))


def _noise(together: Sparse, chance: Floats, n_links: int) -> float:
    """With C the labels' covariance at a link's end, one random link's agreement deviates by ‖C‖ / trace(C)."""
    squares = together.power(2).sum() - 2 * chance @ (together @ chance) + (chance @ chance) ** 2
    trace = chance @ (1 - chance)
    return float(np.sqrt(max(squares, 0) / n_links) / trace) if trace else 0.0


def components(graph: Sparse) -> Ints:
    """The number of each node's connected component."""
    return connected_components(graph, directed=False)[1]


@dataclass(frozen=True)
class Profile:
    degrees: Ints
    component_sizes: Ints
    homophily: Homophily
    imbalance: float

    @classmethod
    def of(cls, data: Dataset, graph: Sparse) -> "Profile":
        return cls(degrees(graph), np.bincount(components(graph)), homophily(data, graph), imbalance(data))


def imbalance(data: Dataset) -> float:
    """How many times more frequent the commonest label is than the rarest that occurs."""
    occurring = data.label_frequencies[data.label_frequencies > 0]
    return float(occurring.max() / occurring.min()) if len(occurring) else 1.0


def summary(data: Dataset) -> dict[str, Any]:
    """The facts that `mlviz info` prints."""
    facts: dict[str, Any] = {
        "name": data.name,
        "kind": "network" if data.is_network else "table",
        "nodes": data.n_nodes,
        "links": data.n_links,
        "features": data.n_features,
        "labels": data.n_labels,
        "known": int(data.known.sum()),
        "incomplete": data.incomplete,
        "cardinality": data.cardinality,
        "imbalance": imbalance(data),
    }
    if data.adjacency is not None:
        profile = Profile.of(data, data.adjacency)
        facts["total_weight"] = float(data.adjacency.sum() / 2)
        facts["components"] = len(profile.component_sizes)
        facts["homophily"], facts["verdict"] = profile.homophily.strength, profile.homophily.verdict
    counts = dict(zip(data.label_names, data.labels.sum(axis=0).tolist(), strict=True))
    return {**facts, "label_counts": counts, "notes": data.notes, "credit": data.credit}
