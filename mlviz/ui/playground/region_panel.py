"""What is inside a lassoed region."""

import numpy as np
import streamlit as st

from mlviz.core.arrays import Ints
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted
from mlviz.figures.palette import Palette
from mlviz.graph.links import degrees
from mlviz.methods import inputs
from mlviz.ui.playground.figures import REGION
from mlviz.ui.playground.screening import PLAYER
from mlviz.ui.shared.graph_player import mount_stepped
from mlviz.ui.shared.members import label_mix, member_table
from mlviz.ui.shared.text import name_heading


def region_panel(setup: Setup, nodes: Ints) -> None:
    data = setup.data
    name_heading(f"{counted(len(nodes), 'node')} in the lasso")
    if not len(nodes):
        st.caption("Draw around some nodes, or press Clear.")
        return
    mount_stepped(REGION, PLAYER)
    label_mix(data, nodes, Palette.of_labels(data))
    links = degrees(inputs.graph(setup))[nodes]
    order = np.argsort(-links, kind="stable")
    member_table(data, nodes[order], links[order])
