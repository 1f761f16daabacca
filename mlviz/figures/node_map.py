"""Explore's map: every node, colored and sized by a column, under the names of its regions."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow.compute as pc
from plotly.colors import sample_colorscale
from scipy import sparse

from mlviz.core.arrays import Floats, Ints, as_csr
from mlviz.core.cache import cached
from mlviz.core.errors import DataError
from mlviz.core.links import Links
from mlviz.core.wording import counted
from mlviz.explore.columns import EMPTY, FEATURES, Column, Numbers, Values
from mlviz.explore.link_columns import LINKS, of_types
from mlviz.explore.selection import Selection
from mlviz.explore.table import CONFIDENCE, LABELS, PREDICTION, REGION, NodeTable
from mlviz.figures.frames import NO_ENTRY, Frame
from mlviz.figures.map_marks import region_marks, trays, value_marks
from mlviz.figures.palette import Palette, initials, many_colors
from mlviz.figures.scene import Panel, Scene
from mlviz.figures.wire import Bulk

T = TypeVar("T")
MOST_ENTRIES = 250
N_USUAL_COLORS = 16
N_STEADY_COLORS = 12  # of words, or of too many values; the other colors go to what is common in the selection
MOST_SMALL_MAPS = 80
MOST_WITH_NOTES = 200_000


def usual_color(table: NodeTable) -> str:
    """The labels, or else the first column of categories that groups the nodes, or else the regions."""
    grouping = (
        each.name
        for each in table.given.listed
        if each.type == "category" and 2 < len(each.totals) < table.data.n_nodes / 5
    )
    return LABELS if table.data.n_labels else next(grouping, REGION if table.regions else LINKS)


def map_scene(selection: Selection, color: str, size: str | None = None, small_maps: bool = False) -> Scene:
    """With `small_maps`, there is one for each value of the `color` column, if it has values."""
    table = selection.table
    column = table.column(color)
    assert table.drawn
    frame = _frame(column)
    known = None
    if color == PREDICTION and table.prediction:
        frame = replace(frame, totals=_sureness(table))
        known = table.prediction.data.answers.settled  # a partly known node's colors include predictions
    nodes = selection.nodes
    palette = palette_of(column, nodes)
    counts = column.counts(nodes)
    blanks = column.values[column.n_given :].to_pylist() if isinstance(column, Values) else [EMPTY]
    apart = _small_maps(column, counts) if small_maps and isinstance(column, Values) else None
    details = {
        "column": color,
        "ticks": ticks(column) if isinstance(column, Numbers) else None,
        "blank": " or ".join(name for name, count in zip(blanks, counts[column.n_given :], strict=True) if count),
        "hasOthers": int(np.count_nonzero(counts[: column.n_given])) > len(palette.in_legend),
        "sizes": _sizes(table.column(size)) if size else None,
        "nSelected": len(nodes),
        "regionCounts": np.concatenate([[], *(each.counts(nodes)[:-1] for each in table.regions)]).astype(np.int32),
        "links": None if table.data.links is None else _links(table.data.links, table.link_types),
        "values": _value_marks(table, column),
        "smallMaps": apart,
        **_steady_details(table.with_link_types(())),
    }
    caption = _small_maps_caption(table, column) if apart else _caption(table, column, size)
    selected = None
    if selection.filters:
        selected = selection.mask()
        caption += f" The selection is {'; '.join(selection.descriptions())}, and the other nodes are faded."
    panels = [Panel("", [frame])]
    return Scene(table.data, table.drawn, palette, panels, known, selected=selected, caption=caption, map=details)


def _caption(table: NodeTable, column: Column, size: str | None) -> str:
    data = table.data
    caption = f"Colors show {_subject(table, column)}"
    if column.name == PREDICTION:
        has_partly_known = (data.known & data.unknown).any()
        caption += " (squares, if all their labels are known)" if has_partly_known else " (squares)"
        caption += "; smaller is less sure"
    caption += "."
    if size:
        caption += f" Sizes show {size}."
    if table.regions and table.regions[0].n_given:
        caption += " Outlines are communities."
    if not data.is_network:
        caption += " Lines join similar rows."
    if table.link_types:
        caption += f" Only these links are drawn: {', '.join(table.link_types)}."
    if table.links and table.links.is_signed:
        caption += " Dashed links are negative."
    return caption


def _small_maps_caption(table: NodeTable, column: Column) -> str:
    caption = f"Colors show {_subject(table, column)}, with one small map for each"
    if isinstance(column, Values) and column.n_given > MOST_SMALL_MAPS:
        caption += f" of the {MOST_SMALL_MAPS} commonest"
    return f"{caption}."


def _subject(table: NodeTable, column: Column) -> str:
    """What the colors are."""
    marked = table.data.answers.marked
    if column.name == LABELS and marked.any():
        return f"the labels, given by selection for {counted(marked.sum(), 'node')}"
    if column.name == PREDICTION and table.prediction:
        known = counted(table.prediction.data.known.sum(), "known node")
        return f"the labels that {table.prediction.method.title} predicts from {known}"
    if column.type == "text":
        return f"the commonest words of {column.name}"
    return {LABELS: "the true labels", LINKS: "the number of links"}.get(column.name, column.name)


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
    counts = column.counts(nodes)[_commonest(column)]
    unlisted = frozenset(np.flatnonzero(counts == 0).tolist())
    if _colors_all(column):
        return replace(_whole_palette(column), unlisted=unlisted)
    names = column.values.take(_commonest(column)).to_pylist()
    rest = N_STEADY_COLORS + np.argsort(-counts[N_STEADY_COLORS:], kind="stable")
    order = [*range(min(N_STEADY_COLORS, len(names))), *rest.tolist()]
    return Palette(names, order, initials(names, order[:N_USUAL_COLORS]), many_colors(N_USUAL_COLORS), unlisted)


def _colors_all(column: Values) -> bool:
    return column.type not in ("text", FEATURES) and column.n_given <= MOST_ENTRIES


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


@_once_each
def _whole_palette(column: Values) -> Palette:
    names = column.values.take(_commonest(column)).to_pylist()
    entries = range(len(names))
    return Palette(names, entries, initials(names, entries), many_colors(len(names)))


def _value_marks(table: NodeTable, column: Column) -> Bulk | None:
    """With more values than a legend can tell apart, the map names them in place."""
    is_crowded = isinstance(column, Values) and _colors_all(column) and column.n_given > N_USUAL_COLORS
    if not is_crowded or column.name == REGION:
        return None
    marks = _marks_by_column(table.with_link_types(()))
    if column.name not in marks:
        assert table.drawn and isinstance(column, Values)
        marks[column.name] = Bulk(value_marks(column, _commonest(column), table.drawn.positions))
    return marks[column.name]


@_once_each
def _marks_by_column(table: NodeTable) -> dict[str, Bulk]:
    return {}


def _small_maps(column: Values, counts: Ints) -> dict[str, Any]:
    return _nodes_by_entry(column) | {"counts": counts[_commonest(column)[:MOST_SMALL_MAPS]].tolist()}


@_once_each
def _nodes_by_entry(column: Values) -> dict[str, Any]:
    by_entry = column.members[:, _commonest(column)[:MOST_SMALL_MAPS]].tocsc()
    return {"starts": by_entry.indptr.astype(np.int32), "nodes": by_entry.indices.astype(np.int32)}


@_once_each
def _frame(column: Column) -> Frame:
    if isinstance(column, Numbers):
        has = np.isfinite(column.numbers)
        entries = np.where(has, column.bins.astype(np.uint16), NO_ENTRY)
        return Frame(entries, has * np.uint8(255), has.astype(np.float32))
    members = sparse.csr_array(column.members[:, _commonest(column)])
    has_any = column.members.indices[column.members.indptr[:-1]] < column.n_given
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
    texts = next((each.texts for each in table.given.listed if isinstance(each, Values) and each.texts), None)
    has_notes = texts is not None and len(texts) <= MOST_WITH_NOTES
    return {
        "notes": Bulk(pc.utf8_slice_codeunits(texts, 0, 120).to_pylist()) if has_notes else None,
        "ids": Bulk(table.data.node_ids) if table.data.node_names else None,
        "regions": Bulk(region_marks(table)),
        "trays": trays(table),
    }


@cached
def _links(links: Links, types: tuple[str, ...]) -> dict[str, Any]:
    """Those of `types`, or all."""
    palette = Palette.of_map_links(links)
    drawn = of_types(links, types)
    return {
        "ends": np.column_stack([drawn.source, drawn.target]).astype(np.int32),
        "styles": (2 * drawn.type + (drawn.weight < 0)).astype(np.uint16),
        "colors": list(map(palette.color, range(len(links.type_names)))),
        "types": [name * (not types or name in types) for name in links.type_names],
        "isDirected": links.directed,
        "isSigned": drawn.is_signed,
    }
