"""A table of nodes, in which a click brings one to the desk."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st


def show_nodes(nodes: list[int], columns: dict[str, Any], on_pick: Callable[[int], None], **look: Any) -> None:
    # Other nodes make another table, so that a click that is on its way cannot mean the wrong row.
    key = f"queue_{hash(tuple(nodes))}"

    def pick() -> None:
        for row, _column in st.session_state[key]["selection"]["cells"]:
            on_pick(nodes[row])

    st.dataframe(pd.DataFrame(columns), key=key, hide_index=True, on_select=pick, selection_mode="single-cell", **look)
