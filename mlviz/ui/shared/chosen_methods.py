"""The methods that the visitor last looked at, and Compare's fractions, which a settings file holds and restores."""

from collections.abc import Iterable
from contextlib import suppress

import streamlit as st

from mlviz.core.errors import DataError
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.evaluation.splits import LABELED
from mlviz.methods.base import Method
from mlviz.methods.registry import METHODS
from mlviz.ui.shared.state import remember, session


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


def restore(file: SavedSettings) -> None:
    """Choose these on every page, as far as it has room for them."""
    saved = file.methods
    remember("fractions", list(file.fractions) or None)
    if missing := [name for name in saved if name not in METHODS]:
        session().notices.append(
            f"These settings were saved for {', '.join(missing)}, which is not here. Start mlviz with --plugin."
        )
    if not (methods := [METHODS[name] for name in saved if name in METHODS]):
        return
    note(methods)
    remember("show", " | ".join(method.title for method in methods[:2]))
    remember("methods", names())
    remember("tune_method", methods[0].name)
    if len(methods) == 1:
        remember("predict_method", methods[0].name)
