"""Explore's map: every node, colored and sized by a column, under the names of its regions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow.compute as pc
from plotly.colors import sample_colorscale
from scipy import sparse
from scipy.spatial.distance import cdist

from mlviz.core.arrays import Floats, Ints, as_csr
from mlviz.core.cache import cached
from mlviz.core.errors import DataError
from mlviz.core.links import Links
from mlviz.core.wording import counted
from mlviz.explore.columns import EMPTY, Column, Numbers, Values
from mlviz.explore.selection import Selection
from mlviz.explore.table import CONFIDENCE, LABELS, LINKS, PREDICTION, REGION, NodeTable
from mlviz.figures.frames import NO_ENTRY, Frame
from mlviz.figures.palette import COLORS, MORE_COLORS, Palette, initials
from mlviz.figures.scene import Panel, Scene
from mlviz.figures.wire import Bulk
from mlviz.graph.subgraph import Subgraph

T = TypeVar("T")
MOST_ENTRIES = 250
N_STEADY_COLORS = 12  # the other colors go to what is common in the selection
MOST_WITH_NOTES = 200_000
MOST_COMPARED = 300  # of a region's nodes, to place its name


def usual_color(table: NodeTable) -> str:
    """The labels, or else the first column of categories that groups the nodes, or else the regions."""
    grouping = (
        each.name
        for each in table.own_columns
        if each.type == "category" and 2 < len(each.totals) < table.data.n_nodes / 5
    )
    return LABELS if table.data.n_labels else next(grouping, REGION if table.regions else LINKS)


def map_scene(selection: Selection, color: str, size: str | None = None, link_types: tuple[str, ...] = ()) -> Scene:
    table, selected = selection.table, selection.mask() if selection.filters else None
    column, data = table.column(color), table.data
    assert table.drawn
    frame, known, nodes = _frame(column), None, selection.nodes
    said = {LABELS: "the true labels", LINKS: "the number of links"}.get(color, color)
    said = f"the commonest words of {color}" if column.type == "text" else said
    if color == LABELS and data.answers.marked.any():
        said = f"the labels, given by selection for {counted(data.answers.marked.sum(), 'node')}"
    if color == PREDICTION and table.prediction:
        frame, known = replace(frame, totals=_sureness(table)), table.prediction.data.known
        said = f"the labels that {table.prediction.method.title} predicts from {counted(known.sum(), 'known node')}"
        said += " (squares); smaller is less sure"
    caption = f"Colors show {said}." + (f" Sizes show {size}." if size else "")
    if link_types:
        caption += f" Only these links are drawn: {', '.join(link_types)}."
    if data.links and data.links.is_signed:
        caption += " Dashed links are negative."
    if selected is not None:
        caption += f" The selection is {'; '.join(selection.descriptions())}, and the other nodes are faded."
    palette = palette_of(column, nodes)
    counts, n_given = column.counts(nodes), _n_given(column)
    blanks = column.values[n_given:].to_pylist() if isinstance(column, Values) else [EMPTY]
    details = {
        "column": color,
        "ticks": ticks(column) if isinstance(column, Numbers) else None,
        "blank": " or ".join(name for name, count in zip(blanks, counts[n_given:], strict=True) if count),
        "hasOthers": int(np.count_nonzero(counts[:n_given])) > len(palette.in_legend),
        "sizes": _sizes(table.column(size)) if size else None,
        "nSelected": len(nodes),
        "regionCounts": np.concatenate([[], *(each.counts(nodes)[:-1] for each in table.regions)]).astype(np.int32),
        "links": _links(data.links, link_types) if data.links else None,
        **_steady_details(table),
    }
    return Scene(
        data, table.drawn, palette, [Panel("", [frame])], known, selected=selected, caption=caption, map=details
    )


def sampled(scene: Scene, nodes: Ints) -> Scene:
    """The same map with only some of its nodes, which are ascending."""
    whole, (frame,), details = scene.subgraph, scene.panels[0].frames, dict(scene.map or {})
    assert frame
    part = replace(whole, nodes=nodes, adjacency=whole.adjacency[nodes][:, nodes], positions=whole.positions[nodes])
    panel = Panel("", [Frame(frame.entries[nodes], frame.shares[nodes], frame.totals[nodes])])
    details["ids"] = None
    if scene.data.links:
        details["links"] = _links(scene.data.links.among(nodes), tuple(filter(None, details["links"]["types"])))
    details["notes"] = details["notes"] and Bulk([details["notes"].value[node] for node in nodes])
    details["sizes"] = details["sizes"] and details["sizes"] | {"radii": details["sizes"]["radii"][nodes]}
    return replace(
        scene, subgraph=part, panels=[panel], known=None if scene.known is None else scene.known[nodes], map=details
    )


def palette_of(column: Column, nodes: Ints) -> Palette:
    """Its entries are a histogram's bins, or the commonest values in their order."""
    if isinstance(column, Numbers):
        names = [column.range_text(*ends) for ends in zip(column.edges, column.edges[1:], strict=False)]
        # The colors change fastest where most nodes are, so that a few outliers do not use them up.
        steps = column.totals[:-1] + column.totals[:-1].sum() / max(len(names), 1) / 2 + 1
        shades = sample_colorscale("Viridis", 1 - (steps.cumsum() - steps / 2) / steps.sum(), colortype="tuple")
        colors = ["#" + bytes(round(255 * part) for part in shade).hex() for shade in shades]
        return Palette(names, range(len(names)), [""] * len(names), colors)
    codes, colors = _commonest(column), [*COLORS, *MORE_COLORS]
    names, counts = column.values.take(codes).to_pylist(), column.counts(nodes)[codes]
    rest = N_STEADY_COLORS + np.argsort(-counts[N_STEADY_COLORS:], kind="stable")
    order = [*range(min(N_STEADY_COLORS, len(codes))), *rest.tolist()]
    unlisted = frozenset(np.flatnonzero(counts == 0).tolist())
    return Palette(names, order, initials(names, order[: len(colors)]), colors, unlisted)


