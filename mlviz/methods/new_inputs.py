"""What `inputs` gives a method for a dataset's own nodes, for new ones. Each row is worked out by itself."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Floats, Ints, Sparse, as_csr
from mlviz.core.parameters import Setup
from mlviz.graph.edge_clustering import AGGREGATION, aggregate
from mlviz.graph.lasso import NonnegativeLasso
from mlviz.graph.links import degrees, slot_rows
from mlviz.graph.nearest import nearest_rows, neighbor_matrix
from mlviz.methods import inputs
from mlviz.methods.new_nodes import Learned, NewNodes, Scorer
from mlviz.methods.scaling import over_rows, unit_rows

CLUSTER_OF = "cluster_of"


class NewInputs:
    def __init__(self, setup: Setup, learned: Learned) -> None:
        """`learned` needs `learn_clusters` if social features will be asked for."""
        self.setup = setup
        self.learned = learned
        self.scales = inputs.Scales(setup.data)

    def meaning(self, new: NewNodes) -> Floats | None:
        if not inputs.has_meaning(self.setup.data):
            return None
        assert new.data.meaning and new.data.meaning.vectors is not None
        return self.scales.meaning(new.data.meaning.vectors)

    def graph(self, new: NewNodes) -> Sparse:
        """A network's links, or in a table, links to the old rows that resemble the new ones."""
        if self.setup.data.is_network:
            return new.adjacency()
        rows = self.row_features(new)
        if self.setup[inputs.GRAPH] == "nearest":
            neighbors, _ = nearest_rows(self._old_rows, rows, self.setup[inputs.K])
            return as_csr(neighbor_matrix(neighbors, new.n_old))
        weights = as_csr(self._lasso.solve(rows, [self.setup[inputs.GRAPH_LAM]])[0] @ self._lasso.sharing)
        return over_rows(weights, weights.sum(axis=1))

    def social_features(self, graph: Sparse) -> Sparse:
        """From `graph`. Each link joins the edge cluster that its old end is closest to."""
        cluster_of, n_clusters = self.learned[CLUSTER_OF], int(self.learned["n_clusters"])
        graph = graph[:, : len(cluster_of)]
        clusters = cluster_of[graph.indices]
        has_cluster = clusters >= 0
        places = slot_rows(graph)[has_cluster], clusters[has_cluster]
        counts = sparse.coo_array((np.ones(has_cluster.sum()), places), (graph.shape[0], n_clusters))
        return aggregate(as_csr(counts), self.setup[AGGREGATION])

    def row_features(self, new: NewNodes) -> Sparse:
        if inputs.is_by_attributes(self.setup):
            return self.scales.row_features(self.setup, new.features, self.meaning(new))
        graph = new.to_old().adjacency()
        if self.setup[inputs.DESCRIPTION] == "social":
            return unit_rows(self.social_features(graph))
        # A node also counts as its own neighbor, in a column that no old row has.
        return over_rows(graph.sign(), np.sqrt(degrees(graph) + 1))

    @cached_property
    def _old_rows(self) -> Sparse:
        return inputs.row_features(self.setup)

    @cached_property
    def _lasso(self) -> NonnegativeLasso:
        return NonnegativeLasso(self._old_rows)


class RowScorer(Scorer):
    """For a feature method, whose `scores_of` takes rows like those of `inputs.row_features`."""

    def __init__(self, setup: Setup, learned: Learned, scores_of: Callable[[Sparse], Floats]) -> None:
        super().__init__(setup, learned)
        self.inputs = NewInputs(setup, learned)
        self.scores_of = scores_of

    def scores(self, new: NewNodes) -> Floats:
        return self.scores_of(self.inputs.row_features(new))


def learn_row_features(setup: Setup) -> Learned:
    """What a `RowScorer` needs."""
    is_social = not inputs.is_by_attributes(setup) and setup[inputs.DESCRIPTION] == "social"
    return learn_clusters(setup) if is_social else {}


def learn_clusters(setup: Setup) -> Learned:
    """For each node, the edge cluster that a new link to it would join, or −1 if it has no link."""
    counts = inputs.edge_clusters(setup).social_features_
    lengths = np.sqrt(counts.power(2).sum(axis=0)).clip(1)
    closest: Ints = as_csr(counts / lengths).argmax(axis=1)
    return {
        CLUSTER_OF: np.where(degrees(counts) > 0, closest, -1).astype(np.int32),
        "n_clusters": np.array(len(lengths)),
    }
