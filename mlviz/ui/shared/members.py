"""Describing a group of nodes: its labels and its members."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from mlviz.core.arrays import Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.display import label_lists
from mlviz.core.wording import counted
from mlviz.figures.palette import Palette
from mlviz.ui.shared.node_choice import matching_nodes, search_box
from mlviz.ui.shared.text import chip, row, table, tag

MOST_BARS = 6
MOST_MEMBERS = 500


def bar_table(heading: str, palette: Palette, entries: Ints, lengths: Floats, texts: Sequence[str]) -> None:
    """A bar for each palette entry. `lengths` go up to 1."""
    rows = (
        row(
            chip(palette, entry),
            [tag("td", tag("i", style=f"width: {length:.0%}; --chip: {palette.color(entry)}"), class_="bar"), text],
        )
        for entry, length, text in zip(entries.tolist(), lengths, texts, strict=True)
    )
    st.html(tag("p", tag("b", heading), class_="mlviz-caption"))
    table([], rows, "bars")


def label_mix(data: Dataset, nodes: Ints, palette: Palette) -> None:
    labeled = nodes[data.known[nodes]]
    shares = data.labels[labeled].sum(axis=0) / max(len(labeled), 1)
    if len(top := np.argsort(-shares, kind="stable")[: min(MOST_BARS, np.count_nonzero(shares))]):
        heading = f"True labels of its {counted(len(labeled), 'labeled member')}"
        bar_table(heading, palette, top, shares[top], [f"{share:.0%}" for share in shares[top]])


def member_table(data: Dataset, nodes: Ints, links: Floats | Ints) -> None:
    """The `nodes` are in the order of their `links`, most first."""
    places = np.arange(len(nodes))
    if len(nodes) > MOST_MEMBERS and (query := search_box("member_search")):
        places = np.flatnonzero(np.isin(nodes, matching_nodes(data, query)))
    listed = nodes[places[:MOST_MEMBERS]]
    names, labels = [data.names[node] for node in listed], label_lists(data, data.labels[listed])
    listing = pd.DataFrame({"Member": names, "Links": links[places[:MOST_MEMBERS]], "Labels": labels})
    with st.container(key="all_members" if len(nodes) <= MOST_MEMBERS else None):
        st.dataframe(listing, hide_index=True, height=min(260, 36 * len(listed) + 38))
    if len(places) > len(listed):
        st.caption(f"The {len(listed):,} with the most links, of {len(places):,}.")
