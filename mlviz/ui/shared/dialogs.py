"""Dialogs that stay open until they are dismissed or done.

Streamlit closes a dialog in any run of the page that does not draw it, and such a run may follow the click at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import streamlit as st

from mlviz.ui.live.buttons import button
from mlviz.ui.shared.state import session

_OPEN = "open_dialog"


@dataclass(eq=False)
class _Opening:
    title: str
    visit: tuple[str, int]


def this_visit() -> tuple[str, int]:
    """Changes when other data is chosen, or another page."""
    return session().choice, session().n_arrivals


def dialog_button(
    label: str, title: str, draw: Callable[[], None], width: Literal["small", "medium"] = "small", **look: Any
) -> None:
    """A button that opens a dialog. What is confirmed in it must call `close_dialog`."""

    def dismiss() -> None:
        # The next click may arrive together with this dismissal.
        if st.session_state.get(_OPEN) is opening:
            close_dialog()

    button(label, on_click=open_dialog, args=(title,), **look)
    opening = st.session_state.get(_OPEN)
    if opening and (opening.title, opening.visit) == (title, this_visit()):
        st.dialog(title, width=width, on_dismiss=dismiss)(draw)()


def open_dialog(title: str) -> None:
    """In place of any other. Its `dialog_button` must be on the page."""
    st.session_state[_OPEN] = _Opening(title, this_visit())


def close_dialog() -> None:
    st.session_state.pop(_OPEN, None)
