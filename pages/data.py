"""Choose, generate or upload a dataset, and see what it is like."""

import streamlit as st

from mlviz.ui.data import overview, projects, sources, update, upload
from mlviz.ui.shared import controls
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import page_heading

SOURCES = {
    "Built in": sources.built_in,
    "Catalog": sources.from_catalog,
    "Generate": sources.generator,
    "Upload": upload.form,
    "Projects": projects.listing,
}

page_heading("Data", "The dataset chosen here is used on every page.")
with st.container():
    update.show_outcome()
with st.container(border=True):
    help = "Data that ships with mlviz, public benchmarks, a synthetic network, your own files, or your projects."
    SOURCES[controls.tabs("Get data", "source", list(SOURCES), help)]()
if project := session().project:
    projects.actions(project)
overview.show(session().data)
