"""The one type that readers produce and everything else consumes."""

import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools, Floats, Ints, Sparse, as_csr, digest
from mlviz.core.columns import digest_parts
from mlviz.core.display import MOST_ROWS, label_lists, node_columns, table_html
from mlviz.core.errors import DataError, Question
from mlviz.core.hierarchy import Pairs, parent_pairs, raise_children, raise_parents
from mlviz.core.links import Links, check_weights
from mlviz.core.wording import counted

_FROM_LABELS = (
    *("digest", "scores_digest", "answers_digest"),
    *("label_frequencies", "labeled_share", "is_single_label", "is_list", "titles", "parent_pairs"),
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dataset:
    """A network, a feature table or both, with labels for some of its nodes.

    `mlviz.load` makes one from files, frames, graphs and matrices. Treat the arrays as read-only: results are
    cached under a digest of their content.

    Raises:
        DataError: If the shapes disagree, or link weights are asymmetric, negative or not finite.

    >>> Dataset(
    ...     name="pair", node_ids=["a", "b"], label_names=["red"], labels=np.array([[True], [False]]),
    ...     known=np.array([True, False]), adjacency=np.array([[0, 2], [2, 0]]),
    ... )
    <Dataset pair: 2 nodes, 1 link, 1 label>
    """

    name: str
    node_ids: list[str]
    label_names: list[str]
    labels: Bools
    """Nodes × labels. Rows of unknown nodes are all False."""
    known: Bools
    """Which nodes have their labels given. A known node may have none."""
    negatives: Bools | None = None
    """Nodes × labels: the pairs known to be a no. A pair in neither this nor `labels` is not known. None means
    that a known node lacks every label that it is not given, or if `incomplete`, that no pair is a no."""
    incomplete: bool = False
    """Whether the labels are lists of some members, so that a node outside a list may still belong on it.
    One label that no node is known to lack is incomplete by itself."""
    list_labels: list[str] = field(default_factory=list)
    """The labels that are such lists, in data that is otherwise complete."""
    marked: Bools | None = None
    """The known nodes whose labels were changed for a whole selection at once. They are trained on, never scored."""
    partly_known: Bools | None = None
    """The nodes that are known only through a yes for single labels. Their other labels are still predicted."""
    statuses: dict[str, tuple[str, tuple[str, ...] | None, float]] = field(default_factory=dict)
    """From a hand-over file, by id: the status, the labels if they were accepted in bulk, and the confidence."""
    label_titles: dict[str, str] = field(default_factory=dict)
    """Names to show, for the labels whose own are not readable."""
    label_parents: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """A node that has a label is also given its ancestors."""
    adjacency: Sparse | None = None
    """Symmetric link weights, without self-loops or negative links. Merged from `links`, unless given."""
    links: Links | None = None
    """Each link's type, signed weight and direction. None if links have none of the three."""
    node_kinds: pd.Categorical | None = None
    """Each node's kind, such as paper or author, if there are several."""
    evidence_kinds: list[str] = field(default_factory=list)
    """The kinds that get no labels, and only carry evidence."""
    features: Sparse | None = None
    """Nodes × features: a table's columns, or a network's node attributes."""
    feature_names: list[str] = field(default_factory=list)
    node_names: list[str] | None = None
    """Names to show, where the ids are not readable."""
    coordinates: Floats | None = None
    """Nodes × 2 positions to draw at, with y pointing up."""
    link_labels: Bools | None = None
    """Links × labels, in the order of `mlviz.graph.links.link_ends`: each link's true causes."""
    notes: list[str] = field(default_factory=list)
    """What reading merged or dropped."""
    questions: list[Question] = field(default_factory=list)
    """What reading assumed that changes the result if it is wrong. Empty for a clean file."""
    reading: dict[str, Any] = field(default_factory=dict)
    """The names of the files that were read, and the options that were given. An update starts from them."""
    rows: pd.DataFrame | None = None
    """The node table without the ids and the labels. `mlviz.core.columns` has the types of its columns."""
    text_columns: list[str] = field(default_factory=list)
    """The columns of `rows` that hold free text."""
    n_text_features: int = 0
    """How many of the last features are the words and letter sequences of text."""
    credit: str = ""

    def __post_init__(self) -> None:
        n_nodes = len(self.node_ids)
        if self.links is not None and self.adjacency is None:
            object.__setattr__(self, "adjacency", self.links.merged())
        if (self.links and self.links.n_nodes != n_nodes) or len(self.is_predicted) != n_nodes:
            raise DataError("The links and the kinds of node must be those of these nodes.")
        if self.adjacency is None and self.features is None:
            raise DataError("A dataset needs links, features or both.")
        if self.labels.shape != (n_nodes, len(self.label_names)) or self.known.shape != (n_nodes,):
            raise DataError("The labels need one row for each node and one column for each label name.")
        if self.negatives is not None and self.negatives.shape != self.labels.shape:
            raise DataError("The negatives need the same shape as the labels.")
        for name in ("labels", "known", "negatives", "marked"):
            if (flags := getattr(self, name)) is not None and flags.dtype != bool:
                if not np.isin(flags, (0, 1)).all():
                    raise DataError(f"{name} may hold only 0 and 1.")
                object.__setattr__(self, name, flags.astype(bool))
        if self.n_labels == 1 and self.labels.any() and not self.lacks.any():
            object.__setattr__(self, "incomplete", True)
        self._settle_labels()
        for name in ("adjacency", "features"):
            if (matrix := getattr(self, name)) is not None:
                if matrix.shape[0] != n_nodes:
                    raise DataError(
                        f"The {name} matrix has {counted(matrix.shape[0], 'row')} for {counted(n_nodes, 'node')}."
                    )
                object.__setattr__(self, name, as_csr(matrix))
        if self.rows is not None and len(self.rows) != n_nodes:
            raise DataError(f"The node table has {counted(len(self.rows), 'row')} for {counted(n_nodes, 'node')}.")
        if self.adjacency is not None:
            check_weights(self.adjacency, self.node_ids)

    def _settle_labels(self) -> None:
        """Add what the parents imply, and keep `negatives` only if they say more than `labels` and `known`."""
        labels, negatives = raise_parents(self.labels, self.parent_pairs), self.negatives
        if negatives is not None:
            negatives = raise_children(negatives & ~labels, self.parent_pairs)
            if not (negatives if self.incomplete else (labels | negatives) != self.known[:, None]).any():
                negatives = None
        vars(self).update(labels=labels, negatives=negatives)
        for name in ("marked", "partly_known"):
            mask = getattr(self, name)
            vars(self)[name] = mask & self.known if mask is not None and mask[self.known].any() else None

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {self.size_text}>"

    def _repr_html_(self) -> str:
        caption = f"{self.name}: {self.size_text}, {self.known.sum():,} known"
        return table_html(self.table(np.arange(min(self.n_nodes, MOST_ROWS))), caption, self.n_nodes)

    def table(self, nodes: Ints | None = None) -> pd.DataFrame:
        """A row for each node, or for each position in `nodes`: its id, its labels, and the cells of its own row."""
        nodes = np.arange(self.n_nodes) if nodes is None else nodes
        labels = {"labels": label_lists(self, self.labels[nodes], for_file=True), "known": self.known[nodes]}
        table = pd.DataFrame(node_columns(self, nodes) | labels)
        if self.rows is None:
            return table
        own = self.rows.iloc[nodes].reset_index(drop=True)
        return table.join(own.rename(columns={name: f"{name} (as read)" for name in table}))

    @property
    def n_nodes(self) -> int:
        return len(self.node_ids)

    @property
    def n_labels(self) -> int:
        return len(self.label_names)

    @property
    def n_links(self) -> int:
        return 0 if self.adjacency is None else self.adjacency.nnz // 2

    @property
    def n_features(self) -> int:
        return 0 if self.features is None else self.features.shape[1]

    @property
    def n_column_features(self) -> int:
        """How many of the first features are not made from text."""
        return self.n_features - self.n_text_features

    @property
    def is_network(self) -> bool:
        return self.adjacency is not None

    @cached_property
    def ties(self) -> Sparse | None:
        """Like `adjacency`, but with negative links too, by their size: which nodes are linked at all."""
        links = self.links
        return replace(links, weight=abs(links.weight)).merged() if links and links.is_signed else self.adjacency

    @cached_property
    def is_predicted(self) -> Bools:
        """Which nodes are of a kind that has labels, whether their own are known or not."""
        return np.ones(self.n_nodes, bool) if self.node_kinds is None else ~self.node_kinds.isin(self.evidence_kinds)

    @property
    def unknown(self) -> Bools:
        """Which nodes are left to label."""
        return self.is_predicted & ~self.fully_known

    @property
    def fully_known(self) -> Bools:
        """The known nodes that methods learn from."""
        return self.known if self.partly_known is None else self.known & ~self.partly_known

    @property
    def scorable(self) -> Bools:
        """The nodes whose labels count as the truth. The members of lists are ranked among all other nodes."""
        nodes = self.is_predicted if self.incomplete else self.known
        return nodes if self.marked is None else nodes & ~self.marked

    @property
    def names(self) -> list[str]:
        """What to call each node on screen."""
        return self.node_names or self.node_ids

    @cached_property
    def titles(self) -> list[str]:
        """What to call each label on screen."""
        return [self.label_titles.get(name, name) for name in self.label_names]

    @cached_property
    def parent_pairs(self) -> Pairs:
        return parent_pairs(self.label_names, self.label_parents)

    @property
    def lacks(self) -> Bools:
        """Nodes × labels: the pairs known to be a no."""
        if self.negatives is not None:
            return self.negatives
        return np.zeros_like(self.labels) if self.incomplete else self.known[:, None] & ~self.labels

    def lacks_label(self, label: int) -> Bools:
        """One column of `lacks`."""
        if self.negatives is not None:
            return self.negatives[:, label]
        return self.known & ~self.labels[:, label] & (not self.incomplete)

    @cached_property
    def is_list(self) -> Bools:
        """Which labels are lists of some members. Too few nodes are known to lack them, so they are only ranked."""
        has_no = self.negatives is None or self.negatives.any(axis=0)
        return np.isin(self.label_names, self.list_labels) | self.incomplete | np.logical_not(has_no)

    @property
    def only_ranks(self) -> bool:
        """Whether all labels are lists, so that decisions cannot be scored."""
        return bool(self.n_labels and self.is_list.all())

    @property
    def is_complete(self) -> bool:
        """Whether every label of every known node is a yes or a no, and nothing is known of the other nodes."""
        return self.negatives is None and not self.is_list.any()

    def feature_name(self, feature: int) -> str:
        return self.feature_names[feature] if self.feature_names else f"feature {feature + 1}"

    @property
    def size_text(self) -> str:
        labels = counted(self.n_labels, "label")
        if self.is_network:
            negative = f" and {(self.links.weight < 0).sum():,} negative" if self.links and self.links.is_signed else ""
            return f"{counted(self.n_nodes, 'node')}, {counted(self.n_links, 'link')}{negative}, {labels}"
        return f"{counted(self.n_nodes, 'row')}, {counted(self.n_features, 'feature')}, {labels}"

    @cached_property
    def label_frequencies(self) -> Floats:
        """Each label's share of the nodes known to have or lack it, or if `incomplete`, of all nodes."""
        counts = self.labels[self.known].sum(axis=0)
        if self.incomplete or self.negatives is None:
            return counts / max((self.is_predicted if self.incomplete else self.known).sum(), 1)
        return counts / np.where(self.is_list, self.known.sum(), counts + self.negatives.sum(axis=0)).clip(1)

    @property
    def commonest_labels(self) -> Ints:
        """The labels' columns, by falling frequency."""
        return np.argsort(-self.label_frequencies, kind="stable")

    @property
    def cardinality(self) -> float:
        """The mean number of labels on a known node."""
        return float(np.count_nonzero(self.labels) / max(self.known.sum(), 1))

    @cached_property
    def labeled_share(self) -> float:
        """The share of known nodes that have at least one label."""
        nodes = self.is_predicted if self.incomplete else self.known
        return float(self.labels[nodes].any(axis=1).sum() / max(nodes.sum(), 1))

    @cached_property
    def is_single_label(self) -> bool:
        """Whether every known node has exactly one label, so that the labels are classes."""
        counts = self.labels[self.known].sum(axis=1)
        return bool(self.n_labels > 1 and not self.is_list.any() and len(counts) and (counts == 1).all())

    @cached_property
    def structure_digest(self) -> str:
        """Identifies the links and features."""
        return digest(self.adjacency, self.features)

    @cached_property
    def scores_digest(self) -> str:
        """Identifies the links, features and given labels. Settings files and sweep journals store it."""
        return digest(self.structure_digest, self.labels, self.known, repr(self.label_names))

    @cached_property
    def answers_digest(self) -> str:
        """`scores_digest`, and where there are any, the pairs not known, the marked nodes and the labels' parents."""
        if self.is_complete and not self.parent_pairs and self.marked is None:
            return self.scores_digest
        return digest(
            self.scores_digest,
            self.negatives,
            self.marked,
            self.partly_known,
            self.is_list,
            repr((self.incomplete, sorted(self.parent_pairs))),
        )

    @cached_property
    def unlabeled_digest(self) -> str:
        """Identifies all but the labels: links, features, cells, positions and what everything is called."""
        names = repr((self.name, self.node_ids, self.node_names, self.feature_names))
        cells = *digest_parts(self.rows), *filter(None, [self.links_digest])
        return digest(self.structure_digest, names, self.coordinates, repr(self.text_columns), *cells)

    @cached_property
    def links_digest(self) -> str:
        """Identifies the link table and the kinds of node. Empty if there are neither."""
        parts: list[Any] = [] if self.links is None else [self.links.cache_key]
        if (kinds := self.node_kinds) is not None:
            parts += [kinds.codes.astype(np.int32), repr((kinds.categories.tolist(), self.evidence_kinds))]
        return digest(*parts) if parts else ""

    @cached_property
    def digest(self) -> str:
        """Identifies the whole dataset."""
        return digest(
            self.answers_digest,
            self.unlabeled_digest,
            self.link_labels,
            *map(repr, (*self.label_titles.items(), *self.statuses.items())),
        )

    def with_labels(
        self,
        labels: Bools,
        known: Bools,
        label_names: list[str] | None = None,
        negatives: Bools | None = None,
        **others: Any,
    ) -> "Dataset":
        """Return the same nodes with other labels. Labels outside `known` are erased.

        `others` may replace `incomplete`, `list_labels`, `marked` and `partly_known`.
        """
        other = copy.copy(self)
        for stale in _FROM_LABELS:
            vars(other).pop(stale, None)
        vars(other).update(
            labels=labels & known[:, None],
            known=known,
            label_names=self.label_names if label_names is None else label_names,
            negatives=negatives,
            link_labels=None,
            statuses={},
            structure_digest=self.structure_digest,
            unlabeled_digest=self.unlabeled_digest,
            **others,
        )
        other._settle_labels()
        return other

    def without_labels(self) -> "Dataset":
        return self.with_labels(self.labels[:, :0], np.zeros(self.n_nodes, bool), [], incomplete=False)

    def revealing(self, known: Bools) -> "Dataset":
        """Return what a method may see of this dataset: the labels of `known` and no others."""
        negatives = None if self.negatives is None else self.negatives & known[:, None]
        return self.with_labels(self.labels, known & self.known, negatives=negatives)

    def for_training(self, nodes: Bools) -> "Dataset":
        """Like `revealing`, but with incomplete lists all `nodes` count as known, since methods need negatives."""
        if not self.incomplete:
            return self.revealing(nodes & self.fully_known)
        return self.with_labels(self.labels, nodes & self.is_predicted, incomplete=False, list_labels=self.label_names)


def require_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise DataError(f"A Dataset is needed, not a {type(data).__name__}. Pass it through mlviz.load first.")
