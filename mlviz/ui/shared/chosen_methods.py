"""The methods that the visitor last looked at, which a settings file holds and restores."""

from collections.abc import Iterable, Sequence

import streamlit as st

from mlviz.methods.base import Method
from mlviz.methods.registry import METHODS
from mlviz.ui.shared.state import remember, session


def note(methods: Iterable[Method]) -> None:
    st.session_state["chosen_methods"] = [method.name for method in methods]


def names() -> list[str]:
    return st.session_state.get("chosen_methods", [])


def restore(saved: Sequence[str]) -> None:
    """Choose these on every page, as far as it has room for them."""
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
