"""The page's address is the session's state: it follows each gesture, and Back and Forward restore it."""

from urllib.parse import urlencode

import streamlit as st

from mlviz.ui.live import actions, internals
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.state import session


def arrive(page: str, has_own_data: bool) -> None:
    """Take up the address if the visitor came by it, and otherwise bring it up to date. Call this first."""
    if "session" not in st.session_state or internals.is_history_navigation():
        st.session_state["came_by_address"] = True  # outlives a run that is interrupted while the data loads
    current, given = session(), st.query_params.to_dict()
    if page != current.page:
        current.drawn_widgets.clear()
    current.page, current.has_own_data = page, has_own_data
    current.refresh()
    if st.session_state.get("came_by_address"):
        current.restore(given, is_first_screen=not given and page == "Playground")
        # However it is spelled, this address stays until something changes.
        current.mirrored = current.link_parameters()
        st.session_state["came_by_address"] = False
    elif given:
        if actions.has_reconnected():  # the last address may not have arrived
            current.mirrored = given
        update()
    if not given:
        current.mirrored, current.n_arrivals = current.link_parameters(), current.n_arrivals + 1
    mount("address.js", key="address", data={"query": urlencode(current.mirrored), "arrival": current.n_arrivals})


def update() -> None:
    """If the state has changed, store it and add a history entry, unless a gesture is still going on."""
    current = session()
    if current.is_dragging:
        return
    current.store_choices()
    if (wanted := current.link_parameters()) != current.mirrored:
        st.query_params.from_dict(wanted)
        current.mirrored = wanted
