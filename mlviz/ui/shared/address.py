"""The page's address is the session's state: it follows each gesture, and Back and Forward restore it."""

import re
from urllib.parse import urlencode

import streamlit as st

from mlviz.ui.live import actions, internals, old_links
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.state import LENGTH, OWN_SETTINGS, link_length, session

CUT_SHORT = "This link was cut short, so its settings and results may differ from the sender's. Ask for the whole link."


def arrive(page: str, has_own_data: bool) -> bool:
    """Take up the address if the visitor came by it. Otherwise bring it up to date. Call this first.

    Return whether this gesture has its entry in the browser's history by now.
    """
    if "session" not in st.session_state or internals.is_history_navigation():
        st.session_state["came_by_address"] = True  # outlives a run that is interrupted while the data loads
    current, given = session(), st.query_params.to_dict()
    if page != current.page:
        current.drawn_widgets.clear()
    current.page, current.has_own_data = page, has_own_data
    current.refresh()
    has_entry = True
    if st.session_state.get("came_by_address", False):
        length = given.get(LENGTH, "0")
        current.is_link_cut = not re.fullmatch("[0-9]{1,9}", length) or link_length(given) < int(length)
        current.restore(old_links.upgraded(given, page))
        current.mirrored = current.link_parameters()
        # However it is spelled, this address stays until something changes, unless it leaves its settings to a project.
        if OWN_SETTINGS in current.mirrored and OWN_SETTINGS not in given:
            current.mirrored = given
        st.session_state["came_by_address"] = False
    elif given:
        if actions.has_reconnected():  # the last address may not have arrived
            current.mirrored = given
        has_entry = update()
    if not given:
        current.is_link_cut = False
        current.mirrored, current.n_arrivals = current.link_parameters(), current.n_arrivals + 1
    mount("address.js", key="address", data={"query": urlencode(current.mirrored), "arrival": current.n_arrivals})
    return has_entry


def update(in_place: bool = False) -> bool:
    """If the state has changed, store it and add a history entry, unless a gesture is still going on.

    What a page changes in answer to a gesture, such as a pick that is gone, is written `in_place`, so that Back undoes
    both at once. Return whether anything was written.
    """
    current = session()
    if current.is_dragging:
        return False
    current.store_choices()
    if (wanted := current.link_parameters()) == current.mirrored:
        return False
    current.mirrored = wanted
    if in_place:
        with st.container(key="unseen_correction"):
            mount("address.js", key="correction", data={"query": urlencode(wanted), "replaces": True})
    else:
        st.query_params.from_dict(wanted)
        current.is_link_cut = False
    return True
