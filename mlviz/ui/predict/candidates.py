"""Reviewing the candidates for one label. The ranking stays fixed until it is asked for again."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from mlviz.core.arrays import Ints
from mlviz.core.dataset import Dataset
from mlviz.core.display import label_lists, node_columns
from mlviz.core.wording import counted
from mlviz.explore.maps import map_of
from mlviz.figures.frames import Frame
from mlviz.figures.palette import Palette
from mlviz.figures.scene import Panel, Scene
from mlviz.io.exports.csv_files import table_csv
from mlviz.prediction.candidates import FIRST, CandidateList
from mlviz.prediction.evidence_html import STYLE, bar
from mlviz.projects.history import History
from mlviz.ui.live.buttons import button
from mlviz.ui.live.task import once, page_task
from mlviz.ui.live.view import ViewState
from mlviz.ui.predict.card import row_html
from mlviz.ui.predict.new_list import CANDIDATES, JOB, JOBS, LABEL, offer_new_list
from mlviz.ui.shared import controls
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.graph_player import show_player
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.text import Html, plain, tag
from mlviz.ui.shared.widgets import download

PICTURE, HELD = "candidate", "candidates_history"
MOST_ROWS = 200
ENTRIES = "Member", f"Among the next {FIRST} candidates", "Not a member"
CARD_STYLE = """<style>
.candidate {height: 15.5rem; padding: 0.6rem 0.8rem; overflow-y: auto; border: 1px solid #8884; border-radius: 0.5rem}
.candidate small {font-weight: 400; opacity: 0.78}
.candidate > :is(dl, p + div + p) {margin: 0; font-size: 0.85rem; overflow-wrap: anywhere}
.candidate dl {display: grid; grid-template-columns: fit-content(35%) 1fr; gap: 0 0.6rem}
.candidate :is(dt, dd) {margin: 0 !important; padding: 0; font-weight: 400}
</style>"""


def choose_job() -> str:
    help = "Predict all labels of the unknown nodes, or rank who else may have one label."
    return controls.tabs("Job", JOB, JOBS, help, CANDIDATES if session().history.given.only_ranks else None)


def show_candidates() -> None:
    current = session()
    data = current.data
    with (top := st.container(horizontal=True, vertical_alignment="center")):
        st.title("Predict", anchor=False, width="content")
        st.caption(f"**{plain(data.name)}**: who else belongs on a list?")
    counts = dict(zip(data.label_names, data.labels.sum(axis=0).tolist(), strict=True))
    if not (names := [name for name, count in counts.items() if count]):
        with st.container(width=480):
            return offer_new_list(is_only_way=True)
    with top:
        texts = {name: f"{title} ({name})" for name, title in data.label_titles.items()}
        help = "The label to find candidates for. Type to search by name."
        name = controls.choose("Label", LABEL, names, help, format_func=lambda each: texts.get(each, each), width=540)
    with st.sidebar:
        if not data.is_list[data.label_names.index(name)]:
            help = "Also rank the known nodes that were not given this label."
            on_pick = partial(remember, "lists_incomplete", default=False)
            controls.synced(st.toggle, "The lists are incomplete", "incomplete", _is_incomplete(), on_pick, help=help)
        offer_new_list()
    found = _ranking(name)
    now = _as_viewed(current.history)
    label = now.label_names.index(name)
    has, lacks = now.labels[:, label], now.lacks_label(label)
    waiting = found.nodes[~(has | lacks)[found.nodes]]
    if not len(found.nodes):
        advice = " Turn on **The lists are incomplete** to rank the others." * (not now.is_list[label])
        st.info(f"Every node is known to have or lack {plain(found.title)}.{advice}")
        return None
    _show_check(found, int(has.sum()))
    state = ViewState(PICTURE, data, ENTRIES, usual_node=next(map(int, waiting), None))
    left, right = st.columns([5, 6])
    with left:
        _show_card(found, now, state.view.node)
        _show_keys(found, state, waiting)
        _show_table(found, now, state, waiting[:MOST_ROWS])
    with right:
        _show_map(found, state, np.column_stack([has, np.isin(np.arange(len(has)), waiting[:FIRST]), lacks]))
    return None


def _is_incomplete() -> bool:
    return "lists_incomplete" in session().view


def _as_viewed(history: History) -> Dataset:
    return history.as_lists if _is_incomplete() else history.data


def _ranking(name: str) -> CandidateList:
    """From the history as it was when this label was opened, for as long as all of its steps stand."""
    current = session()
    history, request = current.history, (current.history.given.digest, name, _is_incomplete())
    asked, held, found = st.session_state.get(HELD, (None, history, None))
    if asked != request or history.standing[: len(held.standing)] != held.standing:
        if asked and asked != request:
            remember(f"{PICTURE}_node", None)
        found = CandidateList(_as_viewed(history), name)
        st.session_state[HELD] = request, history, found
    return found


def _show_check(found: CandidateList, n_members: int) -> None:
    task = page_task("recovery", (found.data.digest, found.label), once(found.recovery))
    lead = f"**{plain(found.title)}** has {counted(n_members, 'member')}."
    with st.container(key="recovery"):
        if task.is_running:
            task.watch(lambda: st.markdown(f"{lead} Hiding some to check the ranking: {task.progress[0]:.0%}."))
        else:
            st.markdown(f"{lead} {task.failure or task.result}")


def _show_card(found: CandidateList, data: Dataset, node: int | None) -> None:
    if node is None:
        st.success("Every candidate has been answered.")
        return
    label, places = data.label_names.index(found.data.label_names[found.label]), np.flatnonzero(found.nodes == node)
    standing = f"candidate {places[0] + 1:,} of {len(found.nodes):,}" if len(places) else "not a candidate"
    standing = "a member" if data.labels[node, label] else "not a member" if data.lacks_label(label)[node] else standing
    reasons = found.reasons(node)
    largest = max(abs(reason.weight) for reason in reasons) or 1
    bars = "".join(bar(reason.title, reason.detail, reason.weight, largest) for reason in reasons)
    others = label_lists(data, data.labels[[node]])[0]
    parts = (
        tag(
            "p", data.names[node], " ", tag("small", f"{standing}, score {found.scores[node]:.3g}"), class_="mlviz-name"
        ),
        tag("div", tag("div", Html(bars), class_="parts"), class_="evidence", title="What each adds to the log odds."),
        tag("p", tag("small", "Its labels: "), others or "none known"),
        row_html(data, node),
    )
    st.html(
        STYLE
        + CARD_STYLE
        + tag("div", *parts, class_="candidate", tabindex="0", role="group", **{"aria-label": "Candidate"})
    )


def _show_keys(found: CandidateList, state: ViewState, waiting: Ints) -> None:
    current, node, name = session(), state.view.node, found.data.label_names[found.label]
    seen, by, places = current.history, author(current.browser), np.flatnonzero(waiting == node)
    following = int(waiting[places[0] + 1]) if len(places) and places[0] + 1 < len(waiting) else None

    def answer(has: bool) -> None:
        if state.view.node != node:  # an earlier key has answered for this node
            return
        with current.noting_refusals():
            current.editable().answer(found.data.node_ids[node or 0], name, has, by=by, seen=seen)
            state.change(node=following)

    def undo(number: int) -> None:
        with current.noting_refusals():
            if step := current.editable().undo(number, by=by):
                state.change(node=seen.nodes_of(step)[0] if len(seen.nodes_of(step)) == 1 else None)

    def rank_again() -> None:
        st.session_state.pop(HELD, None)
        state.change(node=None)

    step, n_new = seen.to_undo(by), len(seen.standing) - len(st.session_state[HELD][1].standing)
    is_off, title = node is None or not found.data.is_predicted[node], plain(found.title)
    keys = (
        ("Yes", "Y", partial(answer, True), is_off, f"It has {title}. Its other labels stay as they are."),
        ("No", "N", partial(answer, False), is_off, f"It lacks {title}. Its other labels stay as they are."),
        ("Skip", "S", partial(state.change, node=following), node is None, "Leave this node for later."),
        ("Undo", "U", partial(undo, step.number if step else 0), not step, "Take back your last step."),
        ("Rank again", "T", rank_again, not n_new, "Learn from your answers. Until then, the order holds still."),
    )
    with st.container(horizontal=True, gap="xsmall"):
        # The node is in the key, so that a second press cannot land on a node that nobody has seen.
        for text, shortcut, act, disabled, help in keys:
            button(text, key=f"{node}", on_click=act, help=help, disabled=disabled, shortcut=shortcut)
    st.caption(plain(f"Saved {seen.describe(step)}.") if step else "Each answer is saved at once, in a project.")


def _show_table(found: CandidateList, data: Dataset, state: ViewState, nodes: Ints) -> None:
    def pick() -> None:
        for place, _column in st.session_state[key]["selection"]["cells"]:
            state.change(node=int(nodes[place]))

    names, key = [found.data.names[node] for node in nodes], f"candidates_{hash(nodes.tobytes())}"
    table = pd.DataFrame({"Next candidates": names, "Score": found.scores[nodes], "For it": found.strongest(nodes)})
    st.dataframe(table, key=key, height=180, hide_index=True, on_select=pick, selection_mode="single-cell")
    name = found.data.label_names[found.label]

    def ranked() -> bytes:
        return table_csv(CandidateList(data, name).table(explained=FIRST))

    def answered() -> bytes:
        label = data.label_names.index(name)
        rows = np.flatnonzero(data.labels[:, label] | data.lacks_label(label))
        return table_csv(pd.DataFrame(node_columns(data, rows) | {"member": data.labels[rows, label].astype(int)}))

    with st.container(horizontal=True):
        download("Candidates", ranked, "mlviz-candidates.csv", "All that are left, ranked again from your answers.")
        download("Answers", answered, "mlviz-answers.csv", "Every node known to have or lack this label.")


def _show_map(found: CandidateList, state: ViewState, entries: np.ndarray) -> None:
    given, project = session().history.given, session().project
    task = page_task("candidates_map", given.unlabeled_digest, once(partial(map_of, given, project)))
    if task.result:
        palette = Palette(ENTRIES, range(len(ENTRIES)), ["✓", "?", "✗"], ("#0072B2", "#E69F00", "#9AA0A8"))
        scene = Scene(found.data, task.result, palette, [Panel("", [Frame.of(entries)])])
        show_player(state, scene, 570)
    elif task.is_running:
        task.watch(lambda: st.progress(task.progress[0], "Making the map, once"))
    else:
        st.error(task.failure)
