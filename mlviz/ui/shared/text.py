"""Putting text on the page. Whatever comes from a user's data goes through here, and stays text."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from mlviz.core.arrays import Bools
from mlviz.core.errors import DataError
from mlviz.datasets.download import DownloadError
from mlviz.figures.palette import Palette


class Html(str):
    """Markup made here, which needs no further escaping."""


class Markdown(str):
    """Markdown made here, which needs no further escaping."""


# Emoji codes, arrows and bare addresses are found after unescaping, so an empty element parts them. An
# invisible character would do too, but it would be copied with the text.
_REPLACED = re.compile(r"(?<=:)(?=\S)|(?<=@)|(?<=-)(?=[->])|(?<=<)(?=[-=])|(?<=[>~])(?==)|(?<=www)(?=\.)", re.I)
_NOTHING = ":small[]"


def plain(text: str) -> str:
    """Markdown that shows `text` as it is."""
    if isinstance(text, Markdown):
        return text
    return _NOTHING.join(re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", piece) for piece in _REPLACED.split(text))


def refusal(error: DataError | MemoryError) -> Markdown:
    """Why something was not done. The files of a failed download are listed as links."""
    if isinstance(error, MemoryError):
        return Markdown("There is not enough memory for this. Try smaller data, or fewer clusters.")
    if not isinstance(error, DownloadError):
        return Markdown(plain(str(error)))
    files = (f"- [{plain(url)}]({url}) as `` {path} ``" for url, path in error.targets.items())
    return Markdown("\n".join([f"{plain(error.cause)} Save by hand, and then try again:", *files]))


def tag(name: str, *content: str, **attributes: str) -> Html:
    """An element. Write `class_` for the class attribute."""
    listed = "".join([f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items() if value])
    inner = "".join([part if isinstance(part, Html) else escape(part) for part in content])
    return Html(f"<{name}{listed}>{inner}</{name}>")


def chip(palette: Palette, entry: int) -> Html:
    return tag("span", palette.names[entry], class_="mlviz-chip", style=f"--chip: {palette.color(entry)}")


def chips(palette: Palette, entries: Iterable[int]) -> Html:
    return Html("".join(chip(palette, entry) for entry in entries) or "none")


def label_cell(palette: Palette, has_label: Bools) -> Html:
    return tag("td", chips(palette, np.flatnonzero(has_label)), class_="text")


def row(heading: str, cells: Iterable[str], style: str = "", help: str = "") -> Html:
    """A table row. A cell may be text, markup or a whole `td`."""
    return tag("tr", tag("th", heading, scope="row", title=help), *map(_cell, cells), class_=style)


def _cell(content: str) -> Html:
    if isinstance(content, Html):
        return content if content.startswith("<td") else tag("td", content)
    if figure := re.fullmatch(r"([\d.]+ )(± [\d.]+)", content):
        return tag("td", figure[1], tag("span", figure[2], class_="deviation"))
    return tag("td", content)


def numbers(values: Iterable[float]) -> list[Html]:
    return [tag("td", number(value), class_="" if value else "faint") for value in values]


def number(value: float) -> str:
    return f"{value:.1e}" if 0 < abs(value) < 0.0005 else f"{value:.3f}"


def table(headings: Sequence[str], rows: Iterable[Html], name: str = "") -> None:
    st.html(table_html(headings, rows, name))


def table_html(headings: Sequence[str], rows: Iterable[Html], name: str = "") -> Html:
    head = tag("thead", tag("tr", *(tag("th", each, scope="col") if each else tag("td") for each in headings)))
    whole = tag("table", head, tag("tbody", *rows), class_=f"mlviz-table {name}")
    return tag("div", whole, class_="mlviz-scroll", tabindex="0")


def frame_table(frame: pd.DataFrame, name: str = "") -> None:
    """A short table of text, shown whole."""
    table(list(frame.columns), (row(first, rest) for first, *rest in frame.itertuples(index=False)), name)


def name_heading(name: str) -> None:
    st.html(tag("p", name, class_="mlviz-name"))


def page_heading(title: str, lead: str) -> None:
    """`lead` is Markdown."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        st.caption(lead)
