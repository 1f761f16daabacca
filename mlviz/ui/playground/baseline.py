"""The settings that the Playground's figures and picture are held against. They are kept in the address."""

import streamlit as st

from mlviz.evaluation.settings import Settings
from mlviz.ui.live.buttons import button
from mlviz.ui.shared.controls import values_text
from mlviz.ui.shared.state import BASELINE, remember, session
from mlviz.ui.shared.text import plain


def held_baseline() -> Settings | None:
    return session().kept_settings(BASELINE)


def baseline_controls(baseline: Settings | None) -> None:
    """One button, or once a baseline is held, what can be done with it."""
    hold = session().keep_settings
    if baseline is None:
        help = "Keep the present settings, and see what each move changes from them."
        button("Hold as baseline", icon=":material/push_pin:", on_click=hold, args=(BASELINE,), help=help)
        return
    with st.popover("Baseline", icon=":material/push_pin:", help="The settings that the figures are held against."):
        st.markdown(f"The baseline has **{plain(values_text(baseline.values)) or 'the default settings'}**.")
        help = "Make the present settings the baseline."
        button("Hold these instead", on_click=hold, args=(BASELINE,), help=help)
        button("Go back to it", on_click=_go_back, help="Put every control back to where the baseline has it.")
        button("Drop it", on_click=remember, args=(BASELINE, None), help="Show no more differences.")


def _go_back() -> None:
    session().settings = held_baseline() or session().settings
