"""From the files or frames that a model is given to its new nodes, with their links to the nodes that it knows."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.arrays import Bools, Ints, as_csr
from mlviz.core.columns import TEXT
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.labels import Labels
from mlviz.core.links import Links
from mlviz.core.more_nodes import part_of, with_more_nodes
from mlviz.core.schema import GIVEN
from mlviz.core.wording import counted, listed
from mlviz.features.meaning import texts_of
from mlviz.features.schemas import with_features_of
from mlviz.features.text_model import TextModel
from mlviz.io.exports.network_columns import links_of
from mlviz.io.new_rows import NewReader
from mlviz.io.options import ReadOptions
from mlviz.io.parts import ListedLinks
from mlviz.io.reader import is_matrix
from mlviz.io.reading import Reading, listing
from mlviz.io.tables.cells import as_text
from mlviz.methods.new_nodes import NewLinks, NewNodes


@dataclass
class Arrivals:
    """Reads new nodes for a model that learned from `data`."""

    data: Dataset
    encoder: TextModel | None

    def read(
        self, source: Any, attributes: Any, options: ReadOptions, with_links_among: bool, first_number: int = 1
    ) -> tuple[NewNodes, NewReader]:
        """The reader has the notes and questions."""
        reader = NewReader(self.data, options)
        with reader.refusing():
            if self.data.is_network:
                nodes, links = self._of_network(reader, source, attributes, with_links_among)
            elif attributes is not None or source is None:
                raise DataError("This model learned from a table, so it takes one table of rows, and no attributes.")
            else:
                nodes, links = reader.rows("source", source, first_number), NewLinks.none()
        return NewNodes(self._unlabeled(nodes), self.data.n_nodes, links), reader

    def _unlabeled(self, nodes: Dataset) -> Dataset:
        """With the model's labels, none of them known, and the meaning of their texts."""
        data = self.data
        meaning = None
        if self.encoder and data.meaning:
            codes, distinct = pd.factorize(np.array(texts_of(nodes), object))
            meaning = replace(data.meaning, vectors=self.encoder.encode(distinct.tolist()).astype(np.float16)[codes])
        nobody = np.zeros(nodes.n_nodes, bool)
        answers = Labels.complete(data.label_names, np.zeros((nodes.n_nodes, data.n_labels), bool), nobody)
        about_labels: dict[str, Any] = {"label_titles": data.label_titles, "label_parents": data.label_parents}
        return replace(nodes, answers=answers, meaning=meaning, node_kinds=None, evidence_kinds=[], **about_labels)

    def _of_network(
        self, reader: NewReader, source: Any, attributes: Any, with_links_among: bool
    ) -> tuple[Dataset, NewLinks]:
        links: ListedLinks | None = None
        rows: Dataset | None = None
        is_new_by_old = is_matrix(source) and source.shape[1:] == (self.data.n_nodes,)
        if isinstance(source, Dataset):
            links, rows = _parts_of(reader, source)
        elif is_new_by_old:
            reading, _ = reader.open("source", source)
            links = self._from_matrix(reading, source)
        elif source is not None:
            links, rows = reader.links(source)
        if attributes is not None:
            rows = reader.rows("attributes", attributes)
            if is_matrix(attributes):
                if links is not None and not is_new_by_old:
                    raise DataError("A matrix of attributes has no ids to join by. Give a table with a column of ids.")
                rows = _in_order_of(source if is_new_by_old else None, rows)
        if rows is None and self._needed_columns:
            needed = listed(self._needed_columns, 8)
            raise DataError(f"The model also needs these columns of the new nodes, as attributes: {needed}.")
        if rows is None and links is None:
            raise DataError("The model needs the new nodes' links.")
        first_reading = next(iter(reader.readings.values()))
        nodes = self._new_nodes(first_reading, links, rows)
        if links is None:
            return nodes, NewLinks.none()
        return nodes, self._new_links(links, nodes.node_ids, with_links_among)

    def _new_nodes(self, reading: Reading, links: ListedLinks | None, rows: Dataset | None) -> Dataset:
        """Those with a row, and then those that only the links name."""
        new_rows = None if rows is None else self._new_rows(reading, rows, links)
        only_linked = [] if links is None else self._only_linked(links, new_rows)
        if new_rows is None or not new_rows.n_nodes:
            if not only_linked:
                raise reading.refusal("there is no new node in it. The model already knows each of its ids.")
            if new_rows is None:
                return self._bare_nodes(reading.name, only_linked)
        if self._needed_columns:
            reading.count(len(only_linked), "node", f"without attributes given zeros: {listing(only_linked)}")
        return with_more_nodes(new_rows, only_linked) if only_linked else new_rows

    def _new_rows(self, reading: Reading, rows: Dataset, links: ListedLinks | None) -> Dataset:
        ids = pd.Index(rows.node_ids, dtype=object)
        if not ids.is_unique:
            raise DataError(f"{rows.name}: a second row for the id {ids[ids.duplicated()][0]!r}.")
        is_new = (self._old_ids.get_indexer(ids) < 0) & rows.is_predicted
        if links is not None:
            is_new &= ~ids.isin(links.ids[self._is_evidence(links)])
        if is_new.all():
            return rows
        reading.count((~is_new).sum(), "row", "left out, since the model knows those nodes or they get no labels")
        return part_of(rows, np.flatnonzero(is_new), rows.name)

    def _only_linked(self, links: ListedLinks, rows: Dataset | None) -> list[str]:
        """New ids without a row. Where others have rows, an id with no link to an old node is an unknown neighbor."""
        is_old = self._places(links) >= 0
        is_wanted = ~is_old & ~self._is_evidence(links)
        if rows is not None:
            ends = np.array(links.entries.coords)
            next_to_old = ends[::-1][is_old[ends]]
            is_wanted &= np.isin(np.arange(len(is_old)), next_to_old)
            is_wanted &= pd.Index(rows.node_ids, dtype=object).get_indexer(links.ids.to_numpy(object)) < 0
        return links.ids[is_wanted].tolist()

    def _bare_nodes(self, name: str, ids: list[str]) -> Dataset:
        no_labels = Labels.complete([], np.zeros((len(ids), 0), bool), np.zeros(len(ids), bool))
        nodes = Dataset(name=name, node_ids=ids, answers=no_labels, features=as_csr((len(ids), 0)))
        return with_features_of(self.data.schema, nodes) if self.data.n_features else nodes

    def _new_links(self, listed_links: ListedLinks, new_ids: list[str], with_links_among: bool) -> NewLinks:
        own, n_old = self._own_links, self.data.n_nodes
        as_new = pd.Index(new_ids, dtype=object).get_indexer(listed_links.ids.to_numpy(object))
        places = np.where(as_new >= 0, n_old + as_new, self._places(listed_links))
        ends = places[np.array(listed_links.entries.coords)]
        types = self._types(listed_links)
        is_kept = self._are_usable(listed_links, ends, types, with_links_among)

        goes_back = is_kept & self._are_mutual(listed_links)
        source, target = np.hstack([ends[:, is_kept], ends[::-1, goes_back]])
        entries = np.concatenate([np.flatnonzero(is_kept), np.flatnonzero(goes_back)])
        type_names = pd.Categorical.from_codes(types[entries], own.type_names)
        weights = listed_links.entries.data[entries]
        links = Links.of(n_old + len(new_ids), source, target, type_names, weights, own.directed)
        # `Links.of` numbers only the types that occur.
        own_types = pd.Index(own.type_names).get_indexer(links.type_names)[links.type].clip(0)
        links = replace(links, type=own_types, type_names=own.type_names)
        everyone = np.arange(links.n_nodes)
        return NewLinks.of(links, (everyone - n_old).clip(-1), everyone)

    def _are_usable(self, links: ListedLinks, ends: Ints, types: Ints, with_links_among: bool) -> Bools:
        """For each entry. The others are counted in notes. `ends` has −1 for an id that is neither old nor new."""
        weights = links.entries.data
        is_new = ends >= self.data.n_nodes
        links.reading.count((~is_new.any(axis=0)).sum(), "link", "without a new node not used")
        is_kept = is_new.any(axis=0) & (ends[0] != ends[1]) & (weights != 0)
        unknown = links.ids.take(np.unique(np.array(links.entries.coords)[(ends < 0) & is_kept]))
        reasons = {
            f"to unknown neighbors not used: {listing(unknown)}": (ends < 0).any(axis=0),
            "of a type that the model has not seen not used": types < 0,
        }
        if not self._own_links.is_signed:
            reasons["with a negative weight not used, since the model has seen none"] = weights < 0
        if not with_links_among:
            reasons["to unknown neighbors not used: links among new nodes count only if you ask"] = is_new.all(axis=0)
        for fate, is_dropped in reasons.items():
            links.reading.count((is_kept & is_dropped).sum(), "link", fate)
            is_kept &= ~is_dropped
        return is_kept

    def _are_mutual(self, links: ListedLinks) -> Bools | bool:
        """Among directed links, one that the file says has no direction goes both ways."""
        said = links.is_directed
        if self._own_links.directed and isinstance(said, np.ndarray):
            return ~said
        return False

    def _types(self, links: ListedLinks) -> Ints:
        """Each entry's type among the model's, or −1. A file without types is named after its links' type."""
        names = self._own_links.type_names
        if len(names) == 1:
            return np.zeros(links.entries.nnz, int)
        if links.types is not None:
            return pd.Index(names).get_indexer(links.types.categories)[links.types.codes]
        if (stem := PurePosixPath(links.reading.name).stem) not in names:
            raise links.reading.refusal(f"a column with each link's type is missing: one of {listing(names, 8)}.")
        return np.full(links.entries.nnz, names.index(stem))

    def _is_evidence(self, links: ListedLinks) -> Bools:
        """Which of the links' ids are of a kind without labels, such as the authors among papers.

        They stand at the end of a type of link where, in this file or in the model's network, only such nodes do.
        """
        is_evidence = links.ids.isin(links.evidence_ids).to_numpy(bool, copy=True)
        if not self.data.evidence_kinds:
            return is_evidence
        ends = np.array(links.entries.coords)
        types = self._types(links).clip(0)
        places = self._places(links)[ends]
        is_old = places >= 0
        is_predicted = self.data.is_predicted[places]
        for own, other in ((0, 1), (1, 0)):
            may_be_predicted = self._has_predicted_opposite[types, is_predicted[other].astype(int)]
            by_the_network = is_old[other] & ~may_be_predicted
            types_with_old = types[is_old[own]]
            types_with_predicted = types[is_old[own] & is_predicted[own]]
            by_the_file = np.isin(types, np.setdiff1d(types_with_old, types_with_predicted))
            is_evidence[ends[own][by_the_network | by_the_file]] = True
        return is_evidence

    def _from_matrix(self, reading: Reading, matrix: Any) -> ListedLinks:
        """New nodes × the model's nodes."""
        entries = sparse.coo_array(matrix, dtype=float)
        linked, targets = np.unique(entries.col, return_inverse=True)
        ids = pd.Series([*self._old_ids[linked], *_numbered(entries.shape[0])], dtype=TEXT)
        ends = len(linked) + entries.row, targets
        return ListedLinks(reading, ids, sparse.coo_array((entries.data, ends), (len(ids), len(ids))))

    def _places(self, links: ListedLinks) -> Ints:
        """Of the links' ids among the old nodes, or −1."""
        return self._old_ids.get_indexer(links.ids.to_numpy(object))

    @cached_property
    def _needed_columns(self) -> list[str]:
        schema = self.data.schema
        names = [name for each in schema.encodings for name in (each.values if each.kind == GIVEN else [each.column])]
        return [*names, *(schema.vocabulary.columns if schema.vocabulary else ())]

    @cached_property
    def _old_ids(self) -> pd.Index:
        return pd.Index(self.data.node_ids, dtype=object)

    @cached_property
    def _own_links(self) -> Links:
        return links_of(self.data)

    @cached_property
    def _has_predicted_opposite(self) -> Bools:
        """Types × whether one end has labels: whether the other end ever has."""
        links, is_predicted = self._own_links, self.data.is_predicted
        found = np.zeros((len(links.type_names), 2), bool)
        for own, other in ((links.source, links.target), (links.target, links.source)):
            found[links.type[is_predicted[own]], is_predicted[other][is_predicted[own]].astype(int)] = True
        return found


def _parts_of(reader: NewReader, data: Dataset) -> tuple[ListedLinks | None, Dataset]:
    """A dataset may hold the old nodes too."""
    reading, _ = reader.open("source", data)
    rows = reader.with_features(data)
    if not data.is_network:
        return None, rows
    links = links_of(data)
    entries = sparse.coo_array((links.weight, (links.source, links.target)), (data.n_nodes,) * 2)
    types = pd.Categorical.from_codes(links.type, links.type_names)
    return ListedLinks(reading, as_text(data.node_ids), entries, types=types), rows


def _in_order_of(link_matrix: Any, rows: Dataset) -> Dataset:
    """A matrix of attributes has no ids, so its rows go with those of the matrix of links, if there is one."""
    if link_matrix is not None and link_matrix.shape[0] != rows.n_nodes:
        raise DataError(
            f"The matrix of links has {counted(link_matrix.shape[0], 'row')} and that of attributes {rows.n_nodes:,}. "
            "Each needs one row for each new node."
        )
    return replace(rows, node_ids=_numbered(rows.n_nodes))


def _numbered(count: int) -> list[str]:
    """Ids for the rows of a matrix."""
    return [f"new {number + 1}" for number in range(count)]
