"""What a lesson is made of, and the picture that most of them share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlviz.core.arrays import Bools
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import Playback, play
from mlviz.figures.graph_scenes import playback_scene
from mlviz.graph.subgraph import Subgraph
from mlviz.ui.shared.graph_player import offline_download, show_player


@dataclass(frozen=True)
class Answer:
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
    answer: Callable[[], Answer]


@cached
def whole_graph(data: Dataset) -> Subgraph:
    return Subgraph.of(data.adjacency, coordinates=data.coordinates)


def play_all(trials: Sequence[Trial]) -> list[Playback]:
    return [play(trial, whole_graph(trial.answers).nodes) for trial in trials]


def show_runs(
    key: str, trials: Sequence[Trial], height: int = 500, strong_links: Bools | None = None
) -> list[Playback]:
    """Play the trials side by side on their whole, small graph."""
    data, playbacks = trials[0].answers, play_all(trials)
    scene = replace(playback_scene(data, whole_graph(data), playbacks), strong_links=strong_links)
    show_player(key, scene, height, autoplay=True)
    with st.sidebar:
        offline_download(scene, " and ".join(trial.method.title for trial in trials))
    return playbacks
