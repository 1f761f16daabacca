"""Why a node got its scores."""

from itertools import pairwise

import numpy as np
import streamlit as st

from mlviz.core.arrays import Ints
from mlviz.core.cache import cached_on
from mlviz.core.parameters import Setup
from mlviz.evaluation.decisions import gives_classes
from mlviz.figures.palette import Palette
from mlviz.figures.scene import Panel, Scene
from mlviz.graph.subgraph import Subgraph
from mlviz.methods import inputs, running
from mlviz.methods.explanation import Contributions
from mlviz.prediction.origins import Origins, origins
from mlviz.prediction.predict import Prediction
from mlviz.prediction.training import Opinion
from mlviz.ui.live.view import ViewState
from mlviz.ui.predict.queue_choice import PICTURE
from mlviz.ui.shared.graph_player import show_player
from mlviz.ui.shared.text import label_cell, plain, row, table
from mlviz.ui.shared.worksheet import show_explanation

MOST_NEIGHBORS = 15
MOST_ORIGINS = 8


def explain(prediction: Prediction, opinion: Opinion, node: int, palette: Palette) -> None:
    method, setup = prediction.method, opinion.setup
    explanation = running.explain(method, setup, node)
    if not explanation:
        st.caption(f"{plain(method.title)} does not show its arithmetic.")
        return
    if explanation.scores.any():
        show_explanation(explanation.as_shares() if gives_classes(setup) else explanation, setup.data.names, palette)
    else:
        st.caption("No known label reaches this node through its neighbors.")
    if explanation.voters:
        _show_origins(prediction, setup, node, explanation.voters, palette)


@cached_on(*inputs.GRAPH_PARAMETERS)
def _origins(setup: Setup, node: int) -> Origins:
    return origins(inputs.graph(setup), setup.data.known, node, MOST_ORIGINS)


def _show_origins(
    prediction: Prediction, setup: Setup, node: int, contributions: Contributions, palette: Palette
) -> None:
    voters = contributions.neighbors[np.argsort(-contributions.parts.sum(axis=1), kind="stable")[:MOST_NEIGHBORS]]
    if prediction.method.is_direct:
        st.markdown("**The known nodes behind it**")
        _show_paths(prediction, setup, node, voters, [[node, voter] for voter in voters], palette)
        return
    data, found = prediction.data, _origins(setup, node)
    st.markdown("**The known nodes behind it**, and the ways their labels came")
    _show_paths(prediction, setup, node, voters, found.paths, palette)
    rows = (
        row(
            data.names[origin],
            [label_cell(palette, data.labels[origin]), str(len(path) - 1), f"{share:.0%}"],
        )
        for origin, share, path in zip(found.nodes, found.shares, found.paths, strict=True)
    )
    if len(found.nodes):
        table(["Known node", "Labels", "Links away", "Share of walks"], rows, "origins")
        st.caption("Of the random walks from this node that meet a known one, the share that meets each first.")


def _show_paths(
    prediction: Prediction, setup: Setup, node: int, voters: Ints, paths: list[list[int]], palette: Palette
) -> None:
    subgraph = Subgraph.of(inputs.graph(setup), np.concatenate([[node], voters, *paths]).astype(int))
    data, nodes = prediction.data, subgraph.nodes
    on_paths = {tuple(sorted(link)) for path in paths for link in pairwise(path)}
    strong = np.array([(nodes[a], nodes[b]) in on_paths for a, b in zip(*subgraph.links, strict=True)], bool)
    scene = Scene(data, subgraph, palette, [Panel.of("", prediction.scores[nodes][None])], data.known[nodes], strong)
    show_player(ViewState(PICTURE, data, usual_node=node), scene, height=400)
