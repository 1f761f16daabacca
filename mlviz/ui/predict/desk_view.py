"""Drawing the review desk. It is a fragment, so a key redraws nothing else."""

import time
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from mlviz.core.arrays import Ints
from mlviz.core.wording import counted
from mlviz.figures.palette import Palette
from mlviz.prediction.cross_check import FEW_KNOWN
from mlviz.prediction.review import Review
from mlviz.ui.live import internals
from mlviz.ui.live.task import Task, once
from mlviz.ui.live.view import remember_node
from mlviz.ui.predict import reviewers, why
from mlviz.ui.predict.card import Card
from mlviz.ui.predict.desk import Desk, version
from mlviz.ui.predict.quality import quality_html
from mlviz.ui.predict.queue_choice import ABOUT
from mlviz.ui.shared import address
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.shell import refusals
from mlviz.ui.shared.state import session
from mlviz.ui.shared.widgets import folded

MOST_ROWS = 1000
DRAWING_SECONDS = 0.06


@st.fragment
def show_desk(desk: Desk, palette: Palette) -> None:
    trainer, changed_page, desk.changed_page = desk.trainer, desk.changed_page, False
    is_menu_open = any(map(st.session_state.get, ("hand_over", "bulk", "history_fold")))
    is_outdated = session().fault or not trainer.is_for_this_data
    if internals.is_fragment_run() and (changed_page or is_menu_open or is_outdated):
        st.rerun()

    review = trainer.review
    waiting = desk.queue.waiting(review)
    node = desk.node(waiting)

    def card_of(node: int) -> Card:
        opinion = None if desk.is_blind else trainer.training.opinion(node, trainer.check)
        return Card(node, review, trainer.training, opinion, palette, desk.is_blind)

    card, ahead = None if node is None else card_of(node), desk.ahead(waiting, node)
    with refusals():
        data = _state(desk, review, int(waiting.sum())) | {"card": card and card.as_json()}
        data["isShared"] = node in reviewers.held_by_others()
        mount(Path(__file__).with_name("desk.js"), False, key="desk", data=data, on_action=desk.act)
        if not desk.is_blind:
            _folds(card, review, desk.queue.nodes[waiting])
        address.update()
        if len(ahead):
            _prepare(card_of(int(ahead[0])))


def _prepare(card: Card) -> None:
    """Have the next explanation cached while this node is being read, but let this one be drawn first."""

    def explain() -> object:
        time.sleep(DRAWING_SECONDS)
        return card.explanation

    Task(once(explain)).start()  # never collected: an error shows when the node comes up


def _state(desk: Desk, review: Review, n_waiting: int) -> dict[str, object]:
    trainer, history = desk.trainer, review.history
    held, given = trainer.training, history.given
    n_new, report = held.n_edits_since(history), ""
    if held.before and held.prediction:
        report = f"Retraining changed {len(held.changed):,} of {counted(len(held.prediction.unknown), 'prediction')}."
    undo, redo = (find(author(session().browser)) for find in (history.to_undo, history.to_redo))
    return {
        "data": given.digest,
        "seen": version(history),
        "question": desk.question,
        "quality": quality_html(trainer, review),
        "queue": f"{ABOUT[desk.choice.kind]} {n_waiting:,} of {len(desk.queue.nodes):,} left.",
        "whyEmpty": desk.choice.why_empty(trainer, was_full=len(desk.queue.nodes) > 0),
        "isBlind": desk.is_blind,
        "names": list(map(history.title, history.label_names)),
        "takesOne": bool(given.is_single_label and given.known.sum() >= FEW_KNOWN),
        "said": desk.said or report or _usual_message(history.n_edits),
        "hasFailed": desk.has_failed,
        "undo": f"Undo {history.describe(undo)}." if undo else "",
        "redo": f"Redo {history.describe(redo)}." if redo else "",
        "canRetrain": bool(n_new and not trainer.retraining),
        "retrain": f"Retrain on {counted(n_new, 'edit')}" if n_new else "Retrain",
        "report": report if desk.said else "",
    }


def _usual_message(n_steps: int) -> str:
    if session().project:
        return f"{counted(n_steps, 'edit')} saved in this project." if n_steps else "Each edit is saved at once."
    return "Your first edit makes a project of this data, and each is saved at once."


def _folds(card: Card | None, review: Review, waiting: Ints) -> None:
    if fold := folded("The arithmetic, and the known nodes behind it", "arithmetic"):
        with fold:
            if card and card.opinion and review.prediction:
                why.explain(review.prediction, card.opinion, card.node, card.palette)
            else:
                st.caption("The method has said nothing of this node.")
    if fold := folded("This queue as a table", "queue_table"):
        with fold:
            _queue_table(review, waiting[:MOST_ROWS].tolist())
            first = f"The first {MOST_ROWS:,} of {len(waiting):,}. " * (len(waiting) > MOST_ROWS)
            st.caption(f"{first}Click a row to bring it to the desk.")


def _queue_table(review: Review, nodes: list[int]) -> None:
    columns = {
        "node": [review.history.given.names[node] for node in nodes],
        "labels": [", ".join(map(review.history.title, review.labels(node) or ())) for node in nodes],
        "confidence": review.confidence[nodes].round(2),
        "status": review.statuses[nodes],
    }
    key = f"queue_{hash(tuple(nodes))}"
    on_select = partial(_bring, key, nodes)
    st.dataframe(pd.DataFrame(columns), key=key, hide_index=True, on_select=on_select, selection_mode="single-cell")


def _bring(key: str, nodes: list[int]) -> None:
    for place, _column in st.session_state[key]["selection"]["cells"]:
        remember_node("predict_node", nodes[place], session().history.given)
