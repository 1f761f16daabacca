"""The peer of the `drag` benchmark: the dashboard's own slider for β, wired to a fragment that does nothing else."""

import streamlit as st

from mlviz.methods.relational.inference import BETA
from mlviz.ui.shared.controls import local_setting
from mlviz.ui.shared.slider import report_drawn


@st.fragment
def control() -> None:
    local_setting("empty", BETA)
    report_drawn()


st.title("Empty")
control()
