"""The one type that readers produce and everything else consumes."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse, as_csr, digest
from mlviz.core.columns import digest_parts
from mlviz.core.display import MOST_ROWS, label_lists, node_columns, table_html
from mlviz.core.errors import DataError, Question
from mlviz.core.hierarchy import Pairs, parent_pairs
from mlviz.core.labels import Labels
from mlviz.core.links import Links, check_weights
from mlviz.core.meaning import Meaning
from mlviz.core.memory import Size
from mlviz.core.schema import Schema
from mlviz.core.wording import check_text, counted

_WRONG_SHAPE = "The labels need one row for each node and one column for each label name."
_FROM_LABELS = (
    *("digest", "scores_digest", "answers_digest"),
    *("label_frequencies", "labeled_share", "titles", "parent_pairs"),
)


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Dataset:
    """A network, a feature table or both, with labels for some of its nodes.

    `mlviz.load` makes one from files, frames, graphs and matrices. Treat the arrays as read-only: results are
    cached under a digest of their content.

    Give the labels as `label_names`, `labels` and `known`, with `lacks` or `incomplete` if some pairs are not known.
    They are kept in `answers`, and the attributes of those names are views of it.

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
    answers: Labels
    """Yes, no or not known for each node and label, and who said so."""
    label_titles: dict[str, str]
    """Names to show, for the labels whose own are not readable."""
    label_parents: dict[str, tuple[str, ...]]
    """A node that has a label is also given its ancestors."""
    adjacency: Sparse | None
    """Symmetric link weights, without self-loops or negative links. Merged from `links`, unless given."""
    links: Links | None
    """Each link's type, signed weight and direction. None if links have none of the three."""
    node_kinds: pd.Categorical | None
    """Each node's kind, such as paper or author, if there are several."""
    evidence_kinds: list[str]
    """The kinds that get no labels, and only carry evidence."""
    features: Sparse | None
    """Nodes × features: a table's columns, or a network's node attributes."""
    feature_names: list[str]
    node_names: list[str] | None
    """Names to show, where the ids are not readable."""
    coordinates: Floats | None
    """Nodes × 2 positions to draw at, with y pointing up."""
    link_labels: Bools | None
    """Links × labels, in the order of `mlviz.graph.links.link_ends`: each link's true causes."""
    notes: list[str]
    """What reading merged or dropped."""
    questions: list[Question]
    """What reading assumed that changes the result if it is wrong. Empty for a clean file."""
    reading: dict[str, Any]
    """The names of the files that were read, and the options that were given. An update starts from them."""
    rows: pd.DataFrame | None
    """The node table without the ids and the labels. `mlviz.core.columns` has the types of its columns."""
    text_columns: list[str]
    """The columns of `rows` that hold free text."""
    n_text_features: int
    """How many of the last features are the words and letter sequences of text."""
    schema: Schema
    """Each column's role and type, and how the features were made. `features.schemas.schema_of` completes it."""
    meaning: Meaning | None
    """The vectors of its texts, or why there are none. None if no text model was asked for."""
    credit: str

    def __init__(
        self,
        *,
        name: str,
        node_ids: list[str],
        label_names: list[str] | None = None,
        labels: Bools | None = None,
        known: Bools | None = None,
        lacks: Bools | None = None,
        incomplete: bool | None = None,
        answers: Labels | None = None,
        label_titles: dict[str, str] | None = None,
        label_parents: dict[str, tuple[str, ...]] | None = None,
        adjacency: Matrix | None = None,
        links: Links | None = None,
        node_kinds: pd.Categorical | None = None,
        evidence_kinds: list[str] | None = None,
        features: Matrix | None = None,
        feature_names: list[str] | None = None,
        node_names: list[str] | None = None,
        coordinates: Floats | None = None,
        link_labels: Bools | None = None,
        notes: list[str] | None = None,
        questions: list[Question] | None = None,
        reading: dict[str, Any] | None = None,
        rows: pd.DataFrame | None = None,
        text_columns: list[str] | None = None,
        n_text_features: int = 0,
        schema: Schema | None = None,
        meaning: Meaning | None = None,
        credit: str = "",
    ) -> None:
        if links is not None and adjacency is None:
            adjacency = links.merged()
        vars(self).update(
            name=name,
            node_ids=node_ids,
            label_titles=label_titles or {},
            label_parents=label_parents or {},
            adjacency=_checked_matrix(adjacency, "adjacency", len(node_ids)),
            links=links,
            node_kinds=node_kinds,
            evidence_kinds=evidence_kinds or [],
            features=_checked_matrix(features, "features", len(node_ids)),
            feature_names=feature_names or [],
            node_names=node_names,
            coordinates=coordinates,
            link_labels=link_labels,
            notes=notes or [],
            questions=questions or [],
            reading=reading or {},
            rows=rows,
            text_columns=text_columns or [],
            n_text_features=n_text_features,
            schema=schema or Schema(),
            meaning=meaning,
            credit=credit,
        )
        self._check_parts()
        check_text([name], node_ids, node_names or (), label_names or ())
        # `dataclasses.replace` passes the earlier answers beside the arrays that are to change.
        if answers is None or any(part is not None for part in (label_names, labels, known, lacks, incomplete)):
            answers = _from_arrays(answers, label_names, labels, known, lacks, incomplete)
            if len(answers.names) == 1 and answers.yes.any() and not answers.no.any():
                answers = answers.as_lists()
        self._set_answers(answers)

    def _check_parts(self) -> None:
        n_nodes = self.n_nodes
        if (self.links and self.links.n_nodes != n_nodes) or len(self.is_predicted) != n_nodes:
            raise DataError("The links and the kinds of node must be those of these nodes.")
        if self.adjacency is None and self.features is None:
            raise DataError("A dataset needs links, features or both.")
        if self.rows is not None and len(self.rows) != n_nodes:
            raise DataError(f"The node table has {counted(len(self.rows), 'row')} for {counted(n_nodes, 'node')}.")
        if self.meaning and self.meaning.vectors is not None and len(self.meaning.vectors) != n_nodes:
            raise DataError("The vectors of the texts must be those of these nodes.")
        if self.adjacency is not None:
            check_weights(self.adjacency, self.node_ids)

    def _set_answers(self, answers: Labels) -> None:
        if answers.n_nodes != self.n_nodes:
            raise DataError(_WRONG_SHAPE)
        vars(self)["answers"] = answers.following(parent_pairs(answers.names, self.label_parents))

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {self.size_text}>"

    def _repr_html_(self) -> str:
        caption = f"{self.name}: {self.size_text}, {self.known.sum():,} known"
        return table_html(self.table(np.arange(min(self.n_nodes, MOST_ROWS))), caption, self.n_nodes)

    def table(self, nodes: Ints | None = None) -> pd.DataFrame:
        """A row for each node, or for each position in `nodes`: its id, its labels, and the cells of its own row."""
        nodes = np.arange(self.n_nodes) if nodes is None else nodes
        labels = {"labels": label_lists(self, self.labels[nodes], for_file=True), "known": self.answers.settled[nodes]}
        table = pd.DataFrame(node_columns(self, nodes) | labels)
        if self.rows is None:
            return table
        own = self.rows.iloc[nodes].reset_index(drop=True)
        return table.join(own.rename(columns={name: f"{name} (as read)" for name in table}))

    @property
    def n_nodes(self) -> int:
        return len(self.node_ids)

    @property
    def label_names(self) -> list[str]:
        return self.answers.names

    @property
    def labels(self) -> Bools:
        """Nodes × labels: the pairs known to be a yes."""
        return self.answers.yes

    @property
    def lacks(self) -> Bools:
        """Nodes × labels: the pairs known to be a no."""
        return self.answers.no

    @property
    def known(self) -> Bools:
        """Which nodes have their labels given. A known node may have none."""
        return self.answers.known

    @property
    def is_list(self) -> Bools:
        """Which labels are lists of some members. Too few nodes are known to lack them, so they are only ranked."""
        return self.answers.is_list

    @property
    def incomplete(self) -> bool:
        """Whether all labels are lists, so that a node outside one may belong on it, and no decision can be scored."""
        return self.answers.are_all_lists

    @property
    def is_single_label(self) -> bool:
        """Whether every known node has exactly one label, so that the labels are classes."""
        return self.answers.are_classes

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
        """Which nodes are left to label. Some of their labels may be known."""
        return self.is_predicted & ~self.answers.settled

    @property
    def scorable(self) -> Bools:
        """The nodes whose labels count as the truth. The members of lists are ranked among all other nodes."""
        nodes = self.is_predicted if self.incomplete else self.known & self.answers.has_ordinary_answer
        return nodes & ~self.answers.marked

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

    def lacks_label(self, label: int) -> Bools:
        """One column of `lacks`."""
        return self.answers.is_answered[:, label] & ~self.labels[:, label]

    def feature_name(self, feature: int) -> str:
        return self.feature_names[feature] if self.feature_names else f"feature {feature + 1}"

    @property
    def size_text(self) -> str:
        labels = counted(self.n_labels, "label")
        if self.is_network:
            return f"{counted(self.n_nodes, 'node')}, {self._links_text}, {labels}"
        return f"{counted(self.n_nodes, 'row')}, {counted(self.n_features, 'feature')}, {labels}"

    @property
    def _links_text(self) -> str:
        """Counted as in the file: each type, direction and sign is a link of its own."""
        if self.links is None:
            return counted(self.n_links, "link")
        text = counted(len(self.links), "directed link" if self.links.directed else "link")
        return f"{text} ({(self.links.weight < 0).sum():,} negative)" if self.links.is_signed else text

    @cached_property
    def label_frequencies(self) -> Floats:
        """Each label's share of the nodes known to have or lack it, and a list's share of all nodes."""
        n_yes, n_answers = self.answers.counts
        if not self.is_list.any():
            return n_yes / n_answers.clip(1)
        return np.where(self.is_list, self.labels.sum(axis=0) / self.is_predicted.sum(), n_yes / n_answers.clip(1))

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
        """The share of the nodes that have a label, among those of which that can be told."""
        has_label = np.any(self.labels, axis=1)
        nodes = self.is_predicted if self.incomplete else self.answers.settled | has_label
        return float(has_label[nodes].mean()) if nodes.any() else 1.0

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
        """`scores_digest`, and all else about the labels that changes a score. Stored files hold it too."""
        answers = self.answers
        marked = answers.marked if answers.marked.any() else None
        if answers.is_complete and not self.parent_pairs and marked is None:
            return self.scores_digest
        gaps = None if answers.is_complete else answers.no
        parents = repr((self.incomplete, sorted(self.parent_pairs)))
        # The None keeps the digests that released files hold.
        return digest(self.scores_digest, gaps, marked, None, answers.is_list, parents)

    @cached_property
    def unlabeled_digest(self) -> str:
        """Identifies all but the labels: links, features, cells, positions and what everything is called."""
        names = repr((self.name, self.node_ids, self.node_names, self.feature_names, self.credit))
        text = repr((self.text_columns, self.n_text_features, self.meaning and self.meaning.digest))
        coordinates = None if self.coordinates is None else self.coordinates.astype(float)
        return digest(self.structure_digest, self.links_digest, names, text, coordinates, *digest_parts(self.rows))

    @property
    def size(self) -> Size:
        """The counts that its memory is estimated from."""
        return Size(self.n_nodes, self.n_links, self.n_labels, self.n_features)

    @cached_property
    def links_digest(self) -> str:
        """Identifies the link table and the kinds of node. Empty if there are neither."""
        parts: list[Any] = [] if self.links is None else [self.links.cache_key]
        if (kinds := self.node_kinds) is not None:
            parts += [kinds.codes.astype(np.int32), repr((kinds.categories.tolist(), self.evidence_kinds))]
        return digest(*parts) if parts else ""

    @cached_property
    def digest(self) -> str:
        """Identifies the whole dataset, apart from the remarks on how it was read."""
        about_labels = repr((sorted(self.label_titles.items()), sorted(self.label_parents.items())))
        return digest(self.answers.digest, self.unlabeled_digest, self.link_labels, about_labels)

    def with_answers(self, answers: Labels) -> "Dataset":
        """Return the same nodes with these labels. Unlike `dataclasses.replace`, this checks no link again."""
        other = copy.copy(self)
        for stale in _FROM_LABELS:
            vars(other).pop(stale, None)
        vars(other).update(
            link_labels=None, structure_digest=self.structure_digest, unlabeled_digest=self.unlabeled_digest
        )
        other._set_answers(answers)
        return other

    def with_labels(
        self,
        labels: Bools,
        known: Bools,
        label_names: list[str] | None = None,
        lacks: Bools | None = None,
        incomplete: bool | None = None,
    ) -> "Dataset":
        """Return the same nodes with other labels. Labels outside `known` are erased, and lists stay lists."""
        return self.with_answers(_from_arrays(self.answers, label_names, labels, known, lacks, incomplete))

    def without_labels(self) -> "Dataset":
        return self.with_labels(self.labels[:, :0], np.zeros(self.n_nodes, bool), [])

    def revealing(self, known: Bools) -> "Dataset":
        """Return what a method may see of this dataset: the labels of `known` and no others."""
        return self.with_answers(self.answers.revealing(known))

    def showing(self, rows: pd.DataFrame) -> "Dataset":
        """With these of its columns alone, and with its own digests, so that cached results serve both."""
        other = copy.copy(self)
        vars(other).update(rows=rows, unlabeled_digest=self.unlabeled_digest)
        return other


