"""Drawing the review desk. It is a fragment, so a key redraws nothing else."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import streamlit as st

from mlviz.core.arrays import Bools
from mlviz.core.wording import counted
from mlviz.prediction.evidence_html import STYLE
from mlviz.ui.live import internals
from mlviz.ui.live.task import Task
from mlviz.ui.predict import reviewers
from mlviz.ui.predict.desk import Desk, desk_for, version
from mlviz.ui.predict.place import Job, Place
from mlviz.ui.predict.queue_choice import ABOUT
from mlviz.ui.shared import address
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.shell import refusals
from mlviz.ui.shared.state import session

# The browser gets so many cards beside the one that it shows, and moves among them without waiting.
AHEAD, BEHIND = 30, 5
DETAILED_AHEAD = 6
DRAWING_SECONDS = 0.06


def show_desk(job: Job) -> None:
    st.html(STYLE)
    _show(desk_for(job))


@st.fragment
def _show(desk: Desk) -> None:
    place, job = desk.place, desk.place.job
    is_menu_open = any(map(st.session_state.get, ("hand_over", "bulk", "history_fold")))
    needs_page = desk.changed_page or is_menu_open or session().fault or job.is_outdated
    desk.changed_page = False
    if internals.is_fragment_run() and needs_page:
        st.rerun()

    internals.send_in_full()
    waiting = place.waiting()
    node = place.settle(waiting, asked_about=desk.unsaved[-1].node if desk.unsaved else None)
    with refusals():
        with st.container(horizontal=True, key="desk_row"):
            data = _deck(place, waiting) | _state(desk, int(waiting.sum())) | job.state(place.queue)
            mount(Path(__file__).with_name("desk.js"), False, key="desk", data=data, on_action=desk.act)
            job.show_beside(node)
        job.show_below(node, place.queue.nodes[waiting], place.go_to)
        address.update()


def _deck(place: Place, waiting: Bools) -> dict[str, Any]:
    """The card at the desk, and the waiting ones around it."""
    node, job = place.shown, place.job
    around = place.ahead(waiting, node).tolist()
    ends = None
    if len(around) > AHEAD + BEHIND:
        around = around[:AHEAD] + around[-BEHIND:]
        ends = {"ahead": around[AHEAD - 1], "behind": around[AHEAD]}
    nodes = [] if node is None else [node, *around]
    cards = job.cards(nodes)
    for card in cards:
        card["position"] = place.position(card["node"])
    # The answer to a key waits for no evidence but that of the card on the desk.
    n_awaited = 1 if internals.is_fragment_run() else 2
    for number, card in enumerate(cards[: 1 + DETAILED_AHEAD]):
        if number < n_awaited or not job.preparation(card["node"]):
            card["details"] = job.details(card["node"])
    _prepare([work for work in map(job.preparation, nodes[1 : 2 + DETAILED_AHEAD]) if work])
    return {
        "card": cards[0] if cards else None,
        "around": cards[1:],
        "ends": ends,
        "isWaiting": node in place.queue.nodes[waiting],
        "queue": place.queue_id,
        "order": place.order_id,
    }


def _prepare(preparations: list[Callable[[], object]]) -> None:
    """Make the next cards' evidence while this one is being read, but let this one be drawn first."""

    def work(_done: list[object]) -> Iterator[object]:
        time.sleep(DRAWING_SECONDS)
        for prepare in preparations:
            yield prepare()

    if earlier := st.session_state.pop("preparing", None):
        earlier.stop()
    if preparations:
        task = st.session_state["preparing"] = Task(work)
        task.start()  # never collected: an error shows when the node comes up


def _state(desk: Desk, n_waiting: int) -> dict[str, Any]:
    history, place, by = session().history, desk.place, author(session().browser)
    redo = history.to_redo(by)
    return {
        "data": history.given.digest,
        "seen": version(history),
        "question": _question(desk),
        "about": f"{ABOUT[place.job.choice.kind]} {n_waiting:,} of {len(place.queue.nodes):,} left.",
        "isBlind": place.is_blind,
        "isShared": place.shown in reviewers.held_by_others().shown,
        "said": desk.said.strip(),
        "usual": _usual_message(history.n_edits),
        "hasFailed": desk.has_failed,
        "undo": _undo(desk),
        "redo": redo and {"text": f"Redo {history.describe(redo)}.", "nodes": history.nodes_of(redo)[:2]},
    }


def _undo(desk: Desk) -> dict[str, Any] | None:
    history = session().history
    if unsaved := desk.to_take_back():
        return {"text": "Drop your last decision, which was not saved.", "nodes": [unsaved.node]}
    step = history.to_undo(author(session().browser))
    return {"text": f"Undo {history.describe(step)}.", "nodes": history.nodes_of(step)[:2]} if step else None


def _question(desk: Desk) -> dict[str, Any] | None:
    if not desk.unsaved:
        return None
    first, *others = desk.unsaved
    more = f" ({counted(len(others), 'more question')} to come.)" if others else ""
    return {"id": first.id, "node": first.node, "text": first.why + more, "isConflict": first.is_conflict}


def _usual_message(n_steps: int) -> str:
    if session().project:
        return f"{counted(n_steps, 'edit')} saved in this project." if n_steps else "Each edit is saved at once."
    return "Your first edit makes a project of this data, and each is saved at once."
