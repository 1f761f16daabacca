"""Starting a label from a list of some of its members: pasted, in a file, or selected on Explore."""

from contextlib import nullcontext

import streamlit as st

from mlviz.core.arrays import Ints
from mlviz.core.wording import counted
from mlviz.io import Upload
from mlviz.io.node_lists import find_nodes
from mlviz.prediction.candidates import name_for_list
from mlviz.ui.live.buttons import button
from mlviz.ui.predict.queue_choice import CANDIDATES, open_queue
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.selection import chosen_filters, current_selection
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.widgets import MOST_MEGABYTES

LABEL = "candidate_label"


def offer_new_list(is_only_way: bool = False) -> None:
    current, version = session(), st.session_state.get("n_lists", 0)
    with nullcontext() if is_only_way else st.expander("Start from a list", key=f"new_list_{version}"):
        if is_only_way:
            st.caption("Name some members, and the other nodes are ranked by how well they fit in.")
        usual, help = name_for_list(current.data), "The list becomes a label of this name."
        st.text_input("Name of the list", key=f"list_name_{version}", placeholder=usual, help=help, max_chars=200)
        help = "Ids or names, one to a line or with commas between."
        st.text_area("Members", key=f"list_text_{version}", help=help, placeholder="\n".join(current.data.names[:3]))
        help = "Text, CSV or Excel, with ids or names."
        st.file_uploader("Or a file of them", key=f"list_file_{version}", help=help, max_upload_size=MOST_MEGABYTES)
        help = "Save the list in the project, and rank the other nodes."
        button("Find candidates", type="primary", on_click=_read, args=(version,), help=help)
        if chosen_filters() and len(nodes := current_selection().nodes):
            help = "Start from the nodes that are selected on Explore."
            button(f"Use the {counted(len(nodes), 'selected node')}", on_click=start_list, args=(nodes,), help=help)


def _read(version: int) -> None:
    current, text, file = session(), st.session_state[f"list_text_{version}"], st.session_state[f"list_file_{version}"]
    if bool(text.strip()) == bool(file):
        current.notices.append(
            "Paste some members or give a file of them, but not both."
            if file
            else "Paste some members, or give a file of them."
        )
        return
    with current.noting_refusals():
        found = find_nodes(current.data, Upload(file.name, file.getvalue()) if file else f"{text}\n")
        start_list(found.nodes)
        if found.problems:
            current.notices.append(f"The list has {counted(len(found.nodes), 'member')}. {found.problems}")


def start_list(nodes: Ints) -> None:
    current, version = session(), st.session_state.get("n_lists", 0)
    data = current.data
    name = st.session_state.get(f"list_name_{version}", "").strip() or name_for_list(data)
    with current.noting_refusals():
        ids = [data.node_ids[node] for node in nodes[data.is_predicted[nodes]]]
        current.editable().start_list(name, ids, by=author(current.browser))
        remember(LABEL, name)
        open_queue(CANDIDATES)
        st.session_state["n_lists"] = version + 1  # empties the form
