"""K-means over links, and the social features that it gives each node."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from mlviz.core import progress
from mlviz.core.arrays import Floats, Ints, Matrix, Sparse, as_csr
from mlviz.core.parallel import inlined_kernel, kernel, map_ranges
from mlviz.core.parameters import Parameter, Setup
from mlviz.graph.links import as_graph, degrees, mirror_slots, slot_rows

SETTLED_SHARE = 0.001  # k-means stops once fewer of the links than this change cluster
# With this many links for each node, later passes are slow and add under 1% to the fit, so k-means stops sooner.
DENSE, DENSE_SETTLED_SHARE = 100, 0.02
RESTART_BUDGET = 10_000  # links: small graphs get several starts for the price of one large run
SLOTS_PER_TASK = 40_000
BUSY = 1 / 6  # a node with more links than this for each cluster gets a dense row
BLOCK, ROUNDING = 16, 4  # clusters in a cache line of such a row; a lead that rounding cannot explain


def suited_cluster_count(n_links: int) -> int:
    return min(1000, max(2, n_links // 8))


def _link_count(setup: Setup) -> int:
    # A table's graph is not built yet; it will have some eight links a row.
    return setup.data.n_links if setup.data.is_network else 8 * setup.data.n_nodes


N_CLUSTERS = Parameter(
    "n_clusters",
    "Edge clusters",
    1000,
    "How many groups the links are sorted into; a node's social features count its links in each.",
    low=1,
    high=100_000,
    suited_default=lambda setup: suited_cluster_count(_link_count(setup)),
    suited_stops=lambda setup: (
        count
        for count in (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
        if count <= max(2, _link_count(setup))
    ),
)
AGGREGATION = Parameter(
    "aggregation",
    "Social features",
    "count",
    "A node's links in each cluster become a count, a proportion or a yes/no.",
    choices=("count", "proportion", "binary"),
    choice_titles={"count": "Counts", "proportion": "Proportions", "binary": "Yes or no"},
)


class EdgeClustering(BaseEstimator):
    """Cluster links by cosine k-means, each link being a vector with a 1 at its two ends.

    Tang and Liu, "Scalable learning of collective behavior based on sparse social dimensions", 2009.

    `n_clusters` defaults to 1,000, or fewer on small graphs, and never exceeds the number of links.
    `n_init` random starts are tried and the best kept; by default, one unless the graph is small.

    After `fit`, `labels_` holds each link's cluster in the order of `links.link_ends`,
    `social_features_` is nodes × clusters, and `mean_cosine_` is the fit of links to their centroids.

    >>> two_links = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> EdgeClustering(n_clusters=1).fit(two_links).social_features_.toarray().ravel()
    array([1., 2., 1.])
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        aggregation: str = AGGREGATION.default,
        max_iter: int = 30,
        n_init: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.aggregation = aggregation
        self.max_iter = max_iter
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, adjacency: Matrix) -> Self:
        graph = as_graph(adjacency)
        n_links = max(graph.nnz // 2, 1)
        wanted = suited_cluster_count(n_links) if self.n_clusters is None else self.n_clusters
        self.n_clusters_ = min(N_CLUSTERS.check(wanted), n_links)

        mirror, rows = mirror_slots(graph), slot_rows(graph)
        upper = np.flatnonzero(rows < graph.indices)
        rng = np.random.default_rng(self.random_state)

        def attempt() -> _Run:
            clusters = np.empty(graph.nnz, np.int32)
            clusters[upper] = clusters[mirror[upper]] = rng.permutation(len(upper)) % self.n_clusters_
            return _k_means(graph, mirror, clusters, self.n_clusters_, self.max_iter)

        n_init = self.n_init or int(np.clip(RESTART_BUDGET // n_links, 1, 30))
        best = max((attempt() for _ in range(n_init)), key=lambda run: run.total_cosine)
        self.labels_ = best.clusters[upper]
        self.n_iter_ = best.n_iter
        self.mean_cosine_ = best.total_cosine / n_links
        self.social_features_ = aggregate(best.counts, self.aggregation)
        return self


def aggregate(counts: Sparse, aggregation: str) -> Sparse:
    """Turn links-per-cluster counts into social features."""
    match AGGREGATION.check(aggregation):
        case "binary":
            return counts.sign()
        case "proportion":
            return as_csr(counts / np.maximum(counts.sum(axis=1), 1)[:, None])
    return counts


@dataclass(frozen=True)
class _Run:
    clusters: Ints  # per slot
    tallies: Ints
    indptr: Ints
    n_clusters: int
    total_cosine: float
    n_iter: int

    @property
    def counts(self) -> Sparse:
        cluster, count = self.tallies.T
        used = np.flatnonzero(count)
        rows = (count[used].astype(np.float64), cluster[used], np.searchsorted(used, self.indptr))
        return as_csr(sparse.csr_array(rows, shape=(len(self.indptr) - 1, self.n_clusters)))


def _k_means(graph: Sparse, mirror: Ints, clusters: Ints, n_clusters: int, max_iter: int) -> _Run:
    """A centroid is never built: its entry at a node is the node's tally over the cluster's norm."""
    indptr, n_nodes = graph.indptr, graph.shape[0]
    size = max(n_nodes // 64, n_nodes * SLOTS_PER_TASK // max(graph.nnz, 1), 1)
    degree = degrees(graph)
    rank = degree.astype(np.int64) * n_nodes + np.arange(n_nodes)
    # A link is decided at its busier end. For the slots that decide, where the other end's tallies lie.
    decides = rank[graph.indices] < np.repeat(rank, degree)
    other_span = np.column_stack([indptr[:-1], indptr[1:]])[graph.indices] * decides[:, None]
    tallies = np.zeros((graph.nnz, 2), np.int32)

    def retally() -> Floats:
        parts = map_ranges(lambda *span: _tally(indptr, clusters, tallies, n_clusters, *span), n_nodes, size)
        return np.sqrt(np.sum(parts, axis=0))

    def reassign(norms: Floats) -> int:
        scale = 1 / np.maximum(norms, 1)
        arrays = (
            indptr,
            graph.indices,
            other_span,
            mirror,
            tallies,
            scale,
            *_dense_rows(indptr, tallies, scale),
            clusters,
        )
        return sum(map_ranges(lambda *span: _reassign(*arrays, *span), n_nodes, size))

    norms, n_iter = retally(), 0
    while n_iter < max_iter:
        progress.report("Clustering links", n_iter / max_iter)
        moved = reassign(norms)
        norms, n_iter = retally(), n_iter + 1
        if moved <= (DENSE_SETTLED_SHARE if graph.nnz > DENSE * n_nodes else SETTLED_SHARE) * graph.nnz / 2:
            break
    return _Run(clusters, tallies, indptr, n_clusters, float(norms.sum() / np.sqrt(2)), n_iter)


@kernel
def _tally(indptr: Ints, clusters: Ints, tallies: Ints, n_clusters: int, start: int, stop: int) -> Ints:
    """List (cluster, links) in each node's slots, zeros last. Return the clusters' squared norms."""
    counts = np.zeros(n_clusters, np.int32)
    squares = np.zeros(n_clusters, np.int64)
    for node in range(start, stop):
        end = indptr[node]
        for slot in range(indptr[node], indptr[node + 1]):
            cluster = clusters[slot]
            tallies[end, 0] = cluster
            tallies[slot, 1] = 0
            end += counts[cluster] == 0
            counts[cluster] += 1
        for entry in range(indptr[node], end):
            cluster = tallies[entry, 0]
            tallies[entry, 1] = counts[cluster]
            squares[cluster] += np.int64(counts[cluster]) ** 2
            counts[cluster] = 0
    return squares


@kernel
def _dense_rows(indptr: Ints, tallies: Ints, scale: Floats) -> tuple[Ints, Ints, Ints]:
    """For busy nodes, the centroids' entries in fixed point and each block's peak. Then each node's row, or −1."""
    length, places, count = max(int(BUSY * len(scale)), 32), np.full(len(indptr) - 1, -1), 0
    for node in range(len(places)):
        if indptr[node] + length < indptr[node + 1]:
            places[node], count = count, count + 1
    n_blocks = -(-len(scale) // BLOCK)
    rows, peaks = np.zeros((count, n_blocks * BLOCK), np.int32), np.zeros((count, n_blocks), np.int32)
    for busy in np.flatnonzero(places >= 0):
        row = places[busy]
        for cluster, links in tallies[indptr[busy] : indptr[busy + 1]]:
            if links:
                rows[row, cluster] = links * scale[cluster] * 2**29
                peaks[row, cluster // BLOCK] = max(peaks[row, cluster // BLOCK], rows[row, cluster])
    return rows, peaks, places


@inlined_kernel
def _clear_winner(rows: Ints, peaks: Ints, first: int, second: int, favorite: int) -> int:
    """Where the sum of two dense rows is largest, or −1 if rounding could decide that.

    Only the blocks whose peaks could reach the best sum so far are read.
    """
    winner, top, runner_up = favorite, rows[first, favorite] + rows[second, favorite], -ROUNDING
    for block in range(peaks.shape[1]):
        if peaks[first, block] + peaks[second, block] > top - ROUNDING:
            for cluster in range(block * BLOCK, (block + 1) * BLOCK):
                total = rows[first, cluster] + rows[second, cluster]
                if total > top - ROUNDING and cluster != winner:
                    runner_up = max(runner_up, min(top, total))
                    winner, top = (cluster, total) if total > top else (winner, top)
    return winner if runner_up <= top - ROUNDING else -1


@kernel
def _reassign(
    indptr: Ints,
    indices: Ints,
    other_span: Ints,
    mirror: Ints,
    tallies: Ints,
    scale: Floats,
    dense: Ints,
    peaks: Ints,
    places: Ints,
    clusters: Ints,
    start: int,
    stop: int,
) -> int:
    """Move links to their most similar clusters, and return how many moved.

    The busier end's tallies are spread out once, so each link walks only its quieter end's. Where both
    ends are busy, their dense rows are far quicker.
    """
    here = np.zeros(len(scale), np.int32)
    moved = 0
    for node in range(start, stop):
        favorite, favorite_similarity = 0, 0.0
        end = indptr[node]
        while end < indptr[node + 1] and tallies[end, 1]:
            cluster = tallies[end, 0]
            here[cluster] = tallies[end, 1]
            if here[cluster] * scale[cluster] > favorite_similarity:
                favorite, favorite_similarity = cluster, here[cluster] * scale[cluster]
            end += 1
        for slot in range(indptr[node], indptr[node + 1]):
            if other_span[slot, 1] == 0:
                continue
            best, best_similarity, last = favorite, favorite_similarity, other_span[slot, 1]
            if places[node] >= 0 and places[indices[slot]] >= 0:
                winner = _clear_winner(dense, peaks, places[node], places[indices[slot]], favorite)
                best, last = (winner, 0) if winner >= 0 else (best, last)
            for entry in range(other_span[slot, 0], last):
                if tallies[entry, 1] == 0:
                    break
                cluster = tallies[entry, 0]
                similarity = (here[cluster] + tallies[entry, 1]) * scale[cluster]
                if similarity > best_similarity or (similarity == best_similarity and cluster == clusters[slot]):
                    best, best_similarity = cluster, similarity
            if best != clusters[slot]:
                clusters[slot] = clusters[mirror[slot]] = best
                moved += 1
        for entry in range(indptr[node], end):
            here[tallies[entry, 0]] = 0
    return moved
