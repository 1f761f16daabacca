"""What Blend's student sees of a node. All of it can be worked out for one new node alone. See docs/models.md."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Setup
from mlviz.graph.links import degrees, with_slot_values
from mlviz.io.exports.network_columns import links_of
from mlviz.methods.blend.relations import Relation
from mlviz.methods.new_inputs import NewInputs
from mlviz.methods.new_nodes import NewLinks, NewNodes
from mlviz.methods.scaling import over_rows, rarities, times_columns, unit_rows

MOST_RELATIONS = 8  # the rarer ones count as two more: positive and negative
MOST_COLUMNS = 128  # that the trees ask about
MOST_COUNTED_LABELS = 32
DOUBT = 0.3  # links that are added to each mean over neighbors, and that say nothing


@dataclass(frozen=True)
class View:
    """Of some nodes. Matrices over links have a column for each node that they hear."""

    attributes: Sparse
    meaning: Floats | None
    by_relation: list[Sparse]
    """The sizes of the links' weights, which are 1 on average."""
    columns: Sparse
    """The features that are not made from text, as they were read."""

    @cached_property
    def walks(self) -> list[Sparse]:
        """For each relation, the mean over the neighbors."""
        return list(map(_mean_over, self.by_relation))

    @cached_property
    def walk(self) -> Sparse:
        """The mean over all neighbors."""
        return _mean_over(sum(self.by_relation[1:], self.by_relation[0]))

    @cached_property
    def link_counts(self) -> Floats:
        """Nodes × relations."""
        return np.reshape(
            [degrees(links) for links in self.by_relation], (len(self.by_relation), self.attributes.shape[0])
        ).T

    @property
    def is_reached(self) -> Bools:
        has_text = False if self.meaning is None else self.meaning.any(axis=1)
        return self.link_counts.any(axis=1) | (degrees(self.attributes) > 0) | has_text


class Relations(list[Relation]):
    """Those of a network, the commonest first. A table has none."""

    def __init__(self, data: Dataset) -> None:
        if not data.is_network:
            return
        table, links = links_of(data), _own_links(data)
        codes = _codes(links)
        counts = np.bincount(codes, minlength=4 * len(table.type_names))
        self._mean_sizes = np.where(counts, np.bincount(codes, abs(links.weight), len(counts)), 1) / counts.clip(1)
        self._places = np.full(len(counts), -1)
        directions = ("outgoing", "incoming") if table.directed else ("",)
        by_size = np.argsort(-counts, kind="stable")[: max(np.count_nonzero(counts), 1)]
        for rank, code in enumerate(by_size.tolist()):
            kind, is_incoming, is_negative = np.unravel_index(code, (len(table.type_names), 2, 2))
            relation = Relation(table.type_names[kind], directions[is_incoming], -1 if is_negative else 1)
            if rank >= MOST_RELATIONS:
                relation = Relation("otherwise linked with", "", relation.sign)
            if relation not in self:
                self.append(relation)
            self._places[code] = self.index(relation)

    def split(self, nodes: NewNodes) -> list[Sparse]:
        """`View.by_relation`."""
        if not self:
            return []
        codes = _codes(nodes.links)
        sizes = abs(nodes.links.weight) / self._mean_sizes[codes]
        return [nodes.matrix(sizes * (self._places[codes] == place)) for place in range(len(self))]


class Views:
    """Measures the old nodes once, and then describes them or new ones."""

    def __init__(self, setup: Setup, relations: Relations) -> None:
        self.data = data = setup.data
        self.inputs = NewInputs(setup, {})
        self.relations = relations
        self.old = self.of(NewNodes(data, data.n_nodes, _own_links(data)))

    def of(self, nodes: NewNodes) -> View:
        attributes = self.inputs.scales.comparable(nodes.features)
        n_columns = self.data.n_column_features
        columns = nodes.features[:, :n_columns] if self.data.n_text_features else nodes.features
        return View(attributes, self.inputs.meaning(nodes), self.relations.split(nodes), columns)

    def neighbor_rows(self, view: View) -> Sparse:
        """Nodes × (relations × old nodes), as if each neighbor were a word: rare ones weigh more."""
        return unit_rows(times_columns(self._neighbors(view), self._neighbor_rarities))

    def tree_inputs(self, view: View) -> tuple[Floats, list[str]]:
        """The first `n_own_columns` are features. The names say what each of the others is about."""
        own = view.columns[:, : self.n_own_columns].toarray()
        others: dict[str, Floats] = {}
        if self.relations:
            walk = self.to_old(view.walk)
            others["its numbers of links and attributes"] = np.column_stack(
                [view.link_counts, degrees(view.attributes)]
            )
            others["its neighbors' attributes and links"] = walk @ self._about_neighbors
            others["its neighbors' labels"] = walk @ self.known_labels / (walk @ self.data.known + 0.05)[:, None]
        limit = np.finfo(np.float32).max
        values = np.hstack([own, *others.values()]).clip(-limit, limit).astype(np.float32)
        return values, [name for name, block in others.items() for _ in range(block.shape[1])]

    def to_old(self, links: Sparse) -> Sparse:
        """Without the columns of new nodes."""
        return links if links.shape[1] == self.data.n_nodes else links[:, : self.data.n_nodes]

    @property
    def n_own_columns(self) -> int:
        return self.data.n_column_features if self.data.n_column_features <= MOST_COLUMNS else 0

    @cached_property
    def usual_log_degree(self) -> float:
        return float(np.log1p(self.old.link_counts.sum(axis=1))[self.data.is_predicted].mean())

    @cached_property
    def known_labels(self) -> Floats:
        """Old nodes × the commonest labels: each answer less the label's frequency."""
        labels = self.data.commonest_labels[:MOST_COUNTED_LABELS]
        deviations = self.data.labels[:, labels] - self.data.label_frequencies[labels]
        return deviations * self.data.answers.is_answered[:, labels]

    @cached_property
    def _about_neighbors(self) -> Floats:
        old = self.old
        counts = np.log1p(np.column_stack([old.link_counts.sum(axis=1), degrees(old.attributes)]))
        own = np.hstack([old.columns[:, : self.n_own_columns].toarray(), counts])
        return np.hstack([own, old.walk @ np.hstack([counts, own[:, :MOST_COUNTED_LABELS]])])

    @cached_property
    def _neighbor_rarities(self) -> Floats:
        return rarities(self._neighbors(self.old))

    def _neighbors(self, view: View) -> Sparse:
        links = as_csr(sparse.hstack([self.to_old(each) for each in view.by_relation], "csr"))
        return with_slot_values(links, np.sqrt(links.data))


def _own_links(data: Dataset) -> NewLinks:
    everyone = np.arange(data.n_nodes)
    return NewLinks.of(links_of(data), everyone, everyone) if data.is_network else NewLinks.none()


def _codes(links: NewLinks) -> Ints:
    """One number for each type, direction and sign."""
    return 4 * links.type.astype(int) + 2 * links.is_incoming + (links.weight < 0)


def _mean_over(links: Sparse) -> Sparse:
    return over_rows(links, links.sum(axis=1) + DOUBT)
