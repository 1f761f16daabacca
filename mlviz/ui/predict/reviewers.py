"""Which node each tab has at its desk, so that a queue can pass over the others' nodes."""

import threading
import time
from dataclasses import dataclass, field
from weakref import WeakSet

import streamlit as st

from mlviz.ui.live import internals
from mlviz.ui.shared.state import Session, session

IDLE_SECONDS = 600  # after this long without a key, a tab no longer keeps others from its node


@dataclass(eq=False)
class _Reviewer:
    tab: Session = field(default_factory=session)
    place: tuple[str, str, str] = ("", "", "")
    """The page, the project and the node's id."""
    until: float = 0

    def __post_init__(self) -> None:
        self.is_connected = internals.connection_check()


_reviewers = WeakSet[_Reviewer]()
_lock = threading.Lock()


def hold(node: str | None) -> None:
    """Note the node that this tab shows now."""
    own = st.session_state.setdefault("reviewer", _Reviewer())
    own.place, own.until = (own.tab.page, own.tab.choice, node or ""), time.monotonic() + IDLE_SECONDS
    with _lock:
        _reviewers.add(own)


def held_by_others() -> dict[int, str]:
    """The nodes of this project that other tabs show, each with its browser."""
    current = session()
    with _lock:
        others = [each for each in _reviewers if each.tab is not current and current.project]
    return {
        current.history.positions[each.place[2]]: each.tab.browser
        for each in others
        if each.place[:2] == (each.tab.page, each.tab.choice) == (current.page, current.choice)
        and each.place[2] in current.history.positions
        and each.until > time.monotonic()
        and each.is_connected()
    }
