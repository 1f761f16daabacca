"""Colors. Each comes with a second cue: a label's initials, a method's dash and marker."""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.methods.registry import METHODS

# Okabe and Ito's palette for color-blind readers, with a violet in place of black for dark themes.
COLORS = ("#0072B2", "#E69F00", "#CC79A7", "#009E73", "#D55E00", "#56B4E9", "#F0E442", "#6A4BC4")
OTHER = "#9AA0A8"
ACCENT = COLORS[0]
SEQUENTIAL = "Cividis"


@dataclass(frozen=True)
class Palette:
    """The commonest entries get a color, and the rest share the gray of "other"."""

    names: Sequence[str]
    order: Sequence[int]
    """Entries from the most to the least common."""
    marks: Sequence[str]
    n_colored: int = len(COLORS)

    @classmethod
    def of_labels(cls, data: Dataset, frequencies: Floats | None = None) -> "Palette":
        """Pass the `frequencies` from before an edit, so that editing labels recolors nothing."""
        frequencies = data.label_frequencies if frequencies is None else frequencies
        frequencies = np.pad(frequencies, (0, data.n_labels - len(frequencies)))
        order = np.argsort(-frequencies, kind="stable").tolist()
        return cls(data.label_names, order, _initials(data.label_names, order))

    @classmethod
    def of_clusters(cls, clusters: Ints, sizes: Ints) -> "Palette":
        """Colors come round three times, since links also have three dash patterns."""
        numbers = [str(cluster + 1) for cluster in clusters]
        order = np.argsort(-sizes, kind="stable").tolist()
        return cls([f"Cluster {number}" for number in numbers], order, numbers, 3 * len(COLORS))

    def color(self, entry: int) -> str:
        colored = list(self.order[: self.n_colored])
        return COLORS[colored.index(entry) % len(COLORS)] if entry in colored else OTHER


def _initials(names: Sequence[str], order: Sequence[int]) -> list[str]:
    """Two characters for each colored label, different wherever the names allow it."""
    marks = [""] * len(names)
    for entry in order[: len(COLORS)]:
        words = "".join(letter if letter.isalnum() else " " for letter in names[entry]).split() or ["?"]
        letters = "".join(words)
        ending = [words[-1][-2:]] if words[-1].isdigit() else [words[0][0] + words[-1][0]] * (len(words) > 1)
        candidates = [mark.capitalize() for mark in (*ending, *(letters[0] + c for c in letters[1:]), letters[0])]
        marks[entry] = next((mark for mark in candidates if mark not in marks), candidates[0])
    return marks


@dataclass(frozen=True)
class LineStyle:
    color: str
    dash: str
    marker: str


def line_style(index: int) -> LineStyle:
    colors = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8B6FE0", "#A6761D")
    dashes = ("solid", "dash", "dashdot", "dot", "longdash")
    markers = ("circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down")
    return LineStyle(colors[index % len(colors)], dashes[index % len(dashes)], markers[index % len(markers)])


def method_style(name: str) -> LineStyle:
    baselines = {
        "prior": LineStyle(OTHER, "dot", "circle-open"),
        "random": LineStyle(OTHER, "longdash", "x-open"),
    }
    # Someone's own scores keep clear of the colors of the three usual methods.
    index = list(METHODS).index(name) if name in METHODS else 3 + crc32(name.encode()) % 5
    return baselines.get(name) or line_style(index)
