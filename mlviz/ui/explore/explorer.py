"""Mounts Explore, and answers its choices with the map and the other parts.

A rerun and a gesture's preview both come through `Explorer.show`, so they cannot disagree.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from mlviz.core.wording import counted, folded
from mlviz.explore.columns import Column, Numbers, Values
from mlviz.explore.link_columns import LINKS
from mlviz.explore.selection import Selection, link_types_in, parse
from mlviz.explore.table import CONFIDENCE, ORIGIN, PREDICTED, STATUS
from mlviz.figures import player
from mlviz.figures.node_map import map_scene, palette_of, usual_color
from mlviz.figures.scene import Scene
from mlviz.ui.explore import panels
from mlviz.ui.explore.link_panels import links_panel, node_panel
from mlviz.ui.live.channel import Channel, Outdated, Update, channel
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.selection import LINK_TYPES, SELECT
from mlviz.ui.shared.text import Html, tag

TOPIC = "explore"
CHOICES = SELECT, "color", "size", "sort", "page", "find", "opened", "charts", LINK_TYPES, "small_maps"
TABLE_DELAY_SECONDS = 0.06  # the table is the slowest part to lay out, so the map and the charts are painted first
N_CHARTS = 12  # of the data's own columns, at first


@dataclass
class Explorer:
    selection: Selection
    choices: Mapping[str, str]
    """The text of each of `CHOICES`, which is empty for its default."""
    node: int | None

    @property
    def color(self) -> str:
        table = self.selection.table
        return self.choices["color"] if table.find(self.choices["color"]) else usual_color(table)

    @property
    def size(self) -> str:
        return self.choices["size"] * isinstance(self.selection.table.find(self.choices["size"]), Numbers)

    def scene(self) -> Scene:
        return map_scene(self.selection, self.color, self.size, bool(self.choices["small_maps"]))

    def after(self, move: Mapping[str, Any]) -> "Explorer":
        """With the choices of a gesture that the page has not been rerun for."""
        choices = move["choices"]
        link_types = link_types_in(choices[LINK_TYPES], self.selection.table.data)
        selection = self.selection.with_link_types(link_types).changed_to(parse(choices[SELECT]))
        return Explorer(selection, choices, move["node"])

    def preview(self, update: Update) -> None:
        moved = self.after(update.channel.moves[TOPIC][0])
        self.selection = moved.selection  # so that the next gesture works out only its own filter
        moved.show(update, TABLE_DELAY_SECONDS)

    def show(self, update: Update, table_delay: float = 0) -> None:
        scene = self.scene().message(explores=True) if self.selection.table.drawn else None
        find = folded(self.choices["find"]).strip()
        columns, more = self._charted(find)
        update.publish({TOPIC: {"at": update.at, "parts": self._parts(columns, more, find), "scene": scene}})
        update.pause(table_delay)
        update.publish({"rows": self._rows(columns)})

    def _parts(self, columns: list[Column], more: Html, find: str) -> dict[str, str]:
        selection, table, choices, nodes = self.selection, self.selection.table, self.choices, self.selection.nodes
        charts = [
            panels.chart(
                column,
                selection,
                nodes,
                palette_of(column, nodes) if column.name == self.color else None,
                panels.N_MORE_BARS if column.name == choices["opened"] else panels.N_BARS,
                find,
            )
            for column in columns
        ]
        colors = dict.fromkeys([*table.columns, self.color, *(PREDICTED if table.data.labels.any() else ())])
        sizes = ["", *(name for name, column in table.columns.items() if isinstance(column, Numbers))]
        has_values = isinstance(table.find(self.color), Values) and bool(table.drawn)
        is_apart = bool(choices["small_maps"])
        help = "Draw one small map for each value of the column that gives the colors."
        small_maps = panels.button("small_maps", "" if is_apart else "1", help, "Small maps", is_on=is_apart)
        return {
            "modes": small_maps if has_values else "",
            "chips": panels.chips(selection),
            "colors": _options(list(colors), choices["color"] if choices["color"] in colors else self.color),
            "sizes": _options(list(dict.fromkeys([*sizes, self.size])), self.size),
            "node": "" if self.node is None else node_panel(table, self.node),
            "summary": panels.summary(selection, nodes),
            "links": links_panel(table),
            "charts": "".join(charts) + more,
        }

    def _rows(self, columns: list[Column]) -> str:
        selection, table, choices = self.selection, self.selection.table, self.choices
        sort = choices["sort"] if choices["sort"][:1] in ("+", "-") else f"-{LINKS}"
        ordered = table.ordered(selection.mask(), sort[1:], sort[0] == "-")
        nearness = selection.search.nearness() if selection.search and len(ordered) else None
        if nearness is not None and not choices["sort"]:
            sort = "+"  # by no column
            ordered = ordered[np.argsort(-nearness[ordered], kind="stable")]
        elif selection.terms and not choices["sort"]:  # the node that was searched for by name goes first
            is_named = table.names.equal_to(" ".join(selection.terms))[ordered]
            ordered = np.concatenate([ordered[is_named], ordered[~is_named]])
        columns = sorted(columns, key=lambda column: column.name in (CONFIDENCE, STATUS, ORIGIN))
        return panels.rows(table, ordered, columns, sort, _number(choices["page"]), self.node)

    def _charted(self, find: str) -> tuple[list[Column], Html]:
        """The columns that get a chart, and what stands below them. Those in use always have one."""
        table, count = self.selection.table, _number(self.choices["charts"]) or N_CHARTS
        in_use = {self.color, *(each[1] for each in self.selection.filters if each[0] in ("is", "range"))}
        unlisted = [each for each in table.given.all if each.name in in_use and each.name not in table.columns]
        unlisted += [each for each in table.given.merged if find and each.name not in in_use]
        found = [
            column
            for column in (*table.columns.values(), *unlisted)
            if find in folded(column.name) or (isinstance(column, Values) and column.containing(find).any())
        ]
        if not found:
            return [], panels.note("No column or value has that in its name.")
        given = {*table.given.listed, *unlisted}
        own = [column for column in found if column in given]
        left = {each for each in own[count:] if each.name not in in_use}
        text = f"More charts ({counted(len(left), 'column')} left)"
        more = panels.button("charts", count + N_CHARTS, f"Chart {N_CHARTS} more columns.", text, class_="link")
        return [column for column in found if column not in left], more if left else Html()


def _options(names: list[str], chosen: str) -> str:
    return "".join(
        tag("option", name or "all alike", value=name or " ", selected="selected" * (name == chosen)) for name in names
    )


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 9 else 0


def chosen(state: ViewState) -> dict[str, str]:
    return {name: state.owner.view.get(name, "") for name in CHOICES}


def mount_explorer(state: ViewState, selection: Selection) -> Callable[[], Explorer]:
    """Returns a function that gives what is on screen at the time of its call, which any thread may use."""

    def on_action(action: dict[str, Any]) -> None:
        for name in CHOICES:
            state.owner.remember(name, action["choices"][name] if action["choices"][name].strip() else None)
        state.change(**action["view"])
        st.session_state["explored_at"] = action["at"]

    view, explorer = state.view, Explorer(selection, chosen(state), state.view.node)
    data = {"token": channel().token, "choices": explorer.choices, "view": vars(view)}
    script = Path(__file__).with_name("explore.js")
    mount(script, True, player.FOLDER / "player.js", on_action, key=TOPIC, data=data)
    channel().preview = Explorer(selection, explorer.choices, view.node).preview
    explored_at = st.session_state.get("explored_at", 0)
    with suppress(Outdated):
        explorer.show(channel().start_update(explored_at))
    return partial(_on_screen, explorer, channel(), explored_at)


def _on_screen(explorer: Explorer, source: Channel, explored_at: float) -> Explorer:
    move = source.moves_since(explored_at).get(TOPIC)
    return explorer.after(move) if move else explorer
