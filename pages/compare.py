"""Cross-validate any methods on the same folds, or rerun the papers' tables."""

import streamlit as st

from mlviz.ui.compare import comparison, papers
from mlviz.ui.shared import controls
from mlviz.ui.shared.text import page_heading

page_heading("Compare", "Every method gets the same folds, and a paired test says whether a lead is real.")
help = "Compare methods on the current dataset, or rerun the tables of the SCRN and AN papers."
with st.container():
    own = controls.tabs("What to run", "compare", ["Methods on this data", "The papers' tables"], help)
if own == "Methods on this data":
    comparison.show()
else:
    papers.show()
