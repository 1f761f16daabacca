"""Mounts Explore, and answers its choices with the map and the other parts.

A rerun and a gesture's preview both come through `Explorer.show`, so they cannot disagree.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from mlviz.core.wording import counted, folded
from mlviz.explore.columns import Column, Numbers, Values
from mlviz.explore.selection import Selection, parse
from mlviz.explore.table import CONFIDENCE, LINKS, ORIGIN, PREDICTED, STATUS, is_derived
from mlviz.figures import player
from mlviz.figures.node_map import map_scene, palette_of, usual_color
from mlviz.figures.scene import Scene
from mlviz.ui.explore import panels
from mlviz.ui.live.channel import Outdated, Update, channel
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.selection import SELECT
from mlviz.ui.shared.text import Html, tag

TOPIC = "explore"
CHOICES = SELECT, "color", "size", "sort", "page", "find", "opened", "charts", "links"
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
        return self.choices["color"] if self.choices["color"] in table.columns else usual_color(table)

    @property
    def size(self) -> str:
        return self.choices["size"] * isinstance(self.selection.table.columns.get(self.choices["size"]), Numbers)

    @property
    def link_types(self) -> tuple[str, ...]:
        return panels.chosen_types(self.selection.table.data, self.choices["links"])

    def scene(self) -> Scene:
        return map_scene(self.selection, self.color, self.size, self.link_types)

    def preview(self, update: Update) -> None:
        moved = update.channel.moves[TOPIC][0]
        self.selection = self.selection.changed_to(parse(moved["choices"][SELECT]))
        Explorer(self.selection, moved["choices"], moved["node"]).show(update, TABLE_DELAY_SECONDS)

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
        colors = dict.fromkeys([*table.columns, *(PREDICTED if table.data.labels.any() else ())])
        sizes = ["", *(name for name, column in table.columns.items() if isinstance(column, Numbers))]
        return {
            "chips": panels.chips(selection),
            "colors": _options(list(colors), choices["color"] if choices["color"] in colors else self.color),
            "sizes": _options(sizes, self.size),
            "node": "" if self.node is None else panels.node_panel(table, self.node),
            "summary": panels.summary(selection, nodes),
            "links": panels.links_panel(table.data, self.link_types),
            "charts": "".join(charts) + more,
        }

    def _rows(self, columns: list[Column]) -> str:
        selection, table, choices = self.selection, self.selection.table, self.choices
        sort = choices["sort"] if choices["sort"][:1] in ("+", "-") else f"-{LINKS}"
        ordered = table.ordered(selection.mask(), sort[1:], sort[0] == "-")
        if selection.terms and not choices["sort"]:  # the node that was searched for by name goes first
            is_named = table.names.equal_to(" ".join(selection.terms))[ordered]
            ordered = np.concatenate([ordered[is_named], ordered[~is_named]])
        columns = sorted(columns, key=lambda column: column.name in (CONFIDENCE, STATUS, ORIGIN))
        return panels.rows(table, ordered, columns, sort, _number(choices["page"]), self.node)

    def _charted(self, find: str) -> tuple[list[Column], Html]:
        """The columns that get a chart, and what stands below them. Those in use always have one."""
        table, count = self.selection.table, _number(self.choices["charts"]) or N_CHARTS
        found = [
            column
            for name, column in table.columns.items()
            if find in folded(name) or (isinstance(column, Values) and column.containing(find).any())
        ]
        if not found:
            return [], panels.note("No column or value has that in its name.")
        own = [column for column in found if not is_derived(column.name)]
        left = {each for each in own[count:] if each.name != self.color and not self.selection.filter_on(each.name)}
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


def mount_explorer(state: ViewState, selection: Selection) -> Explorer:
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
    with suppress(Outdated):
        explorer.show(channel().start_update(st.session_state.get("explored_at", 0)))
    return explorer
