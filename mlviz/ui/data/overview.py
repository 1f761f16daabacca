"""What the current dataset is like."""

import streamlit as st

from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted
from mlviz.graph.profile import Profile
from mlviz.methods import inputs
from mlviz.ui.data.meaning import offer_encoding
from mlviz.ui.live.buttons import button
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import name_heading, plain, tag


@cached_on(*inputs.GRAPH_PARAMETERS)
def _profile(setup: Setup) -> Profile:
    return Profile.of(setup.data, inputs.graph(setup))


def show_notes(data: Dataset) -> None:
    if data.notes:
        with st.expander(f"{counted(len(data.notes), 'note')} on this data", type="compact"):
            st.html(tag("ul", *(tag("li", note) for note in data.notes), class_="mlviz-notes"))


def show(data: Dataset) -> None:
    name_heading(data.name)
    if data.credit:
        st.caption(plain(data.credit))
    show_notes(data)
    offer_encoding()
    profile = _profile(session().setup)
    facts = [
        ("Nodes", f"{data.n_nodes:,}", "Nodes, or a table's rows."),
        ("Known", f"{data.known.sum():,}", "Nodes whose labels are given."),
        (
            "Links",
            f"{profile.degrees.sum() // 2:,}",
            "For a table, the links between rows that resemble each other.",
        ),
        (
            "Components",
            f"{len(profile.component_sizes):,}",
            "Parts with no link between them. Labels cannot cross.",
        ),
        ("Features", f"{data.n_features:,}", "Node attributes, or a table's columns."),
        ("Labels", f"{data.n_labels:,}", "Distinct labels."),
        ("Cardinality", f"{data.cardinality:.2f}", "The mean number of labels on a known node."),
        ("Imbalance", f"{profile.imbalance:,.0f}×", "The commonest label's count over the rarest's."),
    ]
    with st.container(horizontal=True, gap="medium"):
        for label, value, help in facts:
            st.metric(label, value, help=help, width="content")
    if data.incomplete:
        st.caption("The lists are incomplete: a node outside one may belong on it. **Predict** ranks the candidates.")
    st.info(
        profile.homophily.verdict + ("" if data.is_network else " These links join similar rows."),
        icon=":material/hub:",
    )

    if button("Explore this data", icon=":material/travel_explore:", help="See its map, its columns and its rows."):
        st.switch_page("pages/explore.py")
