"""The panels of Explore that are about links: the picked node with its neighbors, and the types of link."""

import json
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy import sparse

from mlviz.core.links import Links
from mlviz.core.wording import counted
from mlviz.explore.agreement import agreement
from mlviz.explore.contrast import percent
from mlviz.explore.table import LABELS, PREDICTION, NodeTable
from mlviz.figures.palette import Palette
from mlviz.ui.explore.panels import button, headings, node_link, note, table_of
from mlviz.ui.shared.selection import LINK_TYPES
from mlviz.ui.shared.text import Html, tag

MOST_NEIGHBORS = 30
MOST_CELLS = 100
FEWEST_NODES = 10  # for a figure of agreement
MOST_TYPES_UNSCROLLED = 12


def node_panel(table: NodeTable, node: int) -> str:
    """Its labels, its row and its neighbors, the most strongly linked first."""
    data = table.data
    cells = [("id", data.node_ids[node])] if data.node_names else []
    cells += [(name, each.cells(np.array([node]))[0]) for name, each in list(table.columns.items())[:MOST_CELLS]]
    facts = [Html(tag("dt", name) + tag("dd", text)) for name, text in cells if text]
    close = button("pick", None, "Close (Esc).", "Close", class_="link")
    parts = [tag("header", tag("h2", data.names[node]), close), tag("dl", *facts)]
    if (n_left := len(table.columns) - MOST_CELLS) > 0:
        parts.append(note(f"And {counted(n_left, 'more column')}, which the download has."))
    return "".join([*parts, _neighbors(table, node)])


def _neighbors(table: NodeTable, node: int) -> str:
    data = table.data
    row = sparse.csr_array((1, data.n_nodes)) if table.graph is None else table.graph[[node]]
    near = row.indices[np.argsort(-row.data, kind="stable")[:MOST_NEIGHBORS]]
    labels = table.columns.get(PREDICTION) or table.columns.get(LABELS)
    said = labels.cells(near) if labels else [""] * len(near)
    title = counted(row.nnz, "neighbor" if data.is_network else "similar row")
    ways: dict[int, list[str]] = defaultdict(list)
    if table.links is not None:
        own = table.links.where((table.links.source == node) | (table.links.target == node))
        ways = _ways(own, node)
        title += f" by {counted(len(own), 'link')}"
        if own.is_signed:
            title += f" ({(own.weight < 0).sum():,} negative)"
    items = []
    for other, text in zip(near.tolist(), said, strict=True):
        about = " · ".join(filter(None, [", ".join(ways[other]), text]))
        items.append(tag("li", node_link(table, other), tag("small", about, title=about)))
    if row.nnz > len(near):
        items.append(tag("li", tag("small", f"and {row.nnz - len(near):,} more")))
    help = "Select this node and its neighbors (N, or a double click)."
    select = button("near", data.node_ids[node], help, "Select them", class_="link")
    return tag("header", tag("h3", title), select) + tag("ul", *items)


def _ways(own: Links, node: int) -> dict[int, list[str]]:
    """For each neighbor, the direction, sign and type of each link to it."""
    ways: dict[int, list[str]] = defaultdict(list)
    for source, target, code, weight in zip(own.source, own.target, own.type, own.weight, strict=True):
        words = [
            ("outgoing" if source == node else "incoming") * own.directed,
            "negative" * bool(weight < 0),
            own.type_names[code] * (len(own.type_names) > 1),
        ]
        if way := " ".join(filter(None, words)):
            ways[int(target if source == node else source)].append(way)
    return ways


def links_panel(table: NodeTable) -> str:
    """The legend and filter of link types, and how well linked nodes agree."""
    if not (links := table.data.links):
        return ""
    palette = Palette.of_map_links(links)
    counts = np.bincount(links.type)
    found = agreement(table.data)
    found = found[found.n_nodes >= FEWEST_NODES]
    rows = []
    for code in palette.order:
        name = links.type_names[code]
        toggled = sorted({*table.link_types} ^ {name})
        title = button(
            LINK_TYPES,
            json.dumps(toggled) if toggled else "",
            "Draw and count only the types that are ticked, or all if none is.",
            tag("i", style=f"--color: {palette.color(code)}", class_="stroke"),
            name,
            tag("small", f" ({counts[code]:,})"),
            is_on=name in table.link_types,
            class_="link",
        )
        rows += _agreement_rows(title, found[found.type == code], links.directed, not found.empty)
    heads = [tag("th", tag("h3", counted(len(palette.order), "type") + " of link"), colspan="2", scope="col")]
    if not found.empty:
        heads += headings("agree", "chance")
    agree = "Agree: the share of a known node's known neighbors that have a label in common with it, over all the data."
    notes = [
        agree * (not found.empty),
        "Shared: of the nodes that share such a neighbor." * bool(found.through.any()),
        "Dashed links are negative." * links.is_signed,
        "Zoom in to see the arrows." * links.directed,
    ]
    listing = tag("div", table_of(heads, rows), class_="many" * (len(palette.order) > MOST_TYPES_UNSCROLLED))
    return listing + note(" ".join(filter(None, notes)))


def _agreement_rows(title: Html, found: pd.DataFrame, is_directed: bool, has_figures: bool) -> list[Html]:
    """One for each direction and sign of a type. The first has its `title`."""
    if found.empty:
        remark = tag("td", tag("small", "too few labels" * has_figures), colspan="3")
        return [tag("tr", tag("th", title, scope="row"), remark)]
    rows: list[Html] = []
    for each in found.itertuples():
        way = "incoming" if each.incoming else "outgoing" * is_directed
        words = ", ".join(filter(None, [way, "negative" * each.negative, "shared" * each.through]))
        cells = tag("small", words), tag("b", percent(each.observed)), percent(each.chance)
        first = tag("td") if rows else tag("th", title, scope="row")
        rows.append(tag("tr", first, *(tag("td", cell) for cell in cells)))
    return rows
