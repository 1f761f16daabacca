"""How much a node listens to each of its neighbors."""

import numpy as np

from mlviz.core.arrays import Floats, Ints, Sparse, as_csr
from mlviz.core.cache import cached
from mlviz.core.parallel import kernel, map_ranges
from mlviz.core.parameters import Parameter
from mlviz.graph.links import degrees, mirror_slots, slot_rows, with_slot_values

LINK_SIMILARITY = Parameter(
    "link_similarity",
    "Link similarity",
    "degree",
    "A vote counts by the link's own weight, or by how alike the two ends' links are.",
    choices=("degree", "cosine", "pearson"),
    choice_titles={"degree": "Link weight", "cosine": "Cosine", "pearson": "Pearson correlation"},
)


def link_weights(graph: Sparse, similarity: str = LINK_SIMILARITY.default, shares: Sparse | None = None) -> Sparse:
    """Return W: the similarity of each link's ends, times its entry in `shares`, with rows scaled to sum to 1."""
    similarity = LINK_SIMILARITY.check(similarity)
    values = graph.data if similarity == "degree" else _row_similarities(graph, similarity)
    if shares is not None:
        graph = as_csr(with_slot_values(graph, values).multiply(shares))
        values = graph.data
    totals = with_slot_values(graph, values) @ np.ones(graph.shape[0])
    return with_slot_values(graph, values / np.repeat(np.where(totals > 0, totals, 1), degrees(graph)))


def new_row_similarities(rows: Sparse, graph: Sparse, similarity: str) -> Floats:
    """For each entry of further `rows`, its two ends' `cosine` or `pearson` similarity, had that row alone been added.

    An entry past the graph's last column gets 0.
    """
    n_old = graph.shape[0]
    own, others = slot_rows(rows), rows.indices.clip(max=n_old - 1)
    products = np.zeros(rows.nnz)
    for row in range(rows.shape[0]):
        slots = slice(rows.indptr[row], rows.indptr[row + 1])
        products[slots] = (graph[others[slots]] @ rows[[row], :n_old].T).toarray().ravel()
    own_squares = rows.power(2).sum(axis=1)[own]
    other_squares = graph.power(2).sum(axis=1)[others] + rows.data**2
    if similarity == "pearson":
        own_sums = rows.sum(axis=1)[own]
        other_sums = graph.sum(axis=1)[others] + rows.data
        products -= own_sums * other_sums / (n_old + 1)
        own_squares -= own_sums**2 / (n_old + 1)
        other_squares -= other_sums**2 / (n_old + 1)
    return np.maximum(products, 0) / np.sqrt(own_squares * other_squares) * (rows.indices < n_old)


@cached
def _row_similarities(graph: Sparse, similarity: str) -> Floats:
    n_nodes, mirror = graph.shape[0], mirror_slots(graph)
    products = np.zeros(graph.nnz)
    map_ranges(
        lambda start, stop: _row_products(graph.indptr, graph.indices, graph.data, mirror, products, start, stop),
        n_nodes,
        size=max(2048, n_nodes // 64),
        activity="Comparing linked nodes",
    )
    rows, columns = slot_rows(graph), graph.indices
    squares = graph.power(2).sum(axis=1)
    if similarity == "pearson":
        sums = graph.sum(axis=1)
        products -= sums[rows] * sums[columns] / n_nodes
        squares -= sums**2 / n_nodes
    return np.maximum(products, 0) / np.sqrt(squares[rows] * squares[columns])


@kernel
def _row_products(
    indptr: Ints, indices: Ints, weights: Floats, mirror: Ints, products: Floats, start: int, stop: int
) -> None:
    """Dot the two rows at each link by spreading out the longer one and walking the shorter."""
    spread = np.zeros(len(indptr) - 1)
    for node in range(start, stop):
        first, last = indptr[node], indptr[node + 1]
        for slot in range(first, last):
            spread[indices[slot]] = weights[slot]
        for slot in range(first, last):
            other = indices[slot]
            if (indptr[other + 1] - indptr[other], other) < (last - first, node):
                product = 0.0
                for theirs in range(indptr[other], indptr[other + 1]):
                    product += weights[theirs] * spread[indices[theirs]]
                products[slot] = products[mirror[slot]] = product
        for slot in range(first, last):
            spread[indices[slot]] = 0.0
