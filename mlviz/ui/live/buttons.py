"""Streamlit's buttons, with each press as a numbered action.

Streamlit sends a press once, and a cut loses it. buttons.js takes the press instead, and sends the button's key.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from mlviz.core.arrays import digest
from mlviz.projects.history import current_action
from mlviz.ui.live import actions
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.state import session

MOST_KEPT = 60
UNANSWERED = "The connection was lost when you pressed “{label}”, and the page has changed. Check whether it was done."


@dataclass
class _Buttons:
    callbacks: dict[str, Callable[[], object]] = field(default_factory=dict)
    """Of those last drawn. A press may come for one that is gone, as from a dialog that a cut has closed."""
    waiting: dict[str, tuple[str, str]] = field(default_factory=dict)
    """After a restart, the action and label of each press whose button has not been drawn yet."""
    pressed: set[str] = field(default_factory=set)


def _buttons() -> _Buttons:
    return st.session_state.setdefault("buttons", _Buttons())


def _nothing() -> None:
    pass


def button(
    label: str, *, help: str, on_click: Callable[..., Any] = _nothing, args: tuple = (), key: str = "", **look: Any
) -> bool:
    """Like `st.button`. A press counts only for the same label and `key`, so they must tell what it acts on.

    `on_click` is called once. The result is True again if the answer was lost, so use it only for what can be repeated.
    """
    key, buttons = f"press_{digest(label, key, help)[:12]}", _buttons()
    is_pressed = st.button(label, key, help, on_click, args, **look)
    buttons.callbacks.pop(key, None)
    if not look.get("disabled"):
        buttons.callbacks[key] = partial(on_click, *args)
        if waiting := buttons.waiting.pop(key, None):
            actions.do_once(waiting[0], buttons.callbacks[key])
            buttons.pressed.add(key)
            st.rerun()
    is_pressed |= key in buttons.pressed
    buttons.pressed.discard(key)
    return is_pressed


def listen() -> None:
    """Call this before any button is drawn."""
    buttons = _buttons()

    def on_press(press: dict[str, str]) -> None:
        buttons.pressed.add(key := press["key"])
        if press.get("isRepeat"):
            return
        if callback := buttons.callbacks.get(key):
            callback()
            # For the second half of a double click. Only now, since a run that is replaced midway must call it again.
            buttons.callbacks[key] = _nothing
        else:
            buttons.waiting[key] = current_action.get(), press["label"]

    buttons.callbacks = dict(list(buttons.callbacks.items())[-MOST_KEPT:])
    mount(Path(__file__).with_name("buttons.js"), key="buttons_pressed", data={}, on_action=on_press)


def end_run(is_whole: bool) -> None:
    """Presses wait for their buttons only until the page `is_whole`."""
    buttons = _buttons()
    buttons.pressed.clear()
    if is_whole:
        session().notices += [UNANSWERED.format(label=label) for _, label in buttons.waiting.values()]
        buttons.waiting.clear()