def ticks(column: Numbers) -> list[tuple[float, str]]:
    """A few of the bins' edges, each with its share of the way along them."""
    n_bins = len(column.edges) - 1
    # Where each bin is one whole number, that number stands under its middle.
    middle = 0.5 * (column.type == "number" and column.is_whole and np.ptp(column.edges) == n_bins)
    places = range(0, n_bins + (not middle), -(-n_bins // (2 if column.type == "date" else 4))) if n_bins else ()
    return [((place + middle) / n_bins, column.text(column.edges[place])) for place in places]


def _once_each(function: Callable[[Any], T]) -> Callable[[Any], T]:
    """Keep a result for as long as its column or table lives. The channel sends the same object only once."""
    results: WeakKeyDictionary[Any, T] = WeakKeyDictionary()
    return lambda owner: results[owner] if owner in results else results.setdefault(owner, function(owner))


@_once_each
def _commonest(column: Values) -> Ints:
    if column.color_order is not None:
        return column.color_order[:MOST_ENTRIES]
    totals = (column.totals * column.is_telling)[:-1]
    return np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals), MOST_ENTRIES)]


def _n_given(column: Column) -> int:
    """How many of its first values or bins are real ones, and not empty, unknown or "no label"."""
    has_no_label = isinstance(column, Values) and column.color_order is not None
    return len(column.totals) - 1 - has_no_label


@_once_each
def _frame(column: Column) -> Frame:
    if isinstance(column, Numbers):
        has = np.isfinite(column.numbers)
        entries = np.where(has, column.bins.astype(np.uint16), NO_ENTRY)
        return Frame(entries, has * np.uint8(255), has.astype(np.float32))
    members = sparse.csr_array(column.members[:, _commonest(column)])
    has_any = column.members.indices[column.members.indptr[:-1]] < _n_given(column)
    return replace(Frame.of_counts(as_csr(members)), totals=has_any.astype(np.float32))


@_once_each
def _sureness(table: NodeTable) -> Floats:
    confidence = np.nan_to_num(table.columns[CONFIDENCE].sort_keys, nan=1).clip(0.01, 1)
    return (confidence * _frame(table.columns[PREDICTION]).totals).astype(np.float32)


@_once_each
def _sizes(column: Column) -> dict[str, Any]:
    """A node's area grows with its number, up to the largest hundredth. Radii are in 255ths."""
    if not isinstance(column, Numbers):
        raise DataError(f"Sizes need numbers or dates, and {column.name!r} holds none.")
    given = column.numbers[np.isfinite(column.numbers)]
    low, high = np.quantile(given, [0, 0.99], method="higher").tolist() if len(given) else (np.nan, np.nan)
    radii = np.sqrt(np.nan_to_num((column.numbers - low) / (high - low or 1)).clip(0, 1))
    most = column.text(high) + " or more" * bool((given > high).any())
    return {"radii": (255 * radii).astype(np.uint8), "ends": [f"{column.name} {column.text(low)}", most]}


@_once_each
def _steady_details(table: NodeTable) -> dict[str, Any]:
    """`notes` has the start of each node's text, for its tooltip."""
    assert table.drawn
    texts = next((each.texts for each in table.own_columns if isinstance(each, Values) and each.texts), None)
    has_notes = texts is not None and len(texts) <= MOST_WITH_NOTES
    return {
        "notes": Bulk(pc.utf8_slice_codeunits(texts, 0, 120).to_pylist()) if has_notes else None,
        "ids": Bulk(table.data.node_ids) if table.data.node_names else None,
        "regions": _region_names(table.regions, table.drawn),
    }


def _region_names(levels: Sequence[Values], drawn: Subgraph) -> Bulk:
    """Each name stands where its nodes lie closest. `reach` is the median distance from there."""
    regions = []
    for level, column in enumerate(levels):
        by_region = column.members.tocsc()
        for name, nodes in zip(
            column.values[:-1].to_pylist(), np.split(by_region.indices, by_region.indptr[1:-1]), strict=False
        ):
            points = drawn.positions[nodes[:: 1 + len(nodes) // MOST_COMPARED]]
            middle = _densest(points)
            reach = float(np.median(np.linalg.norm(points - middle, axis=1)))
            regions.append({"name": name, "column": column.name, "level": level, "at": middle.tolist(), "reach": reach})
    return Bulk(regions)


def _densest(points: Floats) -> Floats:
    """The point that is nearest to a third of the others. The median of a region in pieces may lie between them."""
    distances = np.sort(cdist(points, points), axis=1)
    return points[distances[:, : 2 + len(points) // 3].sum(axis=1).argmin()]


@cached
def _links(links: Links, types: tuple[str, ...]) -> dict[str, Any]:
    """Those of `types`, or all."""
    palette = Palette.of_link_types(links)
    drawn = links.where(np.isin(links.type_names, types or links.type_names)[links.type])
    return {
        "ends": np.column_stack([drawn.source, drawn.target]).astype(np.int32),
        "styles": (2 * drawn.type + (drawn.weight < 0)).astype(np.uint16),
        "colors": list(map(palette.color, range(len(links.type_names)))),
        "types": [name * (not types or name in types) for name in links.type_names],
        "isDirected": links.directed,
    }
