"""Runs that the user keeps, to compare and to go back to."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from mlviz.evaluation.experiments import Result, cross_validate
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.evaluation.tables import readable_table
from mlviz.methods.base import Method
from mlviz.ui.shared.live_sweep import values_text
from mlviz.ui.shared.sidebar import restore
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.text import frame_table


@dataclass(frozen=True)
class Pin:
    saved: SavedSettings
    result: Result


def pinned_runs(method: Method) -> None:
    current = session()
    pins: list[Pin] = st.session_state.setdefault("pins", [])
    st.subheader("Pinned runs", anchor=False)
    actions = st.container(horizontal=True, vertical_alignment="bottom")
    help = f"Cross-validate {method.title} with the current settings, and keep the result below."
    if actions.button("Pin the current settings", icon=":material/push_pin:", help=help):
        result = cross_validate(current.data, method, current.settings)
        pins.append(Pin(SavedSettings.of(current.data, current.settings), result))
    if not pins:
        return
    index = actions.selectbox(
        "Run",
        range(len(pins)),
        format_func=lambda index: f"Run {index + 1}",
        help="The run to restore or unpin.",
        width=130,
    )
    actions.button(
        "Restore",
        on_click=_restore,
        args=(pins[index],),
        help="Go back to this run's data, method and settings.",
    )
    actions.button("Unpin", on_click=pins.__delitem__, args=(index,), help="Forget this run.")
    about = {
        "Run": [f"Run {number} on {pin.saved.dataset_name}" for number, pin in enumerate(pins, 1)],
        "Settings": [values_text(pin.saved.settings.values) or "defaults" for pin in pins],
    }
    figures = readable_table(pin.result for pin in pins).drop(columns=["Labeled", "Unreached", "Seconds per fold"])
    frame_table(pd.concat([pd.DataFrame(about), figures], axis=1), "pins")


def _restore(pin: Pin) -> None:
    remember("tune_method", pin.result.method.name)
    restore(pin.saved)
