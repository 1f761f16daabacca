"""What a lesson is made of, and the picture that most of them share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlviz.core.arrays import Bools
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.evaluation.experiments import Trial
from mlviz.figures.cluster_scenes import with_links_by_cause
from mlviz.figures.palette import Palette
from mlviz.figures.run import Run, run_scene, whole_run
from mlviz.figures.scene import Scene
from mlviz.graph.subgraph import Subgraph
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared.graph_player import offline_download, show_player


@dataclass(frozen=True)
class Solution:
    """Worked out by the methods when it is asked for, never written down beforehand."""

    choice: int
    explanation: str


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    show: Callable[[DeltaGenerator, DeltaGenerator], None]
    """Draws the picture, given a place for its controls and a wide one below the lesson."""
    question: str
    choices: tuple[str, ...]
    answer: Callable[[], Solution]


@cached
def whole_graph(data: Dataset) -> Subgraph:
    return Subgraph.of(data.adjacency, coordinates=data.coordinates)


def show_runs(
    key: str, trials: Sequence[Trial], height: int = 500, strong_links: Bools | None = None
) -> tuple[ViewState, Scene]:
    """Play the trials side by side on their whole, small graph."""
    data, runs = trials[0].answers, whole_runs(trials)
    state = ViewState(key, data, [*data.label_names, *(data.links.type_names if data.links else ())])
    scene = replace(run_scene(runs, whole_graph(state.data)), strong_links=strong_links)
    if links := data.links:
        types = links.types_between(*scene.subgraph.links)
        scene = with_links_by_cause(scene, "Links by type", types, Palette.of_link_types(links))
    show_player(state, scene, height, autoplay=True)
    with st.sidebar:
        offline_download(state, lambda: scene, " and ".join(trial.method.title for trial in trials))
    return state, scene


def whole_runs(trials: Sequence[Trial]) -> list[Run]:
    return [whole_run(trial) for trial in trials]
