"""What surrounds every page: its style, a progress bar, plain error messages and the link."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from mlviz.core import progress
from mlviz.core.errors import DataError
from mlviz.ui.live import actions, buttons, internals, task
from mlviz.ui.live.buttons import button
from mlviz.ui.shared import address, launch, sidebar, state
from mlviz.ui.shared.slider import report_drawn
from mlviz.ui.shared.stored_id import keep_id_in_browser
from mlviz.ui.shared.text import plain, refusal

QUIET_SECONDS = 0.5  # quicker work shows no bar
UPDATE_SECONDS = 0.15
SIDEBAR_WIDTH = 240

_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text('utf-8')}{internals.CSS}</style>"
_LOGO = str(Path(__file__).with_name("logo.svg"))
_ICON = str(Path(__file__).with_name("icon.svg"))


class _ProgressBar:
    """Each update also lets Streamlit abandon the run, if a control has moved since."""

    def __init__(self, place: internals.Container) -> None:
        self.place = place
        self.next_update = time.monotonic() + QUIET_SECONDS
        self.says_waiting = False

    def __call__(self, activity: str, fraction_done: float) -> None:
        has_got_turn = self.says_waiting and activity != progress.WAITING
        if has_got_turn or time.monotonic() >= self.next_update:
            self.says_waiting = activity == progress.WAITING
            self.place.progress(min(max(fraction_done, 0.0), 1.0), plain(activity))
            self.next_update = time.monotonic() + UPDATE_SECONDS


@contextmanager
def frame(title: str, has_own_data: bool = False) -> Iterator[None]:
    st.set_page_config(f"{title} · mlviz", _ICON, layout="wide", initial_sidebar_state=SIDEBAR_WIDTH)
    st.html(_STYLE)
    st.logo(_LOGO, icon_image=_ICON)
    bar = st.container(key="progress").empty()
    notices = st.empty()
    if launch.warming.is_alive():
        bar.progress(0, "Compiling the methods. Only the first launch does, for up to a minute.")
    with progress.listening(_ProgressBar(bar)):
        with st.container(key="unseen"):
            has_entry = address.arrive(title, has_own_data)
            buttons.listen()
            keep_id_in_browser()
        current = state.session()
        current.local_settings.clear()
        if actions.is_unasked_run():  # a notice stays until the visitor does something
            current.notices[:0] = st.session_state.get("shown_notices", [])
        _show_notices(notices)  # a refused address is told at once, not after the page has been computed
        with refusals():
            yield
        sidebar.keeping()
    buttons.end_run(is_whole=not task.pause_unused())
    bar.empty()
    address.update(in_place=has_entry)
    _show_notices(notices)
    st.session_state["shown_notices"] = list(dict.fromkeys(current.notices))
    current.notices.clear()
    report_drawn()


def show_fault() -> bool:
    """If the open project is gone or unreadable, say so. No other data takes its place unasked."""
    if fault := state.session().fault:
        st.title("The project is not available", anchor=False)
        st.error(plain(fault))
        with st.container(horizontal=True):
            button("Try again", help="Read the project's file again.")
            name, help = state.DEFAULT_DATA, "Leave the project. The sidebar has your other projects."
            button(f"Go on with {name}", on_click=sidebar.request_dataset, args=(name,), help=help)
    return bool(fault)


def offer_labeling() -> None:
    help = "See its map, and give it some labels."
    if not state.session().data.labels.any() and button("Explore this data", type="primary", help=help):
        st.switch_page("pages/explore.py")


def _show_notices(place: internals.Container) -> None:
    current = state.session()
    if messages := [address.CUT_SHORT] * current.is_link_cut + current.notices:
        place.warning("\n\n".join(map(plain, dict.fromkeys(messages))))


@contextmanager
def refusals() -> Iterator[None]:
    """Show a refusal where it arises, and go on with the rest of the page."""
    try:
        yield
    except (DataError, MemoryError) as error:
        st.error(refusal(error))
