"""The methods that the visitor last looked at, and Compare's fractions, which a settings file holds and restores."""

from collections.abc import Iterable
from contextlib import suppress

import streamlit as st

from mlviz.core.errors import DataError
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.evaluation.splits import LABELED
from mlviz.methods.base import Method
from mlviz.methods.registry import METHODS
from mlviz.ui.shared.state import PREDICT_METHOD, remember, session


def note(methods: Iterable[Method]) -> None:
    st.session_state["chosen_methods"] = [method.name for method in methods]


def names() -> list[str]:
    return st.session_state.get("chosen_methods", [])


def fractions() -> list[float]:
    with suppress(DataError):
        return [LABELED.check(text) for text in session().view.get("fractions", "").split(",")]
    return []


def follow(method: Method) -> None:
    """Show a method that is being tuned on the Playground too, where its new values are looked for."""
    if method.title not in session().view.get("show", "SCRN").split(" | "):
        remember("show", method.title)


def choose_for_tuning(saved: SavedSettings) -> None:
    """Choose the saved method on Tune and the Playground. Predict and Compare keep theirs."""
    for method in _installed(saved)[:1]:
        remember("tune_method", method.name)
        follow(method)


def choose_everywhere(saved: SavedSettings) -> None:
    """Choose the saved methods on every page, as far as it has room for them."""
    remember("fractions", list(saved.fractions) or None)
    methods = _installed(saved)
    if not methods:
        return
    note(methods)
    remember("show", " | ".join(method.title for method in methods[:2]))
    remember("methods", names())
    remember("tune_method", methods[0].name)
    if len(methods) == 1:
        remember(PREDICT_METHOD, methods[0].name)


def _installed(saved: SavedSettings) -> list[Method]:
    if missing := [name for name in saved.methods if name not in METHODS]:
        session().notices.append(
            f"These settings were saved for {', '.join(missing)}, which is not here. Start mlviz with --plugin."
        )
    return [METHODS[name] for name in saved.methods if name in METHODS]
