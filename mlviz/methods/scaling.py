"""Bringing features of all kinds to one scale, for methods with one penalty on all of them.

Each scale is measured once, on a dataset's features, and then serves those and any new rows alike.
"""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler

from mlviz.core.arrays import Bools, Floats, Sparse, as_csr
from mlviz.graph.links import slot_rows, with_slot_values

MOST_DEVIATIONS = 4
FEW_COLUMNS = 50
FAR_OUT = 50  # times the size that nine tenths of a column's values stay within


def tf_idf(counts: Sparse) -> Sparse:
    return as_csr(TfidfTransformer().fit_transform(counts)) if counts.shape[1] else counts


def rarities(counts: Sparse) -> Floats:
    """Each column's weight in `tf_idf`."""
    n_holders = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.log((counts.shape[0] + 1) / (n_holders + 1)) + 1


def times_columns(rows: Sparse, factors: Floats) -> Sparse:
    return with_slot_values(rows, rows.data * factors[rows.indices])


def over_rows(rows: Sparse, divisors: Floats) -> Sparse:
    """A row whose divisor is 0 stays as it is."""
    return with_slot_values(rows, rows.data / np.where(divisors > 0, divisors, 1)[slot_rows(rows)])


def unit_rows(rows: Sparse) -> Sparse:
    """scikit-learn's `normalize`, whose checks take longer than the work on a few rows."""
    return over_rows(rows, np.sqrt(np.bincount(slot_rows(rows), rows.data**2, rows.shape[0])))


class WithinOne:
    """Divides each column by its largest size.

    A value such as 9999999999 would shrink all others in its column to nothing, so it becomes the next largest.
    """

    def __init__(self, features: Sparse) -> None:
        self.lowest = np.full(features.shape[1], -np.inf)
        self.highest = np.full(features.shape[1], np.inf)
        self.sizes = np.zeros(features.shape[1])
        sizes = np.abs(features.data)
        np.maximum.at(self.sizes, features.indices, sizes)
        if features.nnz and sizes.max() >= FAR_OUT * sizes.min():
            self._find_outliers(features.tocsc())
        self.sizes[self.sizes < 10 * np.finfo(float).eps] = 1

    def _find_outliers(self, columns: sparse.csc_array) -> None:
        means = abs(columns).sum(axis=0) / np.maximum(np.diff(columns.indptr), 1)
        for column in np.flatnonzero(self.sizes > 5 * means):
            values = columns.data[columns.indptr[column] : columns.indptr[column + 1]]
            near = values[np.abs(values) <= FAR_OUT * np.quantile(np.abs(values), 0.9, method="lower")]
            self.lowest[column] = min(near.min(), 0)
            self.highest[column] = max(near.max(), 0)
            self.sizes[column] = np.abs(near).max()

    def __call__(self, rows: Sparse) -> Sparse:
        values = rows.data.clip(self.lowest[rows.indices], self.highest[rows.indices])
        return as_csr(with_slot_values(rows, values * (1 / self.sizes)[rows.indices]))


class _Standardized:
    """Some columns, in standard deviations from their means."""

    def __init__(self, features: Sparse, is_chosen: Bools) -> None:
        self.columns = np.flatnonzero(is_chosen)
        self.means = np.zeros(0)
        self.deviations = np.ones(0)
        if len(self.columns):
            scaler = StandardScaler().fit(features[:, self.columns].toarray())
            self.means = scaler.mean_
            self.deviations = scaler.scale_

    def __call__(self, rows: Sparse) -> Floats:
        values = (rows[:, self.columns].toarray() - self.means) / self.deviations
        return values.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)


class Comparable:
    """Standardizes the columns that are mostly filled, as measurements, and weighs the others as words."""

    def __init__(self, features: Sparse) -> None:
        self.within_one = WithinOne(features)
        features = self.within_one(features)
        counts = np.bincount(features.indices, minlength=features.shape[1])
        is_filled = counts > features.shape[0] / 2
        self.measurements = _Standardized(features, is_filled)
        self.word_weights = rarities(features) * ~is_filled
        self.words_per_row = counts[~is_filled].sum() / features.shape[0]

    def __call__(self, rows: Sparse) -> Sparse:
        rows = self.within_one(rows)
        words = unit_rows(times_columns(rows, self.word_weights))
        columns = self.measurements.columns
        if not len(columns):
            return words
        # Each column weighs as much as one word, and the whole row has unit length on average.
        n_terms = self.words_per_row + len(columns)
        values = self.measurements(rows) / np.sqrt(n_terms)
        starts = len(columns) * np.arange(len(values) + 1)
        measurements = sparse.csr_array((values.ravel(), np.tile(columns, len(values)), starts), rows.shape)
        return as_csr(words * np.sqrt(self.words_per_row / n_terms) + measurements)


class WithoutUnits:
    """Gives rows whose distances depend on no column's unit: of unit length, unless all columns are yes or no.

    Mostly filled columns are standardized, and the others scaled so that a typical entry is 1.
    """

    def __init__(self, features: Sparse) -> None:
        n_rows, n_columns = features.shape
        self.within_one = WithinOne(features)
        features = self.within_one(features)
        counts = np.bincount(features.indices, minlength=n_columns)
        is_one = np.isclose(features.data, 1, rtol=1e-12)
        is_measured = np.bincount(features.indices[~is_one], minlength=n_columns) > 0
        self.has_measurements = bool(is_measured.any())
        mean_squares = np.bincount(features.indices, features.data**2, n_columns) / np.maximum(counts, 1)
        self.factors = 1 / np.sqrt(np.where(counts, mean_squares, 1))
        self.is_dense = is_measured & (counts > n_rows / 2)
        self.dense = _Standardized(times_columns(features, self.factors), self.is_dense)

    def __call__(self, rows: Sparse) -> Sparse:
        rows = self.within_one(rows)
        if not self.has_measurements:
            return rows.sign()
        rows = times_columns(rows, self.factors)
        thin = rows[:, ~self.is_dense]
        thin.data = thin.data.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
        parts = [thin, as_csr(self.dense(rows))]
        if self.is_dense.any() or len(self.is_dense) <= FEW_COLUMNS:
            # AN sees only a row's direction. With a constant beside them, rows of one direction and other sizes differ.
            parts.append(as_csr(np.full((rows.shape[0], 1), np.sqrt(max(self.is_dense.sum(), 1)))))
        return as_csr(unit_rows(sparse.hstack(parts, "csr")))


class BesideText:
    """Joins columns with text, whose rows have unit length. So has the result, about."""

    def __init__(self, columns: Sparse) -> None:
        self.comparable = Comparable(columns)
        # The columns get half of it at most. One or two get less, or they would rule every distance.
        per_row = columns.nnz / columns.shape[0]
        self.share = min(per_row / (per_row + 4), 0.5)

    def __call__(self, columns: Sparse, text: Sparse) -> Sparse:
        parts = [self.comparable(columns) * self.share**0.5, text * (1 - self.share) ** 0.5]
        return as_csr(sparse.hstack(parts, "csr"))
