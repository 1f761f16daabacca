"""What a visitor does is done once, in order, whatever happens to the connection.

The browser numbers each action, and sends it until a finished run acknowledges its number (actions.js). A restarted
server knows no numbers, and may get an action that its predecessor did. So an action gives the whole new value, which
can be set twice, and one that writes to a project leaves its id there.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from mlviz.projects.history import current_action
from mlviz.ui.live import internals
from mlviz.ui.shared.state import session


@dataclass
class _Log:
    done: dict[str, int] = field(default_factory=dict)
    """For each component's key, the number of the last action that was done."""
    lock: threading.Lock = field(default_factory=threading.Lock)
    """A run that is being replaced overlaps with the next, and both may have the action."""


def _log() -> _Log:
    return st.session_state.setdefault("actions_log", _Log())


def receiver(key: str, on_action: Callable[[Any], None]) -> Callable[[], None]:
    """The callback of the component called `key`."""

    def receive() -> None:
        log, sent = _log(), st.session_state[key].get("actions")
        with log.lock:
            new = [action for action in (sent["list"] if sent else ()) if action["number"] > log.done.get(key, 0)]
            for action in new:
                do_once(f"{sent['sender']}-{action['number']}", partial(on_action, action["value"]))
                log.done[key] = action["number"]
        if not (new or internals.is_fragment_run()):
            note_unasked_run()

    return receive


def do_once(action: str, handle: Callable[[], object]) -> None:
    token = current_action.set(action)
    try:
        if not session().has_stored(action):
            handle()
    finally:
        current_action.reset(token)


def acknowledgment(key: str) -> dict[str, Any]:
    """For the component's data."""
    return {"key": key, "done": _log().done.get(key, 0)}


def note_unasked_run() -> None:
    """The next run of the page comes from a task's news or an action's second copy, and not from the visitor."""
    st.session_state["is_unasked_run"] = True


def is_unasked_run() -> bool:
    """Call it once in each run."""
    return st.session_state.pop("is_unasked_run", False)


def note_reconnection() -> None:
    st.session_state["has_reconnected"] = True


def has_reconnected() -> bool:
    """True once after a cut, in which whatever the server sent may have been lost."""
    return st.session_state.pop("has_reconnected", False)
