"""Choosing what to draw: the whole network, or a sample."""

from dataclasses import dataclass, replace

import numpy as np

from mlviz.core.cache import cached_on
from mlviz.core.parameters import Setup
from mlviz.datasets.pictured import pictured
from mlviz.graph import sampling
from mlviz.graph.links import degrees
from mlviz.graph.subgraph import Subgraph
from mlviz.methods import inputs
from mlviz.ui.live.buttons import button
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared.controls import choose, choose_number
from mlviz.ui.shared.node_choice import choose_node
from mlviz.ui.shared.state import remember, remembered_number, session
from mlviz.ui.shared.whole_picture import whole_if_ready

WHOLE = "whole network"
STRATEGIES = (WHOLE, "snowball", "ego network", "random walk", "label")
SIZES = (20, 30, 50, 75, 95, 120, 150, 200, 300, 400, 500, 750, 1000, 1500, 2000, 3000)
MOST_ADDED = 60  # for each expanded node
STAND_IN_SIZE = 300
ONE_CAUSE, MIXED_CAUSES = 0.75, 5  # a sample with this share of one label is drawn again from so many


@dataclass(frozen=True)
class Sample:
    strategy: str
    size: int = STAND_IN_SIZE
    seed: int = 0
    anchor: int | None = None
    """The ego network's center, or the label."""
    expanded: tuple[int, ...] = ()
    """Nodes to add, with their neighbors."""

    @property
    def center(self) -> int | None:
        return self.anchor if self.strategy == "ego network" else None


def sample_controls(size_name: str, default_size: int, is_whole: bool) -> Sample:
    """All pages share the way of sampling. Each has its own size, and says whether it `is_whole` until asked."""
    data, usual = session().data, WHOLE if is_whole else "snowball"
    help = "Which nodes are drawn. The methods always run on the whole network."
    strategy = choose("Draw", "sample", STRATEGIES if data.n_labels else STRATEGIES[:-1], help, usual)
    session().spell_out("sample", strategy)
    if strategy == WHOLE:
        return Sample(WHOLE)
    anchor = None
    if strategy == "ego network":
        anchor = choose_node("Center", "center", data, "The node whose surroundings are drawn.", _busiest)
    elif strategy == "label":
        labels = data.commonest_labels.tolist()
        anchor = choose(
            "Label", "among", labels, "Draw nodes that have this label.", format_func=data.titles.__getitem__
        )
    size = choose_number("Nodes drawn", size_name, SIZES, "The most nodes to draw.", default_size)
    seed = remembered_number("sample_number", below=1e9) or 0
    if strategy != "ego network":
        help = "Draw another part of the graph, leaving the split as it is."
        button("Another sample", on_click=remember, args=("sample_number", seed + 1), help=help)
    return Sample(strategy, size, seed, anchor)


def _busiest() -> int:
    return int(degrees(inputs.graph(session().setup)).argmax())


def drawn_subgraph(setup: Setup, sample: Sample, state: ViewState) -> Subgraph:
    """A sample stands in for the whole network until that is laid out, and grows to hold what the view asks for."""
    _drop_earlier_picks(sample, state)
    if sample.strategy == WHOLE and (whole := whole_if_ready(setup)):
        state.fit_to(whole)
        return whole
    view = state.view
    subgraph = sampled(setup, replace(sample, expanded=view.expanded))
    if view.node is not None and subgraph.place(view.node) is None:
        subgraph = sampled(setup, replace(sample, expanded=(*view.expanded, view.node)))
    if sample.strategy != WHOLE:
        state.fit_to(subgraph)
    return subgraph


def _drop_earlier_picks(sample: Sample, state: ViewState) -> None:
    """A node that was picked before the center was chosen would bring its neighbors into the ego network."""
    name = f"{state.key}_drawn_around"
    last_drawn = session().last_drawn
    is_new = sample.center is not None and last_drawn.get(name, sample.center) != sample.center
    if is_new:
        state.change(node=None, expanded=())
    last_drawn[name] = sample.center


@cached_on(*inputs.GRAPH_PARAMETERS)
def sampled(setup: Setup, sample: Sample) -> Subgraph:
    graph, data = inputs.graph(setup), setup.data
    match sample.strategy, sample.anchor:
        case "ego network", int(center):
            nodes = sampling.ego_network(graph, sample.size, center)
        case "label", int(label) if data.labels[:, label].any():
            nodes = sampling.snowball(graph, sample.size, sample.seed, among=data.labels[:, label])
        case "random walk", _:
            nodes = sampling.random_walk(graph, sample.size, sample.seed)
        case _:
            nodes = sampling.snowball(graph, sample.size, sample.seed)
            # A snowball may stay among one label's dense links, and would then show no second label.
            if data.link_labels is not None and data.n_labels > 1 and data.labels[nodes].mean(axis=0).max() > ONE_CAUSE:
                causes = data.commonest_labels[:MIXED_CAUSES]
                size = sample.size // len(causes)
                parts = [sampling.snowball(graph, size, sample.seed, among=data.labels[:, each]) for each in causes]
                nodes = np.concatenate(parts)
    added = [sampling.ego_network(graph, MOST_ADDED + 1, node, hops=1) for node in sample.expanded]
    return pictured(data, graph, np.unique(np.concatenate([nodes, *added])))
