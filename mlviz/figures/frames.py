"""One step of a picture, in a few bytes for each node."""

from dataclasses import dataclass, replace

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.parallel import kernel
from mlviz.graph.links import slot_rows

NO_VERDICT, RIGHT, PARTLY_RIGHT, WRONG = range(4)
MENDED, BROKEN = 1, 2
NO_ENTRY = 2**16 - 1


def slice_count(n_nodes: int, n_entries: int) -> int:
    """How many slices a pie gets. The more nodes, the fewer."""
    return max(1, min(n_entries, 12 if n_nodes <= 3000 else 4 if n_nodes <= 200_000 else 2))


@dataclass(frozen=True)
class Frame:
    entries: Ints
    """Nodes × slices: each node's palette entries with the highest scores, the highest first."""
    shares: Ints
    """Their parts of the node's total, in 255ths."""
    totals: Floats
    verdicts: Ints | None = None
    answers: Ints | None = None
    """Each node's `fingerprint`, which tells where two methods disagree."""
    link_entries: Ints | None = None
    """The palette entry that colors each link."""
    changes: Ints | None = None
    """Whether each node was MENDED or BROKEN since the baseline."""

    @classmethod
    def of(
        cls, scores: Floats | Bools, rows: Ints | None = None, width: int | None = None, focus: int | None = None
    ) -> "Frame":
        """Of some `rows` of nodes × entries. The entry in `focus` gets a slice however low it scores."""
        rows = np.arange(len(scores)) if rows is None else rows
        width = width or slice_count(len(rows), scores.shape[1])
        values = np.ascontiguousarray(scores, float)
        return cls(*_largest(values, rows.astype(np.int64, copy=False), width, -1 if focus is None else focus))

    @classmethod
    def of_counts(cls, counts: Sparse) -> "Frame":
        """Each row as shares of 1."""
        rows, (n_nodes, n_entries) = slot_rows(counts), counts.shape
        order, width = np.lexsort((-counts.data, rows)), slice_count(n_nodes, n_entries)
        ranks, totals = np.arange(counts.nnz) - counts.indptr[rows], counts.sum(axis=1)
        slots, cells = order[ranks < width], (rows[ranks < width], ranks[ranks < width])
        entries, shares = np.full((n_nodes, width), NO_ENTRY, np.uint16), np.zeros((n_nodes, width), np.uint8)
        entries[cells], shares[cells] = counts.indices[slots], np.round(255 * counts.data[slots] / totals[cells[0]])
        return cls(entries, shares, (totals > 0).astype(np.float32))

    def overwrite(self, places: Bools, other: "Frame") -> None:
        self.entries[places], self.shares[places], self.totals[places] = other.entries, other.shares, other.totals

    def judged(self, places: Ints, predicted: Bools, verdicts: Ints | None) -> "Frame":
        """With the labels that were `predicted` at some places, and the verdicts on them."""
        found, answers = np.zeros(len(self.totals), np.uint8), np.zeros(len(self.totals), np.uint32)
        found[places], answers[places] = NO_VERDICT if verdicts is None else verdicts, fingerprints(predicted)
        return replace(self, verdicts=None if verdicts is None else found, answers=answers)

    def message(self) -> dict[str, object]:
        arrays = dict(vars(self))
        return {"linkEntries": arrays.pop("link_entries"), **arrays}


@kernel
def verdicts(predicted: Bools, truth: Bools) -> Ints:
    """For each row. Right is the exact label set; partly right has at least one true label."""
    found = np.empty(len(truth), np.uint8)
    for row in range(len(truth)):
        hits = errors = 0
        for label in range(truth.shape[1]):
            hits += predicted[row, label] & truth[row, label]
            errors += predicted[row, label] != truth[row, label]
        found[row] = RIGHT if not errors else PARTLY_RIGHT if hits else WRONG
    return found


def fingerprints(labels: Bools, dtype: type = np.uint32) -> Ints:
    """A number for each row's set of labels. Two sets share one by a chance of 1 in 4 billion, or less if wider."""
    codes = np.random.default_rng(0).integers(np.iinfo(dtype).max, size=labels.shape[1], dtype=dtype)
    return np.einsum("ij,j->i", labels, codes)


@kernel
def _largest(scores: Floats, rows: Ints, width: int, focus: int) -> tuple[Ints, Ints, Floats]:
    entries, shares = np.full((len(rows), width), NO_ENTRY, np.uint16), np.zeros((len(rows), width), np.uint8)
    totals, best = np.zeros(len(rows), np.float32), np.zeros(width)
    for place, row in enumerate(rows):
        total = 0.0
        best[:] = 0
        for entry in range(scores.shape[1]):
            score, slot = scores[row, entry], width - 1
            total += score
            if score <= best[slot]:
                continue
            while slot and score > best[slot - 1]:
                best[slot], entries[place, slot] = best[slot - 1], entries[place, slot - 1]
                slot -= 1
            best[slot], entries[place, slot] = score, entry
        if 0 <= focus < scores.shape[1] and width > 1 and focus not in entries[place]:
            best[-1], entries[place, -1] = scores[row, focus], focus
        totals[place] = total
        for slot in range(width if total > 0 else 0):
            shares[place, slot] = int(255 * best[slot] / total + 0.5)
    return entries, shares, totals
