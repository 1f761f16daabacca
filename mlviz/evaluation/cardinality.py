"""The default decision rule: predict as many labels, on average, as the known nodes have."""

from dataclasses import dataclass

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, normalize_rows
from mlviz.core.parallel import vector_kernel

SAMPLE_STRIDE = 16
LIKELY = 0.5


@dataclass(frozen=True)
class Cutoff:
    """A row whose top score reaches `least_top` gets that label, and any other that reaches `value`."""

    value: float
    on_shares: bool
    """Whether `value` is for shares of the row's sum, and not for the scores themselves."""
    least_top: float

    def labels(self, scores: Floats, tie_order: Ints) -> Bools:
        """For any rows, each by itself. Of equal top scores, the first in `tie_order` wins."""
        is_labeled = (scores.max(axis=1) >= self.least_top) & scores.any(axis=1)
        labels = ((normalize_rows(scores) if self.on_shares else scores) >= self.value) & (scores > 0)
        labels[np.arange(len(scores)), tie_order[scores[:, tie_order].argmax(axis=1)]] = True
        return labels & is_labeled[:, None]


@dataclass(frozen=True)
class CardinalityRule:
    """Rows get their top label, and one threshold adds more until the mean count is `cardinality`."""

    cardinality: float
    tie_order: Ints
    normalize: bool
    """Whether to compare scores as shares of their row's sum."""
    labeled_share: float = 1.0
    """The share of known nodes that have any label. The rest of the rows, the weakest, get none."""

    def labels(self, scores: Floats, n_counted: int) -> Bools:
        """The threshold is set on the first `n_counted` rows."""
        return self.apply(scores, n_counted)[0]

    def apply(self, scores: Floats, n_counted: int) -> tuple[Bools, Cutoff]:
        least_top = 0.0
        if self.labeled_share < 1:
            tops = scores.max(axis=1)
            least_top = min(threshold_passing(tops[:n_counted], round(self.labeled_share * n_counted)), LIKELY)
            scores = scores * (tops >= least_top)[:, None]
        # A sample tells roughly where the threshold lies, so that most scores need not be ranked.
        sample = np.ascontiguousarray(scores[:n_counted:SAMPLE_STRIDE])
        rough = self._apply(sample, len(sample), floor=0.0)[1]
        labels, threshold = self._apply(scores, n_counted, floor=0.8 * rough)
        if threshold < 0.81 * rough:
            labels, threshold = self._apply(scores, n_counted, floor=0.0)
        if scores.shape[1] == 1:  # its share would always be 1
            return labels, Cutoff(least_top, False, least_top)
        return labels, Cutoff(threshold, self.normalize, least_top)

    def _apply(self, scores: Floats, n_counted: int, floor: float) -> tuple[Bools, float]:
        ties = self.tie_order, np.argsort(self.tie_order)
        labels, cells, values = _top_and_runners_up(np.ascontiguousarray(scores), *ties, self.normalize, floor)
        wanted = round(self.cardinality * n_counted) - int(np.count_nonzero(labels[:n_counted]))
        threshold = threshold_passing(values[: np.searchsorted(cells, labels[:n_counted].size)], wanted)
        labels.ravel()[cells[values >= threshold]] = True
        return labels, threshold


def threshold_passing(values: Floats, wanted: int) -> float:
    """The threshold that lets through the number of values nearest to `wanted`."""
    if wanted <= 0:
        return np.inf
    if wanted > len(values):
        return 0.0
    threshold = np.partition(values, -wanted)[-wanted]
    # Equal values pass or fail together, so that no row's place in the list decides.
    too_many = np.count_nonzero(values >= threshold) - wanted
    too_few = wanted - np.count_nonzero(values > threshold)
    return float(threshold if too_many <= too_few else np.nextafter(threshold, np.inf))


@vector_kernel
def _top_and_runners_up(
    scores: Floats, tie_order: Ints, tie_rank: Ints, normalize: bool, floor: float
) -> tuple[Bools, Ints, Floats]:
    """Mark each row's best label, and list the other scores above `floor` with their flat positions."""
    n_rows, n_labels = scores.shape
    labels = np.zeros(scores.shape, np.bool_)
    cells, values, count = np.empty(scores.size + 1, np.int64), np.empty(scores.size + 1), 0
    for row in range(n_rows):
        best, total = 0.0, 0.0
        for label in range(n_labels):
            total += scores[row, label]
            best = max(best, scores[row, label])
        if best == 0:
            continue
        # Without branches on the scores, which the processor could not predict.
        scale, place, n_above = total if normalize else 1.0, n_labels, 0
        for label in range(n_labels):
            place = min(place, tie_rank[label] if scores[row, label] == best else n_labels)
            n_above += scores[row, label] > floor * scale
        top, first = tie_order[place], count
        labels[row, top] = True
        for label in range(n_labels if n_above > 1 else 0):
            cells[count] = row * n_labels + label
            count += (scores[row, label] > floor * scale) & (label != top)
        for listed in range(first, count):
            values[listed] = scores[row, cells[listed] - row * n_labels] / scale
    return labels, cells[:count], values[:count]