def _checked_matrix(matrix: Matrix | None, name: str, n_nodes: int) -> Sparse | None:
    if matrix is None:
        return None
    if matrix.shape[0] != n_nodes:
        raise DataError(f"The {name} matrix has {counted(matrix.shape[0], 'row')} for {counted(n_nodes, 'node')}.")
    return as_csr(matrix)


def _from_arrays(
    earlier: Labels | None,
    names: list[str] | None,
    labels: Bools | None,
    known: Bools | None,
    lacks: Bools | None,
    incomplete: bool | None,
) -> Labels:
    """Labels from the public arguments. One that is None is taken from the `earlier` labels."""
    if earlier is not None:
        if labels is None and known is None and lacks is None and incomplete is not False:
            renamed = earlier if names is None else replace(earlier, names=names)
            if len(renamed.names) != len(earlier.names):
                raise DataError(_WRONG_SHAPE)
            return renamed.as_lists() if incomplete else renamed
        names = earlier.names if names is None else names
        labels = earlier.yes if labels is None else labels
        known = earlier.known if known is None else known
    if names is None or labels is None or known is None:
        raise DataError("A dataset needs label_names, labels and known.")
    if known.ndim != 1 or labels.shape != (len(known), len(names)):
        raise DataError(_WRONG_SHAPE)
    answers = Labels.complete(names, _as_flags(labels, "labels"), _as_flags(known, "known"))
    is_list = np.full(len(names), bool(incomplete))
    if incomplete is None and earlier is not None and earlier.is_list.any():
        is_list = np.isin(names, np.array(earlier.names)[earlier.is_list]) | earlier.are_all_lists
    if lacks is None and not is_list.any():
        return answers
    if lacks is not None and lacks.shape != labels.shape:
        raise DataError("lacks needs the same shape as the labels.")
    no = answers.no & ~is_list if lacks is None else _as_flags(lacks, "lacks") & ~answers.yes
    answers = Labels.given(names, answers.yes, no)
    return replace(answers, is_list=answers.is_list | is_list)


def _as_flags(values: np.ndarray, name: str) -> Bools:
    if values.dtype != bool and not np.isin(values, (0, 1)).all():
        raise DataError(f"{name} may hold only 0 and 1.")
    return values.astype(bool, copy=False)


def require_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise DataError(f"A Dataset is needed, not a {type(data).__name__}. Pass it through mlviz.load first.")
