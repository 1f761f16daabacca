"""The texts' vectors as rows for a regression. Nothing here depends on labels.

Two texts are compared by the square of their cosine, or 0 if that is negative, so that only near texts count. With five
texts a class of `banking77`, that is four to six points better than the cosine itself.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from sklearn.preprocessing import normalize

from mlviz.core import progress
from mlviz.core.arrays import Floats, Sparse
from mlviz.core.draws import uniform_by_name

ROUNDS, FROM_NEIGHBORS = 8, 0.6
NEAREST_TEXTS = 10  # to a label's name, which it is smoothed with
MOST_LANDMARKS, FEWEST_LANDMARKS, MOST_CELLS = 1024, 256, 2**25
ROW_LENGTH = 1.7  # longer than other sources' rows, which lowers the penalty that they share


@dataclass(frozen=True)
class KernelMap:
    """Rows whose inner products are about that comparison (the Nyström method; Williams and Seeger, 2001)."""

    landmarks: Floats
    whitening: Floats

    @classmethod
    def of(cls, landmarks: Floats) -> "KernelMap":
        values, directions = linalg.eigh(likeness(landmarks, landmarks), driver="evd")
        is_kept = values > 1e-3
        is_kept[-1] = True
        return cls(landmarks, directions[:, is_kept] / np.sqrt(values[is_kept].clip(1e-3)))

    def rows(self, vectors: Floats) -> Floats:
        progress.checkpoint()
        rows = likeness(vectors, self.landmarks) @ self.whitening
        return ROW_LENGTH * normalize(rows) if len(rows) else rows


def likeness(first: Floats, second: Floats) -> Floats:
    """Of each pair of vectors."""
    return np.square(np.maximum(first @ second.T, 0))


@dataclass(frozen=True)
class MeaningViews:
    """Two views: each text alone, and mixed with the texts that are linked to it."""

    vectors: Floats
    center: Floats
    smoothed: Floats
    maps: tuple[KernelMap, KernelMap]
    rows: tuple[Floats, Floats]

    @classmethod
    def of(cls, vectors: Floats, center: Floats, links: Sparse, ids: list[str]) -> "MeaningViews":
        smoothed = vectors
        for _ in range(ROUNDS):
            progress.checkpoint()
            smoothed = FROM_NEIGHBORS * (links @ smoothed) + (1 - FROM_NEIGHBORS) * vectors
        smoothed = normalize(smoothed)
        # By id, so that new texts leave most landmarks as they were. Nodes without text come last.
        order = np.argsort(uniform_by_name(ids, seed=1) + ~vectors.any(axis=1))
        landmarks = order[: np.clip(MOST_CELLS // len(ids), FEWEST_LANDMARKS, MOST_LANDMARKS)]
        alone, mixed = KernelMap.of(vectors[landmarks]), KernelMap.of(smoothed[landmarks])
        return cls(vectors, center, smoothed, (alone, mixed), (alone.rows(vectors), mixed.rows(smoothed)))

    def rows_like(self, vectors: Floats) -> tuple[Floats, Floats]:
        """`rows` for other vectors, as if each were linked to its nearest nodes."""
        nearest = np.argsort(-(vectors @ self.vectors.T), axis=1)[:, :NEAREST_TEXTS]
        smoothed = FROM_NEIGHBORS * self.smoothed[nearest].mean(axis=1) + (1 - FROM_NEIGHBORS) * vectors
        return self.maps[0].rows(vectors), self.maps[1].rows(normalize(smoothed) if len(smoothed) else smoothed)
