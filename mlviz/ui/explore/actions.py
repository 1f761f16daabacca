"""What can be done with the selection: label it, review it, download it, or open it as a dataset."""

from collections.abc import Callable

import streamlit as st

from mlviz.core.arrays import Ints, digest
from mlviz.core.dataset import Dataset
from mlviz.core.wording import counted, folded
from mlviz.explore.regions import LONGEST_NAME, rename_region
from mlviz.explore.rules import MEANING, PART, WHOLE, is_plain, wanted_terms
from mlviz.explore.selection import Selection
from mlviz.io.exports.csv_files import table_csv
from mlviz.ui.live.buttons import button
from mlviz.ui.predict.new_list import start_list
from mlviz.ui.predict.queue_choice import open_queue
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.selection import SELECTION_QUEUE
from mlviz.ui.shared.sidebar import request_dataset
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import name_heading, plain


def show_actions(selection: Selection, on_screen: Callable[[], Selection]) -> None:
    """Each button acts on the nodes that it counted when it was drawn. The download has those `on_screen` by then."""
    nodes = selection.nodes
    name_heading(f"{len(nodes):,} selected" if selection.filters else "Nothing selected")
    if selection.filters and len(nodes):
        _renaming(selection)
        _labeling(selection)
        _undoing()
        _ways_on(selection)
    else:
        st.caption("Select some nodes to label them, review them or open them as a dataset.")
        _undoing()
    st.download_button(
        f"Download {counted(len(nodes), 'row')}",
        lambda: _rows_as_csv(on_screen()),
        "mlviz-selection.csv",
        icon=":material/download:",
        on_click="ignore",
        help="A CSV file with every column of these nodes, and their regions.",
        disabled=not len(nodes),
        width="stretch",
    )


def _rows_as_csv(selection: Selection) -> bytes:
    return table_csv(selection.table.frame(selection.nodes))


def _ways_on(selection: Selection) -> None:
    nodes = selection.nodes
    data = selection.table.data
    key = repr(selection.filters)
    help = "Go through the selected nodes one by one on the Predict page, the least sure first."
    if button("Review at the desk", icon=":material/fact_check:", help=help, width="stretch"):
        open_queue(SELECTION_QUEUE)
        st.switch_page("pages/predict.py")
    if button(
        "Find more like these",
        icon=":material/person_search:",
        key=key,
        on_click=start_list,
        args=(nodes,),
        help="Save the selected nodes as a list, and rank the others by how well they fit in.",
        width="stretch",
    ):
        st.switch_page("pages/predict.py")
    help = "See each method's metrics on the selected nodes, on the Playground."
    if button("Score the methods", icon=":material/speed:", help=help, disabled=not data.n_labels, width="stretch"):
        st.switch_page("pages/playground.py")
    button(
        "Open as a dataset",
        icon=":material/open_in_new:",
        key=key,
        on_click=_open,
        args=(selection,),
        help="Make a new project of the selected nodes and the links between them.",
        disabled=len(nodes) < 2,
        width="stretch",
    )


def _renaming(selection: Selection) -> None:
    if not (region := selection.region):
        return
    key = f"rename_{digest(*region)[:12]}"
    st.text_input(
        "Region's name",
        region[1],
        max_chars=max(LONGEST_NAME, len(region[1])),
        key=key,
        on_change=_rename,
        args=(*region, key),
        help="Type another name and press Enter. The project keeps it. Clear the field to get the first name back.",
    )


def _rename(column: str, name: str, key: str) -> None:
    current = session()
    with current.noting_refusals():
        rename_region(current.editable(), column, name, st.session_state[key])
    st.session_state[key] = name  # the field of this name comes back with an undone or refused change


def _suggested_label(selection: Selection) -> str:
    """The words that were searched for, or else the region's name."""
    if not (search := selection.search):
        return selection.region[1] if selection.region else ""
    if is_plain(search.rule):
        return " ".join(selection.typed.split())
    return next((term.text for term in wanted_terms(search.rule) if term.kind in (PART, WHOLE, MEANING)), "")


def _as_spelled_in(data: Dataset, words: str) -> str:
    """A search ignores case and accents, so a search for "western" suggests the label Western and no second one."""
    if words in data.label_names:
        return words
    return next((name for name in data.label_names if folded(name) == folded(words)), words)


def _labeling(selection: Selection) -> None:
    history = session().history
    data = selection.table.data
    nodes = selection.nodes
    key = repr(selection.filters)
    suggested = _as_spelled_in(data, _suggested_label(selection))
    picked = st.selectbox(
        "Label",
        data.label_names,
        index=None,
        format_func=lambda name: data.label_titles.get(name, name),
        key=f"label_for_{history.given.unlabeled_digest[:8]}",
        placeholder=suggested or "Choose or type one",
        accept_new_options=True,
        help="The label to give or take. Type a new name to add one. If left empty, it is the search or the region.",
    )
    label = (picked or suggested).strip()
    title = plain(f"“{data.label_titles.get(label, label)}”") if label else "a label"
    for has in (True, False):
        changed = history.changed_by_mark(nodes, label, has) if label else nodes[:0]
        if has or len(changed):
            text = (
                f"{'Give' if has else 'Take'} {title}"
                + f" {'to' if has else 'from'} {counted(len(changed), 'node')}" * bool(label)
            )
            button(
                text,
                type="primary" if has else "secondary",
                key=key,
                on_click=_mark,
                args=(changed, label, has),
                disabled=not len(changed),
                width="stretch",
                help="One step, which Undo takes back. Methods learn from such labels, and are never scored on them.",
            )


def _undoing() -> None:
    history = session().history
    if step := history.to_undo(author(session().browser)):
        button(
            plain(f"Undo {history.describe(step)}"),
            type="tertiary",
            icon=":material/undo:",
            key=f"{step.number}",
            on_click=_undo,
            args=(step.number,),
            help="Take back your last step.",
        )


def _mark(nodes: Ints, label: str, has: bool) -> None:
    current = session()
    with current.noting_refusals():
        ids = current.data.node_ids
        current.editable().mark([ids[node] for node in nodes.tolist()], label, has, by=author(current.browser))


def _undo(number: int) -> None:
    current = session()
    with current.noting_refusals():
        current.editable().undo(number, by=author(current.browser))


def _open(selection: Selection) -> None:
    with session().noting_refusals():
        request_dataset(session().new_project(selection.as_dataset()))
