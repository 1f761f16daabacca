"""An edge clustering, seen through a drawn part of the graph."""

from dataclasses import dataclass

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.graph.edge_clustering import EdgeClustering
from mlviz.graph.subgraph import Subgraph


@dataclass(frozen=True)
class ClusteredSubgraph:
    subgraph: Subgraph
    clustering: EdgeClustering
    nodes: Ints
    """The nodes that the clustering covers, ascending: the drawn ones, or all."""
    drawn_clusters: Ints
    """The cluster of each drawn link."""

    @classmethod
    def afresh(cls, subgraph: Subgraph, n_clusters: int, seed: int) -> "ClusteredSubgraph":
        clustering = EdgeClustering(n_clusters, random_state=seed).fit(subgraph.adjacency)
        return cls(subgraph, clustering, subgraph.nodes, clustering.labels_)

    @classmethod
    def within(cls, subgraph: Subgraph, graph: Sparse, clustering: EdgeClustering) -> "ClusteredSubgraph":
        drawn_clusters = clustering.labels_[subgraph.link_numbers(graph)]
        return cls(subgraph, clustering, np.arange(graph.shape[0]), drawn_clusters)

    def members(self, cluster: int) -> tuple[Ints, Floats]:
        """The nodes with links in a cluster and how many they have, most first."""
        counts = self.clustering.social_features_[:, [cluster]].toarray().ravel()
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return self.nodes[order], counts[order]

    def social_features(self, node: int) -> tuple[Ints, Floats]:
        """The clusters that a node has links in and how many, most first."""
        own = self.clustering.social_features_[[int(np.searchsorted(self.nodes, node))]]
        order = np.argsort(-own.data, kind="stable")
        return own.indices[order], own.data[order]

    def hub_concentration(self, n_hubs: int) -> float | None:
        """The share of the best-linked nodes' links that lie in each one's fullest cluster, if there are links."""
        counts = self.clustering.social_features_
        of_hubs = counts[np.argsort(-counts.sum(axis=1), kind="stable")[:n_hubs]].toarray()
        return float(of_hubs.max(axis=1).sum() / of_hubs.sum()) if of_hubs.any() else None


def commonest_causes(clusters: Ints, causes: Bools) -> Ints:
    """For each cluster, the true cause that most of its links have. `causes` is links × causes."""
    counts = np.zeros((clusters.max(initial=0) + 1, causes.shape[1]))
    np.add.at(counts, clusters, causes)
    return counts.argmax(axis=1)


def purity(clusters: Ints, causes: Bools) -> float:
    """The share of links that have their cluster's commonest cause."""
    return float(causes[np.arange(len(clusters)), commonest_causes(clusters, causes)[clusters]].mean())


def shuffled_purity(clusters: Ints, causes: Bools) -> float:
    """What clusters of these sizes get by chance."""
    return purity(np.random.default_rng(0).permutation(clusters), causes)
