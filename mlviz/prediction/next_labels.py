"""Which unknown nodes to label next: those whose labels would settle the most doubt."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.draws import uniform_by_name
from mlviz.core.parallel import one_blas_thread
from mlviz.core.parameters import SEED, Setup
from mlviz.graph.links import degrees
from mlviz.methods import inputs
from mlviz.methods.blend.descriptions import describe

# A node counts half toward others' reach once this many of its votes come from known nodes.
HALF_INFORMED = 0.2
# Worth is halved at this multiple of the median degree. Hubs have more labels than other nodes, and
# other ones, so a model that learns from hubs alone misjudges the rest.
HUB = 6
# The worth left to a node whose likeliest label has its share of the list already. A list that mirrors
# the unknown nodes keeps the label frequencies that the model learns true.
OVER_ITS_SHARE = 0.01
# Beyond this many suggestions, several are taken at once, so that a long list stays quick.
ONE_AT_A_TIME = 100
MANY_KNOWN = 1000
MOST_OFFERED = 3000  # texts that are weighed as suggestions
MOST_COVERED = 6000  # texts that they are weighed by


@dataclass(frozen=True)
class Suggestions:
    """Unknown nodes, the most useful first, with the reasons for each."""

    nodes: Ints
    uncertainty: Floats
    """From 0, where the node's labels are certain, to 1."""
    reach: Floats
    """About how many unknown nodes it would inform that no known node or earlier suggestion does."""
    unreached: Bools
    """Whether it lies in a component without a known node."""


def suggest(setup: Setup, probabilities: Floats, count: int, among: Bools | None = None) -> Suggestions:
    """Choose up to `count` unknown nodes, of all or of `among`, given any method's scores for all nodes.

    A node's worth is the sum of the uncertainty within its reach, lowered for a hub unless it would be
    the first known node of its component. Each choice then counts as known, so the next falls elsewhere.
    """
    graph, known = inputs.graph(setup), setup.data.known.copy()
    unknown = setup.data.unknown
    candidates = unknown.copy() if among is None else among & unknown
    count = min(count, int(candidates.sum()))
    n_components, components = connected_components(graph, directed=False)
    has_known = np.bincount(components, known, n_components) > 0
    unreached = ~has_known[components]
    uncertainty = np.where(unreached, 1, _uncertainty(probabilities))
    if inputs.has_meaning(setup.data) and not setup.data.is_network and known.sum() < MANY_KNOWN and count:
        chosen, sizes = _typical_texts(setup, candidates, count)
        return Suggestions(chosen, uncertainty[chosen], sizes, unreached[chosen])
    walk, voters = _walk(graph), degrees(graph) + 1
    typicality = 1 / (1 + (voters / (HUB * np.median(voters[setup.data.is_predicted]))) ** 2)

    likeliest = probabilities.argmax(axis=1) if probabilities.size else np.zeros(len(known), int)
    shares = np.bincount(likeliest, unknown) / max(unknown.sum(), 1)

    nodes: list[int] = []
    reach: list[float] = []
    while len(nodes) < count:
        progress.report("Choosing nodes to label", len(nodes) / count)
        known_votes = voters * _two_steps(walk, known)
        open_votes = (unknown & ~known) * voters / (1 + known_votes / HALF_INFORMED)
        worth = _two_steps(walk.T, open_votes * uncertainty) * np.where(has_known[components], typicality, 1)
        is_due = np.bincount(likeliest[nodes], minlength=len(shares)) < shares * (len(nodes) + 1)
        worth *= np.where(is_due, 1, OVER_ITS_SHARE)[likeliest]
        at_once = min(len(nodes) // ONE_AT_A_TIME + 1, count - len(nodes))
        best = _largest(np.where(candidates, worth, -1), at_once)
        nodes.extend(best)
        reach.extend(_two_steps(walk.T, open_votes)[best])
        known[best], has_known[components[best]], candidates[best] = True, True, False
    chosen = np.array(nodes, int)
    return Suggestions(chosen, uncertainty[chosen], np.array(reach), unreached[chosen])


def _typical_texts(setup: Setup, candidates: Bools, count: int) -> tuple[Ints, Floats]:
    """Texts chosen so that each unknown one has a known one near it, and how many texts each is the nearest to.

    This is greedy facility location, on a sample. Preferring unsure texts did no better, and skews the labels' shares.
    """
    data = setup.data
    views = describe(setup).meaning
    assert views
    vectors = views.smoothed.astype(np.float32, copy=False)
    shuffled = np.argsort(uniform_by_name(data.node_ids, setup[SEED]))
    offered = shuffled[candidates[shuffled]]
    to_cover = vectors[shuffled[data.unknown[shuffled]][:MOST_COVERED]]
    with one_blas_thread():
        covered = _nearness(vectors[data.known], to_cover).max(axis=0, initial=0)
        nearness = _nearness(vectors[offered[:MOST_OFFERED]], to_cover)
    # The offered texts beyond the sample follow as they were shuffled.
    chosen = np.arange(count)
    reach = np.zeros(count)
    for rank, (place, n_nearest) in zip(range(count), _most_covering(nearness, covered), strict=False):
        chosen[rank] = place
        reach[rank] = n_nearest * data.unknown.sum() / len(to_cover)
    return offered[chosen], reach


def _nearness(first: Floats, second: Floats) -> Floats:
    """The cube of the cosine, so that only near texts count."""
    cosines = np.maximum(first @ second.T, 0)
    cosines *= np.square(cosines)
    return cosines


def _most_covering(nearness: Floats, covered: Floats) -> Iterator[tuple[int, int]]:
    """Each time, the row that adds most to `covered`, and the number of columns in which it does so."""
    # A row's gain only shrinks, so it is worked out again only when it comes first.
    queue = [(-np.inf, row) for row in range(len(nearness))]
    while queue:
        progress.checkpoint()
        _, row = heapq.heappop(queue)
        gains = np.maximum(nearness[row] - covered, 0)
        gain = float(gains.sum())
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, row))
        else:
            covered = covered + gains
            yield row, int(np.count_nonzero(gains))


def _uncertainty(scores: Floats) -> Floats:
    """Expected wrong decisions per expected label. A row of zeros, which says nothing, counts as 1."""
    chances = scores / np.maximum(scores.max(axis=1, keepdims=True, initial=0), 1)
    totals = chances.sum(axis=1)
    return np.where(totals > 0, np.minimum(chances, 1 - chances).sum(axis=1) / np.maximum(totals, 0.5), 1)


def _walk(graph: Sparse) -> Sparse:
    """One step of a random walk, in which staying put is as likely as taking a link of mean weight."""
    return normalize(graph / (graph.data.mean() if graph.nnz else 1) + sparse.eye_array(graph.shape[0]), "l1")


def _two_steps(walk: Sparse, values: Floats | Bools) -> Floats:
    return walk @ (walk @ values)


def _largest(values: Floats, count: int) -> Ints:
    return np.argmax(values, keepdims=True) if count == 1 else np.argsort(-values, kind="stable")[:count]
