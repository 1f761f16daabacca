"""The Candidates queue: choosing a label, and the desk's job of saying yes or no to it for each node."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import streamlit as st

from mlviz.core.arrays import Bools, Ints
from mlviz.core.display import label_lists
from mlviz.core.wording import counted
from mlviz.explore.maps import map_of
from mlviz.figures.frames import Frame
from mlviz.figures.palette import Palette
from mlviz.figures.scene import Panel, Scene
from mlviz.io.exports.csv_files import table_csv
from mlviz.prediction.candidates import FIRST
from mlviz.prediction.evidence_html import SMALLEST_PART, bar
from mlviz.prediction.queues import Queue
from mlviz.projects.history import History
from mlviz.ui.live.task import once, page_task
from mlviz.ui.live.view import ViewState
from mlviz.ui.predict.downloads import newest_history
from mlviz.ui.predict.new_list import LABEL
from mlviz.ui.predict.node_table import show_nodes
from mlviz.ui.predict.queue_choice import CANDIDATES, PICTURE, QueueChoice, start_queue_with
from mlviz.ui.predict.ranking import INCOMPLETE, Ranking, is_incomplete, ranking_for
from mlviz.ui.predict.surroundings import neighborhood, row_html, rows_of
from mlviz.ui.shared import controls
from mlviz.ui.shared.graph_player import show_player
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import Html, tag
from mlviz.ui.shared.widgets import download

MOST_ROWS = 200
ENTRIES = "Member", f"Among the next {FIRST} candidates", "Not a member"
MEMBER_COLOR, NEXT_COLOR, OTHER_COLOR = "#0072B2", "#E69F00", "#9AA0A8"


def choose_label() -> str | None:
    """None if no label has a member."""
    data = session().data
    names = [data.label_names[label] for label in np.flatnonzero(data.labels.any(axis=0))]
    if not names:
        return None
    name = session().view.get(LABEL, "")
    name = name if name in names else names[0]
    texts = {name: f"{title} ({name})" for name, title in data.label_titles.items()}
    controls.synced(
        partial(st.selectbox, format_func=lambda each: texts.get(each, each), label_visibility="collapsed", width=300),
        "Label",
        LABEL,
        name,
        partial(start_queue_with, LABEL),
        options=names,
        help="The label to find candidates for. Type to search by name.",
    )
    if not data.is_list[data.label_names.index(name)]:
        help = "Also rank the known nodes that were not given this label."
        on_pick = partial(start_queue_with, INCOMPLETE, default=False)
        with st.sidebar:
            controls.synced(st.toggle, "The lists are incomplete", "incomplete", is_incomplete(), on_pick, help=help)
    return name


class Answering:
    """A `Job`. Make one in each run of the whole page, which also collects its check and its map."""

    def __init__(self, label: str) -> None:
        current = session()
        given = current.history.given
        self.ranking = ranking_for(label)
        self.choice = QueueChoice(CANDIDATES, search=label, selected_by=(self.ranking.as_lists,))
        self._found = found = self.ranking.found
        self._ranks = np.zeros(given.n_nodes, int)
        self._ranks[found.nodes] = np.arange(1, len(found.nodes) + 1)
        self._answers = lru_cache(1)(self.ranking.answers)
        self._evidence: dict[int, str] = {}
        self._check = page_task("recovery", (found.data.digest, label, current.settings), once(found.recovery))
        self._map = page_task("candidates_map", given.unlabeled_digest, once(partial(map_of, given, current.project)))

    def show_progress(self) -> None:
        if self._map.is_running:
            self._map.watch(lambda: st.progress(self._map.progress[0], "Making the map, once", width=150))
        if self._check.is_running:
            self._check.watch(lambda: st.progress(self._check.progress[0], "Checking the ranking", width=150))

    def show_downloads(self) -> None:
        newest, ranking = newest_history(), self.ranking
        help = "All that are left, in the order and with the scores of this page."
        download("Candidates", lambda: table_csv(ranking.candidates_table(newest())), "mlviz-candidates.csv", help)
        help = "Every node known to have or lack this label."
        download("Answers", lambda: table_csv(ranking.answers_table(newest())), "mlviz-answers.csv", help)

    @property
    def made_from(self) -> Ranking:
        return self.ranking

    @property
    def is_outdated(self) -> bool:
        return not self.ranking.holds_for(session().history)

    def queue(self) -> Queue:
        return Queue(self._found.nodes, len(self.ranking.history.steps))

    def waiting(self, queue: Queue) -> Bools:
        has, lacks = self._answers(session().history)
        return (self._found.data.is_predicted & ~has & ~lacks)[queue.nodes]

    def cards(self, nodes: list[int]) -> list[dict[str, Any]]:
        data = session().data
        labels = label_lists(data, data.labels[nodes])
        return [
            {
                "node": node,
                "name": data.names[node],
                "status": f"{self._standing(node)}, score {self._found.scores[node]:.3g}",
                "isKnown": False,
                "takesNoLabel": not data.is_predicted[node],
                "current": None,
                "labels": [{"name": self._found.title, "color": MEMBER_COLOR}],
                "row": row_html([*row, ("its labels", known or "none known")]),
            }
            for node, row, known in zip(nodes, rows_of(data, nodes), labels, strict=True)
        ]

    def details(self, node: int) -> dict[str, Any]:
        has, lacks = self._answers(session().history)

        def describe(other: int) -> dict[str, Any]:
            labels = [{"name": "member", "color": MEMBER_COLOR}] if has[other] else []
            return {"labels": labels, "otherwise": "not a member" if lacks[other] else "not known"}

        return {
            "remark": "",
            "evidence": {self._found.title: self._evidence.get(node) or self._explain(node)},
            "neighborhood": neighborhood(self._found.setup, node, has, describe, {}, known_as="on the list"),
        }

    def preparation(self, node: int) -> Callable[[], object] | None:
        return None if node in self._evidence else partial(self._explain, node)

    def state(self, queue: Queue) -> dict[str, Any]:
        history = session().history
        has, lacks = self._answers(history)
        counts = f" has {counted(has.sum(), 'member')}, and {counted(lacks.sum(), 'node')} known not to be one. "
        return {
            "label": self.ranking.label,
            "quality": tag("p", tag("b", self._found.title), counts, self._check_text(), class_="quality"),
            "whyEmpty": self._why_empty(),
            "names": [],
            "takesOne": False,
            "canRetrain": self._has_news(history),
            "retrain": "Rank again",
            "report": "",
        }

    def retrain(self) -> None:
        self.ranking.is_dropped = self._has_news(session().history)

    def show_beside(self, node: int | None) -> None:
        with st.container(key="candidates_map"):
            if not self._map.result:
                if self._map.failure:
                    st.error(self._map.failure)
                return
            history = session().history
            has, lacks = self._answers(history)
            is_next = np.isin(np.arange(len(has)), self.ranking.left(history)[:FIRST])
            palette = Palette(ENTRIES, range(len(ENTRIES)), ["✓", "?", "✗"], (MEMBER_COLOR, NEXT_COLOR, OTHER_COLOR))
            panel = Panel("", [Frame.of(np.column_stack([has, is_next, lacks]))])
            state = ViewState(PICTURE, self._found.data, ENTRIES, usual_node=node)
            show_player(state, Scene(self._found.data, self._map.result, palette, [panel]), 560)

    def show_below(self, node: int | None, waiting: Ints, on_pick: Callable[[int], None]) -> None:
        found = self._found
        if len(nodes := self.ranking.left(session().history)[:MOST_ROWS]):
            names = [found.data.names[each] for each in nodes]
            columns = {"Next candidates": names, "Score": found.scores[nodes], "For it": found.strongest(nodes)}
            show_nodes(nodes.tolist(), columns, on_pick, height=250)

    def _has_news(self, history: History) -> bool:
        return len(history.standing) > len(self.ranking.history.standing)

    def _standing(self, node: int) -> str:
        has, lacks = self._answers(session().history)
        if has[node]:
            return "a member"
        if lacks[node]:
            return "not a member"
        rank = self._ranks[node]
        return f"candidate {rank:,} of {len(self._found.nodes):,}" if rank else "not a candidate"

    def _explain(self, node: int) -> str:
        reasons = [each for each in self._found.reasons(node) if abs(each.weight) >= SMALLEST_PART]
        largest = max((abs(reason.weight) for reason in reasons), default=0) or 1
        bars = Html("".join(bar(reason.title, reason.detail, reason.weight, largest) for reason in reasons))
        heading = tag("p", "What speaks for and against ", tag("b", self._found.title), ", in log odds")
        self._evidence[node] = tag("div", heading, tag("div", bars, class_="parts"), class_="evidence")
        return self._evidence[node]

    def _check_text(self) -> str:
        if self._check.is_running:
            return "Some are being hidden, to check the ranking."
        return str(self._check.result or "The ranking could not be checked.")

    def _why_empty(self) -> str:
        found = self._found
        if len(found.nodes):
            return "Every candidate has been answered."
        advice = "" if found.data.is_list[found.label] else " Turn on “The lists are incomplete” to rank the others."
        return f"Every node is known to have or lack {found.title}.{advice}"
