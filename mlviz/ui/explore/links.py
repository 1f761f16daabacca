"""Explore's panel of link types: their legend and filter, and how well linked nodes agree."""

import numpy as np

from mlviz.core.dataset import Dataset
from mlviz.explore.agreement import agreement
from mlviz.explore.contrast import percent
from mlviz.figures.palette import Palette
from mlviz.ui.explore.panels import button
from mlviz.ui.shared.text import Html, tag

FEWEST_NODES = 10


def chosen_types(data: Dataset, text: str) -> tuple[str, ...]:
    """The types to draw, from their names between bars. None of them stands for all."""
    return tuple(name for name in (data.links.type_names if data.links else ()) if f"|{name}|" in f"|{text}|")


def links_panel(data: Dataset, chosen: tuple[str, ...]) -> str:
    if not (links := data.links):
        return ""
    palette, counts, rows = Palette.of_link_types(links), np.bincount(links.type), []
    found = agreement(data).query("n_nodes >= @FEWEST_NODES")
    for code in palette.order:
        name = links.type_names[code]
        swatch = tag("i", style=f"--color: {palette.color(code)}", class_="stroke")
        toggled = "|".join(sorted({*chosen} ^ {name}))
        help = "Draw only the types that are ticked, or all if none is."
        title = button(
            "links",
            toggled,
            help,
            swatch,
            name,
            tag("small", f" ({counts[code]:,})"),
            is_on=name in chosen,
            class_="link",
        )
        first = tag("th", title, scope="row")
        for each in found[found.type == code].itertuples():
            way = "incoming" if each.incoming else "outgoing" * links.directed
            words = ", ".join(filter(None, [way, "negative" * each.negative, "shared" * each.through]))
            cells = (
                tag("td", tag("small", words)),
                tag("td", tag("b", percent(each.observed))),
                tag("td", percent(each.chance)),
            )
            rows.append(tag("tr", first, *cells))
            first = tag("td")
        if first != tag("td"):
            rows.append(tag("tr", first, tag("td", tag("small", "too few labels"), colspan="3")))
    head = tag(
        "tr",
        tag("th", tag("h3", "Links"), colspan="2", scope="col"),
        *(tag("th", each, scope="col") for each in ("agree", "chance")),
    )
    notes = [
        "Agree: the share of a known node's known neighbors that have a label in common with it, over all the data.",
        "Shared: of the nodes that share such a neighbor." * bool(found.through.any()),
        "Dashed links are negative." * links.is_signed,
        "Zoom in to see the arrows." * links.directed,
    ]
    table = tag("table", tag("thead", head), tag("tbody", *rows))
    return Html(table + tag("p", " ".join(filter(None, notes)), class_="note"))
