"""The floor for the review desk: a fragment that counts clicks."""

import streamlit as st


@st.fragment
def count() -> None:
    st.session_state["clicks"] = st.session_state.get("clicks", 0) + st.button("Next")
    st.text(st.session_state["clicks"])


st.title("Empty fragment")
count()
