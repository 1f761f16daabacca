"""Whether new nodes resemble those that a model learned from: each by itself, and a batch as a whole."""

from functools import cached_property

import numpy as np
from scipy import sparse

from mlviz.core.arrays import Bools, Floats, Ints, Matrix, Sparse, as_csr
from mlviz.core.dataset import Dataset
from mlviz.core.draws import uniform_by_name
from mlviz.features.meaning import texts_of
from mlviz.features.text import known_shares
from mlviz.graph.links import degrees, slot_rows
from mlviz.methods.inputs import Scales, has_meaning
from mlviz.methods.new_nodes import NewNodes
from mlviz.prediction.shift import FEWEST, MOST, Sample, difference

MOST_TEXTS, MOST_ROWS = 4000, 1000  # that a new one is compared with
N_JUDGED = 1000  # old nodes, to see how far from the others a node usually is
USUAL_SHARE = 0.98
STEEPNESS = 4  # at 1.2 times the usual distance, confidence is halved
ALIKE_IN_MEANING, ALIKE_IN_WORDS = 0.5, 0.3  # cosines from which a text is always familiar
LEAST_KNOWN_SHARE = 0.2  # in a script without spaces, hardly any word is known
MOST_DENSE_COLUMNS = 512
ROWS_PER_CHUNK = 1024


class Familiarity:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.scales = Scales(data)
        self._is_text = has_meaning(data) or data.n_text_features > 0

    def of(self, new: NewNodes) -> Floats:
        """For each node, 1 if it is as near to an old one as those are to each other, and toward 0 beyond that.

        A link to an old node makes up for strange attributes, but not for a number far outside its column's range.
        """
        if not self.data.n_features:
            return np.ones(len(new))
        found = np.ones(len(new))
        has_link = np.bincount(new.links.node, minlength=len(new)) > 0
        alone = np.flatnonzero(~has_link & self._can_be_compared(new.data))
        if len(alone) and self._usual > 0:
            strangeness = self._strangeness(new.data, alone)
            found[alone] = (self._usual / np.maximum(strangeness, self._usual)) ** STEEPNESS
        return (found * self._within_range(new.features)).round(4)

    def warning(self, new: NewNodes) -> str | None:
        """As the review desk warns of unknown nodes that differ from the known ones."""
        if len(new) < FEWEST or self.data.incomplete:
            return None
        nodes = _drawn(new.data, np.ones(len(new), bool))[:MOST]
        links = new.to_old().adjacency()[nodes] if self.data.is_network else None
        features = new.features[nodes] if self.data.n_features else None
        return difference(self.data, self._known_sample, Sample(links, features), "new nodes")

    @cached_property
    def _known_sample(self) -> Sample:
        links, features = Sample.of(self.data, _drawn(self.data, self.data.answers.settled)[:MOST])
        if links is not None:  # a new node's links to neighbors that nobody else has are not used either
            links = as_csr(links.multiply(degrees(self.data.ties) > 1))
        return Sample(links, features)

    def _rows(self, data: Dataset) -> Matrix:
        if data.meaning and data.meaning.vectors is not None:
            return data.meaning.vectors.astype(np.float32)
        assert data.features is not None
        if self._is_text:
            return data.features[:, self.data.n_column_features :]
        rows = self.scales.comparable(data.features)
        return rows.toarray() if rows.shape[1] <= MOST_DENSE_COLUMNS else rows

    @cached_property
    def _compared(self) -> Ints:
        """The old nodes that others are compared with."""
        return _drawn(self.data, self._can_be_compared(self.data))[: MOST_TEXTS if self._is_text else MOST_ROWS]

    def _can_be_compared(self, data: Dataset) -> Bools:
        """A row without a text, or without any value, is not strange for that."""
        if self._is_text:
            return np.array([bool(text.strip()) for text in texts_of(data)])
        assert data.features is not None
        return degrees(data.features) > 0

    @cached_property
    def _old(self) -> tuple[Matrix, Floats]:
        """Their rows as columns, and their squared lengths."""
        rows = self._rows(self.data)[self._compared]
        return rows.T.tocsr() if sparse.issparse(rows) else rows.T, (rows * rows).sum(axis=1)

    @cached_property
    def _usual(self) -> float:
        """The strangeness that few old nodes pass, or 0 if they are too few to tell."""
        if len(self._compared) < FEWEST:
            return 0.0
        found = self._strangeness(self.data, self._compared[:N_JUDGED], but_copies=True)
        usual = float(np.quantile(found, USUAL_SHARE, method="lower"))
        if not self._is_text:
            return usual
        # Texts from templates are very near each other, and one in other words is not strange for that.
        return max(usual, 1 / (ALIKE_IN_MEANING if has_meaning(self.data) else ALIKE_IN_WORDS))

    def _strangeness(self, data: Dataset, nodes: Ints, but_copies: bool = False) -> Floats:
        """The distance to the nearest old row. Texts are all about equally far apart, and go by 1 over the cosine."""
        rows = self._rows(data)[nodes]
        squares = self._squared_distances(rows, but_copies)
        if not self._is_text:
            return np.sqrt(squares)
        is_zero = (rows * rows).sum(axis=1) == 0
        cosines = (1 - squares / 2) * ~is_zero
        if not has_meaning(self.data) and (vocabulary := self.data.schema.vocabulary):
            # Words that the model has never seen have no feature, and would not count against a text.
            texts = texts_of(data)
            cosines *= known_shares(vocabulary, [texts[node] for node in nodes]).clip(LEAST_KNOWN_SHARE)
        return 1 / cosines.clip(1e-3)

    def _squared_distances(self, rows: Matrix, but_copies: bool) -> Floats:
        """From each row to the nearest old one."""
        columns, lengths = self._old
        found = []
        for start in range(0, rows.shape[0], ROWS_PER_CHUNK):
            chunk = rows[start : start + ROWS_PER_CHUNK]
            products = chunk @ columns
            # Half the squared distance, less that of the row from 0 and negated, in place.
            nearness = products.toarray() if sparse.issparse(products) else products
            nearness -= lengths / 2
            own = (chunk * chunk).sum(axis=1) / 2
            if but_copies:
                nearness[nearness > own[:, None] * (1 - 1e-3) - 1e-9] = -np.inf
            found.append(2 * (own - nearness.max(axis=1)).clip(0))
        return np.concatenate(found)

    def _within_range(self, features: Sparse) -> Floats:
        """1 unless a number lies further outside its column's range than that is wide."""
        lowest, highest = self._ranges
        is_column = features.indices < len(lowest)
        columns, values = features.indices[is_column], features.data[is_column]
        widths = np.where(highest > lowest, highest - lowest, np.inf)[columns]
        outside = np.maximum(values - highest[columns], lowest[columns] - values) / widths
        furthest = np.ones(features.shape[0])
        np.maximum.at(furthest, slot_rows(features)[is_column], outside)
        return furthest**-2

    @cached_property
    def _ranges(self) -> tuple[Floats, Floats]:
        assert self.data.features is not None
        columns = self.data.features[:, : self.data.n_column_features]
        if not columns.shape[1]:
            return np.zeros(0), np.zeros(0)
        return columns.min(axis=0).toarray(), columns.max(axis=0).toarray()


def _drawn(data: Dataset, is_wanted: np.ndarray) -> Ints:
    """Those nodes, in an order that goes by their ids."""
    order = np.argsort(uniform_by_name(data.node_ids, seed=0))
    return order[is_wanted[order]]
