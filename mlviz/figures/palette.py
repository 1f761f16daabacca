"""Colors. Each comes with a second cue: a label's initials, a method's dash and marker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain, cycle, islice

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.links import Links
from mlviz.methods.registry import METHODS

# Okabe and Ito's palette for color-blind readers, with a violet in place of black for dark themes.
COLORS = ("#0072B2", "#E69F00", "#CC79A7", "#009E73", "#D55E00", "#56B4E9", "#F0E442", "#6A4BC4")
# For maps of many values. Their initials tell them apart where the colors do not.
MORE_COLORS = ("#882255", "#999933", "#44BB99", "#EE8866", "#8C510A", "#BBCC33", "#AA4499", "#FFAABB")
# After Paul Tol's muted scheme. Thick lines need calm colors.
CLUSTER_COLORS = (
    *("#4477AA", "#CC6677", "#44AA99", "#D9A441", "#AA4499"),
    *("#117733", "#66B2DD", "#A0623C", "#999933", "#7A6FC0"),
)
# For links among nodes that have the first labels' colors, or those of right and wrong.
LINK_COLORS = "#44AA99", "#8B6FE0", "#999933", "#A0623C"
# For the links of a map. No node has one of these, or a color near it.
MAP_LINK_COLORS = "#77776A", "#BB2233", "#117700", "#CC99FF", "#CCAA77", "#775588", "#FF6699", "#008899", "#BBAABB"
OTHER = "#9AA0A8"
ACCENT = COLORS[0]
SEQUENTIAL = "Cividis"
MOST_IN_LEGEND = 10


@dataclass(frozen=True)
class Palette:
    """The commonest entries get a color, and the rest share the gray of "other"."""

    names: Sequence[str]
    order: Sequence[int]
    """Entries from the most to the least common."""
    marks: Sequence[str]
    colors: Sequence[str | None] = COLORS
    """Those of the first entries in `order`."""
    unlisted: frozenset[int] = frozenset()
    """The colored entries that a legend has no room for."""

    @classmethod
    def of_labels(cls, data: Dataset, frequencies: Floats | None = None) -> "Palette":
        """Pass the `frequencies` from before an edit, so that editing labels recolors nothing."""
        frequencies = data.label_frequencies if frequencies is None else frequencies
        frequencies = np.pad(frequencies, (0, data.n_labels - len(frequencies)))
        order = np.argsort(-frequencies, kind="stable").tolist()
        return cls(data.titles, order, initials(data.titles, order[: len(COLORS)]))

    @classmethod
    def of_link_types(cls, links: Links) -> "Palette":
        """The colors start where those of the commonest labels end."""
        names, order = links.type_names, np.argsort(-np.bincount(links.type), kind="stable").tolist()
        return cls(names, order, initials(names, order[: len(COLORS)]), COLORS[3:6] + COLORS[:5:-1] + COLORS[2::-1])

    @classmethod
    def of_map_links(cls, links: Links) -> "Palette":
        """The rarest of many types share the last color."""
        rest = [MAP_LINK_COLORS[-1]] * len(links.type_names)
        return replace(cls.of_link_types(links), colors=[*MAP_LINK_COLORS, *rest])

    @classmethod
    def of_clusters(cls, sizes: Ints, names: Sequence[str] = ()) -> "Palette":
        """Of the clusters that are not empty."""
        marks = [str(cluster + 1) for cluster in range(len(sizes))]
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()
        names = names or [f"Cluster {mark}" for mark in marks]
        colors = [*CLUSTER_COLORS, *islice(cycle(map(_muted, _glasbey())), len(order))]
        return cls(names, order, marks, colors, frozenset(order[MOST_IN_LEGEND:]))

    @cached_property
    def own_colors(self) -> dict[int, str]:
        return {entry: color for entry, color in zip(self.order, self.colors, strict=False) if color}

    @cached_property
    def in_legend(self) -> set[int]:
        return self.own_colors.keys() - self.unlisted

    def color(self, entry: int) -> str:
        return self.own_colors.get(entry, OTHER)

    def followed_by(self, other: "Palette") -> "Palette":
        """Both in one, with the other's entries numbered on from these."""
        order = [*self.order, *(len(self.names) + entry for entry in other.order)]
        colors = [*map(self.own_colors.get, self.order), *other.colors]
        return Palette([*self.names, *other.names], order, [*self.marks, *other.marks], colors, self.unlisted)


def initials(names: Sequence[str], colored: Sequence[int]) -> list[str]:
    """Two characters for each colored label, different wherever the names allow it."""
    marks = [""] * len(names)
    for entry in colored:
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


LINE_COLORS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8B6FE0", "#A6761D"
_BASELINES = {"prior": LineStyle(OTHER, "dot", "circle-open"), "random": LineStyle("#666B73", "longdash", "x-open")}


def line_style(index: int) -> LineStyle:
    dashes = ("solid", "dash", "dashdot", "dot", "longdash")
    markers = ("circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down")
    return LineStyle(LINE_COLORS[index % len(LINE_COLORS)], dashes[index % len(dashes)], markers[index % len(markers)])


def method_styles(names: Iterable[str]) -> dict[str, LineStyle]:
    """For one chart, each in a color of its own. A method keeps its usual one unless an earlier method has that."""
    places = {name: place for place, name in enumerate(METHODS)}
    # Someone's own scores come last, and so keep clear of the built-in methods.
    ranked = sorted(dict.fromkeys(names), key=lambda name: places.get(name, len(places)))
    styles: dict[str, LineStyle] = {}
    for rank, name in enumerate(ranked):
        style = _BASELINES.get(name) or line_style(places.get(name, 3 + rank))
        taken = {each.color for each in styles.values()}
        spare = (color for color in chain([style.color], LINE_COLORS[3:], _glasbey()) if color not in taken)
        styles[name] = replace(style, color=next(spare, style.color))
    return styles


@cache
def many_colors(count: int) -> list[str]:
    """For the values on a map. After the usual ones come colors that show on light and dark, and repeat in the end."""
    usual = [*COLORS, *MORE_COLORS]
    if count <= len(usual):
        return usual
    taken = np.array([_channels(color) for color in (*usual, *MAP_LINK_COLORS, OTHER)])
    further = [
        color
        for color in _glasbey()
        if 60 < np.dot(_channels(color), [0.3, 0.6, 0.1]) < 200
        and np.linalg.norm(taken - _channels(color), axis=1).min() > 35
    ]
    return [*usual, *islice(cycle(further), count - len(usual))]


def _channels(color: str) -> list[int]:
    return list(bytes.fromhex(color[1:]))


def _muted(color: str) -> str:
    """Mixed with gray."""
    channels = (round(0.55 * channel + 0.45 * 150) for channel in _channels(color))
    return f"#{bytes(channels).hex()}"


def _glasbey() -> Iterator[str]:
    """256 colors that differ as much as they can (Glasbey et al., 2007), loaded when first needed."""
    import colorcet

    yield from colorcet.glasbey
