"""What the current dataset is like."""

import numpy as np
import pandas as pd
import streamlit as st

from mlviz.core.cache import cached_on
from mlviz.core.dataset import Dataset, label_lists, node_columns
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted
from mlviz.figures import data_charts as charts
from mlviz.figures.charts import histogram
from mlviz.graph.profile import Profile
from mlviz.methods import inputs
from mlviz.ui.shared.node_choice import matching_nodes, search_box
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import name_heading, plain, tag
from mlviz.ui.shared.widgets import show_chart

MOST_ROWS = 2000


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
        ("Cardinality", f"{data.label_frequencies.sum():.2f}", "The mean number of labels on a known node."),
        ("Imbalance", f"{profile.imbalance:,.0f}×", "The commonest label's count over the rarest's."),
    ]
    with st.container(horizontal=True, gap="medium"):
        for label, value, help in facts:
            st.metric(label, value, help=help, width="content")
    st.info(
        profile.homophily.verdict + ("" if data.is_network else " These links join similar rows."),
        icon=":material/hub:",
    )

    if data.labels.any():
        left, right = st.columns(2, gap="medium")
        with left:
            st.header("Label frequencies", anchor=False)
            show_chart(charts.label_counts(data), "label_counts")
        with right:
            st.header("Homophily against chance", anchor=False)
            show_chart(charts.homophily(data, profile.homophily), "homophily")
        if data.n_labels > charts.MOST_LABELS:
            st.caption(f"The commonest {charts.MOST_LABELS} of {counted(data.n_labels, 'label')}.")
    left, right = st.columns(2, gap="medium")
    with left:
        st.header("Degrees and components", anchor=False)
        show_chart(histogram(profile.degrees, "Links", "Nodes", 230), "degrees")
        show_chart(histogram(profile.component_sizes, "Nodes in the component", "Components", 230), "components")
    if data.labels.any():
        with right:
            st.header("Label co-occurrence", anchor=False)
            show_chart(charts.co_occurrence(data), "co_occurrence")
    _node_table(data, profile)


def _node_table(data: Dataset, profile: Profile) -> None:
    st.header("Nodes", anchor=False)
    query = search_box("data_search")
    matches = matching_nodes(data, query) if query else np.arange(data.n_nodes)
    nodes = matches[:MOST_ROWS]
    columns = {
        "labels": label_lists(data, data.labels[nodes]),
        "known": data.known[nodes],
        "links": profile.degrees[nodes],
    }
    st.dataframe(pd.DataFrame(node_columns(data, nodes) | columns), hide_index=True)
    st.caption(f"Showing {len(nodes):,} of {len(matches):,}.")
