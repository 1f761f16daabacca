"""The sources that learn what each type, direction and sign of link is worth."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

from mlviz.core.arrays import Bools, Floats, Matrix
from mlviz.methods.blend.patterns import Patterns
from mlviz.methods.blend.regressions import NearAttributes
from mlviz.methods.blend.relations import Groups
from mlviz.methods.blend.source import LINK_COUNTS, NEIGHBORS, Known, Trace
from mlviz.methods.blend.votes import Votes

# A relation's agreement starts from these, as if they had been seen on a few pairs of known nodes.
USUAL_WHEN_LINKED, USUAL_IN_A_GROUP, PAIRS_OF_PRIOR = 0.3, 0.1, 5
# A step within a group spans two links. In a network of several kinds, it is the only way from node to node.
STEPS, STEPS_THROUGH_KINDS = (1, 2, 4), (1, 4, 16)


class TypedVotes(Votes):
    """Votes along links and within groups, each weighed by how well known nodes agree there. That may be negative."""

    def __init__(self, groups: Groups, known: Known, trust: float) -> None:
        super().__init__(groups.members, known, trust)
        self.groups, self.steps = groups, STEPS if groups.is_predicted.all() else STEPS_THROUGH_KINDS

    def walks(self, training: Bools | slice) -> tuple[Matrix, Matrix]:
        groups = self.groups
        to_owner, to_members = self._agreement(training)
        sizes = groups.paths(abs(to_owner), abs(to_members))
        totals = sizes @ np.ones(sizes.shape[0], np.float32)
        scale = aslinearoperator(sparse.diags_array((totals > 1e-5) / np.maximum(totals, 1e-5), format="csr"))
        return scale @ groups.paths(to_owner, to_members), scale @ sizes

    def _agreement(self, training: Bools | slice) -> tuple[Floats, Floats]:
        """For each group, the correlation of labels in its relation: of members with owners, and among members."""
        groups, members, beliefs = self.groups, self.groups.predicted, self.known.beliefs(training, self.walk.shape[1])
        is_known = np.zeros(len(beliefs), np.float32)
        is_known[self.known.nodes[training]] = 1
        beliefs /= np.sqrt(np.square(beliefs).sum() / max(is_known.sum(), 1)) + 1e-9
        sums, weights, squares = members @ beliefs, members @ is_known, groups.squares

        def by_relation(products: Floats, pairs: Floats, usual: Floats | float) -> Floats:
            total, count = (np.bincount(groups.relation, each) for each in (products, pairs))
            return ((total + PAIRS_OF_PRIOR * usual) / (count + PAIRS_OF_PRIOR))[groups.relation]

        with_owner = (sums * beliefs[groups.owner]).sum(axis=1), weights * is_known[groups.owner]
        products = np.square(sums).sum(axis=1) - squares @ np.square(beliefs).sum(axis=1)
        within = products * groups.shares, (weights**2 - squares @ is_known) * groups.shares
        return by_relation(*with_owner, USUAL_WHEN_LINKED * groups.signs), by_relation(*within, USUAL_IN_A_GROUP)


class OwnLinks(NearAttributes):
    """A regression on the groups that a node is in, such as the packages that depend on libgtk."""

    needs_known_component = True

    def __init__(self, groups: Groups, known: Known, trust: float) -> None:
        super().__init__(groups.memberships, None, known, trust)
        self.owner = groups.owner
        self.title = NEIGHBORS

    def traces(self, node: int) -> list[Trace]:
        (trace,) = super().traces(node)
        return [Trace(trace.signal, links_to=[(self.owner[self.rows[[node]].indices], np.asarray(trace.own))])]


class LinkPatterns(Patterns):
    """Patterns in how many links of each relation a node and its neighbors have, and in the labels each way."""

    title = LINK_COUNTS
    n_mixtures = 256

    def __init__(self, groups: Groups, known: Known, trust: float, seed: int) -> None:
        by_hop = groups.counts_by_hop
        names = [f"{hop} hops to count {column}" for hop, each in enumerate(by_hop) for column in range(each.shape[1])]
        super().__init__(by_hop, names, groups.walks, known, trust, seed)
        self.groups = groups

    def completed(self, trace: Trace, node: int, reaches: list[Floats], weights: list[Floats]) -> Trace:
        terms = self.by_hop[0][node, :, None] * weights[0]
        counts = terms.reshape(-1, self.groups.n_counted, terms.shape[1]).sum(axis=0)
        return replace(trace, counts=counts)
