"""What can be done with the selection: label it, review it, download it, or open it as a dataset."""

import streamlit as st

from mlviz.core.arrays import Ints
from mlviz.core.wording import counted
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


def show_actions(selection: Selection) -> None:
    """Each button acts on the nodes that it counted when it was drawn."""
    nodes, data = selection.nodes, selection.table.data
    is_off = not (selection.filters and len(nodes))
    key = repr(selection.filters)
    name_heading(f"{len(nodes):,} selected" if selection.filters else "Nothing selected")
    _labeling(selection, nodes[:0] if is_off else nodes, key)
    help = "Go through the selected nodes one by one on the Predict page, the least sure first."
    if button("Review at the desk", icon=":material/fact_check:", help=help, disabled=is_off, width="stretch"):
        open_queue(SELECTION_QUEUE)
        st.switch_page("pages/predict.py")
    if button(
        "Find more like these",
        icon=":material/person_search:",
        key=key,
        on_click=start_list,
        args=(nodes,),
        help="Save the selected nodes as a list, and rank the others by how well they fit in.",
        disabled=is_off,
        width="stretch",
    ):
        st.switch_page("pages/predict.py")
    help = "See each method's metrics on the selected nodes, on the Playground."
    if button(
        "Score the methods", icon=":material/speed:", help=help, disabled=is_off or not data.n_labels, width="stretch"
    ):
        st.switch_page("pages/playground.py")
    button(
        "Open as a dataset",
        icon=":material/open_in_new:",
        key=key,
        on_click=_open,
        args=(selection,),
        help="Make a new project of the selected nodes and the links between them.",
        disabled=is_off or len(nodes) < 2,
        width="stretch",
    )
    st.download_button(
        f"Download {counted(len(nodes), 'row')}",
        lambda: table_csv(selection.table.frame(nodes)),
        "mlviz-selection.csv",
        icon=":material/download:",
        on_click="ignore",
        help="A CSV file with every column of these nodes.",
        disabled=not len(nodes),
        width="stretch",
    )


def _labeling(selection: Selection, nodes: Ints, key: str) -> None:
    history, data = session().history, selection.table.data
    suggested = next((" ".join(each[1].split()) for each in selection.filters if each[0] == "search"), "")
    picked = st.selectbox(
        "Label",
        data.label_names,
        index=None,
        format_func=lambda name: data.label_titles.get(name, name),
        key=f"label_for_{history.given.unlabeled_digest[:8]}",
        placeholder=suggested or "Choose or type one",
        accept_new_options=True,
        help="The label to give or take. Type a new name to add one. If left empty, it is what you searched for.",
    )
    label = (picked or suggested).strip()
    title = plain(f"“{data.label_titles.get(label, label)}”") if label else "a label"
    for has in (True, False):
        changed = history.changed_by_mark(nodes, label, has) if label else nodes[:0]
        if has or len(changed):
            text = (
                f"{'Give' if has else 'Take'} {title}"
                + f" {'to' if has else 'from'} {counted(len(changed), 'node')}" * bool(len(nodes) and label)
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
