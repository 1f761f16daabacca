"""The parts of Explore around the map, as HTML. explore.js acts on a button by its name and value."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from mlviz.core.arrays import Ints
from mlviz.core.wording import counted, folded
from mlviz.explore.columns import EMPTY, Column, Numbers, Values
from mlviz.explore.contrast import links_inside, percent, traits
from mlviz.explore.rules import MEANING, all_terms, is_plain
from mlviz.explore.search import Search, Unanswerable
from mlviz.explore.selection import Selection
from mlviz.explore.table import LABELS, NAME, NodeTable
from mlviz.figures.node_map import ticks
from mlviz.figures.palette import OTHER, Palette
from mlviz.methods.inputs import has_meaning
from mlviz.ui.shared.text import Html, tag

N_BARS, N_MORE_BARS = 6, 60
ROWS_PER_PAGE = 25
LONGEST_CELL = 200


def button(action: str, value: object, help: str, *content: str, is_on: bool | None = None, class_: str = "") -> Html:
    pressed = {"aria-pressed": "" if is_on is None else str(is_on).lower()}
    return tag("button", *content, name_=action, value=json.dumps(value), title=help, class_=class_, **pressed)


def note(*content: str) -> Html:
    return tag("p", *content, class_="note")


def headings(*titles: str) -> list[Html]:
    return [tag("th", title, scope="col") for title in titles]


def table_of(heads: Sequence[Html], rows: Sequence[Html], class_: str = "") -> Html:
    return tag("table", tag("thead", tag("tr", *heads)), tag("tbody", *rows), class_=class_)


def chips(selection: Selection) -> str:
    removable = [
        button("remove", chosen, f"Remove this filter: {text}", tag("span", text), "✕", class_="chip")
        for chosen, text in zip(selection.filters, selection.descriptions(), strict=True)
    ]
    if not removable:
        return note("Search, click a bar or a region's name, brush a histogram, or draw a lasso. They combine.")
    clear = button("clear", None, "Remove every filter.", "Clear all", class_="link")
    return "".join([*removable, clear, *_other_searches(selection)])


def _other_searches(selection: Selection) -> Iterator[Html]:
    """Words are looked for in the rows first, so the labels and the meaning are offered."""
    table = selection.table
    search = selection.search
    typed = selection.typed.strip()
    if not (search and typed) or any(term.column or term.kind == MEANING for term in all_terms(search.rule)):
        return
    if LABELS in table.columns:
        rule = f"{LABELS}:({typed})" if " " in typed else f"{LABELS}:{typed}"
        with suppress(Unanswerable):
            if count := Search.of(table, rule).nodes().sum():
                yield button("search", rule, f"Search for {rule}", f"In the labels ({count:,})", class_="link")
    if is_plain(search.rule) and has_meaning(table.data):
        yield button("search", f"~{typed}", "Find the texts that mean about the same.", "By meaning", class_="link")


def _why_none(search: Search | None) -> str:
    try:
        if search:
            search.nodes()
    except Unanswerable as error:
        return str(error)
    return "No node passes every filter. Remove one to see more."


def summary(selection: Selection, nodes: Ints) -> str:
    """How many are selected, what sets them apart, and how often their links stay inside."""
    table, everything = selection.table, counted(selection.table.data.n_nodes, "node")
    if not selection.filters:
        return tag("h2", f"All {everything}") + "".join(map(note, _overview(table)))
    heading = tag("h2", f"{len(nodes):,} ", tag("small", f"of {everything}"))
    if not len(nodes):
        return heading + note(_why_none(selection.search))
    rows = []
    for trait in traits(selection):
        name = Html(tag("span", trait.column) + tag("small", f" ({trait.statistic})"))
        if trait.value is not None:
            chosen, text = ["is", trait.column, trait.value], tag("small", f" ({trait.column})")
            name = button("toggle", chosen, "Keep only the nodes that have this.", trait.value, text, class_="link")
        rows.append(
            tag("tr", tag("th", name, scope="row"), tag("td", tag("b", trait.inside)), tag("td", trait.outside))
        )
    apart = table_of(headings("What sets it apart", "here", "the rest"), rows, "traits")
    kind = "links" if table.data.is_network else "links to similar rows"
    if table.link_types:
        kind = "links of the ticked types"
    links = note(f"It has no {kind}." * table.data.is_network)
    if found := links_inside(table, selection.mask()):
        links = note(tag("b", percent(found[0])), f" of its {kind} stay inside; by chance, {percent(found[1])}.")
    return heading + (apart if rows else note("Nothing else sets it apart beyond chance.")) + links


def _overview(table: NodeTable) -> Iterator[str]:
    data = table.data
    if data.labels.any():
        n_partly = (data.known & data.unknown).sum()
        in_part = f" ({n_partly:,} of them only in part)" if n_partly else ""
        yield f"Labels are known for {data.known.sum():,}{in_part}, with {data.cardinality:.1f} each on average."
    else:
        yield "No node has a label yet. To give one, search for a word, look at what it found, and press Give."
    if table.link_types and table.links and data.links:
        yield f"Only the ticked types count: {len(table.links):,} of {counted(len(data.links), 'link')}."
    if said := table.prediction:
        unknown = counted(len(said.unknown), "unknown node")
        yield f"{said.method.title} predicts the labels of {unknown}. Smaller dots are less sure."
    elif not data.is_network:
        yield "The map puts similar rows together, and links each to those most like it."
    yield "Select some nodes to see what sets them apart. Each chart then shows them in color, over all nodes in gray."


def chart(
    column: Column, selection: Selection, nodes: Ints, palette: Palette | None, most_bars: int, find: str
) -> Html:
    """Of the selection in color, over all nodes in gray. Both are shares of their own total."""
    chosen = selection.filter_on(column.name) or ()
    nodes = np.flatnonzero(selection.mask(apart_from=column.name)) if chosen else nodes
    counts = column.counts(nodes)
    shares = np.stack([counts / max(len(nodes), 1), column.totals / selection.table.data.n_nodes])
    shares[1] *= len(nodes) < selection.table.data.n_nodes
    body: Sequence[Html]
    if not column.totals[:-1].any():
        body = [note("Every cell is empty.")]
    elif isinstance(column, Numbers):
        body = list(_histogram(column, counts, shares, chosen, palette))
    else:
        body = list(_bars(column, counts, shares, chosen, palette, most_bars, find))
    color = button("color", column.name, "Color the map by this column.", "Color", is_on=bool(palette), class_="link")
    title = tag("h3", column.name, tag("small", " commonest words" * (column.type == "text")))
    return tag("section", tag("header", title, color), *body, class_="chart")


def _bars(
    column: Values, counts: Ints, shares: np.ndarray, chosen: tuple, palette: Palette | None, most: int, find: str
) -> Iterator[Html]:
    is_chosen = column.named(list(map(str, chosen[2:]))) if chosen else np.zeros(len(counts), bool)
    is_listed = column.is_telling & (column.totals > 0)
    if find and find not in folded(column.name):
        is_listed &= column.containing(find)
    elif column.totals[:-1].max() == 1 and len(counts) > N_MORE_BARS and most == N_BARS and not chosen:
        yield note(f"No two nodes share a {'word' if column.type == 'text' else 'value'}. Search finds them.")
        most = 0
    listed = np.flatnonzero(is_listed)
    # Values that the selection lacks fill the chart up, so that those below it stay under the pointer.
    ranks = -(counts + column.totals / (column.totals.max() + 1))[listed]
    best = np.sort(np.argpartition(ranks, most)[:most]) if len(listed) > most + 1 else np.arange(len(listed))
    codes = listed[best[np.argsort(ranks[best], kind="stable")]]
    n_more = len(listed) - len(codes)
    codes = np.append(codes, np.setdiff1d(np.flatnonzero(is_chosen), codes))
    colors = {palette.names[entry]: color for entry, color in palette.own_colors.items()} if palette else {}
    longest = shares[:, codes].max(initial=1e-9)
    for code, value in zip(codes.tolist(), column.values.take(codes).to_pylist(), strict=True):
        style = _lengths(shares[:, code] / longest, colors.get(value, OTHER) if palette else None)
        help = f"{value}: {counts[code]:,} here, {column.totals[code]:,} in all. Click to select or deselect."
        parts = tag("span", value), tag("span", class_="lengths", style=style), tag("span", f"{counts[code]:,}")
        yield button("toggle", ["is", column.name, value], help, *parts, is_on=bool(is_chosen[code]), class_="value")
    if most == N_MORE_BARS:
        yield button("opened", "", "Show only the commonest.", "Fewer", class_="link")
    elif n_more:
        yield button("opened", column.name, f"Show up to {N_MORE_BARS}.", f"{n_more:,} more", class_="link")


def _lengths(lengths: Sequence[float] | np.ndarray, color: str | None) -> str:
    here, overall = (f"max({length:.1%}, {int(length > 0)}px)" for length in lengths)
    return f"--here: {here}; --all: {overall}" + (f"; --color: {color}" if color else "")


def _histogram(
    column: Numbers, counts: Ints, shares: np.ndarray, chosen: tuple, palette: Palette | None
) -> Iterator[Html]:
    edges, highest, is_date = column.edges.tolist(), shares[:, :-1].max() or 1, column.type == "date"
    low, high = chosen[2:] if chosen[:1] == ("range",) else (edges[0], edges[-1])
    bins = (
        tag(
            "i",
            style=_lengths(shares[:, place] / highest, palette.color(place) if palette else None),
            title=f"{column.range_text(start, end)}: {counts[place]:,} here, {column.totals[place]:,} in all. "
            "Click or drag to select.",
            class_="" if start < high and low < end else "outside",
        )
        for place, (start, end) in enumerate(pairwise(edges))
    )
    step = column.unit * column.is_whole
    about = {"data-range": json.dumps({"column": column.name, "edges": edges, "step": step})}
    axis = (tag("span", text, style=f"--at: {share:.1%}") for share, text in ticks(column))
    last = column.last_inside(high)
    kind = "number" if not is_date else "date" if step else "datetime-local"
    ends = (
        tag(
            "label",
            word,
            tag("input", type=kind, step="any", value=value, name_=word, title=f"Type the range's {side}."),
        )
        for word, side, end in [("from", "start", low), ("to", "end", high if last is None else last)]
        for value in [column.text(end).replace(" ", "T") if is_date else f"{end:.15g}"]
    )
    parts = tag("div", *bins, class_="bins"), tag("div", *axis, class_="axis"), tag("div", *ends, class_="ends")
    yield tag("div", *parts, class_="histogram" + " chosen" * (chosen[:1] == ("range",)), **about)
    if column.totals[-1]:
        help, is_on = "Select the nodes that have no value here.", chosen[2:] == (EMPTY,)
        yield button("toggle", ["is", column.name, EMPTY], help, f"{counts[-1]:,} empty", is_on=is_on, class_="link")


def rows(table: NodeTable, ordered: Ints, columns: Sequence[Column], sort: str, page: int, picked: int | None) -> str:
    """One page of the table. `sort` is a column's name, after a minus or a plus."""
    start = min(page, max(len(ordered) - 1, 0) // ROWS_PER_PAGE) * ROWS_PER_PAGE
    nodes, kinds = ordered[start : start + ROWS_PER_PAGE], ["text", *(each.type for each in columns)]
    heads = []
    for name, kind in zip([NAME, *(each.name for each in columns)], kinds, strict=True):
        sign = sort[0] if sort[1:] == name else ""
        after = {"+": "-", "-": "+"}.get(sign, "-" if kind == "number" else "+") + name
        head = button("sort", after, "Sort by this column.", name, {"+": " ↑", "-": " ↓"}.get(sign, ""))
        heads.append(tag("th", head, scope="col", class_=kind))
    body = []
    for node, *cells in zip(nodes.tolist(), *(each.cells(nodes) for each in columns), strict=True):
        texts = (cell[:LONGEST_CELL] for cell in cells)
        line = (
            tag("td", text, class_=kind, title=text * (len(text) > 30))
            for text, kind in zip(texts, kinds[1:], strict=True)
        )
        body.append(
            tag("tr", tag("th", node_link(table, node), scope="row"), *line, class_="picked" * (node == picked))
        )
    paging = [
        button("page", start // ROWS_PER_PAGE + shift, help, word, class_="link")
        for shift, word, help, is_there in [
            (-1, "Previous", "Show the previous rows.", start),
            (1, "Next", "Show the next rows.", start + len(nodes) < len(ordered)),
        ]
        if is_there
    ]
    extent = f"Rows {start + 1:,} to {start + len(nodes):,} of {len(ordered):,}" if len(nodes) else "No rows"
    return table_of(heads, body) + tag("footer", extent, *paging)


def node_link(table: NodeTable, node: int) -> Html:
    return button("pick", node, "Show this node on the map, with its row.", table.data.names[node], class_="link")
