"""Names for edge clusters, from their commonest labels and best-known members."""

from dataclasses import dataclass

import numpy as np

from mlviz.core.dataset import Dataset
from mlviz.graph.clustered import ClusteredSubgraph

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
